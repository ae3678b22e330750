// A search for advice. One worker decides what to try, and the shared pool runs it.

import type { Advice, Job, Patch } from "../worker/protocol.ts";
import { type Consultation, consult } from "./consulting.ts";
import { loadSimulator } from "./module.ts";
import { Pool } from "./pool.ts";
import { jobOf, type State } from "./state.ts";
import { measureTrials } from "./trials.ts";

/** After the outlines of the plots in sight, and before their refinement. */
const RANK = 1.5;

export class AdviceSearch {
  readonly #job: Job;
  readonly #consultation: Consultation;
  /** A search must stay with one worker, which an open log already has. */
  readonly #own: Consultation["worker"] | undefined;
  /** Every deadline is answered from the same runs. */
  readonly #measures: string[] = [];

  constructor(
    readonly state: State,
    readonly patches: readonly Patch[],
  ) {
    this.#job = jobOf({ source: state.source, patches });
    this.#consultation = consult(state, patches);
    this.#own = state.log ? undefined : new Pool(1, loadSimulator);
  }

  async advise(
    deadline: number | undefined,
    signal: AbortSignal,
    onProgress: (share: number) => void,
  ): Promise<{ advice: Advice; remarks: string[] }> {
    const [{ subject, worker }, measures] = [this.#consultation, this.#measures];
    for (;;) {
      const step = await (this.#own ?? worker).call("advise", [subject, deadline, measures], {
        signal,
      });
      const { advice, remarks, points, seed, most } = step;
      if (advice) return { advice, remarks };
      const added: string[] = [];
      await measureTrials({ job: this.#job, trials: { points, seeds: [seed], coarse: 0 } }, added, {
        signal,
        rankOf: () => RANK,
        onBatch: (reached) =>
          onProgress((measures.length + Math.min(reached, points.length)) / most),
      });
      signal.throwIfAborted();
      measures.push(...added);
    }
  }

  close(): void {
    this.#own?.close();
  }
}
