// All that one address of the explorer stands for.

import { Refusal } from "../element/failure.ts";
import { foreground } from "../element/simulators.ts";
import { jobOf, type State } from "../element/state.ts";
import { LinkError, MOST_UNPACKED_BYTES, type SavedJob, type Snapshot } from "./link.ts";

export type JobState = Pick<State, "source" | "patches">;

export interface Place {
  state: State;
  baseline?: JobState | undefined;
}

export function stateOf(text: string, rest: Partial<State> = {}): State {
  return { source: new Blob([text]), patches: [], options: {}, views: [], ...rest };
}

/** Gives nothing, and reads nothing, where the text is too large to keep. */
export async function snapshotOf({ state, baseline }: Place): Promise<Snapshot | undefined> {
  if (state.source.size + (baseline?.source.size ?? 0) > MOST_UNPACKED_BYTES) return undefined;
  const save = async ({ source, patches }: JobState): Promise<SavedJob> => ({
    text: await source.text(),
    patches,
  });
  const { options, views } = state;
  return { ...(await save(state)), options, views, baseline: baseline && (await save(baseline)) };
}

/** Throws a `LinkError` if the model refuses the scenario. */
export async function placeOf({ text, baseline, ...rest }: Snapshot): Promise<Place> {
  const state = stateOf(text, rest);
  await foreground.call("check", [jobOf(state)]).catch((error: Error) => {
    // Any other failure is not the link's fault, and the element will report it.
    if (!(error instanceof Refusal)) return;
    throw new LinkError(`The scenario in this link cannot be opened (${error.message}).`);
  });
  return { state, baseline: baseline && stateOf(baseline.text, { patches: baseline.patches }) };
}
