// One lesson, wherever it stands: look, predict, play, and hear the answer.

import { button, make } from "../element/dom.ts";
import type { Vocabulary } from "../element/words.ts";
import type { Patch } from "../worker/protocol.ts";
import type { Lesson } from "./catalog.ts";
import { LessonFigure } from "./figure.ts";
import type { Outcome } from "./progress.ts";
import { Prose } from "./prose.ts";
import { Question } from "./question.ts";
import { Runs } from "./runs.ts";
import { Steps } from "./steps.ts";
import { startOver, type Visit } from "./visit.ts";

export type Explore = (text: string, patches: readonly Patch[], views: string[]) => void;

export interface Setting {
  words: Vocabulary;
  /** What the reader has of the run before choosing: a still, the whole of it, or nothing. */
  given: "still" | "run" | "nothing";
  visit: Visit;
  /** Missing outside the site, where there is no explorer or glossary to lead to. */
  explore?: Explore;
  onAnswer?(outcome: Outcome): void;
  /** What follows the answer. */
  more?: HTMLElement[];
}

export function lessonBody(lesson: Lesson, setting: Setting): HTMLElement {
  const bench = make("div", { class: "bench" });
  fill(bench, lesson, setting);
  return bench;
}

function fill(bench: HTMLElement, lesson: Lesson, setting: Setting): void {
  const { words, given, visit } = setting;
  const runs = new Runs(lesson, words);
  const prose = new Prose(words, Boolean(setting.explore), runs);
  const figure = new LessonFigure(runs, lesson.opening);
  const reveal = (chosen: number | undefined): [Steps, Outcome] => {
    const steps = new Steps(figure, prose, visit);
    visit.revealed = { chosen };
    figure.explain();
    figure.element.hidden = false;
    bench.append(...steps.elements, ending(prose, figure, setting));
    return [steps, question.reveal(chosen)];
  };
  const question = new Question(lesson, prose, {
    onChoice: (chosen) => {
      const [steps, outcome] = reveal(chosen);
      setting.onAnswer?.(outcome);
      question.verdict.focus({ preventScroll: true });
      steps.take(0, question.element);
    },
    onRetry: () => {
      startOver(visit);
      fill(bench, lesson, setting);
      bench.querySelector<HTMLElement>(".choices button")?.focus();
    },
  });
  const setup = lesson.setup ? [prose.paragraph(lesson.setup, { class: "setup" })] : [];
  figure.element.hidden = given === "nothing";
  if (given === "run") figure.unlock();
  bench.replaceChildren(...setup, figure.element, question.element);
  if (visit.revealed) reveal(visit.revealed.chosen)[0].resume();
}

function ending(prose: Prose, figure: LessonFigure, { explore, more = [] }: Setting): HTMLElement {
  const { answer, engines } = figure.runs.lesson;
  const parts: HTMLElement[] = answer ? [prose.paragraph(answer, { class: "answer" })] : [];
  if (engines) {
    parts.push(
      make("details", {}, make("summary", {}, "In real engines"), prose.paragraph(engines)),
    );
  }
  if (explore) {
    const open = (): void => explore(figure.runs.text, figure.patches, [figure.view]);
    more = [...more, button("Open this run in the explorer", open, { class: "open" })];
  }
  return make("div", { class: "ending" }, ...parts, ...more);
}
