// The lessons, as www/lessons/README.md describes them.

import type { Lesson as Embedding } from "../element/opening.ts";
import growth from "../lessons/1-growth.json";
import reclaim from "../lessons/2-reclaim.json";
import memory from "../lessons/3-memory.json";
import pins from "../lessons/4-pins.json";
import pieceCount from "../lessons/5-piece-count.json";
import sharing from "../lessons/6-sharing.json";
import diagnoses from "../lessons/exercises.json";
import merged from "../lessons/merged.json";
import type { Patch } from "../worker/protocol.ts";

export interface Chapter {
  title: string;
  summary: string;
  picture: Moment & { lesson: string };
  lessons: Lesson[];
}

/** One instant of one of a lesson's runs. */
export interface Moment {
  variant: string;
  /** In seconds. */
  at: number;
}

export interface Lesson {
  id: string;
  title: string;
  setup: string;
  question: string;
  choices: { text: string; right?: boolean }[];
  scenario: object;
  /** Where the picture waits while the reader predicts. */
  opening: Moment;
  /** The plot that is offered beside the picture, and any more that an exercise needs. */
  view: string;
  evidence?: string[];
  controls: string[];
  /** Named sets of patches. The scenario as written is `start`. */
  variants: Record<string, Record<string, unknown> | undefined>;
  steps: Step[];
  answer?: string;
  engines?: string;
}

/** One thing to try. It plays the picture, unless it has a plot to show. */
export interface Step {
  label: string;
  variant: string;
  view?: string;
  /** Where it plays from, if not from the lesson's opening. */
  at?: number;
  controls?: string[];
  text: string;
}

export const chapters: Chapter[] = [growth, reclaim, memory, pins, pieceCount, sharing];
/** In these the reader watches the run before choosing. */
export const exercises: Chapter = diagnoses;

export interface Place {
  chapter: Chapter;
  lesson: Lesson;
}

/** Every lesson and exercise, in reading order. */
export const places: Place[] = [...chapters, exercises].flatMap((chapter) =>
  chapter.lessons.map((lesson) => ({ chapter, lesson })),
);

/** The id of a lesson that was merged leads to the one that took it in. */
export function placeOf(id: string): Place | undefined {
  const present = merged.find((old) => old.id === id)?.into ?? id;
  return places.find(({ lesson }) => lesson.id === present);
}

export function addressOf({ id }: { id: string }): string {
  return `#/learn/${id}`;
}

export function scenarioText({ scenario }: Pick<Lesson, "scenario">, name: string): string {
  return JSON.stringify({ version: 1, name, ...scenario }, null, 2);
}

export function patchesOf(lesson: Lesson, variant: string): Patch[] {
  return Object.entries(lesson.variants[variant] ?? {});
}

/** What the explorer's `lesson` attribute stands for. A merged lesson keeps its own figure. */
export function embeddingOf(id: string): Embedding | undefined {
  const lesson = merged.find((old) => old.id === id) ?? placeOf(id)?.lesson;
  if (!lesson) return undefined;
  const text = scenarioText(lesson, lesson.title.replace(/[[\]]/g, ""));
  return { text, view: lesson.view, controls: `${lesson.controls}` };
}
