// The entry point of a worker: it is handed the compiled module, then answers one request at a time.

import { initSync } from "#wasm";
import { operations } from "./operations.ts";
import type { Problem, Reply, Request } from "./protocol.ts";

self.onmessage = ({ data }: MessageEvent<Request>): void => {
  if ("module" in data) initSync(data);
  else self.postMessage(answer(data.operation as keyof typeof operations, data.parameters));
};

// The page waits for this lock to learn of the worker's death. Only secure origins have locks.
const lock = `piecework-${crypto.getRandomValues(new BigUint64Array(1))}`;
navigator.locks
  ?.request(lock, () => new Promise(() => self.postMessage({ lock } satisfies Reply)))
  .catch(() => {});

function answer(operation: keyof typeof operations, parameters: unknown[]): Reply {
  try {
    return { result: Reflect.apply(operations[operation], undefined, parameters) };
  } catch (thrown) {
    // The model throws plain data. Anything else is a trap, which leaves the instance unusable.
    return thrown instanceof Error ? { crash: thrown.message } : { refusal: thrown as Problem };
  }
}
