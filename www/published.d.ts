/** What became of a job: what `piecework run --json` prints. Times are in seconds. */
export interface Report {
  /** `cut-off` is for a scenario from a log that stops before its job does. */
  outcome: "finished" | "failed" | "stalled" | "cut-off";
  /** The result in a few sentences. */
  answer: string;
  /** Null when the job stalled. */
  elapsed: number | null;
  /** For a scenario from a log: where the real elapsed time should fall. `high` is null if the job may not finish. */
  likely: { low: number; high: number | null; reasons: string[] } | null;
  /** Why the job did not finish. */
  reason: string | null;
  worker_seconds: number;
  threads: number;
  peak_workers: number;
  /** In thread-seconds, as are `starting`, `idle`, `overhead` and `lost`. */
  useful: number;
  starting: number;
  idle: number;
  overhead: number;
  lost: Record<"in_flight" | "held_output" | "cached" | "replayed" | "failed", number>;
  /** The longest time from a reclaim's request until a marked worker left. Null when endless. */
  owed_wait: number | null;
  /** On the share policy's reclaims, in worker-seconds. Null when there are none. */
  verdict: { wait_saved: number | null; work_destroyed: number; sound: boolean | null } | null;
  attempts: number;
  spill_bytes: number;
  rounds: { name: string; pieces: number; [field: string]: unknown }[];
  pins: { name: string; bytes: number; [field: string]: unknown }[];
  /** Present for a pool. Each job's `elapsed` counts from its arrival. */
  jobs?: {
    name: string;
    outcome: Report["outcome"];
    elapsed: number | null;
    waited: number;
    lost: Report["lost"];
    [field: string]: unknown;
  }[];
  /** For a log, those of the recorded run. */
  findings: { id: string; [field: string]: unknown }[];
  /** Present for a log that was changed. */
  what_if_findings?: Report["findings"];
  /** Present for a log. */
  recorded?: {
    elapsed: number | null;
    task_attempts: number;
    task_seconds: number;
    /** Why the real run failed. The message is null once the scenario has left its log. */
    failure: { cause: string; message: string | null; [field: string]: unknown } | null;
    [field: string]: unknown;
  };
  [field: string]: unknown;
}

declare global {
  interface HTMLElementTagNameMap {
    /** Its attributes are `lesson`, `src`, `view`, `controls`, `set`, `deadline`, `round`, `worker` and `theme`. */
    "piecework-explorer": HTMLElement;
  }

  interface GlobalEventHandlersEventMap {
    "piecework-result": CustomEvent<Report>;
  }
}
