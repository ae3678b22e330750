// What passes between the page and its workers. The shapes mirror those in src/web/.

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
  application: number;
  /** The `id` of one of the log's scopes. */
  scope: string;
}

export interface SweepOptions {
  /** Seconds. */
  deadline?: number | undefined;
  round?: string | undefined;
}

/** A sweep's runs: each point under the first seed, then each under the next. */
export interface Trials {
  /** Each is a list of patches, in JSON. */
  points: string[];
  /** How many of the first points outline the figure. */
  coarse: number;
  seeds: number[];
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

export interface Viewport {
  width: number;
  from?: number | undefined;
  to?: number | undefined;
  worker?: number | undefined;
  playhead?: number | undefined;
  /** How many of the table's rows are wanted, if not all. */
  rows?: number | undefined;
}

/** The report that `piecework run --json` prints. */
export interface Report {
  outcome: "finished" | "failed" | "stalled";
  elapsed: number | null;
  worker_seconds: number;
  findings: Finding[];
  recorded?: object;
  [field: string]: unknown;
}

export interface KeyFigure {
  label: string;
  value: string;
}

export interface View {
  kind: string;
  label: string;
  sweep: boolean;
}

export interface Finding {
  id: string;
  title: string;
  explanation: string;
  evidence: { label: string; text: string }[];
  rules_out: string[];
  leaves_open: string[];
}

export interface Remedies {
  headings: string[];
  /** Best first. */
  rows: { label: string; note: string; cells: string[]; helps: boolean; patches: Patch[] }[];
}

/** What can be said of one run, simulated or recorded. */
export interface Account {
  answer: string;
  figures: KeyFigure[];
  views: View[];
  workers: number;
}

export interface Overview {
  account: Account;
  name: string | null;
  report: Report;
  rounds: string[];
  hasChance: boolean;
  /** Whether a run takes only a few milliseconds. */
  isLight: boolean;
  panel: Panel;
}

export interface Action {
  label: string;
  patches: Patch[];
}

export type Input =
  | { type: "slider"; min: number; max: number; step: number }
  | { type: "stops"; values: number[] }
  | { type: "choice"; choices: [value: string, label: string][] }
  | { type: "toggle"; on: unknown; off: unknown };

export interface Control {
  path: string;
  label: string;
  unit: string;
  /** The real engine's name for it. */
  setting: string;
  value: unknown;
  /** The value as one would type it. */
  text: string;
  input: Input;
}

export interface Topic {
  id: string;
  title: string;
  folded: boolean;
  controls: Control[];
  actions: Action[];
}

export interface Panel {
  topics: Topic[];
  presets: Action[];
}

export interface Assumption {
  text: string;
  /** The field that turns it off when false. */
  switch: { label: string; path: string } | null;
}

/** What a log holds, beside the scenario made from it. */
export interface LogSummary {
  applications: string[];
  scopes: [id: string, label: string][];
  gaps: string[];
  assumptions: Assumption[];
  recorded: Account;
  /** That of the scenario as imported. */
  report: Report;
}

/** Why input was refused. `path` is empty where no one field is at fault. */
export interface Problem {
  path: string;
  message: string;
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
