// A worker's life: it is handed the compiled module, then answers one request at a time.

import type { Operation, Problem, Reply, Request } from "./protocol.ts";

export function serve(
  instantiate: (options: { module: WebAssembly.Module }) => unknown,
  operations: Record<string, Operation>,
): void {
  let subject: unknown;
  self.onmessage = ({ data }: MessageEvent<Request>): void => {
    if ("module" in data) {
      instantiate(data);
      return;
    }
    subject = data.subject ?? subject;
    reply(attempt(() => operations[data.operation]?.(...([subject, ...data.rest] as never[]))));
  };
  // The page waits for this lock to learn of the worker's death. Only secure origins have locks.
  const lock = `piecework-${crypto.getRandomValues(new BigUint64Array(1))}`;
  navigator.locks?.request(lock, () => new Promise(() => reply({ lock }))).catch(() => {});
}

export function reply(message: Reply): void {
  self.postMessage(message);
}

function attempt(work: () => unknown): Reply {
  try {
    return { result: work() };
  } catch (thrown) {
    // The model throws plain data. Anything else is a trap, which leaves the instance unusable.
    return thrown instanceof Error ? { crash: thrown.message } : { refusal: thrown as Problem };
  }
}
