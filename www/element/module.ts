// The WebAssembly modules, each compiled once for every element and worker on the page.

import { XzReadableStream } from "xz-decompress";
import instantiate from "#wasm";
import { fetchPart } from "./script.ts";

/** What the bundler writes for a module: its bytes, packed, and the script of its workers. */
interface Packed {
  module: string;
  worker: string;
}

/** What it takes to start a worker. */
export interface Kit {
  module: WebAssembly.Module;
  workerAddress: string;
}

/** These are written in by the bundler. Only the site as one file carries the reader. */
declare const PACKED_SIMULATOR: Packed;
declare const PACKED_READER: Packed | null;

let simulator: Promise<Kit> | undefined;
let reader: Promise<Kit> | undefined;

/** Once this resolves, `#wasm` can also be called on this thread. */
export function loadSimulator(): Promise<Kit> {
  simulator ??= unpack(PACKED_SIMULATOR).then(async (kit) => {
    await instantiate({ module_or_path: kit.module });
    return kit;
  });
  return simulator;
}

/** The reader would double the first download, so it is fetched when a log is opened. */
export function loadReader(): Promise<Kit> {
  const load = async (): Promise<Kit> =>
    unpack(PACKED_READER ?? (await fetchPart("piecework-logs.js")));
  reader ??= load().catch((error) => {
    reader = undefined;
    throw error;
  });
  return reader;
}

async function unpack({ module, worker }: Packed): Promise<Kit> {
  const script = new Blob([worker], { type: "text/javascript" });
  return { module: await compile(module), workerAddress: URL.createObjectURL(script) };
}

/** The module is compressed with xz, and then in base64. */
async function compile(packed: string): Promise<WebAssembly.Module> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index);
  // Not a Blob's stream, which goes by way of the browser's own process.
  const inflated = new XzReadableStream(
    new ReadableStream({
      start(stream): void {
        stream.enqueue(bytes);
        stream.close();
      },
    }),
  );
  return WebAssembly.compile(await new Response(inflated).arrayBuffer());
}
