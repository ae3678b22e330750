// The reports of a lesson's variants, each simulated once, when first asked for.

import { foreground, holdWorkers } from "../element/simulators.ts";
import { jobOf } from "../element/state.ts";
import type { Report } from "../worker/protocol.ts";
import { type Lesson, patchesOf, scenarioText } from "./catalog.ts";

export class Runs {
  readonly source: Blob;
  readonly #reports = new Map<string, Promise<Report>>();

  constructor(readonly lesson: Lesson) {
    this.source = new Blob([scenarioText(lesson)]);
  }

  report(variant: string): Promise<Report> {
    const running = this.#reports.get(variant) ?? this.#run(variant);
    this.#reports.set(variant, running);
    return running;
  }

  async #run(variant: string): Promise<Report> {
    // The lesson's own figure may not have started, and the last page's lets the workers go.
    const need = new AbortController();
    holdWorkers(need.signal);
    try {
      const job = jobOf({ source: this.source, patches: patchesOf(this.lesson, variant) });
      return (await foreground.call("overview", [job, []])).report;
    } finally {
      need.abort();
    }
  }
}
