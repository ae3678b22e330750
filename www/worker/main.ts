// The entry point of a worker.

import { initSync } from "#wasm";

self.onmessage = (event: MessageEvent<WebAssembly.Module>): void => {
  initSync({ module: event.data });
};
