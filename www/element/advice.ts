// Where a log's time went, and what to change in Spark.

import type { Advice, Patch, StageTable } from "../worker/protocol.ts";
import { type Consultation, consult, searchAdvice } from "./advice-search.ts";
import { button, download, make, onceButton, setSentence, table } from "./dom.ts";
import { problemOf } from "./failure.ts";
import type { Result } from "./result.ts";
import type { Session } from "./session.ts";

type Suggestion = Advice["options"][number];

const MARK_MS = 1500;

export class AdvicePanel {
  readonly #time = make("section", { class: "time" });
  readonly #deadline = make("input", { type: "text", placeholder: "none", size: "8" });
  readonly #progress = make("progress", { "aria-label": "Share of the search that is done" });
  readonly #result = make("div", { class: "suggestions", "aria-live": "polite" });
  readonly element = make(
    "div",
    { class: "advice" },
    this.#time,
    make(
      "section",
      { class: "change" },
      make(
        "div",
        { class: "lead" },
        make("p", { class: "heading" }, "What to change"),
        make("label", {}, "Deadline", this.#deadline),
      ),
      this.#result,
    ),
  );
  #source: Blob | undefined;
  #consultation: Consultation | undefined;
  #searching: AbortController | undefined;
  #applies = new Map<HTMLButtonElement, { name: string; patches: string }>();

  constructor(readonly session: Session) {
    this.#deadline.addEventListener("change", () => void this.#search());
  }

  show(result: Result): void {
    if (!result.overview.provenance) {
      this.close();
    } else if (result.state.source !== this.#source) {
      this.close();
      this.#source = result.state.source;
      this.#consultation = consult(result);
      this.#deadline.value = "";
      void this.#showStages(this.#consultation);
      void this.#search();
    }
    this.#markApplied();
  }

  close(): void {
    this.#searching?.abort();
    this.#consultation?.close();
    this.#source = this.#consultation = undefined;
  }

  async #showStages(consultation: Consultation): Promise<void> {
    this.#time.replaceChildren();
    const parts = await consultation.adviser.call("stages", [consultation.subject]).then(
      (stages) => whereTheTimeWent(stages),
      (error) => [problemOf(error)?.message ?? ""],
    );
    if (consultation === this.#consultation) this.#time.replaceChildren(...parts);
  }

  async #search(): Promise<void> {
    if (!this.#consultation) return;
    this.#searching?.abort();
    const searching = new AbortController();
    this.#searching = searching;
    const { signal } = searching;
    const stop = (): void => {
      searching.abort();
      const again = button("Search again", () => void this.#search());
      this.#result.replaceChildren(
        make("p", { class: "busy" }, "The search was cancelled.", again),
      );
      again.focus();
    };
    this.#progress.value = 0;
    this.#applies.clear();
    this.#deadline.ariaInvalid = null;
    const cancel = button("Cancel", stop, { "aria-label": "Cancel the search" });
    this.#result.replaceChildren(
      make("p", { class: "busy" }, "Simulating settings…", this.#progress, cancel),
    );
    try {
      const advice = await searchAdvice(
        this.#consultation,
        this.#deadline.value,
        signal,
        (share) => {
          this.#progress.value = share;
        },
      );
      this.#showAdvice(advice);
    } catch (error) {
      if (signal.aborted) return;
      const problem = problemOf(error);
      if (problem?.path === "deadline") this.#deadline.ariaInvalid = "true";
      this.#result.replaceChildren(make("p", {}, problem?.message ?? ""));
    }
  }

  #showAdvice({ answer, cautions, doubt, now, options, code }: Advice): void {
    const small = (text: string): HTMLElement => make("p", { class: "small" }, text);
    const [first, ...others] = options;
    const verdict = make("p", { class: "verdict" });
    setSentence(verdict, answer);
    const changes = first && first.patches.length > 0;
    const alternative = (option: Suggestion): HTMLElement =>
      make(
        "details",
        {},
        make("summary", {}, make("span", {}, make("b", {}, option.label), `: ${option.effect}`)),
        this.#option(option),
      );
    const inCode = code.map(({ title, change, patches }) =>
      make(
        "details",
        {},
        make("summary", {}, make("span", {}, make("b", {}, "In the code"), `: ${title}`)),
        make("div", { class: "option" }, make("p", {}, change), ...this.#apply(title, patches)),
      ),
    );
    this.#result.replaceChildren(
      verdict,
      ...(changes ? [this.#option(first)] : []),
      small([`As it is: ${now.summary}.`, doubt ?? "", ...cautions].join(" ")),
      ...others.map(alternative),
      ...inCode,
    );
    this.#markApplied();
  }

  #option({ label, summary, arguments: words, steps, patches }: Suggestion): HTMLElement {
    const figures = make("p");
    setSentence(figures, `${summary}.`);
    const settings = make("code", {}, ...words.flatMap((word) => [make("span", {}, word), " "]));
    const copy = button("Copy", () => void copyText(settings, copy), {
      "aria-label": `Copy the settings: ${label}`,
    });
    const notes = steps.map((step) => make("p", { class: "small" }, step));
    const buttons = make("div", { class: "buttons" }, ...this.#apply(label, patches), copy);
    return make("div", { class: "option" }, figures, buttons, settings, ...notes);
  }

  /** Each option is for the job as it ran, so it takes the place of any other change. */
  #apply(name: string, list: readonly Patch[]): HTMLElement[] {
    if (list.length === 0) return [];
    const { session } = this;
    const patches = JSON.stringify(list);
    const isApplied = (): boolean => JSON.stringify(session.state?.patches) === patches;
    const apply = onceButton("Apply", () => session.set({ patches: isApplied() ? [] : list }));
    this.#applies.set(apply, { name, patches });
    return [apply];
  }

  #markApplied(): void {
    const applied = JSON.stringify(this.session.state?.patches);
    for (const [apply, { name, patches }] of this.#applies) {
      apply.textContent = patches === applied ? "Take back" : "Apply";
      apply.ariaLabel = `${apply.textContent}: ${name}`;
    }
  }
}

function whereTheTimeWent(stages: StageTable): HTMLElement[] {
  const parts = stages.spending.filter(({ share }) => share >= 0.0005);
  const slices = parts.map(({ part, share, label }) => {
    const slice = make("i", { "data-part": part, title: label });
    slice.style.flexGrow = String(share * 1000);
    return slice;
  });
  const keys = parts.map(({ part, label }) =>
    make("li", {}, make("i", { "data-part": part }), label),
  );
  const save = button("Stages as CSV", () => download("stages.csv", stages.csv, "text/csv"));
  return [
    make("div", { class: "lead" }, make("p", { class: "heading" }, stages.heading)),
    make("div", { class: "bill", "aria-hidden": "true" }, ...slices),
    make("ul", { class: "keys", "aria-label": "What was paid for" }, ...keys),
    table(stages.brief, "The costliest stages"),
    make(
      "details",
      {},
      make("summary", {}, stages.beyond_brief ?? "Every column"),
      table(stages.full, "Stages, the costliest first"),
      make("p", { class: "small busy" }, save, stages.beyond_full ?? ""),
    ),
  ];
}

/** Where the browser does not allow it, the text is selected for the visitor to copy. */
async function copyText(source: HTMLElement, copy: HTMLElement): Promise<void> {
  try {
    await navigator.clipboard.writeText(source.textContent.trim());
    copy.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(source);
    copy.textContent = "Selected";
  }
  setTimeout(() => copy.replaceChildren("Copy"), MARK_MS);
}
