// The worker that reads a log and keeps its recorded run.

import { initSync, Log, type LogPart, Source, type Study } from "#wasm-logs";
import type { LogChoice, LogJob, LogSummary, Viewport } from "./protocol.ts";
import { Recent } from "./recent.ts";
import { reply, serve } from "./serve.ts";
import { studying } from "./studying.ts";

const logs = new Recent<Log>(1);
const parts = new Recent<LogPart>(1);
const studies = new Recent<Study>(2);

const BYTES_BETWEEN_COLLECTIONS = 24 << 20;
const BALLAST_BYTES = 512 << 20;

/**
 * Chromium keeps each block that a worker reads until a full garbage collection, and a worker that
 * never yields seldom has one. Reserving a large buffer brings one on. It is never touched, so it
 * takes no memory.
 */
function collectionUrger(): (bytesRead: number) => void {
  let due = BYTES_BETWEEN_COLLECTIONS;
  return (bytesRead) => {
    if (bytesRead < due) return;
    due = bytesRead + BYTES_BETWEEN_COLLECTIONS;
    try {
      void new ArrayBuffer(BALLAST_BYTES);
    } catch {
      // A refusal comes only after a collection, which is all that was wanted.
    }
  };
}

function partOf({ filesId, files, application, learns, scope }: LogChoice): LogPart {
  const bytes = files.reduce((sum, file) => sum + file.content.size, 0);
  const urgeCollection = collectionUrger();
  const read = (): Log =>
    new Log(
      files.map((file) => file.path),
      files.map((file) => file.content),
      (progress: number) => {
        reply({ progress });
        urgeCollection(progress * bytes);
      },
    );
  return parts.get([filesId, application, learns, scope], () => {
    const log = logs.get(filesId, read);
    const labels = log.applications();
    const chosen = typeof application === "string" ? labels.indexOf(application) : application;
    const others = [...labels.keys()].filter((place) => learns && place !== chosen);
    return log.part(chosen, scope, new Uint32Array(others));
  });
}

function studyOf(job: LogJob): Study {
  return studies.get(job, () => partOf(job.choice).study(JSON.stringify(job.patches)));
}

const operations = {
  /** Opens a scenario or a log. Either way the result is a scenario's text in UTF-8. */
  open(choice: LogChoice): { source: Blob; log?: LogSummary } {
    const [first, ...others] = choice.files;
    if (first && others.length === 0 && !Log.isLog(first.content)) {
      return { source: new Blob([Source.checkedText(first.content)]) };
    }
    const part = partOf(choice);
    return { source: new Blob([part.scenario()]), log: part.summary() };
  },

  view(choice: LogChoice, kind: string, viewport: Viewport): string {
    return partOf(choice).view(kind, JSON.stringify(viewport));
  },

  ...studying(studyOf),
};

export type Reader = typeof operations;

serve(initSync, operations);
