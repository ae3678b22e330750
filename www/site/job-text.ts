// A job as plain JSON, for the tools that look inside it.

import { download } from "../element/dom.ts";
import { foreground } from "../element/simulators.ts";
import { jobOf } from "../element/state.ts";
import type { JobState } from "./place.ts";

/** Larger text would stall the page if it were shown or compared. */
export const MOST_BYTES_SHOWN = 1 << 20;

/** Patches applied, comments gone, and laid out for people. */
export async function plainText(job: JobState): Promise<string> {
  return (await foreground.call("text", [jobOf(job)])).text();
}

/** As it was written, comments and all, unless it has patches. */
export function writtenText(job: JobState): Promise<string> {
  return job.patches.length === 0 ? job.source.text() : plainText(job);
}

/** Returns the file's name. */
export function saveScenario(text: string, name?: string | null): string {
  const words = name?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["scenario"];
  const file = `${words.slice(0, 8).join("-")}.json`;
  download(file, text, "application/json");
  return file;
}
