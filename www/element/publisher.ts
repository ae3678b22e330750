// The `piecework-result` event, whose report is what the command line would give.

import type { Report } from "../worker/protocol.ts";
import { consult } from "./consulting.ts";
import type { Result } from "./result.ts";
import type { Session } from "./session.ts";

/** A risk comes after every plot's outline, and before any is refined: see sweep.ts. */
const RISK_RANK = 2.5;

export class Publisher {
  #awaited: AbortController | undefined;

  constructor(
    readonly host: HTMLElement,
    readonly session: Session,
  ) {}

  /** A risk and a log's fixes take many runs. The event waits for them, unless a later result comes first. */
  publish({ state, job, overview }: Result, onWhole: (report: Report) => void): void {
    this.cancel();
    if (!overview.hasMore) {
      this.#fire(overview.report);
      return;
    }
    this.#awaited = new AbortController();
    const [{ signal }, { worker, subject }] = [this.#awaited, consult(state, job.patches)];
    worker
      .call("report", [subject], { signal, ...(!overview.provenance && { rank: () => RISK_RANK }) })
      .then((report) => {
        onWhole(report);
        this.#fire(report);
      })
      .catch((error) => this.session.fail(error));
  }

  cancel(): void {
    this.#awaited?.abort();
  }

  #fire(detail: Report): void {
    this.host.dispatchEvent(
      new CustomEvent("piecework-result", { detail, bubbles: true, composed: true }),
    );
  }
}
