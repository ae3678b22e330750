// Piecework's words, beside those of the real engines.

import { make } from "../element/dom.ts";
import { say, translate, type Vocabulary } from "../element/words.ts";
import { addressOf, placeOf } from "./catalog.ts";
import { slugOf, TERMS, type Term } from "./terms.ts";

const ENGINES = [
  ["spark", "Spark"],
  ["flink", "Flink"],
  ["mapreduce", "MapReduce"],
] as const;

/** `sought` is the slug of the term that the reader came for, if any. */
export function glossaryPage(sought: string, words: Vocabulary): HTMLElement {
  const name = ({ term }: Term): string => translate(words, term);
  const terms = TERMS.toSorted((one, other) => name(one).localeCompare(name(other), "en"));
  return make(
    "div",
    { class: "glossary" },
    make("h1", {}, "Glossary"),
    make("p", { class: "setup" }, "Each engine has its own words for the same few things."),
    ...terms.map((term) => entry(term, words, slugOf(term) === sought)),
  );
}

function entry(term: Term, words: Vocabulary, isSought: boolean): HTMLElement {
  const [lesson, name] = [placeOf(term.lesson)?.lesson, translate(words, term.term)];
  const link = lesson
    ? [" See ", make("a", { href: addressOf(lesson) }, say(words, lesson.title))]
    : [];
  const rows = ENGINES.map(([key, engine]) => [engine, term[key] ?? "—"]);
  if (name !== term.term) rows.unshift(["Plain words", term.term.toLowerCase()]);
  const row = ([whose = "", word = ""]: string[]): HTMLElement =>
    make("div", {}, make("dt", {}, whose), make("dd", {}, word));
  return make(
    "section",
    isSought ? { class: "sought", tabindex: "-1" } : {},
    make("div", {}, make("h2", {}, name), make("p", {}, say(words, term.meaning), ...link)),
    make("dl", {}, ...rows.map(row)),
  );
}
