// What is on screen, as text for an address: a version, a dot, and zlib-packed JSON in base64url.
//
// Links are kept for ever. A change of format takes a new version, and the old ones stay readable.

import type { PlotOptions } from "../element/state.ts";
import type { Patch } from "../worker/protocol.ts";

/** What comes before that text in an address. */
export const SCENARIO = "#/scenario/";
const VERSION = 1;
/** Browsers take more, but mail and chat programs cut longer links. */
const MOST_CHARACTERS = 16_000;
export const MOST_UNPACKED_BYTES = 2 << 20;
/** Deeper than any scenario, and shallow enough to be copied to a worker. */
const DEEPEST = 64;

export interface SavedJob {
  text: string;
  patches: readonly Patch[];
}

export interface Snapshot extends SavedJob {
  options: PlotOptions;
  views: readonly string[];
  baseline?: SavedJob | undefined;
}

/** Its message is for the visitor. */
export class LinkError extends Error {}

/** Gives nothing if the snapshot is too large for a link. */
export async function pack(snapshot: Snapshot): Promise<string | undefined> {
  const json = new Blob([JSON.stringify(snapshot)]);
  if (json.size > MOST_UNPACKED_BYTES) return undefined;
  const stream = json.stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  if (bytes.length > MOST_CHARACTERS) return undefined;
  const base64 = btoa(String.fromCharCode(...bytes));
  const packed = `${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  return packed.length > MOST_CHARACTERS ? undefined : packed;
}

/** Throws only a `LinkError`. */
export async function unpack(packed: string): Promise<Snapshot> {
  if (packed.length > 2 * MOST_CHARACTERS) throw tooLarge();
  // A link copied from a sentence may bring its punctuation along.
  const [, version, data = ""] = /^([1-9]\d{0,5})\.(.*?)[.,;)>]{0,3}$/.exec(packed) ?? [];
  if (Number(version) > VERSION) {
    throw new LinkError(
      `This link is of version ${version}, and this Piecework reads up to version ${VERSION}. ` +
        "Reload while online, or open it in a newer Piecework.",
    );
  }
  try {
    const binary = atob(data.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    return snapshotOf(JSON.parse(await inflate(bytes)));
  } catch (error) {
    if (error instanceof LinkError) throw error;
    throw new LinkError("This link is damaged. It may have been cut short when it was copied.");
  }
}

function tooLarge(): LinkError {
  return new LinkError("This link is damaged: it holds more than any link may.");
}

async function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  let size = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      size += chunk.length;
      if (size > MOST_UNPACKED_BYTES) output.terminate();
      else output.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const text = await new Response(stream.pipeThrough(meter)).text();
  if (size > MOST_UNPACKED_BYTES) throw tooLarge();
  return text;
}

function snapshotOf(json: Record<string, unknown>): Snapshot {
  const { options = {}, views = [], baseline } = json;
  const { deadline, round, group, worker, at } = options as Record<string, unknown>;
  expect(deadline === undefined || (typeof deadline === "number" && Number.isFinite(deadline)));
  expect(at === undefined || (typeof at === "number" && at >= 0 && Number.isFinite(at)));
  expect(round === undefined || typeof round === "string");
  expect(group === undefined || typeof group === "string");
  expect(worker === undefined || (typeof worker === "number" && worker >>> 0 === worker));
  expect(Array.isArray(views) && views.every((view) => typeof view === "string"));
  return {
    ...savedJobOf(json),
    options: {
      deadline,
      round,
      ...(group !== undefined && { group }),
      ...(worker !== undefined && { worker }),
      ...(at !== undefined && { at }),
    },
    views,
    baseline: baseline === undefined ? undefined : savedJobOf(baseline),
  };
}

function savedJobOf(json: unknown): SavedJob {
  const { text, patches = [] } = json as Record<string, unknown>;
  const isPatch = (patch: unknown): patch is Patch =>
    Array.isArray(patch) &&
    patch.length === 2 &&
    typeof patch[0] === "string" &&
    isShallow(patch[1], DEEPEST);
  expect(typeof text === "string" && Array.isArray(patches) && patches.every(isPatch));
  return { text, patches };
}

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((part) => isShallow(part, depth - 1));
}

function expect(condition: boolean): asserts condition {
  if (!condition) throw new TypeError("not a snapshot");
}
