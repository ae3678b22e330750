// The prediction: a few choices, and then which was right.

import { button, make } from "../element/dom.ts";
import type { Lesson } from "./catalog.ts";
import type { Outcome } from "./progress.ts";
import type { Prose } from "./prose.ts";

interface Listeners {
  /** With nothing, if the reader asked to be shown. */
  onChoice(chosen: number | undefined): void;
  onRetry(): void;
}

const VERDICTS: Record<Outcome, string> = { right: "Right.", wrong: "Not this time.", seen: "" };

export class Question {
  readonly element: HTMLElement;
  readonly verdict = make("p", { class: "verdict", tabindex: "-1" });
  readonly #buttons: HTMLElement[];

  constructor(
    readonly lesson: Lesson,
    readonly prose: Prose,
    readonly listeners: Listeners,
  ) {
    this.#buttons = lesson.choices.map(({ text }, place) =>
      button(prose.plain(text), () => listeners.onChoice(place)),
    );
    this.verdict.append(
      button("Just show me", () => listeners.onChoice(undefined), { class: "skip" }),
    );
    this.element = make(
      "section",
      { class: "question", "aria-labelledby": "question" },
      make("h2", { id: "question" }, prose.plain(lesson.question)),
      make("div", { class: "choices" }, ...this.#buttons),
      this.verdict,
    );
  }

  reveal(chosen: number | undefined): Outcome {
    const right = this.lesson.choices.findIndex((choice) => choice.right);
    const outcome = chosen === undefined ? "seen" : chosen === right ? "right" : "wrong";
    const answer = `The answer is “${this.#buttons[right]?.textContent}”.`;
    this.#buttons.forEach((choice, place) => {
      choice.toggleAttribute("disabled", true);
      if (place === right) mark(choice, "right", "The answer");
      else if (place === chosen) mark(choice, "wrong", "Your choice");
    });
    this.verdict.replaceChildren(
      make("strong", {}, VERDICTS[outcome]),
      make("span", { class: "unseen" }, ` ${answer} `),
      button("Try again", this.listeners.onRetry, { class: "retry" }),
    );
    return outcome;
  }
}

function mark(choice: HTMLElement, kind: "right" | "wrong", words: string): void {
  choice.classList.add(kind);
  choice.append(" ", make("small", {}, words));
}
