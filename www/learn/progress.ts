// What the reader has answered, kept between visits, and when each miss comes back.
//
// The stored form is a released format: see www/lessons/README.md. What this release does not know of in
// it is kept, and a later version's is left alone.

import { recall, store } from "../site/storage.ts";

const KEY = "piecework-progress";
const VERSION = 1;
const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;
/** A miss comes back after the first, and after each of the others if it is then got right. */
const WAITS_MS = [10 * MINUTE_MS, DAY_MS, 7 * DAY_MS];

export type Outcome = "right" | "wrong" | "seen";

export interface Mark {
  outcome?: Outcome;
  /** When it comes back, in milliseconds since 1970, and how often it was got right since the miss. */
  due?: number | undefined;
  passes?: number | undefined;
  /** What the reader wrote, for an open question. */
  answer?: string;
}

interface Stored {
  version: number;
  /** By address. */
  marks: Record<string, unknown>;
}

function parsed(key: string): Partial<Stored> {
  try {
    return Object(JSON.parse(recall(key) ?? "{}"));
  } catch {
    return {};
  }
}

/** Read anew each time, since another tab may have written. */
function read(): { key: string; stored: Stored } {
  const key = Number(parsed(KEY).version) > VERSION ? `${KEY}-${VERSION}` : KEY;
  const found = parsed(key);
  return { key, stored: { ...found, version: VERSION, marks: { ...Object(found.marks) } } };
}

export function markAt(address: string): Mark {
  const mark: Mark = Object(read().stored.marks[address]);
  // Storage can be edited, and a date that is none would stop the page that shows it.
  return Number.isFinite(mark.due) ? mark : { ...mark, due: undefined };
}

export function amend(address: string, change: Mark): void {
  const { key, stored } = read();
  stored.marks[address] = { ...markAt(address), ...change };
  store(key, JSON.stringify(stored));
}

export function isDue({ due }: Mark): boolean {
  return due !== undefined && due <= Date.now();
}

/** A right answer counts against a miss only once that is due, and not while it is fresh in mind. */
export function record(address: string, outcome: Outcome): void {
  const mark = markAt(address);
  const after = (passes: number): Mark => {
    const wait = WAITS_MS[passes];
    return { outcome, due: wait && Date.now() + wait, passes: wait && passes };
  };
  if (outcome === "wrong") amend(address, after(0));
  else if (isDue(mark)) amend(address, after(outcome === "right" ? (mark.passes ?? 0) + 1 : 0));
  else if (mark.due === undefined && mark.outcome !== "right") amend(address, { outcome });
}
