// One explorer's state and its latest result. It knows nothing of the DOM.
//
// This is also how the site reads, sets and observes an element: see `sessionOf`.

import type { Job, LogChoice, LogFile, Overview, Patch, Problem } from "../worker/protocol.ts";
import type { Reader } from "../worker/reader.ts";
import { History } from "./history.ts";
import { loadReader } from "./module.ts";
import { background, foreground, holdWorkers, Pool, problemOf, workerEvents } from "./pool.ts";
import {
  type Edit,
  edited,
  identify,
  isSameState,
  isStructural,
  jobOf,
  type OpenLog,
  type State,
  sift,
} from "./state.ts";
import { commitDrafts } from "./typing.ts";

export interface Result {
  state: State;
  job: Job;
  overview: Overview;
  /** Set while the latest change is a remedy. */
  before?: Before | undefined;
}

/** The log whose recorded run is the one to describe, since nothing has been changed. */
export function unchangedLog({ state, overview }: Result): OpenLog | undefined {
  return overview.provenance?.isWhatIf === false ? state.log : undefined;
}

export interface Before {
  result: Result;
  remedy: string;
}

/** `state`: it was set. `result`: it was simulated. `status`: a message or progress changed. */
export type Change = "state" | "result" | "status";

export const WHOLE_LOG = "application";
const LIKELY_SCENARIO_BYTES = 2 ** 21;

/** Why this scenario would be refused, if it would. */
export async function validate(text: string): Promise<Problem | undefined> {
  try {
    await foreground.call("check", [jobOf({ source: new Blob([text]), patches: [] })]);
    return undefined;
  } catch (error) {
    return problemOf(error);
  }
}

export class Session {
  /** What was last asked for, without the edits that were refused. */
  state: State | undefined;
  /** The last state that was good, and what came of it. */
  result: Result | undefined;
  /** What went wrong, other than with an edit. */
  problem: Problem | undefined;
  notice = "";
  /** The share read of the files being opened, while there are any. */
  progress: number | undefined;
  /** The only fields to give controls for. */
  controls: string[] | undefined;
  /** Seconds that a timeline spans at least, so that runs shown in turn share one scale. */
  leastEnd = 0;

  #listeners = new Set<(change: Change) => void>();
  #history = new History();
  #opening: State | undefined;
  /** The state before `#edits`, which are those that have not been run and those that were refused. */
  #base: State | undefined;
  #edits: readonly Edit[] = [];
  #work: Promise<void> | undefined;
  #active = false;
  #running: AbortController | undefined;
  #reading: Pool<Reader> | undefined;

