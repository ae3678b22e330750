// The steps that set a lesson's figure, each with its text.

import { button, make } from "../element/dom.ts";
import type { State } from "../element/state.ts";
import type { Step } from "./catalog.ts";
import type { LessonFigure } from "./figure.ts";
import type { Prose } from "./prose.ts";
import type { Visit } from "./visit.ts";

export class Steps {
  readonly elements: HTMLElement[];
  readonly #steps: Step[];
  readonly #buttons: HTMLElement[];
  /** The state that the last step set. */
  #state: State | undefined;

  constructor(
    readonly figure: LessonFigure,
    prose: Prose,
    readonly visit: Visit,
  ) {
    this.#steps = figure.runs.lesson.steps;
    this.#buttons = this.#steps.map(({ label, view }, place) =>
      button(prose.plain(label), () => this.take(place), { class: view ? "shows" : "plays" }),
    );
    this.elements = this.#steps.map(({ text }, place) => {
      const step = make(
        "div",
        { class: "step" },
        this.#buttons[place] ?? "",
        prose.paragraph(text),
      );
      step.style.setProperty("--place", String(place + 1));
      return step;
    });
    figure.session.subscribe(() => this.#markTaken());
  }

  /** `top` is what is to be in sight above the figure. */
  take(place: number, top = this.elements[place]): void {
    this.#set(place, true);
    // On a narrow screen the figure has just moved to stand under this step.
    const isStacked = getComputedStyle(this.figure.element).position !== "sticky";
    if (isStacked) top?.scrollIntoView();
  }

  /** Sets the figure as the reader left it. */
  resume(): void {
    const { step = 0, patches } = this.visit;
    this.#set(step, false);
    if (patches) this.figure.session.set({ patches });
  }

  #set(place: number, plays: boolean): void {
    const step = this.#steps[place];
    if (!step) return;
    this.figure.take(step, plays);
    this.figure.element.style.setProperty("--place", String(place + 1));
    this.visit.step = place;
    this.#state = this.figure.session.state;
    this.#markTaken();
  }

  /** Once a control has moved, no step describes the figure. */
  #markTaken(): void {
    const isAsSet = this.#state === this.figure.session.state;
    if (this.#state) this.visit.patches = isAsSet ? undefined : this.figure.patches;
    this.#buttons.forEach((take, place) => {
      take.ariaPressed = String(isAsSet && place === this.visit.step);
    });
  }
}
