// Putting a second job on the pool of the one that was open.

import type { Job } from "../worker/protocol.ts";
import { button, make, setText } from "./dom.ts";
import type { Result } from "./result.ts";
import type { Session } from "./session.ts";
import { foreground } from "./simulators.ts";
import { jobOf } from "./state.ts";

/** Opens the pool that has both. A refusal is shown, and leaves what is open as it is. */
export async function join(session: Session, host: Job, guest: Job): Promise<void> {
  try {
    const { text, dropped } = await foreground.call("joined", [host, guest]);
    session.open(text);
    if (dropped === 0) return;
    const changes =
      dropped === 1 ? "One grant or reclaim was" : `${dropped} grants or reclaims were`;
    session.tell(
      `${changes} left out, since a pool gives and takes its jobs' workers itself. Undo goes back.`,
    );
  } catch (error) {
    session.fail(error);
  }
}

/** The offer that follows a log which was opened over a pool or over another log. */
export class JoinOffer {
  readonly #text = make("p");
  readonly #accept = button("", () => void this.#join());
  readonly element = make(
    "div",
    { class: "message offer", role: "status", hidden: "" },
    this.#text,
    this.#accept,
    button("No, thanks", () => this.#offer(undefined)),
  );
  #latest: Result | undefined;
  #host: Result | undefined;

  constructor(readonly session: Session) {}

  update(): void {
    const [before, now] = [this.#latest, this.session.result];
    this.#latest = now;
    const files = now?.state.log?.choice.filesId;
    if (files === before?.state.log?.choice.filesId) return;
    const canHost = before?.overview.report.jobs || before?.state.log;
    this.#offer(
      files !== undefined && canHost && !now?.state.log?.choice.learns ? before : undefined,
    );
  }

  #offer(host: Result | undefined): void {
    this.#host = host;
    this.element.hidden = !host;
    const isPool = Boolean(host?.overview.report.jobs);
    const other = isPool ? "the pool that was open" : "a pool with the log that was open";
    setText(this.#text, `This job can share ${other}.`);
    setText(this.#accept, isPool ? "Add it to the pool" : "Put both on one pool");
  }

  async #join(): Promise<void> {
    const [host, guest] = [this.#host, await this.session.settled()];
    if (host && guest) await join(this.session, jobOf(host.state), jobOf(guest.state));
  }
}
