/** What became of a job: what `piecework run --json` prints. Times are in seconds. */
export interface Report {
  outcome: "finished" | "failed" | "stalled";
  /** The result in one sentence. */
  answer: string;
  /** Null when the job stalled. */
  elapsed: number | null;
  worker_seconds: number;
  /** In thread-seconds. */
  lost: Record<"in_flight" | "held_output" | "cached" | "replayed" | "failed", number>;
  /** The longest time from a reclaim's request until a marked worker left. Null when endless. */
  owed_wait: number | null;
  findings: { id: string; [field: string]: unknown }[];
  /** Present for a log. */
  recorded?: {
    elapsed: number | null;
    task_attempts: number;
    task_seconds: number;
    [field: string]: unknown;
  };
  [field: string]: unknown;
}

declare global {
  interface HTMLElementTagNameMap {
    /** Its attributes are `lesson`, `src`, `view`, `controls`, `set` and `theme`. */
    "piecework-explorer": HTMLElement;
  }

  interface GlobalEventHandlersEventMap {
    "piecework-result": CustomEvent<Report>;
  }
}
