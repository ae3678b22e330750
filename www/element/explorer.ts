// The <piecework-explorer> element: its attributes and its life in the host page.

import { readOverrides, viewNamed } from "#wasm";
import type { Problem, View } from "../worker/protocol.ts";
import { AdvicePanel } from "./advice.ts";
import { Controls } from "./controls.ts";
import { make, setChildren } from "./dom.ts";
import { Refusal } from "./failure.ts";
import { acceptDrops, createPickers } from "./files.ts";
import { Findings } from "./findings.ts";
import { keepingFocus } from "./focus.ts";
import { Gallery } from "./gallery.ts";
import { LogPanel } from "./log-panel.ts";
import { loadSimulator } from "./module.ts";
import { attribute, optionsOf, sourceOf } from "./opening.ts";
import { Publisher } from "./publisher.ts";
import type { Result } from "./result.ts";
import { type Change, Session } from "./session.ts";
import { StagesPanel } from "./stages.ts";
import type { State } from "./state.ts";
import { Status } from "./status.ts";
import { sharedStyles } from "./styles.ts";
import { Summary } from "./summary.ts";
import { type Theme, ThemeProbe } from "./theme.ts";
import { say } from "./words.ts";

/** The attributes that say what is opened, and not only how it is shown. */
const OPENING = ["lesson", "src", "set", "deadline", "round", "group", "worker", "plots"];

const sessions = new WeakMap<Element, Session>();

/** The way in for scripts in the same bundle. The element itself publishes nothing of it. */
export function sessionOf(explorer: Element): Session {
  const session = sessions.get(explorer) ?? new Session();
  sessions.set(explorer, session);
  return session;
}

export class Explorer extends HTMLElement {
  static observedAttributes = [...OPENING, "view", "controls", "words", "theme", "at"];

