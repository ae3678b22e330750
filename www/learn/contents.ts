// The index of lessons: each chapter with a picture, and the reader's progress.

import { make } from "../element/dom.ts";
import { say, type Vocabulary } from "../element/words.ts";
import {
  addressOf,
  type Chapter,
  chapters,
  exercises,
  type Lesson,
  placeOf,
  places,
} from "./catalog.ts";
import { LessonFigure } from "./figure.ts";
import { type Entry, listOf, onwardLink, tallyOf } from "./listing.ts";
import { Prose } from "./prose.ts";
import { Runs } from "./runs.ts";

const LEAD =
  "A data job is cut into [pieces], and [workers] run them. That is nearly all there is to it, " +
  "and it still surprises people. Guess what will happen, and then watch.";

export function entryOf(lesson: Lesson, words: Vocabulary): Entry {
  return { address: addressOf(lesson), title: say(words, lesson.title) };
}

export function allLessons(words: Vocabulary): Entry[] {
  return places.map(({ lesson }) => entryOf(lesson, words));
}

export function contentsPage(words: Vocabulary): HTMLElement {
  const numbered = (chapter: Chapter, place: number): HTMLElement =>
    section(chapter, words, make("h2", {}, `${place + 1}. ${say(words, chapter.title)}`));
  return make(
    "div",
    { class: "contents" },
    make("h1", {}, "Why jobs take as long as they do"),
    new Prose(words, true).paragraph(LEAD, { class: "setup" }),
    onwardLink(allLessons(words), "Start the first lesson", "Carry on"),
    ...chapters.map(numbered),
    section(exercises, words, make("h2", {}, exercises.title)),
  );
}

export function exercisesPage(words: Vocabulary): HTMLElement {
  return make(
    "div",
    { class: "contents" },
    make("h1", {}, exercises.title),
    section(exercises, words),
  );
}

function section(chapter: Chapter, words: Vocabulary, ...heading: HTMLElement[]): HTMLElement {
  const entries = chapter.lessons.map((lesson) => entryOf(lesson, words));
  const summary = make("p", { class: "summary" }, say(words, chapter.summary));
  const text = make("div", {}, ...heading, summary, tallyOf(entries), listOf(entries));
  return make("section", {}, text, still(chapter, words));
}

function still({ picture }: Chapter, words: Vocabulary): HTMLElement | string {
  const lesson = placeOf(picture.lesson)?.lesson;
  return lesson ? new LessonFigure(new Runs(lesson, words), picture).asStill() : "";
}
