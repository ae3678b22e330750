// A sweep as a cancellable queue of single runs. The worker that holds the run plans it and makes
// its figures, so that the shared pool need only know the scenario.

import type { Job, SweepOptions, Trials } from "../worker/protocol.ts";
import { foreground } from "./simulators.ts";
import { measureTrials } from "./trials.ts";

/** After its coarse figure, a visible sweep is redrawn no more often than this. */
const REDRAW_MS = 200;

export interface SweepRequest {
  job: Job;
  kind: string;
  options: SweepOptions;
  /** Whether a run takes only a few milliseconds. */
  isLight: boolean;
  signal: AbortSignal;
  isVisible(): boolean;
  /** Called with a coarse figure first, if the whole takes long, and then with finer ones. */
  onFigure(figure: string, shareRun: number): void;
}

/** The latest sweep's beginning. They are served in turn, so it is the last to settle. */
let lastBeginning: Promise<unknown> | undefined;

/** Every plot's outline comes first. Those in sight are then refined together, a seed at a time. */
function rankOf(trial: number, { points, coarse, seeds }: Trials, isVisible: boolean): number {
  if (trial < coarse) return isVisible ? 1 : 2;
  return (isVisible ? 3 : 4) + Math.floor(trial / points.length) / seeds.length;
}

export async function runSweep(request: SweepRequest): Promise<void> {
  const { job, kind, options, signal, isLight } = request;
  const beginning = foreground.call("beginSweep", [job, kind, options, isLight], {
    signal,
    isBrief: isLight,
  });
  lastBeginning = beginning;
  const { trials, measures, figure } = await beginning;
  const count = trials.points.length * trials.seeds.length;
  let drawnAt: number | undefined;
  let isDrawing = false;

  function show(figure: string): void {
    request.onFigure(figure, measures.filter(Boolean).length / count);
    drawnAt = performance.now();
  }

  if (figure) {
    show(figure);
    if (measures.length === count && !options.deadline) return;
    // Refining this plot must not take the processor from those that have no outline yet.
    await Promise.allSettled([lastBeginning]);
  }

  async function draw(): Promise<void> {
    isDrawing = true;
    show(await foreground.call("sweepFigure", [job, kind, options, measures], { signal }));
    isDrawing = false;
  }

  function drawIfDue(reached: number): void {
    const isDue = !drawnAt || (request.isVisible() && performance.now() - drawnAt > REDRAW_MS);
    // Whatever stops this drawing stops the last one too, which reports it.
    if (reached >= trials.coarse && reached < count && isDue && !isDrawing) draw().catch(() => {});
  }

  await measureTrials({ job, trials }, measures, {
    signal,
    rankOf: (trial) => rankOf(trial, trials, request.isVisible()),
    onBatch: drawIfDue,
  });
  // Which runs settle a deadline depends on those before, so they cannot be dealt out.
  let isSearching = Boolean(options.deadline);
  while (isSearching) {
    isSearching = await foreground.call("advanceSweep", [job, kind, options], { signal });
  }
  await draw();
}
