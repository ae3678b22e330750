// Messages, and the progress of a file being read.

import { button, make, setText } from "./dom.ts";
import { JoinOffer } from "./joining.ts";
import type { Session } from "./session.ts";

export class Status {
  readonly #problem = make("p", { role: "alert" });
  readonly #notice = make("p", { role: "status" });
  readonly #bar = make("progress", { "aria-label": "Share read" });
  readonly #undo = button("Undo", () => this.session.undo());
  readonly #dismiss = button("Dismiss", () => this.session.dismiss());
  readonly #message = make(
    "div",
    { class: "message quiet" },
    make("div", {}, this.#problem, this.#notice),
    this.#undo,
    this.#dismiss,
  );
  readonly #reading = make(
    "div",
    { class: "message reading", hidden: "" },
    "Reading…",
    this.#bar,
    button("Cancel", () => this.session.reading.cancel()),
  );
  readonly element = make("div", { class: "status" }, this.#message, this.#reading);

  readonly #joining: JoinOffer;

  constructor(readonly session: Session) {
    this.#joining = new JoinOffer(session);
    this.element.append(this.#joining.element);
  }

  update(): void {
    const { notice, result, isRefused, editing, reading } = this.session;
    const problem = this.session.problem ?? editing.refusals.at(-1)?.problem;
    const field = problem?.path ? `${problem.path}: ` : "";
    setText(this.#problem, problem ? field + problem.message : "");
    setText(this.#notice, notice);
    this.#message.classList.toggle("problem", Boolean(problem));
    this.#message.classList.toggle("quiet", !problem && !notice);
    const refused = isRefused && !(this.session.problem && result?.state === this.session.state);
    this.#undo.hidden = !refused;
    this.#dismiss.hidden = refused || !result || (!problem && !notice);
    this.#reading.hidden = reading.progress === undefined;
    this.#bar.value = reading.progress ?? 0;
    this.#joining.update();
  }
}
