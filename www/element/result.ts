// A state, and what came of running it.

import type { Job, Overview } from "../worker/protocol.ts";
import type { OpenLog, State } from "./state.ts";

export interface Result {
  state: State;
  /** In the reader's `words`. */
  job: Job;
  words: string | undefined;
  overview: Overview;
  /** Set while the latest change is a remedy. */
  before?: Before | undefined;
}

export interface Before {
  result: Result;
  remedy: string;
}

/** The log whose recorded run is the one to describe, since nothing has been changed. */
export function unchangedLog({ state, overview }: Result): OpenLog | undefined {
  return overview.provenance?.isWhatIf === false ? state.log : undefined;
}
