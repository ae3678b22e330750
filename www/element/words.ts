// The page's own text, in the terms of the engine that the reader chose.

import { nounsOf } from "#wasm";

/** The name of an engine, or nothing for our own words. */
export type Vocabulary = string | undefined;

const known = new Map<string, Map<string, string>>();

/** Each of our nouns with the engine's. Throws the model's refusal of words that it does not have. */
function nouns(words = "plain"): Map<string, string> {
  const found = known.get(words) ?? new Map(nounsOf(words) as [string, string][]);
  known.set(words, found);
  return found;
}

/** `Workers` or `a worker`, as the engine says it. What it has no noun for stays as it is. */
export function translate(words: Vocabulary, mention: string): string {
  const [, noun = "", ending = ""] = /^(.*?)(s?)$/.exec(mention.toLowerCase()) ?? [];
  const theirs = nouns(words).get(noun);
  if (!theirs) return mention;
  const first = /^[A-Z]/.test(mention) ? theirs.charAt(0).toUpperCase() : theirs.charAt(0);
  return first + theirs.slice(1) + ending;
}

/** A template marks its nouns, as in `Add [a round]`. A user's text is never a template. */
export function say(words: Vocabulary, template: string): string {
  return template.replace(/\[(.+?)\]/g, (_, mention) => translate(words, mention));
}
