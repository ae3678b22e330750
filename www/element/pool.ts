// Workers and the queues in front of them.

import type { Operations } from "../worker/operations.ts";
import type { Problem, Reply, Request } from "../worker/protocol.ts";
import { clamp } from "./dom.ts";
import { loadModule } from "./module.ts";

/** The bundled worker, written in by the bundler. */
declare const WORKER_SOURCE: string;

/** A worker busy for this long with something cancelled is cheaper to replace than to wait for. */
const PATIENCE_MS = 2000;

/** Input that the model refused. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.path ? `${problem.path}: ${problem.message}` : problem.message);
  }
}

/** A task that killed two workers in a row. */
export class Crash extends Error {}

/** Fires `restart` whenever a worker has died. Its task goes to a new one. */
export const restarts = new EventTarget();

export interface CallOptions {
  signal?: AbortSignal;
  /** Lower goes first. Asked each time a worker is free, since what is visible changes. */
  rank?: () => number;
  onProgress?: (share: number) => void;
}

interface Task extends CallOptions {
  request: Request;
  retried?: boolean;
  resolve(result: unknown): void;
  reject(reason: unknown): void;
}

let workerAddress: string | undefined;

/** Workers keep nothing but caches, so any can take any task and a dead one loses no work. */
export class Pool {
  #waiting: Task[] = [];
  /** Every living worker, with its task if it has one. */
  #workers = new Map<Worker, Task | undefined>();

  constructor(readonly size: number) {}

  async call<Name extends keyof Operations>(
    operation: Name,
    parameters: Parameters<Operations[Name]>,
    options: CallOptions = {},
  ): Promise<ReturnType<Operations[Name]>> {
    const module = await loadModule();
    const { signal } = options;
    signal?.throwIfAborted();
    const settled = new AbortController();
    const result = await new Promise((resolve, reject) => {
      const task: Task = { ...options, request: { operation, parameters }, resolve, reject };
      signal?.addEventListener("abort", () => this.#cancel(task, module), {
        signal: settled.signal,
      });
      this.#waiting.push(task);
      this.#dispatch(module);
    }).finally(() => settled.abort());
    signal?.throwIfAborted();
    return result as ReturnType<Operations[Name]>;
  }

  /** Ends every worker and task. A later call starts afresh. */
  close(): void {
    const cancelled = new DOMException("Cancelled", "AbortError");
    for (const task of [...this.#waiting.splice(0), ...this.#workers.values()]) {
      task?.reject(cancelled);
    }
    for (const worker of this.#workers.keys()) worker.terminate();
    this.#workers.clear();
  }

  #cancel(task: Task, module: WebAssembly.Module): void {
    this.#waiting = this.#waiting.filter((other) => other !== task);
    task.reject(task.signal?.reason);
    const worker = this.#workerWith(task);
    if (!worker) return;
    setTimeout(() => {
      if (this.#workers.get(worker) === task) this.#retire(worker, module);
    }, PATIENCE_MS);
  }

  #workerWith(task: Task | undefined): Worker | undefined {
    return [...this.#workers].find(([, held]) => held === task)?.[0];
  }

  #dispatch(module: WebAssembly.Module): void {
    this.#waiting.sort((a, b) => (a.rank?.() ?? 0) - (b.rank?.() ?? 0));
    while (this.#waiting.length > 0) {
      const worker = this.#workerWith(undefined) ?? this.#start(module);
      if (!worker) return;
      const task = this.#waiting.shift();
      this.#workers.set(worker, task);
      worker.postMessage(task?.request);
    }
  }

  #start(module: WebAssembly.Module): Worker | undefined {
    if (this.#workers.size >= this.size) return undefined;
    workerAddress ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
    const worker = new Worker(workerAddress, { name: "piecework" });
    worker.onmessage = (event: MessageEvent<Reply>): void => {
      this.#receive(worker, event.data, module);
    };
    worker.onerror = (event: ErrorEvent): void => {
      event.preventDefault();
      const crash = event.message ?? "it could not start; the page must allow worker-src blob:";
      this.#receive(worker, { crash }, module);
    };
    worker.postMessage({ module } satisfies Request);
    return worker;
  }

  #receive(worker: Worker, reply: Reply, module: WebAssembly.Module): void {
    if (!this.#workers.has(worker)) return;
    const task = this.#workers.get(worker);
    if ("progress" in reply) {
      task?.onProgress?.(reply.progress);
    } else if ("lock" in reply) {
      // A worker that is killed sends no event, but it does let go of its lock.
      const crash = "it was stopped";
      void navigator.locks.request(reply.lock, () => this.#receive(worker, { crash }, module));
    } else if ("crash" in reply) {
      restarts.dispatchEvent(new Event("restart"));
      if (task?.retried || task?.signal?.aborted) task.reject(new Crash(reply.crash));
      else if (task) this.#waiting.unshift(Object.assign(task, { retried: true }));
      this.#retire(worker, module);
    } else {
      if ("refusal" in reply) task?.reject(new Refusal(reply.refusal));
      else task?.resolve(reply.result);
      this.#workers.set(worker, undefined);
      this.#dispatch(module);
    }
  }

  #retire(worker: Worker, module: WebAssembly.Module): void {
    worker.terminate();
    this.#workers.delete(worker);
    this.#dispatch(module);
  }
}

/** Runs and their views have a worker to themselves, so that they never wait behind a sweep. */
export const foreground = new Pool(1);
export const background = new Pool(clamp(navigator.hardwareConcurrency - 1, 2, 4));

let users = 0;

/** Keeps the shared workers alive until the signal ends. */
export function holdWorkers(signal: AbortSignal): void {
  users += 1;
  signal.addEventListener("abort", () => {
    users -= 1;
    if (users > 0) return;
    foreground.close();
    background.close();
  });
}
