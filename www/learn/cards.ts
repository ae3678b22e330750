// What there is to practise: five questions, their follow-ups, and claims to judge.

import practice from "../lessons/practice.json";
import { type Lesson, placeOf, type Step } from "./catalog.ts";

export interface OpenQuestion {
  id: string;
  question: string;
  /** What a strong answer says, and the lesson that shows each. */
  points: { text: string; lesson: string }[];
  followUps: Card[];
}

/** A choice that is settled by the runs of a lesson, and so is shown as a lesson is. */
export interface Card extends Lesson {
  source: Lesson;
}

interface Written {
  id: string;
  lesson: string;
  steps: Step[];
}

function cardOf(written: Written, rest: Pick<Lesson, "title" | "question" | "choices">): Card {
  const source = placeOf(written.lesson)?.lesson;
  if (!source) throw new Error(`There is no lesson named '${written.lesson}'.`);
  const { scenario, opening, view, variants } = source;
  const { id, steps } = written;
  return { id, setup: "", scenario, opening, view, variants, controls: [], steps, source, ...rest };
}

export const questions: OpenQuestion[] = practice.questions.map(({ follow_ups, ...question }) => ({
  ...question,
  followUps: follow_ups.map((it) =>
    cardOf(it, { title: it.question, question: "What do you say?", choices: it.choices }),
  ),
}));

export const claims: Card[] = practice.claims.map((it) =>
  cardOf(it, {
    title: `“${it.claim}”`,
    question: "Is that so?",
    choices: [
      { text: "True", right: it.holds },
      { text: "False", right: !it.holds },
    ],
  }),
);

export function practiceAddress({ id }: { id: string }): string {
  return `#/practice/${id}`;
}
