// The worker that simulates. Each request says all that it needs, and the caches make it cheap.

import { initSync, Source, type Study, type Sweep } from "#wasm";
import type {
  Beginning,
  Comparison,
  Configured,
  Job,
  Overview,
  SweepOptions,
  SweepWork,
  Trials,
  Viewport,
} from "./protocol.ts";
import { Recent } from "./recent.ts";
import { serve } from "./serve.ts";
import { studying } from "./studying.ts";

/**
 * A batch of a sweep's runs ends after this long, so that a newer request soon gets its turn. It
 * also ends with the coarse points, unless the rest would fit.
 */
const BATCH_MS = 15;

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

/** Measures every `stride`th trial from `first`, for as long as a batch lasts. */
function measure({ job, trials }: SweepWork, first: number, stride: number): string[] {
  const { points, seeds, coarse } = trials;
  const [source, patches] = [sourceOf(job), JSON.stringify(job.patches)];
  const count = points.length * seeds.length;
  const began = performance.now();
  const measures: string[] = [];
  for (let trial = first; trial < count; trial += stride) {
    const seed = seeds[Math.floor(trial / points.length)] ?? 0;
    measures.push(source.measure(patches, points[trial % points.length] ?? "", seed));
    const spent = performance.now() - began;
    const endsOutline = trial < coarse && trial + stride >= coarse;
    const wouldFinish = (spent / measures.length) * ((count - first) / stride) < BATCH_MS;
    if (spent > BATCH_MS || (endsOutline && !wouldFinish)) break;
  }
  return measures;
}

/** A trial that is still to come is a hole in `measures`. */
function sweepFigure(job: Job, kind: string, options: SweepOptions, measures: string[]): string {
  const list = Array.from(measures, (measure) => measure ?? "null");
  return sweepOf(job, kind, options).figure(`[${list}]`);
}

const operations = {
  /** Throws the refusal, if the scenario has one. */
  check(job: Job): void {
    sourceOf(job).check(JSON.stringify(job.patches));
  },

  text(job: Job): Blob {
    return new Blob([sourceOf(job).text(JSON.stringify(job.patches))]);
  },

  /** The text without its author's words, and what the chosen round and group are then called. */
  withoutNames(
    job: Job,
    round: string | undefined,
    group: string | undefined,
  ): { text: string; round: string | null; group: string | null } {
    return sourceOf(job).withoutNames(JSON.stringify(job.patches), round, group);
  },

  configure(job: Job, settings: string): Configured {
    return sourceOf(job).configure(JSON.stringify(job.patches), settings);
  },

  /** The text of a pool that has the guest's job too, and how many changes it has no place for. */
  joined(host: Job, guest: Job): { text: string; dropped: number } {
    const [own, its] = [JSON.stringify(host.patches), JSON.stringify(guest.patches)];
    return sourceOf(host).joined(own, sourceOf(guest), its);
  },

  /** `controls` names the only fields to give controls for. */
  overview(job: Job, controls: string[] | undefined): Overview {
    return studyOf(job).overview(controls);
  },

  beside(job: Job, baseline: Job): Comparison {
    const before = studyOf(baseline);
    return studyOf(job).beside(before);
  },

  view(job: Job, kind: string, viewport: Viewport): string {
    return studyOf(job).view(kind, JSON.stringify(viewport));
  },

  axes(job: Job, kind: string): { end: number; heights: string } {
    const [end, heights] = studyOf(job).axes(kind);
    return { end, heights };
  },

  /** Plans a sweep. For a light job it also makes the first trials, and their figure. */
  beginSweep(job: Job, kind: string, options: SweepOptions, isLight: boolean): Beginning {
    const trials: Trials = sweepOf(job, kind, options).trials();
    const measures = isLight ? measure({ job, trials }, 0, 1) : [];
    const hasOutline = measures.length >= trials.coarse;
    return {
      trials,
      measures,
      figure: hasOutline ? sweepFigure(job, kind, options, measures) : "",
    };
  },

  measure,
  sweepFigure,

  /** Goes on with a sweep's search for as long as a batch lasts. False once it is over. */
  advanceSweep(job: Job, kind: string, options: SweepOptions): boolean {
    const [sweep, began] = [sweepOf(job, kind, options), performance.now()];
    while (sweep.advance()) if (performance.now() - began > BATCH_MS) return true;
    return false;
  },

  ...studying(studyOf),

  /** A saved scenario's text in UTF-8, if it is a good one. */
  open(file: Blob): Blob {
    return new Blob([Source.checkedText(file)]);
  },
};

export type Simulator = typeof operations;

serve(initSync, operations);
