// What passes between the page and its workers. Whatever comes from Rust or goes to it has a
// generated type: see tools/wire.js.

import type { Problem, Trials } from "#wire";

export type * from "#wire";

/** A field's path and its new value. Null removes the field. */
export type Patch = readonly [path: string, value: unknown];

/** A scenario. Its text may be large, so the page holds it only as a Blob. */
export interface Job {
  /** Equal for equal sources, so that a worker parses each once. */
  sourceId: number;
  source: Blob;
  patches: readonly Patch[];
}

export interface LogFile {
  path: string;
  content: Blob;
}

/** Which part of which log to import. */
export interface LogChoice {
  filesId: number;
  files: LogFile[];
  /** Its place among those in the files, or its label. */
  application: number | string;
  /** Whether the other applications are further runs of its job, to be learned from. */
  learns: boolean;
  /** Whether all the applications are wanted, as one pool. */
  isPool?: boolean;
  /** The `id` of one of the log's scopes. */
  scope: string;
}

/** The scenario made from an open log, with these patches. */
export interface LogJob {
  choice: LogChoice;
  patches: readonly Patch[];
}

export interface Beginning {
  trials: Trials;
  /** Of the first trials. */
  measures: string[];
  /** Empty unless those outline it. */
  figure: string;
}

export interface SweepWork {
  job: Job;
  trials: Trials;
}

export type Operation = (...parameters: never[]) => unknown;

/**
 * An operation's first parameter is its subject. That holds Blobs, which are slow to send, so a
 * request leaves it out when it is that of the worker's last.
 */
export type Request =
  { module: WebAssembly.Module } | { operation: string; subject?: unknown; rest: unknown[] };

export type Reply =
  | { result: unknown }
  | { progress: number }
  | { lock: string }
  | { refusal: Problem }
  | { crash: string };
