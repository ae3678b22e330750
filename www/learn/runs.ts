// What is asked of a lesson's variants: their reports, and the scales that their plots share.

import type { Scales } from "../element/session.ts";
import { background, foreground, holdWorkers } from "../element/simulators.ts";
import { jobOf } from "../element/state.ts";
import { say, type Vocabulary } from "../element/words.ts";
import type { Job, Report } from "../worker/protocol.ts";
import { type Lesson, patchesOf, scenarioText } from "./catalog.ts";

export class Runs {
  readonly text: string;
  readonly source: Blob;
  readonly #reports = new Map<string, Promise<Report>>();

  constructor(
    readonly lesson: Lesson,
    readonly words: Vocabulary,
  ) {
    this.text = scenarioText(lesson, say(words, lesson.title));
    this.source = new Blob([this.text]);
  }

  /** Each variant is simulated once, when it is first asked for. */
  report(variant: string): Promise<Report> {
    const run = async (): Promise<Report> =>
      (await foreground.call("overview", [this.#job(variant), []])).report;
    const running = this.#reports.get(variant) ?? withWorkers(run);
    this.#reports.set(variant, running);
    return running;
  }

  /** What holds this view of each of the variants, of those that have it. */
  async scales(view: string, variants: string[]): Promise<Scales> {
    const ask = (variant: string) => background.call("axes", [this.#job(variant), view]);
    const asked = await withWorkers(() => Promise.allSettled(variants.map(ask)));
    const all = asked.flatMap((it) => (it.status === "fulfilled" ? it.value : []));
    const end = Math.max(0, ...all.map((it) => it.end));
    return { end, heights: `[${all.map((it) => it.heights)}]` };
  }

  #job(variant: string): Job {
    return jobOf({ source: this.source, patches: patchesOf(this.lesson, variant) }, this.words);
  }
}

/** The lesson's own figure may not have started, and the last page's lets the workers go. */
async function withWorkers<Value>(work: () => Promise<Value>): Promise<Value> {
  const need = new AbortController();
  holdWorkers(need.signal);
  try {
    return await work();
  } finally {
    need.abort();
  }
}
