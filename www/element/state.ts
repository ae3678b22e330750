// What an explorer shows, and the edits that lead from one such state to the next.

import type { Job, LogChoice, LogSummary, Patch, SweepOptions } from "../worker/protocol.ts";
import type { Reader } from "../worker/reader.ts";
import type { Pool } from "./pool.ts";

export interface OpenLog {
  choice: LogChoice;
  summary: LogSummary;
  /** The worker that holds the recorded run. */
  reader: Pool<Reader>;
}

/** The settings that belong to plots and not to the scenario. */
export interface PlotOptions extends SweepOptions {
  /** Whose memory is shown. */
  worker?: number | undefined;
  /** The moment at which the run opens, in seconds. */
  at?: number | undefined;
}

export interface State {
  /** The scenario's text. */
  source: Blob;
  patches: readonly Patch[];
  options: PlotOptions;
  /** Plots that the visitor has added to the main ones. */
  views: readonly string[];
  /** Set when `source` was imported from a log. */
  log?: OpenLog | undefined;
  /** Set when it is a Flink job, which has no recorded run to keep. */
  stream?: { choice: LogChoice; applications: string[] } | undefined;
}

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

export function identify(thing: object): number {
  if (!identities.has(thing)) identities.set(thing, ++lastIdentity);
  return identities.get(thing) ?? 0;
}

/** `words` are the reader's, and so are given only to a job whose results are to be shown. */
export function jobOf(
  { source, patches, log }: Pick<State, "source" | "patches" | "log">,
  words?: string,
): Job {
  const told: Patch[] = words && !log ? [["words", words]] : [];
  return { sourceId: identify(source), source, patches: [...patches, ...told] };
}

export function isSameState(one: State, other: State): boolean {
  const settings = ({ patches, options, views }: State): string =>
    JSON.stringify([patches, options, views]);
  return one.source === other.source && settings(one) === settings(other);
}
