// The explorer's page: the element, with the site's tools around it.

import { button, make } from "../element/dom.ts";
import { sessionOf } from "../element/explorer.ts";
import { acceptDrops } from "../element/files.ts";
import type { Result, State } from "../element/session.ts";
import { Baseline } from "./baseline.ts";
import { Editor } from "./editor.ts";
import { EXAMPLES } from "./examples.ts";
import { saveScenario } from "./job-text.ts";
import { type JobState, type Place, stateOf } from "./place.ts";
import { showEmbedding, showSharing } from "./share.ts";
import { part } from "./shell.ts";
import { Trail } from "./trail.ts";

export class ExplorePage {
  readonly #element = part("#explore > piecework-explorer");
  readonly #session = sessionOf(this.#element);
  readonly #editor = new Editor(this.#session);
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
  /** These act on the last good run, so they wait for the first. */
  readonly #resultButtons: HTMLButtonElement[] = [];
  readonly #keep = this.#resultButton("Keep as baseline", ({ state }) => this.#keepBaseline(state));

  constructor() {
    part("#toolbar").append(this.#createExamples(), this.#createActions());
    this.#element.before(this.#editor.element, this.#baseline.element);
    acceptDrops(document.body, this.#session, new AbortController().signal);
    // A file dropped on a lesson opens here, so this is where the visitor must be.
    document.body.addEventListener("drop", (event) => {
      if (event.defaultPrevented && part("#explore").hidden) part("#explore-link").click();
    });
    this.#session.subscribe((change) => change === "result" && this.#onResult());
  }

  async followAddress(): Promise<void> {
    const place = await this.#trail.read();
    if (!place) return;
    this.#baseline.keep(place.baseline);
    this.#open(place.state);
  }

  arriveWith(state: State): void {
    this.#baseline.keep(undefined);
    this.#open(state);
    this.#trail.record({ state }, "replace");
  }

  leave(): void {
    this.#trail.leave();
  }

  /** In two steps, so that "Reset" undoes the patches too. */
  #open(state: State): void {
    this.#session.open(state.source, { ...state, patches: [] });
    this.#session.set({ patches: state.patches });
    this.#element.hidden = false;
  }

  #onResult(): void {
    const { result } = this.#session;
    if (!result) return;
    for (const action of this.#resultButtons) action.disabled = false;
    const place: Place = { state: result.state, baseline: this.#baseline.job };
    this.#trail.record(place);
    void this.#baseline.compare(result);
  }

  #keepBaseline(job: JobState | undefined): void {
    this.#baseline.keep(job);
    this.#onResult();
  }

  #resultButton(label: string, act: (result: Result) => void): HTMLButtonElement {
    const onClick = (): void => this.#session.result && act(this.#session.result);
    const element = button(label, onClick, { disabled: "" });
    this.#resultButtons.push(element);
    return element;
  }

  #createExamples(): HTMLElement {
    return make(
      "div",
      { class: "examples", role: "group", "aria-label": "Examples" },
      make("span", { "aria-hidden": "true" }, "Examples"),
      ...EXAMPLES.map(({ label, text }) => button(label, () => this.#session.open(text))),
    );
  }

  #createActions(): HTMLElement {
    const toggleEditor = (): void =>
      edit.setAttribute("aria-expanded", String(this.#editor.toggle()));
    const edit = button("Edit the job", toggleEditor, { "aria-expanded": "false" });
    const save = async ({ state, overview }: Result): Promise<void> =>
      saveScenario(await this.#session.text(state), overview.name);
    return make(
      "div",
      { class: "actions" },
      edit,
      this.#keep,
      button("Open…", () => this.#chooseFiles()),
      this.#resultButton("Save", save),
      this.#resultButton("Share", (result) => showSharing(result, this.#baseline.job)),
      this.#resultButton("Embed this", showEmbedding),
    );
  }

  #chooseFiles(): void {
    const input = make("input", { type: "file", multiple: "" });
    input.addEventListener("change", () => {
      const files = [...(input.files ?? [])].map((file) => ({ path: file.name, content: file }));
      if (files.length > 0) void this.#session.openFiles(files);
    });
    input.click();
  }
}
