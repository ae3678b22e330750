// One run kept aside, and how the present run differs from it.

import { button, make } from "../element/dom.ts";
import { foreground } from "../element/pool.ts";
import { jobOf, type Result, type Session } from "../element/session.ts";
import type { Overview } from "../worker/protocol.ts";
import { MOST_BYTES_SHOWN, plainText } from "./job-text.ts";
import type { JobState } from "./place.ts";

const MOST_DIFFERENCES = 6;
const percent = new Intl.NumberFormat("en", {
  style: "percent",
  signDisplay: "exceptZero",
  maximumSignificantDigits: 2,
});

export class Baseline {
  job: JobState | undefined;
  readonly #comparison = make("div", {
    class: "scroller",
    tabindex: "0",
    role: "group",
    "aria-label": "Both runs",
  });
  readonly element: HTMLElement;
  #overview: Promise<Overview> | undefined;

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
    this.#overview = undefined;
    this.element.hidden = true;
  }

  async compare(result: Result): Promise<void> {
    const { job } = this;
    if (!job) return;
    let parts: HTMLElement[];
    try {
      this.#overview ??= foreground.call("overview", [jobOf(job), []]);
      const [before, changes] = await Promise.all([this.#overview, differences(job, result.state)]);
      parts = [figures(before, result.overview), changes];
    } catch (error) {
      this.#overview = undefined;
      parts = [make("p", {}, `The baseline cannot be run (${(error as Error).message}).`)];
    }
    if (job !== this.job || result !== this.session.result) return;
    this.#comparison.replaceChildren(...parts);
    this.element.hidden = false;
  }
}

function figures(before: Overview, now: Overview): HTMLElement {
  const labels = [
    ...new Set([before, now].flatMap((run) => run.account.figures.map((it) => it.label))),
  ];
  const figure = (run: Overview, label: string): string =>
    run.account.figures.find((it) => it.label === label)?.value ?? "–";
  const change = (label: string): string => {
    const field = label === "Cost" ? "worker_seconds" : "elapsed";
    const [from, to] = [before.report[field], now.report[field]];
    const comparable = ["Cost", "Elapsed"].includes(label) && from && to !== null;
    const finished = [before, now].every(({ report }) => report.outcome === "finished");
    return comparable && finished ? percent.format(to / from - 1).replace("-", "−") : "";
  };
  const row = (heading: string, cell: (label: string) => string): HTMLElement =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, heading),
      ...labels.map((label) => make("td", {}, cell(label))),
    );
  const headings = ["Run", ...labels].map((label) => make("th", { scope: "col" }, label));
  return make(
    "table",
    {},
    make("thead", {}, make("tr", {}, ...headings)),
    make(
      "tbody",
      {},
      row("Baseline", (label) => figure(before, label)),
      row("Now", (label) => figure(now, label)),
      row("Change", change),
    ),
  );
}

async function differences(before: JobState, now: JobState): Promise<HTMLElement> {
  const list = make("p", { class: "differences" });
  if (Math.max(before.source.size, now.source.size) > MOST_BYTES_SHOWN) return list;
  const [from, to] = await Promise.all(
    [before, now].map(async (job) => JSON.parse(await plainText(job))),
  );
  const found = [...differingFields(from, to, "")];
  if (found.length === 0) list.append("This is the baseline. Change something to compare.");
  else list.append(...found.slice(0, MOST_DIFFERENCES).map((text) => make("code", {}, text)));
  if (found.length > MOST_DIFFERENCES) list.append(`and ${found.length - MOST_DIFFERENCES} more`);
  return list;
}

function* differingFields(from: unknown, to: unknown, path: string): Generator<string> {
  const isPart = (value: unknown): value is Record<string, unknown> =>
    typeof value === "object" && value !== null;
  if (isPart(from) && isPart(to)) {
    for (const key of new Set([...Object.keys(from), ...Object.keys(to)])) {
      const below = Array.isArray(from) ? `${path}[${key}]` : `${path}${path && "."}${key}`;
      yield* differingFields(from[key], to[key], below);
    }
  } else if (from !== to) {
    const show = (value: unknown): string => (isPart(value) ? "set" : String(value ?? "unset"));
    yield `${path}: ${show(from)} → ${show(to)}`;
  }
}
