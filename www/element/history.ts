// The steps that Undo goes back through.

import { type Edit, edited } from "./edits.ts";
import { isSameState, type State } from "./state.ts";

/** Changes to one field that follow each other this closely are one gesture, and one step back. */
export const GESTURE_MS = 600;
const MOST_STEPS = 100;

export interface Step {
  base: State;
  /** Those that have yet to be run, and those that were refused. */
  edits: readonly Edit[];
  /** What Reset returns to. */
  opening: State;
}

export class History {
  #steps: Step[] = [];
  #gesture = { field: "", at: 0 };

  /** Notes what is about to be replaced, unless the gesture that replaced it before goes on. */
  keep(step: Step, field = ""): void {
    const at = performance.now();
    const goesOn = field && field === this.#gesture.field && at - this.#gesture.at < GESTURE_MS;
    this.#gesture = { field, at };
    if (!goesOn) this.#steps = [...this.#steps.slice(1 - MOST_STEPS), step];
  }

  hasOtherThan(now: State): boolean {
    return this.#latestOtherThan(now) >= 0;
  }

  takeOtherThan(now: State): Step | undefined {
    this.#gesture = { field: "", at: 0 };
    const latest = this.#latestOtherThan(now);
    return latest < 0 ? undefined : this.#steps.splice(latest)[0];
  }

  #latestOtherThan(now: State): number {
    return this.#steps.findLastIndex((step) => !isSameState(stateAt(step), now));
  }
}

export function unrefused({ edits }: Step): Edit[] {
  return edits.filter((edit) => !edit.problem);
}

export function stateAt(step: Step): State {
  return edited(step.base, unrefused(step));
}
