// The options for whatever came from logs or has a deadline.

import { readDeadline, sayDuration } from "#wasm";
import type { Advice, Patch, Problem } from "../worker/protocol.ts";
import { AdviceSearch } from "./advice-search.ts";
import { confBox } from "./conf-box.ts";
import { button, make, onceButton } from "./dom.ts";
import { problemOf } from "./failure.ts";
import type { Result } from "./result.ts";
import type { Session } from "./session.ts";
import { snippet } from "./snippet.ts";
import { TypedBox } from "./typing.ts";

type Suggestion = Advice["options"][number];

/** A search waits this long after a change, since a drag makes many. */
const SETTLING_MS = 400;

export class AdvicePanel {
  readonly #deadline = make("input", { type: "text", placeholder: "none", size: "8" });
  readonly #deadlineBox = new TypedBox(this.#deadline, (text) => this.#askDeadline(text));
  readonly #progress = make("progress", { "aria-label": "Share of the search that is done" });
  readonly #result = make("div", { class: "suggestions", "aria-live": "polite" });
  readonly element = make(
    "section",
    { class: "advice" },
    make(
      "div",
      { class: "lead" },
      make("p", { class: "heading" }, "Options"),
      make("label", {}, "Deadline", this.#deadline),
    ),
    this.#result,
  );
  #search: AdviceSearch | undefined;
  #seconds: number | undefined;
  #searching: AbortController | undefined;
  /** Each with all the patches that the job has once it is applied. */
  readonly #applies = new Map<HTMLButtonElement, { name: string; patches: readonly Patch[] }>();

  constructor(readonly session: Session) {
    this.element.append(confBox(session));
    this.#deadline.addEventListener("input", () => this.#deadline.setCustomValidity(""));
  }

  /** The options are for the job as it stands, but for one of their own that has been applied. */
  show({ state, overview }: Result): void {
    const { caveats, jobs } = overview.report;
    this.element.hidden = !(overview.provenance || caveats || jobs?.some((job) => job.deadline));
    if (this.element.hidden) {
      this.close();
      return;
    }
    const [search, seconds] = [this.#search, state.options.deadline ?? undefined];
    const isSameLog = search?.state.source === state.source;
    const known = [search?.patches, ...[...this.#applies.values()].map(({ patches }) => patches)];
    const isKnown = isSameLog && known.some((patches) => this.#has(patches));
    if (!isKnown) {
      this.close();
      this.#search = new AdviceSearch(state, state.patches);
    }
    if (!isKnown || seconds !== this.#seconds) {
      this.#seconds = seconds;
      void this.#advise(isSameLog && !isKnown ? SETTLING_MS : 0);
    }
    this.#deadlineBox.show(seconds === undefined ? "" : sayDuration(seconds));
    this.#markApplied();
  }

  close(): void {
    this.#searching?.abort();
    this.#search?.close();
    this.#search = undefined;
    this.#applies.clear();
  }

  #has(patches: readonly Patch[] | undefined): boolean {
    return JSON.stringify(this.session.state?.patches) === JSON.stringify(patches);
  }

  #askDeadline(text: string): void {
    try {
      const deadline = text ? readDeadline(text) : undefined;
      this.session.set({ options: { ...this.session.state?.options, deadline } });
    } catch (refusal) {
      this.#deadline.setCustomValidity((refusal as Problem).message);
      this.#deadline.ariaInvalid = "true";
      this.#deadline.reportValidity();
    }
  }

  async #advise(delay: number): Promise<void> {
    const search = this.#search;
    if (!search) return;
    this.#searching?.abort();
    const searching = new AbortController();
    this.#searching = searching;
    const { signal } = searching;
    const stop = (): void => {
      searching.abort();
      const again = button("Search again", () => void this.#advise(0));
      this.#result.replaceChildren(
        make("p", { class: "busy" }, "The search was cancelled.", again),
      );
      again.focus();
    };
    this.#progress.value = 0;
    // The controls below must hold still under a drag.
    this.#result.style.minHeight = delay > 0 ? `${this.#result.offsetHeight}px` : "";
    const cancel = button("Cancel", stop, { "aria-label": "Cancel the search" });
    this.#result.replaceChildren(
      make("p", { class: "busy" }, "Simulating settings…", this.#progress, cancel),
    );
    try {
      await new Promise((resolve) => setTimeout(resolve, delay));
      signal.throwIfAborted();
      const { advice, remarks } = await search.advise(this.#seconds, signal, (share) => {
        this.#progress.value = share;
      });
      this.#showAdvice(advice, remarks, search.patches);
    } catch (error) {
      if (!signal.aborted)
        this.#result.replaceChildren(make("p", {}, problemOf(error)?.message ?? ""));
    }
  }

  #showAdvice(
    { cautions, doubt, now, options }: Advice,
    remarks: string[],
    base: readonly Patch[],
  ): void {
    this.#applies.clear();
    const changes = options.filter(({ patches }) => patches.length > 0);
    // An import's caveats are already under the answer.
    const told = this.session.result?.overview.report.caveats ?? [];
    const notes = [
      `As it is: ${now.summary}.`,
      doubt ?? "",
      ...cautions.filter((it) => !told.includes(it)),
    ];
    this.#result.replaceChildren(
      ...remarks.map((remark) => make("p", { class: "remark" }, remark)),
      ...changes.map((option) => this.#option(option, option === options[0], base)),
      make("p", { class: "small" }, notes.join(" ")),
    );
    this.#markApplied();
  }

  #option(option: Suggestion, isFirst: boolean, base: readonly Patch[]): HTMLElement {
    const { label, change, effect, summary, steps, lines } = option;
    const patches = [...base, ...option.patches];
    const apply = onceButton("Apply", () =>
      this.session.set({ patches: this.#has(patches) ? base : patches }),
    );
    this.#applies.set(apply, { name: label, patches });
    const tags = isFirst ? [" ", make("span", { class: "tag" }, "Recommended")] : [];
    const inside = make(
      "div",
      { class: "inside" },
      make("p", { class: "promise" }, `${summary}.`),
      ...snippet(option.arguments, " ", `the settings: ${label}`),
      ...steps.map((step) => make("p", {}, step)),
      ...snippet(lines, "\n", `the code: ${label}`),
    );
    const heading = make(
      "span",
      {},
      make("b", {}, label),
      ...tags,
      make("br"),
      `${change}: ${effect}`,
    );
    return make(
      "div",
      { class: "option" },
      make("details", {}, make("summary", {}, heading), inside),
      apply,
    );
  }

  #markApplied(): void {
    for (const [apply, { name, patches }] of this.#applies) {
      apply.textContent = this.#has(patches) ? "Take back" : "Apply";
      apply.ariaLabel = `${apply.textContent}: ${name}`;
    }
  }
}
