// The worker that simulates. Each request says all that it needs, and the caches make it cheap.

import { initSync, Source, type Study, type Sweep } from "#wasm";
import type { Job, Overview, Remedies, SweepOptions, Viewport } from "./protocol.ts";
import { Recent } from "./recent.ts";
import { serve } from "./serve.ts";

/** A batch of a sweep's runs ends after this long, so that a newer request soon gets its turn. */
const BATCH_MS = 15;
/** It ends sooner once it holds the coarse points, unless the rest is done by then. */
const OUTLINE_MS = 4;

const sources = new Recent<Source>(3);
const studies = new Recent<Study>(2);
const sweeps = new Recent<Sweep>(8);

function sourceOf(job: Job): Source {
  return sources.get(job.sourceId, () => new Source(job.source));
}

function studyOf(job: Job): Study {
  const patches = JSON.stringify(job.patches);
  return studies.get([job.sourceId, patches], () => sourceOf(job).study(patches));
}

function sweepOf(job: Job, kind: string, options: SweepOptions): Sweep {
  const key = [job.sourceId, job.patches, kind, options];
  return sweeps.get(key, () => studyOf(job).sweep(kind, JSON.stringify(options)));
}

const operations = {
  /** Throws the refusal, if the scenario has one. */
  check(job: Job): void {
    sourceOf(job).check(JSON.stringify(job.patches));
  },

  text(job: Job): Blob {
    return new Blob([sourceOf(job).text(JSON.stringify(job.patches))]);
  },

  /** `controls` names the only fields to give controls for. */
  overview(job: Job, controls: string[] | undefined): Overview {
    return studyOf(job).overview(controls);
  },

  view(job: Job, kind: string, viewport: Viewport): string {
    return studyOf(job).view(kind, JSON.stringify(viewport));
  },

  /** Measures every `stride`th point from `first`, for as long as a batch lasts. */
  measure(job: Job, kind: string, options: SweepOptions, first: number, stride: number) {
    const sweep = sweepOf(job, kind, options);
    const points = sweep.points();
    const coarse = sweep.coarsePoints();
    const began = performance.now();
    const measures: string[] = [];
    for (let point = first; point < points; point += stride) {
      measures.push(sweep.measure(point));
      const hasOutline = first < coarse && point + stride >= coarse;
      if (performance.now() - began > (hasOutline ? OUTLINE_MS : BATCH_MS)) break;
    }
    return { points, coarse, measures };
  },

  sweepFigure(job: Job, kind: string, options: SweepOptions, measures: (string | undefined)[]) {
    const list = Array.from(measures, (measure) => measure ?? "null");
    return sweepOf(job, kind, options).figure(`[${list}]`);
  },

  remedies(job: Job, finding: number): Remedies {
    return studyOf(job).remedies(finding);
  },

  /** A saved scenario's text in UTF-8, if it is a good one. */
  open(file: Blob): Blob {
    return new Blob([Source.checkedText(file)]);
  },
};

export type Simulator = typeof operations;

serve(initSync, operations);
