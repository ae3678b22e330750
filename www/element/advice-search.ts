// A search for advice. One worker decides what to try, and the shared pool runs it.

import type { Advising } from "../worker/advising.ts";
import type { Advice, Job, LogChoice } from "../worker/protocol.ts";
import { loadSimulator } from "./module.ts";
import { Pool } from "./pool.ts";
import type { Result } from "./result.ts";
import { jobOf } from "./state.ts";
import { measureTrials } from "./trials.ts";

export interface Consultation {
  /** An open log, or a scenario that was made from one. */
  subject: LogChoice | Job;
  job: Job;
  adviser: Pool<Advising<LogChoice | Job>>;
  /** Ends any worker that was started only for this. */
  close(): void;
}

/** For the scenario as it was opened, whatever has been changed since. */
export function consult({ state: { source, log } }: Result): Consultation {
  const job = jobOf({ source, patches: [] });
  if (log) return { subject: log.choice, job, adviser: log.reader, close: () => {} };
  const adviser: Consultation["adviser"] = new Pool(1, loadSimulator);
  return { subject: job, job, adviser, close: () => adviser.close() };
}

/** After the outlines of the plots in sight, and before their refinement. */
const RANK = 1.5;

export async function searchAdvice(
  { subject, job, adviser }: Consultation,
  deadline: string,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<Advice> {
  const measures: string[] = [];
  for (;;) {
    const step = await adviser.call("advise", [subject, deadline, measures], { signal });
    if (step.advice) return step.advice;
    const { points, seed, most } = step;
    const added: string[] = [];
    await measureTrials({ job, trials: { points, seeds: [seed], coarse: 0 } }, added, {
      signal,
      rankOf: () => RANK,
      onBatch: (reached) => onProgress((measures.length + Math.min(reached, points.length)) / most),
    });
    measures.push(...added);
  }
}
