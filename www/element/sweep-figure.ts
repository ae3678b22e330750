// A plot over many runs, with the questions that belong to it: a deadline, a round or a group.

import { readDeadline, sayDuration } from "#wasm";
import type { Problem, SweepOptions } from "../worker/protocol.ts";
import { make, setChildren } from "./dom.ts";
import { problemOf } from "./failure.ts";
import { Figure, type Surroundings } from "./figure.ts";
import type { Result } from "./result.ts";
import { runSweep } from "./sweep.ts";
import { TypedBox } from "./typing.ts";

const BY_ROUND = ["remaining", "pieces"];
const WITH_A_DEADLINE = ["workers", "risk"];

export class SweepFigure extends Figure {
  readonly #round = make("select");
  readonly #group = make("select");
  readonly #groupField = make("label", {}, "Share of", this.#group);
  readonly #deadline = make("input", { type: "text", placeholder: "none" });
  readonly #roundField = make("label", {}, "Count in", this.#round);
  readonly #deadlineField = make("label", {}, "Deadline", this.#deadline);
  readonly #deadlineBox = new TypedBox(this.#deadline, (text) => this.#askDeadline(text));
  #running: AbortController | undefined;
  /** What the plot shows or is about to, so that nothing is swept twice. */
  #subject = "";

  constructor(kind: string, surroundings: Surroundings, isLeading: boolean) {
    super(kind, surroundings, isLeading);
    this.#round.addEventListener("change", () =>
      surroundings.ask({ round: this.#round.value || undefined }),
    );
    this.#group.addEventListener("change", () =>
      surroundings.ask({ group: this.#group.value || undefined }),
    );
    this.#deadline.addEventListener("input", () => this.#deadline.setCustomValidity(""));
  }

  async follow(result: Result, label: string): Promise<void> {
    const options = this.#showOptions(result);
    const { job } = result;
    const subject = JSON.stringify([job.sourceId, job.patches, options]);
    if (subject === this.#subject) return;
    this.#subject = subject;
    this.#running?.abort();
    this.#running = new AbortController();
    this.outdate();
    try {
      await runSweep({
        job,
        kind: this.kind,
        options,
        isLight: result.overview.isLight,
        signal: this.#running.signal,
        isVisible: () => this.visible,
        onFigure: (figure, share) => {
          this.show(figure);
          this.progress = share;
        },
      });
      this.complete();
    } catch (error) {
      const problem = problemOf(error);
      if (problem && subject === this.#subject) this.showMessage(label, problem.message);
    }
  }

  override dispose(): void {
    super.dispose();
    this.#running?.abort();
  }

  /** Returns the options that bear on this plot. */
  #showOptions({ overview, state }: Result): SweepOptions {
    const [deadline, round] = [state.options.deadline, state.options.round ?? ""];
    const { rounds } = overview;
    const fields: HTMLElement[] = [];
    const options: SweepOptions = {};
    if (BY_ROUND.includes(this.kind) && rounds.length > 1) {
      const choices = rounds.map((name) => new Option(name, name));
      this.#round.replaceChildren(new Option("the whole job", ""), ...choices);
      if (rounds.includes(round)) options.round = round;
      this.#round.value = options.round ?? "";
      fields.push(this.#roundField);
    }
    const groups = [...new Set(overview.report.jobs?.flatMap(({ group }) => group ?? []))];
    if (this.kind === "share" && groups.length > 1) {
      const choices = groups.map((name) => new Option(name, name));
      this.#group.replaceChildren(new Option("neediest", ""), ...choices);
      options.group = groups.find((name) => name === state.options.group);
      this.#group.value = options.group ?? "";
      fields.push(this.#groupField);
    }
    if (WITH_A_DEADLINE.includes(this.kind) && !overview.report.jobs) {
      this.#deadline.setCustomValidity("");
      this.#deadlineBox.show(deadline == null ? "" : sayDuration(deadline));
      options.deadline = deadline;
      // A log's advice has the box for it.
      if (!overview.provenance || !this.surroundings.isFull()) fields.push(this.#deadlineField);
    }
    const asked = Object.values(options).some((option) => option !== undefined);
    this.element.classList.toggle("asked", asked);
    setChildren(this.options, asked || this.surroundings.isFull() ? fields : []);
    return options;
  }

  #askDeadline(text: string): void {
    try {
      this.surroundings.ask({ deadline: text ? readDeadline(text) : undefined });
    } catch (refusal) {
      this.#deadline.setCustomValidity((refusal as Problem).message);
      this.#deadline.ariaInvalid = "true";
      this.#deadline.reportValidity();
    }
  }
}
