// Dealing out the runs of a sweep or a search among the shared workers.

import type { SweepWork } from "../worker/protocol.ts";
import { background } from "./simulators.ts";

interface Dealing {
  signal: AbortSignal;
  rankOf(trial: number): number;
  /** Called after each batch. Every trial before `reached` has its measure. */
  onBatch(reached: number): void;
}

/** Adds to `measures` those of the trials that come after it, each at its trial's place. */
export async function measureTrials(
  work: SweepWork,
  measures: string[],
  { signal, rankOf, onBatch }: Dealing,
): Promise<void> {
  const count = work.trials.points.length * work.trials.seeds.length;
  const lanes = background.size;
  /** Each lane's next trial. They are dealt the trials in turn. */
  const next = Array.from({ length: lanes }, (_, lane) => measures.length + lane);

  async function measure(first: number, lane: number): Promise<void> {
    let trial = first;
    if (trial >= count) return;
    await background.call("measure", [work, trial, lanes], {
      signal,
      rank: () => rankOf(trial),
      again: (batch) => {
        for (const one of batch) {
          measures[trial] = one;
          trial += lanes;
        }
        next[lane] = trial;
        onBatch(Math.min(...next));
        return trial < count ? [work, trial, lanes] : undefined;
      },
    });
  }

  await Promise.all(next.map(measure));
}
