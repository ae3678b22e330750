// The worker that reads a log and keeps its recorded run.

import {
  holdsQueues,
  initSync,
  Log,
  type LogPart,
  poolOf,
  Source,
  type Study,
  withQueues,
} from "#wasm-logs";
import type { Job, LogChoice, LogFile, LogJob, LogSummary, Viewport } from "./protocol.ts";
import { Recent } from "./recent.ts";
import { reply, serve } from "./serve.ts";
import { studying } from "./studying.ts";

const logs = new Recent<Log>(1);
const parts = new Recent<LogPart>(1);
const studies = new Recent<Study>(2);

/** Just under the largest block that is read at once. */
const BYTES_BETWEEN_COLLECTIONS = 7 << 20;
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

/** What the readers take: the files' paths, their contents, and whom to tell the share read. */
function toRead(files: LogFile[]): [string[], Blob[], (progress: number) => void] {
  const bytes = files.reduce((sum, file) => sum + file.content.size, 0);
  const urgeCollection = collectionUrger();
  const onProgress = (progress: number): void => {
    reply({ progress });
    urgeCollection(progress * bytes);
  };
  return [files.map((file) => file.path), files.map((file) => file.content), onProgress];
}

function chosenIn({ filesId, files, application }: LogChoice): [Log, number] {
  const log = logs.get(filesId, () => new Log(...toRead(files)));
  return [
    log,
    typeof application === "string" ? log.applications().indexOf(application) : application,
  ];
}

function partOf(choice: LogChoice): LogPart {
  const { filesId, application, learns, scope } = choice;
  return parts.get([filesId, application, learns, scope], () => {
    const [log, chosen] = chosenIn(choice);
    const others = [...log.applications().keys()].filter((place) => learns && place !== chosen);
    return log.part(chosen, scope, new Uint32Array(others));
  });
}

/** Queues go with the logs beside them, or else with the pool that is open. */
function pooled(files: LogFile[], queues: LogFile[], open: Job | undefined): string {
  const logs = files.filter((file) => !queues.includes(file));
  const pool =
    logs.length === 0 && open
      ? new Source(open.source).text(JSON.stringify(open.patches))
      : poolOf(...toRead(logs));
  return queues.length === 0
    ? pool
    : withQueues(
        pool,
        queues.map((file) => file.content),
      );
}

function studyOf(job: LogJob): Study {
  return studies.get(job, () => partOf(job.choice).study(JSON.stringify(job.patches)));
}

const operations = {
  /** Opens a scenario or a log. Either way the result is a scenario's text in UTF-8. */
  open(
    choice: LogChoice,
    open: Job | undefined,
  ): { source: Blob; log?: LogSummary; applications?: string[] } {
    const queues = choice.files.filter((file) => holdsQueues(file.path, file.content));
    if (choice.isPool || queues.length > 0) {
      return { source: new Blob([pooled(choice.files, queues, open)]) };
    }
    const [first, ...others] = choice.files;
    if (first && others.length === 0 && !Log.isLog(first.content)) {
      return { source: new Blob([Source.checkedText(first.content)]) };
    }
    const [log, chosen] = chosenIn(choice);
    const stream = log.stream(chosen);
    if (stream) return { source: new Blob([stream]), applications: log.applications() };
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
