// Keeps one explorer's result in step with what is asked of it. It knows nothing of the DOM.
//
// This is also how the site reads, sets and observes an element: see `sessionOf`.

import type { Overview, Patch, Problem } from "../worker/protocol.ts";
import { Clock } from "./clock.ts";
import { Editing } from "./editing.ts";
import { sift } from "./edits.ts";
import { problemOf } from "./failure.ts";
import { workerEvents } from "./pool.ts";
import { Reading } from "./reading.ts";
import type { Before, Result } from "./result.ts";
import { foreground, holdWorkers } from "./simulators.ts";
import { isSameState, jobOf, type State } from "./state.ts";
import { commitDrafts } from "./typing.ts";

/** `state`: it was set. `result`: it was simulated. `status`: a message or progress changed. */
export type Change = "state" | "result" | "status";

/** What a plot's axes span at least: seconds of a run, and the y axes of other figures. */
export interface Scales {
  end: number;
  heights: string;
}

export class Session {
  readonly editing = new Editing();
  /** The simulated run's. */
  readonly clock = new Clock();
  readonly reading = new Reading({
    state: () => this.state,
    open: (source, origin = {}) => this.#begin(source, origin),
    onStart: () => {
      this.problem = undefined;
    },
    onProgress: () => this.#announce("status"),
    fail: (error) => this.fail(error),
  });
  /** The last state that was good, and what came of it. */
  result: Result | undefined;
  /** What went wrong, other than with an edit. */
  problem: Problem | undefined;
  notice = "";
  /** The only fields to give controls for. */
  controls: string[] | undefined;
  /** The engine in whose terms results are told, if not as the scenario says. */
  words: string | undefined;
  /** By view, so that runs which are shown in turn can be compared. */
  readonly scales = new Map<string, Scales>();

  #listeners = new Set<(change: Change) => void>();
  #work: Promise<void> | undefined;
  #active = false;
  #running: AbortController | undefined;

  get state(): State | undefined {
    return this.editing.state;
  }

  /** Whether something that was asked for is not what is on show, because it was refused. */
  get isRefused(): boolean {
    const isStuck = this.problem && this.result && this.result.state !== this.state;
    return Boolean(isStuck) || this.editing.refusals.length > 0;
  }

  subscribe(listener: (change: Change) => void): void {
    this.#listeners.add(listener);
  }

  /** Simulates each state that is opened or refreshed from now until the signal ends. */
  activate(signal: AbortSignal): void {
    this.#active = true;
    signal.addEventListener("abort", () => {
      this.#active = false;
      this.#running?.abort();
      this.clock.pause();
      this.reading.cancel();
      this.result?.state.log?.reader.close();
    });
    holdWorkers(signal);
    const notice = "A worker stopped and was restarted. Your scenario is unchanged.";
    workerEvents.addEventListener("restart", () => this.tell(notice), { signal });
  }

  /** Starts afresh from a scenario. Reset returns to it, with `opening` in place of `rest`. */
  open(source: Blob | string, rest: Partial<Omit<State, "source">> = {}, opening = rest): void {
    this.reading.cancel();
    this.#begin(typeof source === "string" ? new Blob([source]) : source, rest, opening);
  }

  /** Changes part of the state and keeps the rest. */
  set(change: Partial<State>): void {
    if (this.editing.set(change)) this.#follow();
  }

  patch(patches: readonly Patch[], before?: Before): void {
    if (this.editing.patch(patches)) this.#follow(before);
  }

  /** Patches that come of a field. If they are refused, the field keeps this text. */
  enter(patches: readonly Patch[], text: string): void {
    if (this.editing.patch(patches, text)) this.#follow();
  }

  reset(): void {
    const opening = this.editing.step?.opening;
    if (opening) this.set({ patches: opening.patches, options: opening.options });
  }

  undo(): void {
    if (!this.editing.undo()) return;
    this.reading.cancel();
    this.#follow();
  }

  /** The result once what is being typed has been entered and run. */
  async settled(): Promise<Result | undefined> {
    await commitDrafts();
    let awaited: Promise<void> | undefined;
    while (awaited !== this.#work) {
      awaited = this.#work;
      await awaited;
    }
    return this.result;
  }

  tell(notice: string): void {
    this.notice = notice;
    this.#announce("status");
  }

  fail(error: unknown): void {
    this.problem = problemOf(error) ?? this.problem;
    this.#announce("status");
  }

  dismiss(): void {
    this.problem = undefined;
    this.tell("");
  }

  refresh(before?: Before): Promise<void> {
    this.#work = this.#run(before);
    return this.#work;
  }

  async #run(before?: Before): Promise<void> {
    if (!this.editing.step || !this.#active) return;
    const { base, edits } = this.editing.step;
    this.#running?.abort();
    this.#running = new AbortController();
    const [{ signal }, { words }] = [this.#running, this];
    const simulate = (state: State): Promise<Overview> =>
      foreground.call("overview", [jobOf(state, words), this.controls], { signal });
    const shown = this.result;
    try {
      const { good, refused } = await sift(base, edits, simulate);
      const reached = good?.state ?? base;
      // The same object where nothing was refused, for those who are still at work on it.
      const known = good ? this.state : shown?.state;
      const state = known && isSameState(reached, known) ? known : reached;
      const isShown = shown?.state === state && shown.words === words;
      const overview = good?.run ?? (isShown ? undefined : await simulate(base));
      signal.throwIfAborted();
      const hasMoved = state !== this.state || refused.length > 0;
      this.editing.settle(state, refused);
      this.problem = undefined;
      if (hasMoved) this.#announce("state");
      if (!overview) return this.#announce("status");
      const reader = shown?.state.log?.reader;
      if (reader !== state.log?.reader) reader?.close();
      this.result = { state, job: jobOf(state, words), words, overview, before };
    } catch (error) {
      this.fail(error);
      return;
    }
    this.#announce("result");
  }

  #begin(source: Blob, rest: Partial<State>, opening = rest): void {
    this.editing.begin(source, rest, opening);
    this.clock.seek(rest.options?.at);
    this.#follow();
  }

  #follow(before?: Before): void {
    // It spoke of the state that has just gone.
    this.notice = "";
    this.#announce("state");
    void this.refresh(before);
  }

  #announce(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }
}