  /** Returns the function that unsubscribes. */
  subscribe(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Simulates each state that is opened or refreshed from now until the signal ends. */
  activate(signal: AbortSignal): void {
    this.#active = true;
    signal.addEventListener("abort", () => {
      this.#active = false;
      this.#running?.abort();
      this.cancelReading();
      this.result?.state.log?.reader.close();
    });
    holdWorkers(signal);
    const notice = "A worker stopped and was restarted. Your scenario is unchanged.";
    workerEvents.addEventListener("restart", () => this.tell(notice), { signal });
    const loading = "Loading the rest of the simulator…";
    workerEvents.addEventListener("wait", () => this.tell(loading), { signal });
    workerEvents.addEventListener("resume", () => this.notice === loading && this.tell(""), {
      signal,
    });
  }

  /** Starts afresh from a scenario. Reset returns to it, with `opening` in place of `rest`. */
  open(source: Blob | string, rest: Partial<Omit<State, "source">> = {}, opening = rest): void {
    this.cancelReading();
    this.#begin(typeof source === "string" ? new Blob([source]) : source, rest, opening);
  }

  /** Changes part of the state and keeps the rest. */
  set(change: Partial<State>): void {
    if (!this.#base) return;
    this.#keepStep();
    this.#enter({ ...this.#base, ...change }, change.patches ? [] : this.#edits);
  }

  patch(patches: readonly Patch[], before?: Before): void {
    const [first] = patches;
    if (!this.#base || !first) return;
    const [field] = first;
    this.#keepStep(isStructural(first) ? "" : field);
    const others = this.#edits.filter((edit) => edit.field !== field);
    this.#enter(this.#base, [...others, { field, patches }], before);
  }

  /** The edits that were refused, oldest first. Each is kept until it is mended or undone. */
  get refusals(): Edit[] {
    return this.#edits.filter((edit) => edit.problem);
  }

  /** Whether something that was asked for is not what is on show, because it was refused. */
  get isRefused(): boolean {
    const isStuck = this.problem && this.result && this.result.state !== this.state;
    return Boolean(isStuck) || this.refusals.length > 0;
  }

  get changed(): boolean {
    const [state, opening] = [this.state, this.#opening];
    return Boolean(state && opening && !isSameState({ ...state, views: opening.views }, opening));
  }

  reset(): void {
    const opening = this.#opening;
    if (opening) this.set({ patches: opening.patches, options: opening.options });
  }

  get canUndo(): boolean {
    return Boolean(this.state && this.#history.hasOtherThan(this.state));
  }

  /** Drops the refused edits if there are any, and otherwise goes back a step. */
  undo(): void {
    if (!this.state || !this.#base) return;
    const accepted = this.#edits.filter((edit) => !edit.problem);
    const step =
      accepted.length < this.#edits.length
        ? { base: this.#base, edits: accepted, opening: this.#opening }
        : this.#history.takeOtherThan(this.state);
    if (!step) return;
    this.cancelReading();
    this.#opening = step.opening;
    this.#enter(step.base, step.edits);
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

  /** The scenario with its patches applied. Without patches, the text as it was written. */
  async text(state = this.state): Promise<string> {
    if (!state) return "";
    if (state.patches.length === 0) return state.source.text();
    return (await foreground.call("text", [jobOf(state)])).text();
  }

  /** Opens a scenario or a log. If that fails, what was open stays open. */
  async openFiles(files: LogFile[]): Promise<void> {
    const [first, ...others] = files;
    const opening = this.#opening;
    // A good scenario needs no reader. Anything else does, if only to say what is wrong with it.
    if (first && others.length === 0 && first.content.size < LIKELY_SCENARIO_BYTES) {
      const source = await foreground.call("open", [first.content]).catch(() => undefined);
      if (this.#opening !== opening) return;
      if (source) return this.open(source);
    }
    await this.#readAnew({ files, application: 0, learns: false });
  }

  /** Opens the application of this label, with what the other runs in the files teach. */
  learn(files: LogFile[], application: string): Promise<void> {
    return this.#readAnew({ files, application, learns: true });
  }

  /** Turns to another application, query or job of the open log. */
  async narrow(
    change: Partial<Pick<LogChoice, "application" | "scope" | "learns">>,
  ): Promise<void> {
    const log = this.state?.log;
    if (log) await this.#read({ ...log.choice, ...change }, log.reader);
  }

  cancelReading(): void {
    this.#reading?.close();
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
    const base = this.#base;
    if (!base || !this.#active) return;
    this.#running?.abort();
    this.#running = new AbortController();
    const { signal } = this.#running;
    const simulate = (state: State): Promise<Overview> =>
      foreground.call("overview", [jobOf(state), this.controls], { signal });
    const shown = this.result;
    try {
      const { good, refused } = await sift(base, this.#edits, simulate);
      const reached = good?.state ?? base;
      // The same object where nothing was refused, for those who are still at work on it.
      const known = good ? this.state : shown?.state;
      const state = known && isSameState(reached, known) ? known : reached;
      const overview = good?.run ?? (shown?.state === state ? undefined : await simulate(base));
      signal.throwIfAborted();
      const hasMoved = state !== this.state || refused.length > 0;
      [this.state, this.#base, this.#edits, this.problem] = [state, state, refused, undefined];
      if (hasMoved) this.#announce("state");
      if (!overview) return this.#announce("status");
      const reader = shown?.state.log?.reader;
      if (reader !== state.log?.reader) reader?.close();
      // A failure leaves the slower module at work, which is no worse than not trying.
      if (!overview.isLight) void Promise.allSettled([foreground.upgrade(), background.upgrade()]);
      this.result = { state, job: jobOf(state), overview, before };
    } catch (error) {
      this.fail(error);
      return;
    }
    this.#announce("result");
  }

  #begin(source: Blob, rest: Partial<State>, opening = rest): void {
    this.#keepStep();
    const plain: State = { source, patches: [], options: {}, views: [] };
    this.#opening = { ...plain, ...opening, source };
    this.notice = "";
    this.#enter({ ...plain, ...rest, source }, []);
  }

  #keepStep(gesture?: string): void {
    const [base, edits, opening] = [this.#base, this.#edits, this.#opening];
    if (base && opening) this.#history.keep({ base, edits, opening }, gesture);
  }

  #enter(base: State, edits: readonly Edit[], before?: Before): void {
    [this.#base, this.#edits] = [base, edits];
    const hopeful = edits.filter((edit) => !edit.problem);
    this.state = edited(base, hopeful);
    this.#announce("state");
    void this.refresh(before);
  }

  #readAnew(choice: Pick<LogChoice, "files" | "application" | "learns">): Promise<void> {
    const whole = { ...choice, filesId: identify(choice.files), scope: WHOLE_LOG };
    return this.#read(whole, new Pool(1, loadReader));
  }

  async #read(choice: LogChoice, reader: Pool<Reader>): Promise<void> {
    if (reader !== this.#reading) this.cancelReading();
    this.#reading = reader;
    const onProgress = (share: number | undefined): void => {
      if (this.#reading !== reader) return;
      this.progress = share;
      this.#announce("status");
    };
    this.problem = undefined;
    onProgress(0);
    try {
      const { source, log } = await reader.call("open", [choice], { onProgress });
      this.#begin(source, { log: log && { choice, summary: log, reader } });
    } catch (error) {
      this.fail(error);
    }
    if (this.state?.log?.reader !== reader) reader.close();
    onProgress(undefined);
    if (this.#reading === reader) this.#reading = undefined;
  }

  #announce(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }
}
