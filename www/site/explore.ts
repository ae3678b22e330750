// The explorer's page: the element, with the site's tools around it.

import { button, make } from "../element/dom.ts";
import { sessionOf } from "../element/explorer.ts";
import { acceptDrops, fileInput } from "../element/files.ts";
import type { Result } from "../element/result.ts";
import type { State } from "../element/state.ts";
import { Baseline } from "./baseline.ts";
import type { Editor } from "./editor.ts";
import { EXAMPLES, NEW_JOB } from "./examples.ts";
import { type JobState, type Place, stateOf } from "./place.ts";
import { part } from "./shell.ts";
import { Trail } from "./trail.ts";

export type Tools = typeof import("./tools.ts");

export class ExplorePage {
  readonly #element = part("#explore > piecework-explorer");
  readonly #session = sessionOf(this.#element);
  readonly #baseline = new Baseline(this.#session, {
    restore: (job) =>
      this.#open({ ...stateOf(""), views: this.#session.state?.views ?? [], ...job }),
    clear: () => {
      this.#keepBaseline(undefined);
      this.#keep.focus();
    },
  });
  readonly #trail = new Trail({ state: stateOf(EXAMPLES[0]?.text ?? "") }, (hash) =>
    part("#explore-link").setAttribute("href", hash),
  );
  readonly #keep = this.#resultButton("Keep as baseline", ({ state }) => this.#keepBaseline(state));
  readonly #edit = button(
    "Edit the job",
    () => this.#showEditor(this.#edit.ariaExpanded !== "true"),
    {
      "aria-expanded": "false",
    },
  );
  readonly #examples = EXAMPLES.map(({ label, name, text }) => ({
    name,
    button: button(label, () => this.#session.open(text)),
  }));

  #tools: Promise<Tools> | undefined;
  #editor: Editor | undefined;
  #onArrival: (() => void) | undefined;
  #files: unknown;

  constructor(readonly loadTools: () => Promise<Tools>) {
    const examples = this.#examples.map((example) => example.button);
    part("#examples").append(...examples);
    const tools = [this.#createActions(), this.#baseline.element];
    this.#element.append(make("div", { id: "tools", slot: "site-tools" }, ...tools));
    part("#skip").addEventListener("click", () =>
      this.#element.shadowRoot?.querySelector("canvas")?.focus(),
    );
    acceptDrops(document.body, this.#session, new AbortController().signal, () => this.#comeHere());
    this.#session.subscribe((change) => change === "result" && void this.#onResult());
  }

  async followAddress(): Promise<void> {
    const place = await this.#trail.read();
    if (place) {
      this.#baseline.keep(place.baseline);
      this.#open(place.state);
    }
    this.#onArrival?.();
  }

  /** A file dropped on a lesson opens here, but only after the address has, or that would replace it. */
  async #comeHere(): Promise<void> {
    if (!part("#explore").hidden) return;
    await new Promise<void>((resolve) => {
      this.#onArrival = resolve;
      part("#explore-link").click();
    });
  }

  arriveWith(state: State): void {
    this.#baseline.keep(undefined);
    this.#open(state);
    this.#trail.record({ state }, "replace");
  }

  leave(): void {
    this.#trail.leave();
  }

  /** Reset undoes its patches and its plots' settings too. */
  #open(state: State): void {
    this.#session.open(state.source, state, { ...state, patches: [], options: {} });
    this.#element.hidden = false;
  }

  async #onResult(): Promise<void> {
    const { result } = this.#session;
    if (!result) return;
    for (const { name, button } of this.#examples) {
      button.ariaCurrent = name === result.overview.name ? "true" : null;
    }
    const files = this.#session.reading.opened;
    // On a phone, the button that opens a file lies far below its answer.
    if (files && files !== this.#files) scrollTo({ top: 0 });
    this.#files = files;
    const place: Place = { state: result.state, baseline: this.#baseline.job };
    this.#trail.record(place);
    return this.#baseline.compare(result);
  }

  #keepBaseline(job: JobState | undefined): void {
    this.#baseline.keep(job);
    void this.#onResult().then(() => this.#baseline.element.scrollIntoView({ block: "nearest" }));
  }

  /** It acts on the run that comes of whatever is still being typed. */
  #resultButton(label: string, act: (result: Result) => unknown): HTMLButtonElement {
    return button(label, () => void this.#session.settled().then((it) => it && act(it)));
  }

  #withTools(act: (tools: Tools) => unknown): void {
    this.#tools ??= this.loadTools();
    this.#tools.then(act, (error) => {
      this.#tools = undefined;
      this.#session.fail(error);
    });
  }

  #showEditor(open: boolean, then?: (editor: Editor) => unknown): void {
    this.#withTools((tools) => {
      if (!this.#editor) {
        this.#editor = new tools.Editor(this.#session);
        this.#baseline.element.before(this.#editor.element);
      }
      this.#editor.toggle(open);
      this.#edit.ariaExpanded = String(open);
      then?.(this.#editor);
    });
  }

  #createActions(): HTMLElement {
    const session = this.#session;
    const begin = (): void => {
      session.open(NEW_JOB);
      this.#showEditor(true, (editor) => editor.askForName());
    };
    const handOut = (label: string, tool: "save" | "showSharing" | "showEmbedding"): HTMLElement =>
      this.#resultButton(label, (result) =>
        this.#withTools((tools) => tools[tool](session, result, this.#baseline.job)),
      );
    const group = (...buttons: HTMLElement[]): HTMLElement =>
      make("div", { class: "actions" }, ...buttons);
    return make(
      "div",
      { id: "toolbar" },
      group(
        this.#edit,
        button("New job", begin),
        button("Open…", () => fileInput(session, "multiple").click()),
        this.#keep,
      ),
      group(
        handOut("Save", "save"),
        handOut("Share", "showSharing"),
        handOut("Embed this", "showEmbedding"),
      ),
    );
  }
}
