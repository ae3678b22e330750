// The `piecework-result` event, whose report is what the command line would give.

import type { Report } from "../worker/protocol.ts";
import type { Result } from "./result.ts";
import type { Session } from "./session.ts";
import { background } from "./simulators.ts";

/** After every plot's outline, and before any is refined: see sweep.ts. */
const RISK_RANK = 2.5;

export class Publisher {
  #awaited: AbortController | undefined;

  constructor(
    readonly host: HTMLElement,
    readonly session: Session,
  ) {}

  /** A job's risk takes many runs. The event waits for them, unless a later result comes first. */
  publish(result: Result): void {
    this.cancel();
    const report = besideLog(result);
    if (!result.overview.hasRisk) {
      this.#fire(report);
      return;
    }
    this.#awaited = new AbortController();
    background
      .call("risk", [result.job], { signal: this.#awaited.signal, rank: () => RISK_RANK })
      .then((risk) => this.#fire({ ...report, risk }))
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

/** While the log is open, its report has the recorded run's findings and the log's own message. */
function besideLog({ overview: { report, provenance }, state: { log } }: Result): Report {
  if (!log || !provenance) return report;
  const { answer, recorded, findings } = log.summary.report;
  if (!provenance.isWhatIf) return { ...report, answer, recorded, findings };
  return {
    ...report,
    findings,
    what_if_findings: report.findings,
    recorded: recorded && { ...recorded, what_if: true },
  };
}
