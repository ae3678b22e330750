// The one WebAssembly module that every element on the page, and every worker, shares.

import instantiate from "#wasm";

/** The gzipped module in base64, written in by the bundler. */
declare const PACKED_MODULE: string;

let loading: Promise<WebAssembly.Module> | undefined;

/** Compiles the module on first use. Once this resolves, `#wasm` can be called on this thread. */
export function loadModule(): Promise<WebAssembly.Module> {
  loading ??= compile();
  return loading;
}

async function compile(): Promise<WebAssembly.Module> {
  const packed = atob(PACKED_MODULE);
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = packed.charCodeAt(index);
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const module = await WebAssembly.compile(await new Response(inflated).arrayBuffer());
  await instantiate({ module_or_path: module });
  return module;
}
