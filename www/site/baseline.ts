// One run kept aside, and how the present run differs from it.

import { button, make } from "../element/dom.ts";
import type { Result } from "../element/result.ts";
import type { Session } from "../element/session.ts";
import { foreground } from "../element/simulators.ts";
import { jobOf } from "../element/state.ts";
import type { Comparison } from "../worker/protocol.ts";
import type { JobState } from "./place.ts";

export class Baseline {
  job: JobState | undefined;
  readonly #comparison = make("div", {
    class: "scroller",
    tabindex: "0",
    role: "group",
    "aria-label": "Both runs",
  });
  readonly element: HTMLElement;

  constructor(
    readonly session: Session,
    actions: { restore(job: JobState): void; clear(): void },
  ) {
    this.element = make(
      "section",
      { class: "panel baseline", "aria-label": "Comparison with the baseline", hidden: "" },
      this.#comparison,
      make(
        "div",
        { class: "actions" },
        button("Back to the baseline", () => this.job && actions.restore(this.job)),
        button("Drop the baseline", actions.clear),
      ),
    );
  }

  keep(job: JobState | undefined): void {
    if (job === this.job) return;
    this.job = job;
    this.element.hidden = true;
  }

  async compare(result: Result): Promise<void> {
    const { job } = this;
    if (!job) return;
    let parts: HTMLElement[];
    try {
      const comparison = await foreground.call("beside", [result.job, jobOf(job)]);
      parts = [figures(comparison), differences(comparison)];
    } catch (error) {
      parts = [make("p", {}, `The baseline cannot be run (${(error as Error).message}).`)];
    }
    if (job !== this.job || result !== this.session.result) return;
    this.#comparison.replaceChildren(...parts);
    this.element.hidden = false;
  }
}

function figures({ figures }: Comparison): HTMLElement {
  const row = (heading: string, field: "baseline" | "now" | "change"): HTMLElement =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, heading),
      ...figures.map((figure) => make("td", {}, figure[field])),
    );
  const labels = ["Run", ...figures.map(({ label }) => label)];
  return make(
    "table",
    {},
    make(
      "thead",
      {},
      make("tr", {}, ...labels.map((label) => make("th", { scope: "col" }, label))),
    ),
    make("tbody", {}, row("Baseline", "baseline"), row("Now", "now"), row("Change", "change")),
  );
}

function differences({ differences, unlisted }: Comparison): HTMLElement {
  const list = make(
    "p",
    { class: "differences" },
    ...differences.map((it) => make("code", {}, it)),
  );
  if (differences.length === 0) list.append("This is the baseline. Change something to compare.");
  if (unlisted > 0) list.append(`and ${unlisted} more`);
  return list;
}
