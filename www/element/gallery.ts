// Which plots are shown, and where each gets its data.

import type { View } from "../worker/protocol.ts";
import { Clock } from "./clock.ts";
import { button, keep, make, setChildren, setText } from "./dom.ts";
import type { Surroundings } from "./figure.ts";
import type { Result } from "./result.ts";
import { PICTURE, RunFigure } from "./run-figure.ts";
import type { Session } from "./session.ts";
import { foreground } from "./simulators.ts";
import type { OpenLog } from "./state.ts";
import { simulationTag } from "./summary.ts";
import { SweepFigure } from "./sweep-figure.ts";

/** Shown at once, in this order, where they suit the scenario. The others wait to be asked for. */
const LEADING = ["workers", "remaining", "interval", "policy"];
const LEADING_IN_A_POOL = ["policy", "grace", "share"];
const LEADING_FOR_A_LOG = ["workers", "pieces"];
const RUN_VIEWS = ["timeline", "backlog", "failure", "memory"];
const LOG_VIEWS = ["compare", "rank", "failure"];
const SWEEPS = ["risk"];

const RECORDED = "recorded ";

export class Gallery {
  readonly picture = make("div", { class: "plots picture" });
  /** Elapsed time against the three things that matter most. */
  readonly leading = make("div", { class: "plots leading" });
  /** How to read those. */
  readonly guide = make("p", { class: "guide" });
  /** The main views of the run itself. */
  readonly runs = make("div", { class: "plots" });
  readonly sweeps = make("div", { class: "plots" });
  readonly extras = make("div", { class: "plots" });
  readonly chooser = make("div", { class: "chooser", role: "group", "aria-label": "More plots" });
  readonly #chooserLabel = make("span", {}, "More plots");
  readonly #figures = new Map<string, RunFigure | SweepFigure>();
  readonly #chips = new Map<string, HTMLButtonElement>();
  readonly #recordedClock = new Clock();
  #leaders: string[] | undefined;

  constructor(
    readonly session: Session,
    readonly surroundings: Surroundings,
  ) {}

  /** Shows the one view, or else all that suit the result. */
  show(result: Result, only?: View): void {
    const { log, views: added } = result.state;
    const recorded = log?.summary.recorded.views ?? [];
    const offered = only ? [only] : [...result.overview.account.views, ...recorded];
    /** The keys of these views' figures, each recorded one before its simulated twin. */
    const keysOf = (kinds: readonly string[]): string[] =>
      kinds.flatMap((kind) => [
        ...(recorded.some((view) => view.kind === kind) ? [RECORDED + kind] : []),
        ...(result.overview.account.views.some((view) => view.kind === kind) ? [kind] : []),
      ]);
    const { report, provenance } = result.overview;
    // The plots of a reclaim wait to be asked for, unless the job has one.
    const usual = provenance && !report.verdict ? LEADING_FOR_A_LOG : LEADING;
    const lead = report.jobs ? LEADING_IN_A_POOL : usual;
    // Whoever brings a log wants its verdict first.
    const picture = provenance ? [] : [PICTURE];
    const main = log ? LOG_VIEWS : RUN_VIEWS;
    const others = only
      ? []
      : offered.filter(({ kind }) => ![...picture, ...lead, ...main, ...SWEEPS].includes(kind));
    const chosen = added.filter((kind) => others.some((view) => view.kind === kind));
    const groups = only ? [[], [], [only.kind]] : [picture, lead, main, SWEEPS, chosen].map(keysOf);

    const viewOf = (key: string): View | undefined =>
      offered.find((view) => view.kind === key.replace(RECORDED, ""));
    const create = (key: string): RunFigure | SweepFigure =>
      viewOf(key)?.sweep
        ? new SweepFigure(key, this.surroundings, !only && lead.includes(key))
        : new RunFigure(
            key.replace(RECORDED, ""),
            this.surroundings,
            key.startsWith(RECORDED) ? this.#recordedClock : this.session.clock,
          );
    // A plot has another form when it leads.
    const leaders = only ? undefined : lead;
    if (leaders !== this.#leaders) this.clear();
    this.#leaders = leaders;
    keep(this.#figures, groups.flat(), create, (figure) => figure.dispose());
    const { seed } = result.overview;
    const chance = `This job has chance in it. Lines and figures are for one run of it, with seed ${seed}; pale bands hold eight runs in ten.`;
    setText(this.guide, seed === null || result.overview.report.jobs ? "" : chance);
    for (const plots of [this.runs, this.extras]) plots.classList.toggle("paired", Boolean(log));
    [this.picture, this.leading, this.runs, this.sweeps, this.extras].forEach(
      (container, index) => {
        const figures = (groups[index] ?? []).flatMap((key) => this.#figures.get(key) ?? []);
        setChildren(
          container,
          figures.map((figure) => figure.element),
        );
      },
    );
    this.#showChooser(others, added);

    // A heavy job's first sweep goes ahead, since other workers can then run it beside the views.
    const [pictured = [], leading = [], runs = []] = groups;
    const first = result.overview.isLight
      ? [...pictured, ...leading]
      : [...leading.slice(0, 1), ...pictured, ...runs];
    for (const key of new Set([...first, ...groups.flat()])) {
      const figure = this.#figures.get(key);
      if (!figure) continue;
      const label = viewOf(key)?.label ?? "";
      figure.tag = key.startsWith(RECORDED) ? "Recorded" : simulationTag(result);
      if (figure instanceof SweepFigure) void figure.follow(result, label);
      else if (log && key.startsWith(RECORDED)) followRecorded(figure, log, result, label);
      else followSimulated(figure, result, label, this.session.scales.get(key)?.end ?? 0);
    }
  }

  redraw(): void {
    for (const figure of this.#figures.values()) figure.draw();
  }

  clear(): void {
    for (const figure of this.#figures.values()) figure.dispose();
    this.#figures.clear();
  }

  #showChooser(views: View[], added: readonly string[]): void {
    const labels = new Map(views.map((view) => [view.kind, view.label]));
    const chips = keep(this.#chips, [...labels.keys()], (kind) =>
      button(labels.get(kind) ?? kind, () => this.#toggle(kind)),
    );
    for (const [kind, chip] of this.#chips) chip.ariaPressed = String(added.includes(kind));
    setChildren(this.chooser, chips.length > 0 ? [this.#chooserLabel, ...chips] : []);
  }

  #toggle(kind: string): void {
    const added = this.session.state?.views ?? [];
    const views = added.includes(kind) ? added.filter((other) => other !== kind) : [...added, kind];
    this.session.set({ views });
  }
}

function followSimulated(
  figure: RunFigure,
  { job, overview, state }: Result,
  label: string,
  leastEnd: number,
): void {
  const endsSooner = (overview.report.elapsed ?? Infinity) < leastEnd;
  figure.follow({
    origin: JSON.stringify([job.sourceId, job.patches]),
    worker: state.options.worker,
    end: endsSooner ? leastEnd : undefined,
    label,
    workers: overview.account.workers,
    jobs: overview.report.jobs?.map(({ name }) => name),
    fetch: (kind, viewport) => foreground.call("view", [job, kind, viewport]),
  });
}

function followRecorded(figure: RunFigure, log: OpenLog, { state }: Result, label: string): void {
  figure.follow({
    origin: log,
    worker: state.options.worker,
    label,
    workers: log.summary.recorded.workers,
    fetch: (kind, viewport) => log.reader.call("view", [log.choice, kind, viewport]),
  });
}
