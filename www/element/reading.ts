// Turning files into a scenario: a saved one, or a log's by way of a worker of its own.

import type { LogChoice, LogFile } from "../worker/protocol.ts";
import type { Reader } from "../worker/reader.ts";
import { loadReader } from "./module.ts";
import { Pool } from "./pool.ts";
import { foreground } from "./simulators.ts";
import { identify, jobOf, type State } from "./state.ts";

export const WHOLE_LOG = "application";
const LIKELY_SCENARIO_BYTES = 2 ** 21;

/** The one for whom files are read. */
interface Owner {
  state(): State | undefined;
  open(source: Blob, origin?: Pick<State, "log" | "stream">): void;
  onStart(): void;
  onProgress(): void;
  fail(error: unknown): void;
}

export class Reading {
  /** The share read of the files being opened, while there are any. */
  progress: number | undefined;
  /** The latest files to have been opened. */
  opened: LogFile[] | undefined;
  #reader: Pool<Reader> | undefined;

  constructor(readonly owner: Owner) {}

  /** Opens a scenario or a log. If that fails, what was open stays open. */
  async open(files: LogFile[]): Promise<void> {
    const [first, ...others] = files;
    const shown = this.owner.state()?.source;
    // A good scenario needs no reader. Anything else does, if only to say what is wrong with it.
    if (first && others.length === 0 && first.content.size < LIKELY_SCENARIO_BYTES) {
      const source = await foreground.call("open", [first.content]).catch(() => undefined);
      if (this.owner.state()?.source !== shown) return;
      if (source) {
        this.cancel();
        this.opened = files;
        return this.owner.open(source);
      }
    }
    await this.#readAnew({ files, application: 0, learns: false });
  }

  /** Opens the application of this label, with the others in the files beside it. */
  openAmong(files: LogFile[], application: string): Promise<void> {
    return this.#readAnew({ files, application, learns: false });
  }

  /** Turns to another application, query or job of the open log. */
  async narrow(
    change: Partial<Pick<LogChoice, "application" | "scope" | "learns" | "isPool">>,
  ): Promise<void> {
    const { log, stream } = this.owner.state() ?? {};
    if (log) await this.#read({ ...log.choice, ...change }, log.reader);
    else if (stream) await this.#readAnew({ ...stream.choice, ...change });
  }

  cancel(): void {
    this.#reader?.close();
  }

  #readAnew(choice: Pick<LogChoice, "files" | "application" | "learns">): Promise<void> {
    const whole = { ...choice, filesId: identify(choice.files), scope: WHOLE_LOG };
    return this.#read(whole, new Pool(1, loadReader));
  }

  async #read(choice: LogChoice, reader: Pool<Reader>): Promise<void> {
    if (reader !== this.#reader) this.cancel();
    this.#reader = reader;
    const onProgress = (share: number | undefined): void => {
      if (this.#reader !== reader) return;
      this.progress = share;
      this.owner.onProgress();
    };
    this.owner.onStart();
    onProgress(0);
    try {
      const shown = this.owner.state();
      const { source, log, applications } = await reader.call(
        "open",
        [choice, shown && jobOf(shown)],
        {
          onProgress,
        },
      );
      this.opened = choice.files;
      this.owner.open(source, {
        log: log && { choice, summary: log, reader },
        stream: applications && { choice, applications },
      });
    } catch (error) {
      this.owner.fail(error);
    }
    if (this.owner.state()?.log?.reader !== reader) reader.close();
    onProgress(undefined);
    if (this.#reader === reader) this.#reader = undefined;
  }
}