  readonly #session = sessionOf(this);
  readonly #probe = new ThemeProbe(() => this.#followTheme());
  readonly #status = new Status(this.#session);
  readonly #summary = new Summary();
  readonly #controls = new Controls(this.#session);
  readonly #findings = new Findings(this.#session);
  readonly #advice = new AdvicePanel(this.#session);
  readonly #stages = new StagesPanel();
  readonly #counsel = make("div", { class: "counsel" });
  readonly #log = new LogPanel(this.#session);
  readonly #publisher = new Publisher(this, this.#session);
  readonly #pickers = createPickers(this.#session);
  readonly #gallery = new Gallery(this.#session, {
    theme: () => this.#theme,
    isFull: () => this.#isFull,
    heights: (kind) => this.#session.scales.get(kind)?.heights ?? "[]",
    say: (template) => say(this.#session.words, template),
    patch: (patches) => this.#session.patch(patches),
    ask: (options) =>
      this.#session.set({ options: { ...this.#session.state?.options, ...options } }),
    settled: () => this.#session.settled(),
  });
  readonly #side = make("div", { class: "side" });
  readonly #main = make("div", { class: "main" });
  readonly #rest = make("div", { class: "rest" });
  /** Where the site puts its own tools. */
  readonly #tools = make("slot", { name: "site-tools" });
  readonly #body = make("div", { class: "body" });
  readonly #fallback = make("slot");
  readonly #frame = make("div", { class: "frame waiting" });
  #theme: Theme = { dark: false, font: "sans-serif" };
  /** Ends when the element leaves the page. */
  #connection: AbortController | undefined;
  #loading: AbortController | undefined;
  #drops: AbortController | undefined;
  #started = false;
  /** Whether the attributes name a scenario other than the one that is open. */
  #reopen = false;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sharedStyles()];
    root.append(this.#probe.element, this.#frame, this.#fallback);
    this.#frame.append(this.#body, this.#status.element);
    this.#session.subscribe((change) => this.#onChange(change));
    this.#fallback.addEventListener("slotchange", () => {
      this.#frame.classList.toggle("has-fallback", this.querySelector("img, svg") !== null);
    });
    // Outside the shadow root a field looks like any element, so a host would take its keys.
    for (const type of ["keydown", "keypress", "keyup"]) {
      root.addEventListener(type, (event) => {
        const inField = (event.target as Element).matches("input, select, .table");
        const { key, ctrlKey, metaKey } = event as KeyboardEvent;
        if (inField && !ctrlKey && !metaKey && key !== "Tab" && key !== "Escape") {
          event.stopPropagation();
        }
      });
    }
  }

  connectedCallback(): void {
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    this.#reserveRoom();
    const sighting = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        sighting.disconnect();
        void this.#start(signal);
      },
      { rootMargin: "200px" },
    );
    signal.addEventListener("abort", () => sighting.disconnect());
    // While the page is being parsed, a child script may not be there yet.
    if (document.readyState !== "loading") sighting.observe(this);
    else document.addEventListener("DOMContentLoaded", () => sighting.observe(this), { signal });
  }

  disconnectedCallback(): void {
    this.#started = false;
    for (const work of [this.#connection, this.#loading, this.#drops]) work?.abort();
    this.#gallery.clear();
    this.#findings.cancel();
    this.#advice.close();
    this.#stages.close();
    this.#publisher.cancel();
  }

  attributeChangedCallback(name: string, previous: string | null, value: string | null): void {
    if (previous === value) return;
    this.#reserveRoom();
    if (OPENING.includes(name) && this.#session.result) this.#reopen = true;
    if (!this.#started) return;
    if (name === "theme") this.#followTheme();
    else if (name === "at") this.#followMoment();
    else void this.#load(OPENING.includes(name));
  }

  get #isFull(): boolean {
    return (attribute(this, "view")?.trim() || "all") === "all";
  }

  #reserveRoom(): void {
    this.#frame.classList.toggle("full", this.#isFull);
    this.#frame.dataset.view = attribute(this, "view") ?? "all";
    this.#frame.classList.toggle("has-controls", Boolean(attribute(this, "controls")));
  }

  async #start(signal: AbortSignal): Promise<void> {
    try {
      await loadSimulator();
    } catch (error) {
      this.#session.fail(new Error(`Piecework could not start WebAssembly here. ${error}`));
      return;
    }
    if (signal.aborted) return;
    this.#started = true;
    this.#followTheme();
    this.#followPixelRatio(signal);
    this.#readControls();
    this.#session.activate(signal);
    this.#followMoment();
    await this.#load(this.#reopen || !this.#session.state);
  }

  #readControls(): void {
    const paths = attribute(this, "controls") ?? (this.#isFull ? undefined : "");
    this.#session.controls = listed(paths);
    this.#session.words = this.getAttribute("words") || undefined;
  }

  async #load(reopen: boolean): Promise<void> {
    this.#readControls();
    this.#drops?.abort();
    this.#drops = new AbortController();
    if (this.#isFull) acceptDrops(this.#frame, this.#session, this.#drops.signal);
    if (!reopen) return this.#session.refresh();
    // Until it is done, since the element may be moved meanwhile.
    this.#reopen = true;
    this.#loading?.abort();
    this.#loading = new AbortController();
    const { signal } = this.#loading;
    const { state } = this.#session;
    try {
      const settings = this.#settings();
      const source = await sourceOf(this, signal);
      if (!signal.aborted && this.#session.state === state) this.#session.open(source, settings);
    } catch (error) {
      this.#session.fail(error);
    }
    if (!signal.aborted) this.#reopen = false;
  }

  #settings(): Pick<State, "patches" | "options" | "views"> {
    try {
      return {
        patches: readOverrides(this.getAttribute("set") ?? ""),
        options: optionsOf(this),
        views: listed(this.getAttribute("plots")) ?? [],
      };
    } catch (refusal) {
      throw new Refusal(refusal as Problem);
    }
  }

  #followMoment(): void {
    try {
      if (this.hasAttribute("at")) this.#session.clock.seek(optionsOf(this).at);
    } catch (refusal) {
      this.#session.fail(new Refusal(refusal as Problem));
    }
  }

  #onChange(change: Change): void {
    const { result, problem } = this.#session;
    keepingFocus(this.#frame, () => {
      if (change === "result" && result) this.#show(result);
      this.#frame.classList.toggle("failed", !result && Boolean(problem));
      this.#status.update();
      this.#controls.showStatus();
    });
  }

  #show(result: Result): void {
    const full = this.#isFull;
    const only = full ? undefined : this.#onlyView(result);
    if (!full && !only) return;
    this.#arrange(full, Boolean(result.overview.provenance));
    // The plots are asked for first, so that they are made while the rest is brought up to date.
    this.#gallery.show(result, only);
    this.#controls.show(result.overview);
    if (full) {
      this.#summary.show(result);
      void this.#stages.show(result);
      this.#advice.show(result);
      this.#findings.show(result);
      this.#log.show(result);
    }
    this.#publisher.publish(result, (whole) => {
      if (full) keepingFocus(this.#frame, () => this.#findings.show(result, whole));
    });
  }

  #arrange(full: boolean, hasLog: boolean): void {
    const { picture, leading, guide, runs, sweeps, chooser, extras } = this.#gallery;
    const { choices, caveats } = this.#log;
    const { element: summary, figures } = this.#summary;
    this.#frame.classList.remove("waiting");
    this.#frame.classList.toggle("has-log", hasLog);
    if (full) {
      // Whoever brings a log wants first to know what happened and what to do about it.
      const findings = [this.#findings.element];
      const { desk } = this.#controls;
      setChildren(this.#counsel, hasLog ? [...findings, this.#advice.element] : []);
      const first = hasLog
        ? [
            summary,
            choices,
            figures,
            this.#counsel,
            this.#stages.element,
            leading,
            guide,
            desk,
            this.#pickers,
          ]
        : [summary, choices, this.#advice.element, picture, desk, this.#pickers, leading];
      setChildren(this.#side, [this.#controls.element]);
      setChildren(this.#main, [...(hasLog ? [] : findings), caveats, sweeps, chooser, extras]);
      setChildren(this.#rest, [runs, this.#side, this.#main]);
      setChildren(this.#body, [
        ...first,
        this.#tools,
        ...(hasLog ? [] : [figures, guide]),
        this.#rest,
      ]);
    } else {
      // Above the figure, a control stays under the pointer while the sentence changes length.
      setChildren(this.#body, [this.#controls.element, runs]);
    }
  }

  #onlyView(result: Result): View | undefined {
    try {
      const view: View = viewNamed(attribute(this, "view") ?? "");
      // A continuous job's run is its backlog.
      const backlog = result.overview.account.views.find(({ kind }) => kind === "backlog");
      return (view.kind === "timeline" && backlog) || view;
    } catch (refusal) {
      this.#session.fail(new Refusal(refusal as Problem));
      return undefined;
    }
  }

  #followTheme(): void {
    this.#theme = this.#probe.read(this);
    this.#frame.classList.toggle("dark", this.#theme.dark);
    this.#gallery.redraw();
  }

  /** The ratio changes when the page is zoomed or moved to another screen. */
  #followPixelRatio(signal: AbortSignal): void {
    const onChange = (): void => {
      this.#gallery.redraw();
      this.#followPixelRatio(signal);
    };
    const query = matchMedia(`(resolution: ${window.devicePixelRatio}dppx)`);
    query.addEventListener("change", onChange, { once: true, signal });
  }
}

function listed(names: string | null | undefined): string[] | undefined {
  return names?.split(/[\s,]+/).filter(Boolean);
}
