// A queue of tasks in front of a few workers.

import type { Operation } from "../worker/protocol.ts";
import { Channel, type Heard } from "./channel.ts";
import { Crash, cancelled, Refusal } from "./failure.ts";
import type { Kit } from "./module.ts";

/** A worker busy for this long with something cancelled is cheaper to replace than to wait for. */
const PATIENCE_MS = 2000;

/** Fires `restart` whenever a worker has died, and its task goes to a new one. */
export const workerEvents = new EventTarget();

export interface CallOptions<Called extends Operation = Operation> {
  signal?: AbortSignal;
  /** Lower goes first. Asked each time a worker is free, since what is visible changes. */
  rank?: () => number;
  /** So brief that it may queue inside a busy worker, which then need not wait for this thread. */
  isBrief?: boolean;
  onProgress?: (share: number) => void;
  /** Sees each result. If it returns parameters, the task goes on with them and keeps its turn. */
  again?(result: ReturnType<Called>): Parameters<Called> | undefined;
}

interface Task extends CallOptions {
  operation: string;
  parameters: unknown[];
  /** Orders tasks of one rank. */
  turn: number;
  retried?: boolean;
  resolve(result: unknown): void;
  reject(reason: unknown): void;
}

/** Workers keep nothing but caches, so any can take any task and a dead one loses no work. */
export class Pool<Operations extends Record<string, Operation>> {
  #waiting: Task[] = [];
  /** Every living worker, with the tasks that it has been sent. It is at work on the first. */
  #workers = new Map<Channel, Task[]>();
  #kit: Kit | undefined;
  #turns = 0;
  #closings = 0;

  constructor(
    readonly size: number,
    readonly load: () => Promise<Kit>,
  ) {}

  async call<Name extends keyof Operations & string>(
    operation: Name,
    parameters: Parameters<Operations[Name]>,
    options: CallOptions<Operations[Name]> = {},
  ): Promise<ReturnType<Operations[Name]>> {
    const closings = this.#closings;
    // Once loaded, the request goes out before the caller does anything else.
    this.#kit ??= await this.load();
    if (closings !== this.#closings) throw cancelled();
    const { signal } = options;
    signal?.throwIfAborted();
    const settled = new AbortController();
    const result = await new Promise((resolve, reject) => {
      const task: Task = {
        ...options,
        operation,
        parameters,
        turn: ++this.#turns,
        resolve,
        reject,
      };
      signal?.addEventListener("abort", () => this.#cancel(task), {
        signal: settled.signal,
      });
      this.#waiting.push(task);
      this.#dispatch();
    }).finally(() => settled.abort());
    signal?.throwIfAborted();
    return result as ReturnType<Operations[Name]>;
  }

  /** Ends every worker and task. A later call starts afresh. */
  close(): void {
    this.#closings += 1;
    for (const task of [...this.#waiting.splice(0), ...this.#workers.values()].flat()) {
      task.reject(cancelled());
    }
    for (const worker of this.#workers.keys()) worker.close();
    this.#workers.clear();
  }

  #cancel(task: Task): void {
    this.#waiting = this.#waiting.filter((other) => other !== task);
    task.reject(task.signal?.reason);
    const worker = this.#workerAt(task);
    if (!worker) return;
    setTimeout(() => {
      if (this.#workerAt(task) === worker) this.#retire(worker);
    }, PATIENCE_MS);
  }

  /** The worker that is at work on this task, or with none, one that is free. */
  #workerAt(task: Task | undefined): Channel | undefined {
    return [...this.#workers].find(([, tasks]) => tasks[0] === task)?.[0];
  }

  #dispatch(): void {
    this.#waiting.sort((a, b) => (a.rank?.() ?? 0) - (b.rank?.() ?? 0) || a.turn - b.turn);
    for (const task of [...this.#waiting]) {
      const [busy] = task.isBrief ? this.#workers.keys() : [];
      const worker = this.#workerAt(undefined) ?? this.#start() ?? busy;
      if (!worker) return;
      this.#waiting.shift();
      this.#workers.get(worker)?.push(task);
      worker.send(task.operation, task.parameters);
    }
  }

  #start(): Channel | undefined {
    if (!this.#kit || this.#workers.size >= this.size) return undefined;
    const worker = new Channel(this.#kit, (reply) => this.#receive(worker, reply));
    this.#workers.set(worker, []);
    return worker;
  }

  #receive(worker: Channel, reply: Heard): void {
    const tasks = this.#workers.get(worker);
    if (!tasks) return;
    const [task] = tasks;
    if ("progress" in reply) {
      task?.onProgress?.(reply.progress);
    } else if ("crash" in reply) {
      workerEvents.dispatchEvent(new Event("restart"));
      if (task?.retried || task?.signal?.aborted) task.reject(new Crash(reply.crash));
      else if (task) this.#waiting.push(Object.assign(task, { retried: true }));
      this.#retire(worker);
    } else {
      if ("refusal" in reply) task?.reject(new Refusal(reply.refusal));
      else if (task && !task.signal?.aborted) this.#goOn(task, reply.result);
      tasks.shift();
      this.#dispatch();
    }
  }

  #goOn(task: Task, result: unknown): void {
    const parameters = task.again?.(result);
    if (parameters) this.#waiting.push(Object.assign(task, { parameters, retried: false }));
    else task.resolve(result);
  }

  /** Its first task is the caller's to settle. The rest go to another worker. */
  #retire(worker: Channel): void {
    const unstarted = this.#workers.get(worker)?.slice(1) ?? [];
    this.#waiting.push(...unstarted.filter((task) => !task.signal?.aborted));
    worker.close();
    this.#workers.delete(worker);
    this.#dispatch();
  }
}
