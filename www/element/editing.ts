// What the visitor has asked for, with its refused edits and the way back. It runs nothing.

import type { Patch } from "../worker/protocol.ts";
import { type Edit, isStructural, removesRow } from "./edits.ts";
import { History, type Step, stateAt, unrefused } from "./history.ts";
import { isSameState, type State } from "./state.ts";

export class Editing {
  /** What was last asked for, without the edits that were refused. */
  state: State | undefined;
  step: Step | undefined;
  /** An editor holds text that could not be opened, and so is no part of the state. */
  hasRefusedText = false;
  readonly #history = new History();

  /** The edits that were refused, oldest first. What was entered is kept until it is mended or undone. */
  get refusals(): Edit[] {
    return this.step?.edits.filter((edit) => edit.problem) ?? [];
  }

  /** What was entered in this field, if that was refused. */
  refusedText(path: string): string | undefined {
    return this.refusals.find(({ field }) => field === path)?.text;
  }

  /** Whether a row's removal has yet to be accepted or refused. */
  get isRemovingRow(): boolean {
    return Boolean(this.step && unrefused(this.step).some((edit) => edit.patches.some(removesRow)));
  }

  get canReset(): boolean {
    const { state, step } = this;
    if (!state || !step) return false;
    return !isSameState({ ...state, views: step.opening.views }, step.opening);
  }

  get canUndo(): boolean {
    return Boolean(this.state && this.#history.hasOtherThan(this.state));
  }

  begin(source: Blob, rest: Partial<State>, opening: Partial<State>): void {
    const plain = { patches: [], options: {}, views: [] };
    if (this.step) this.#history.keep(this.step);
    const base = { ...plain, ...rest, source };
    this.#enter({ base, edits: [], opening: { ...plain, ...opening, source } });
  }

  /** This and the next two say whether there is anything new to run. */
  set(change: Partial<State>): boolean {
    const { step } = this;
    if (!step) return false;
    this.#history.keep(step);
    const edits = change.patches ? [] : step.edits;
    this.#enter({ ...step, base: { ...step.base, ...change }, edits });
    return true;
  }

  patch(patches: readonly Patch[], text?: string): boolean {
    const [step, first] = [this.step, patches[0]];
    if (!step || !first) return false;
    const [field] = first;
    this.#history.keep(step, isStructural(first) ? "" : field);
    // A refused press has left nothing to mend, so its message lasts only until the next edit.
    const isOver = (edit: Edit): boolean => Boolean(edit.problem) && edit.text === undefined;
    const others = step.edits.filter((edit) => edit.field !== field && !isOver(edit));
    this.#enter({ ...step, edits: [...others, { field, patches, text }] });
    return true;
  }

  /** Drops the refused edits if there are any, and otherwise goes back a step. */
  undo(): boolean {
    const { state, step } = this;
    if (!state || !step) return false;
    const earlier = this.refusals.length > 0 ? step : this.#history.takeOtherThan(state);
    if (earlier) this.#enter({ ...earlier, edits: unrefused(earlier) });
    return Boolean(earlier);
  }

  /** Takes in what running the edits has shown: the state that they reach, and those refused. */
  settle(state: State, refused: Edit[]): void {
    if (this.step) this.#enter({ ...this.step, base: state, edits: refused });
  }

  #enter(step: Step): void {
    this.step = step;
    this.state = stateAt(step);
  }
}
