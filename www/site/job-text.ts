// A job as plain JSON, for the tools that look inside it.

import { download } from "../element/dom.ts";
import { foreground } from "../element/pool.ts";
import { jobOf } from "../element/session.ts";
import type { JobState } from "./place.ts";

/** Larger text would stall the page if it were shown or compared. */
export const MOST_BYTES_SHOWN = 1 << 20;

/** Patches applied, comments gone, and laid out for people. */
export async function plainText(job: JobState): Promise<string> {
  return (await foreground.call("text", [jobOf(job)])).text();
}

export function saveScenario(text: string, name?: string | null): void {
  const words = name?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["scenario"];
  download(`${words.slice(0, 8).join("-")}.json`, text, "application/json");
}
