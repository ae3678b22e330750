// A sweep as a cancellable queue of single runs on the shared pool.

import type { Job, SweepOptions } from "../worker/protocol.ts";
import { background } from "./pool.ts";

/** After its coarse figure, a visible sweep is redrawn no more often than this. */
const REDRAW_MS = 200;

export interface SweepRequest {
  job: Job;
  kind: string;
  options: SweepOptions;
  signal: AbortSignal;
  isVisible(): boolean;
  /** Called with a coarse figure first, if the whole takes long, and then with finer ones. */
  onFigure(figure: string): void;
}

export async function runSweep(request: SweepRequest): Promise<void> {
  const { job, kind, options, signal } = request;
  const measures: (string | undefined)[] = [];
  const lanes = background.size;
  /** Lane n measures points n, n + lanes, n + 2 × lanes and so on. */
  const next = Array.from({ length: lanes }, (_, lane) => lane);
  let size = { points: Infinity, coarse: Infinity };
  let drawnAt: number | undefined;
  let drawing: Promise<void> | undefined;

  const reached = (): number => Math.min(...next);
  const rank = (): number => (request.isVisible() ? 1 : 2) + (reached() < size.coarse ? 0 : 2);

  async function draw(): Promise<void> {
    const figure = await background.call("sweepFigure", [job, kind, options, measures], { signal });
    request.onFigure(figure);
    drawnAt = performance.now();
    drawing = undefined;
  }

  async function measure(lane: number): Promise<void> {
    for (let point = lane; point < size.points; ) {
      const batch = await background.call("measure", [job, kind, options, point, lanes], {
        signal,
        rank,
      });
      size = batch;
      for (const one of batch.measures) {
        measures[point] = one;
        point += lanes;
      }
      next[lane] = point;
      const partway = reached() >= size.coarse && reached() < size.points;
      const due = !drawnAt || (request.isVisible() && performance.now() - drawnAt > REDRAW_MS);
      if (partway && due && !drawing) {
        drawing = draw();
        await drawing;
      }
    }
  }

  await Promise.all(next.map((_, lane) => measure(lane)));
  await draw();
}
