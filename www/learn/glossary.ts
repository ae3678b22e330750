// Piecework's words, beside those of the real engines.

import { make } from "../element/dom.ts";
import terms from "../lessons/glossary.json";
import { addressOf, placeOf } from "./catalog.ts";

interface Term {
  term: string;
  meaning: string;
  spark?: string;
  flink?: string;
  mapreduce?: string;
  /** The id of the lesson that shows it. */
  lesson: string;
}

const ENGINES = [
  ["spark", "Spark"],
  ["flink", "Flink"],
  ["mapreduce", "MapReduce"],
] as const;

export function glossaryPage(): HTMLElement {
  const lead = "Each engine has its own words for the same few things. Piecework uses one set.";
  return make(
    "div",
    { class: "glossary" },
    make("h1", {}, "Glossary"),
    make("p", { class: "setup" }, lead),
    ...terms.map(entry),
  );
}

function entry(term: Term): HTMLElement {
  const lesson = placeOf(term.lesson)?.lesson;
  const link = lesson ? [" See ", make("a", { href: addressOf(lesson) }, lesson.title), "."] : [];
  const words = ENGINES.map(([key, engine]) =>
    make("div", {}, make("dt", {}, engine), make("dd", {}, term[key] ?? "—")),
  );
  return make(
    "section",
    {},
    make("div", {}, make("h2", {}, term.term), make("p", {}, term.meaning, ...link)),
    make("dl", {}, ...words),
  );
}
