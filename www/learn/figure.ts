// A lesson's one figure: the picture of its run, with a tab for each plot that bears on it.

import { button, keep, make, setChildren, setText } from "../element/dom.ts";
import { sessionOf } from "../element/explorer.ts";
import type { Patch } from "../worker/protocol.ts";
import { type Moment, patchesOf, type Step } from "./catalog.ts";
import type { Runs } from "./runs.ts";

const PICTURE = "cluster";

export class LessonFigure {
  readonly #explorer = document.createElement("piecework-explorer");
  readonly session = sessionOf(this.#explorer);
  readonly #tabs = make("div", { class: "views", role: "group", "aria-label": "Show" });
  readonly element = make("div", { class: "figure" }, this.#tabs, this.#explorer);
  readonly #buttons = new Map<string, HTMLElement>();
  #step: Step | undefined;
  #wanted = PICTURE;
  #playsNextRun = false;

  /** Opens paused and locked, so that it gives nothing away. */
  constructor(
    readonly runs: Runs,
    { variant, at }: Moment,
  ) {
    const { session } = this;
    this.#explorer.setAttribute("view", PICTURE);
    this.#explorer.setAttribute("words", runs.words ?? "");
    this.#explorer.dataset.lesson = "asking";
    session.open(runs.source, { patches: patchesOf(runs.lesson, variant) });
    session.clock.seek(at);
    session.clock.isLocked = true;
    session.subscribe((change) => change === "result" && this.#onResult());
  }

  get view(): string {
    return this.#explorer.getAttribute("view") ?? PICTURE;
  }

  get patches(): readonly Patch[] {
    return this.session.state?.patches ?? [];
  }

  /** The picture alone, as an illustration. The text beside it says all that a screen reader needs. */
  asStill(): HTMLElement {
    this.#explorer.dataset.lesson = "still";
    this.#explorer.inert = true;
    return this.#explorer;
  }

  /** Lets the reader play the run and read its plots, but not yet what they say of it. */
  unlock(): void {
    this.session.clock.isLocked = false;
    this.#showTabs();
  }

  explain(): void {
    this.unlock();
    this.#explorer.dataset.lesson = "answered";
  }

  take(step: Step, plays: boolean): void {
    const { lesson } = this.runs;
    this.#step = step;
    this.#playsNextRun = plays && !step.view;
    this.session.set({ patches: patchesOf(lesson, step.variant) });
    this.session.clock.seek(step.view ? undefined : (step.at ?? lesson.opening.at));
    void this.#show(step.view ?? PICTURE);
    this.#explorer.setAttribute("controls", `${step.controls ?? lesson.controls}`);
  }

  #onResult(): void {
    this.#showTabs();
    if (this.#playsNextRun) this.session.clock.play();
    this.#playsNextRun = false;
  }

  #showTabs(): void {
    const { view, evidence = [] } = this.runs.lesson;
    const offered = this.session.result?.overview.account.views ?? [];
    const labelOf = (kind: string) => offered.find((it) => it.kind === kind)?.label;
    const kinds = new Set([PICTURE, view, ...evidence, this.#step?.view ?? view]);
    const shown = (this.session.clock.isLocked ? [PICTURE] : [...kinds]).filter(labelOf);
    const tab = (kind: string): HTMLElement => button("", () => this.#turnTo(kind));
    setChildren(this.#tabs, keep(this.#buttons, shown, tab));
    for (const [kind, tab] of this.#buttons) {
      setText(tab, labelOf(kind) ?? "");
      tab.ariaPressed = String(kind === this.view);
    }
  }

  /** A plot is opened whole, and not dimmed from where the picture had got to. */
  #turnTo(kind: string): void {
    const start = this.#step?.at ?? this.runs.lesson.opening.at;
    if (kind === this.view) return;
    this.session.clock.seek(kind === PICTURE ? start : undefined);
    void this.#show(kind);
  }

  async #show(view: string): Promise<void> {
    this.#wanted = view;
    if (view !== PICTURE && !this.session.scales.has(view)) await this.#shareScales(view);
    if (view === this.#wanted) this.#explorer.setAttribute("view", view);
  }

  /** A run that is half as long, or half as dear, should look it. */
  async #shareScales(view: string): Promise<void> {
    const { steps, view: usual } = this.runs.lesson;
    const showing = steps.filter((step) => view === usual || step.view === view);
    const variants = [...new Set(showing.map((step) => step.variant))];
    // Before the answer, the length of an axis would tell of the cure.
    if (!this.#step || variants.length < 2) return;
    this.session.scales.set(view, await this.runs.scales(view, variants));
  }
}
