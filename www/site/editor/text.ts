// The scenario as text. Text that is refused stays as typed, and the last good run stays on show.

import { findNodeAtLocation, type ParseError, parseTree } from "jsonc-parser";
import { button, make } from "../../element/dom.ts";
import { problemOf } from "../../element/failure.ts";
import type { Session } from "../../element/session.ts";
import { foreground } from "../../element/simulators.ts";
import { jobOf, type State } from "../../element/state.ts";
import { dropDraft, noteDraft } from "../../element/typing.ts";
import type { Problem } from "../../worker/protocol.ts";
import { writtenText } from "../job-text.ts";
import { stateOf } from "../place.ts";

const PAUSE_MS = 350;

export class TextEditor {
  readonly #area = make("textarea", {
    "aria-label": "Scenario",
    "aria-describedby": "text-problem",
    wrap: "off",
    rows: "16",
    spellcheck: "false",
    autocapitalize: "off",
  });
  readonly #message = make("p", { id: "text-problem", class: "problem", role: "alert" });
  readonly #remedies = make(
    "div",
    { class: "actions", hidden: "" },
    button("Go to it", () => this.#goToProblem()),
    button("Discard my text", () => this.#discard()),
  );
  readonly element = make("div", { class: "text" }, this.#area, this.#message, this.#remedies);
  /** Whether the area holds typing that the explorer has not taken. */
  #draft = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #fault = { line: 0, from: 0, to: 0 };

  constructor(readonly session: Session) {
    this.#area.addEventListener("input", () => {
      this.#draft = true;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(this.#apply, PAUSE_MS);
      noteDraft(this.#apply);
    });
  }

  async show(state: State): Promise<void> {
    const text = await writtenText(state);
    if (this.#draft || state !== this.session.state || text === this.#area.value) return;
    this.#area.value = text;
  }

  readonly #apply = async (): Promise<void> => {
    clearTimeout(this.#timer);
    dropDraft(this.#apply);
    const text = this.#area.value;
    const problem = await foreground
      .call("check", [jobOf(stateOf(text))])
      .then(() => undefined, problemOf);
    if (text !== this.#area.value) return;
    this.#showProblem(problem);
    if (problem) return;
    this.#draft = false;
    const { options = {}, views = [], log } = this.session.state ?? {};
    this.session.open(text, { options, views, log });
  };

  #showProblem(problem: Problem | undefined): void {
    this.#area.ariaInvalid = String(Boolean(problem));
    this.session.editing.hasRefusedText = Boolean(problem);
    this.#remedies.hidden = !problem;
    this.#message.textContent = "";
    if (!problem) return;
    this.#fault = locate(this.#area.value, problem.path);
    this.#area.style.setProperty("--line", String(this.#fault.line));
    const where = problem.path ? `Line ${this.#fault.line + 1}, ${problem.path}: ` : "";
    this.#message.textContent = where + problem.message;
  }

  #goToProblem(): void {
    const area = this.#area;
    area.focus();
    area.setSelectionRange(this.#fault.from, this.#fault.to);
    const lineHeight = Number.parseFloat(getComputedStyle(area).lineHeight);
    area.scrollTop = this.#fault.line * lineHeight - area.clientHeight / 2;
  }

  #discard(): void {
    dropDraft(this.#apply);
    clearTimeout(this.#timer);
    this.#draft = false;
    this.#showProblem(undefined);
    this.#area.focus();
    if (this.session.state) void this.show(this.session.state);
  }
}

/**
 * The field at fault, or the nearest part around one that is missing. Without a path, it is the
 * first fault of syntax. Lines count from 0.
 */
function locate(text: string, path: string): { line: number; from: number; to: number } {
  const faults: ParseError[] = [];
  const root = parseTree(text, faults, { allowTrailingComma: true });
  const steps = (path.match(/[^.[\]]+/g) ?? []).map((step) => (/^\d+$/.test(step) ? +step : step));
  const nodes = steps.map((_, last) => root && findNodeAtLocation(root, steps.slice(0, last + 1)));
  const { offset = 0, length = 0 } = (path ? nodes.findLast(Boolean) : faults[0]) ?? {};
  return { line: text.slice(0, offset).split("\n").length - 1, from: offset, to: offset + length };
}
