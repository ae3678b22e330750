// One worker, as the page speaks to it. The other end is worker/serve.ts.

import type { Reply, Request } from "../worker/protocol.ts";
import type { Kit } from "./module.ts";

/** However a worker dies, that is heard as a `crash`. */
export type Heard = Exclude<Reply, { lock: string }>;

export class Channel {
  readonly #worker: Worker;
  #subject: unknown;

  constructor(kit: Kit, hear: (reply: Heard) => void) {
    this.#worker = new Worker(kit.workerAddress, { name: "piecework" });
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>): void => {
      // A worker that is killed sends no event, but it does let go of its lock.
      if ("lock" in data)
        navigator.locks.request(data.lock, () => hear({ crash: "it was stopped" }));
      else hear(data);
    };
    this.#worker.onerror = (event: ErrorEvent): void => {
      event.preventDefault();
      hear({ crash: event.message ?? "it could not start; the page must allow worker-src blob:" });
    };
    this.#worker.postMessage({ module: kit.module } satisfies Request);
  }

  send(operation: string, [subject, ...rest]: unknown[]): void {
    const isNew = this.#subject !== subject;
    this.#subject = subject;
    this.#worker.postMessage({ operation, rest, ...(isNew && { subject }) } satisfies Request);
  }

  close(): void {
    this.#worker.terminate();
  }
}
