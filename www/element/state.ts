// What an explorer shows, and the edits that lead from one such state to the next.

import type {
  Job,
  LogChoice,
  LogSummary,
  Patch,
  Problem,
  SweepOptions,
} from "../worker/protocol.ts";
import type { Reader } from "../worker/reader.ts";
import { Crash, problemOf } from "./failure.ts";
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
}

/** One thing that the visitor did to the scenario, until it is known to be good. */
export interface Edit {
  /** The path of its first patch. A later edit of the same field takes its place. */
  field: string;
  patches: readonly Patch[];
  /** Set once it has been refused. */
  problem?: Problem | undefined;
  /** It stopped a worker, and so is not tried again. */
  crashed?: boolean;
}

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

export function identify(thing: object): number {
  if (!identities.has(thing)) identities.set(thing, ++lastIdentity);
  return identities.get(thing) ?? 0;
}

export function jobOf({ source, patches }: Pick<State, "source" | "patches">): Job {
  return { sourceId: identify(source), source, patches };
}

export function isSameState(one: State, other: State): boolean {
  const settings = ({ patches, options, views }: State): string =>
    JSON.stringify([patches, options, views]);
  return one.source === other.source && settings(one) === settings(other);
}

/** Whether it adds or removes a part, which may change what other paths mean. */
export function isStructural([, value]: Patch): boolean {
  return typeof value === "object";
}

export function edited(state: State, edits: readonly Edit[]): State {
  if (edits.length === 0) return state;
  const patches = edits.flatMap((edit) => edit.patches);
  return { ...state, patches: patches.reduce(withPatch, state.patches) };
}

/** Replaces an earlier value for the same field, so that a drag leaves one patch. */
function withPatch(patches: readonly Patch[], patch: Patch): readonly Patch[] {
  const index = patches.findLastIndex((other) => isStructural(other) || other[0] === patch[0]);
  const earlier = patches[index];
  if (!earlier || isStructural(earlier) || isStructural(patch)) return [...patches, patch];
  return patches.with(index, patch);
}

/**
 * Runs `base` with as many of the edits as are accepted, so that a refused one loses no other.
 * They are tried together first, since one may mend what was wrong with another.
 */
export async function sift<Run>(
  base: State,
  edits: readonly Edit[],
  run: (state: State) => Promise<Run>,
): Promise<{ good?: { state: State; run: Run }; refused: Edit[] }> {
  const tried = edits.filter((edit) => !edit.crashed);
  let refused = edits.filter((edit) => edit.crashed);
  let good: { state: State; run: Run } | undefined;
  const accepts = async (some: Edit[]): Promise<boolean> => {
    const state = edited(good?.state ?? base, some);
    try {
      good = { state, run: await run(state) };
      return true;
    } catch (error) {
      const [problem, only] = [problemOf(error), some[0]];
      if (!problem || !only) throw error;
      if (some.length === 1) Object.assign(only, { problem, crashed: error instanceof Crash });
      return false;
    }
  };
  if (await accepts(tried)) return { good, refused };
  for (const edit of tried) {
    if (tried.length === 1 || !(await accepts([edit]))) refused.push(edit);
    else if (edit.patches.some(([path, value]) => value === null && path.endsWith("]"))) {
      // The rows after one that is removed have moved, so their paths no longer hold.
      const list = edit.field.replace(/\d+\]$/, "");
      refused = refused.filter(({ field }) => !field.startsWith(list));
    }
  }
  return { good, refused };
}
