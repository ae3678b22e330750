// Where the reader is in each lesson, so that a look at another page loses nothing.

import type { Patch } from "../worker/protocol.ts";

export interface Visit {
  /** Set once the answer is shown. `chosen` is missing if the reader made no guess. */
  revealed?: { chosen: number | undefined } | undefined;
  /** The place of the step taken last, and the figure's patches if a control has moved since. */
  step?: number | undefined;
  patches?: readonly Patch[] | undefined;
}

const byAddress = new Map<string, Visit>();

export function visitTo(address: string): Visit {
  const visit = byAddress.get(address) ?? {};
  byAddress.set(address, visit);
  return visit;
}

export function startOver(visit: Visit): void {
  visit.revealed = visit.step = visit.patches = undefined;
}
