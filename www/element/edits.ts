// The edits that lead from one state to the next.
//
// A path names a row by its place, and a visitor edits the rows that are on show. So the paths of
// every edit are those of the last state that was run, and they move when a row before them goes.

import type { Patch, Problem } from "../worker/protocol.ts";
import { Crash, problemOf } from "./failure.ts";
import type { State } from "./state.ts";

/** One thing that the visitor did to the scenario, until it is known to be good. */
export interface Edit {
  /** The path of its first patch. A later edit of the same field takes its place. */
  field: string;
  patches: readonly Patch[];
  /** What was entered, if it came from a field. A press of a button has none. */
  text?: string | undefined;
  /** Set once it has been refused. */
  problem?: Problem | undefined;
  /** It is not tried again. */
  isSpent?: boolean;
}

/** Whether it adds or removes a part, which may change what other paths mean. */
export function isStructural([, value]: Patch): boolean {
  return typeof value === "object";
}

export function removesRow([path, value]: Patch): boolean {
  return value === null && path.endsWith("]");
}

/** Where a path leads once a patch is applied. Nowhere, if the patch took its row away. */
function pathAfter(path: string, patch: Patch): string | undefined {
  const [part] = patch;
  const isWithin = path.startsWith(`${part}.`) || path.startsWith(`${part}[`);
  if (isWithin || (path === part && removesRow(patch))) return undefined;
  const list = part.slice(0, part.lastIndexOf("[") + 1);
  if (!removesRow(patch) || !path.startsWith(list)) return path;
  const gone = Number.parseInt(part.slice(list.length), 10);
  const moved = (row: string): string => String(Number(row) - Number(Number(row) > gone));
  return list + path.slice(list.length).replace(/\d+/, moved);
}

/** The same edits, on the same rows, once these patches are applied. */
function editsAfter(edits: readonly Edit[], applied: readonly Patch[]): Edit[] {
  const follow = (path: string): string | undefined =>
    applied.reduce<string | undefined>((it, patch) => it && pathAfter(it, patch), path);
  return edits.flatMap((edit) => {
    const field = follow(edit.field);
    if (!field) return [];
    const patches = edit.patches.flatMap(([path, value]): Patch[] => {
      const moved = follow(path);
      return moved ? [[moved, value]] : [];
    });
    return { ...edit, field, patches };
  });
}

export function edited(state: State, [first, ...rest]: readonly Edit[]): State {
  if (!first) return state;
  const patches = first.patches.reduce(withPatch, state.patches);
  return edited({ ...state, patches }, editsAfter(rest, first.patches.filter(removesRow)));
}

/** Replaces an earlier value for the same field, so that a drag leaves one patch. */
function withPatch(patches: readonly Patch[], patch: Patch): readonly Patch[] {
  const index = patches.findLastIndex((other) => isStructural(other) || other[0] === patch[0]);
  const earlier = patches[index];
  if (!earlier || isStructural(earlier) || isStructural(patch)) return [...patches, patch];
  return patches.with(index, patch);
}

/**
 * Only one field's value waits for a later edit to mend it. Anything more was worked out from the
 * job as it then was, and would do something else by the time that it was accepted.
 */
function refusal(edit: Edit, error: unknown): Edit {
  const isOneValue = edit.text !== undefined && edit.patches.length === 1;
  const mayWait = isOneValue && !edit.field.endsWith("]") && !(error instanceof Crash);
  return { ...edit, problem: problemOf(error), isSpent: !mayWait };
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
  let good: { state: State; run: Run } | undefined;
  /** Gives the error, if they are refused. */
  const attempt = async (some: Edit[]): Promise<unknown> => {
    const state = edited(good?.state ?? base, some);
    try {
      good = { state, run: await run(state) };
      return undefined;
    } catch (error) {
      if (!problemOf(error) || some.length === 0) throw error;
      return error;
    }
  };
  const tried = edits.filter((edit) => !edit.isSpent);
  const together = await attempt(tried);
  let [refused, rest] = [[] as Edit[], [...edits]];
  for (let edit = rest.shift(); edit; edit = rest.shift()) {
    if (edit.isSpent) {
      refused.push(edit);
      continue;
    }
    const error = together && (tried.length === 1 ? together : await attempt([edit]));
    if (error) {
      refused.push(refusal(edit, error));
    } else {
      refused = editsAfter(refused, edit.patches);
      rest = editsAfter(rest, edit.patches.filter(removesRow));
    }
  }
  return { good, refused };
}
