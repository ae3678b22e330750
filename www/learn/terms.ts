// The glossary's terms.

import terms from "../lessons/glossary.json";

export interface Term {
  term: string;
  meaning: string;
  spark?: string;
  flink?: string;
  mapreduce?: string;
  /** The id of the lesson that shows it. */
  lesson: string;
  /** Set for a thing that has a colour of its own in the picture. */
  colour?: string;
}

export const TERMS: Term[] = terms;

export function slugOf({ term }: Term): string {
  return term.toLowerCase().replaceAll(" ", "-");
}

/** By its name, singular or plural. */
export function termNamed(name: string): Term | undefined {
  const word = name.toLowerCase();
  return TERMS.find(({ term }) => [word, word.replace(/s$/, "")].includes(term.toLowerCase()));
}
