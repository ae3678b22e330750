// Who is asked about a job. An open log's worker knows more than its scenario says.

import type { Job, LogJob, Patch } from "../worker/protocol.ts";
import type { Studying } from "../worker/studying.ts";
import type { Pool } from "./pool.ts";
import { background } from "./simulators.ts";
import { jobOf, type State } from "./state.ts";

export interface Consultation {
  subject: LogJob | Job;
  worker: Pool<Studying<LogJob | Job>>;
}

export function consult(
  { source, log, ...state }: State,
  patches: readonly Patch[] = state.patches,
): Consultation {
  return log
    ? { subject: { choice: log.choice, patches }, worker: log.reader }
    : { subject: jobOf({ source, patches }), worker: background };
}
