// A lesson's text: each placeholder filled from a run, and each term in the reader's words.

import { sayBytes, sayDuration, sayWork } from "#wasm";
import { make } from "../element/dom.ts";
import { problemOf } from "../element/failure.ts";
import { say, translate, type Vocabulary } from "../element/words.ts";
import type { Report } from "../worker/protocol.ts";
import type { Runs } from "./runs.ts";
import { slugOf, type Term, termNamed } from "./terms.ts";

/** Splits text so that the odd parts are placeholders, code or terms, each with its delimiters. */
const MARKUP = /(\{[^}]+\}|`[^`]+`|\[[^\]]+\])/;
const ARTICLE = /^an? /i;

export class Prose {
  readonly #met = new Set<Term>();

  constructor(
    readonly words: Vocabulary,
    /** Whether a term leads to the glossary, which only the site has. */
    readonly links: boolean,
    readonly runs?: Runs,
  ) {}

  /** For a heading or a button. */
  plain(text: string): string {
    return say(this.words, text);
  }

  paragraph(text: string, attributes: Record<string, string> = {}): HTMLElement {
    return make("p", attributes, ...this.parts(text));
  }

  parts(text: string): (string | HTMLElement)[] {
    return text.split(MARKUP).flatMap((part, index) => {
      const inside = part.slice(1, -1);
      if (index % 2 === 0) return part;
      if (part.startsWith("[")) return this.#term(inside);
      return part.startsWith("{") ? this.#figure(inside) : make("code", {}, inside);
    });
  }

  /** `a worker`, or `other words|term`. A term is explained where it is first met. */
  #term(markup: string): (string | HTMLElement)[] {
    const [mention = "", name = mention.replace(ARTICLE, "")] = markup.split("|");
    const [term, words] = [termNamed(name), translate(this.words, mention)];
    if (!term) return [words];
    const [article = ""] = ARTICLE.exec(words) ?? [];
    const isFirst = !this.#met.has(term);
    this.#met.add(term);
    const element = make(isFirst && this.links ? "a" : "span", {}, words.slice(article.length));
    if (term.colour) element.dataset.colour = term.colour;
    if (isFirst) Object.assign(element, { className: "term", title: this.plain(term.meaning) });
    if (element instanceof HTMLAnchorElement) element.href = `#/glossary/${slugOf(term)}`;
    return [article, element];
  }

  #figure(placeholder: string): HTMLElement {
    const element = make("span", { class: "quoted", "aria-busy": "true" }, "…");
    void this.#worded(placeholder)
      .catch((error) => `(no figure: ${problemOf(error)?.message ?? "cancelled"})`)
      .then((words) => {
        element.replaceChildren(words);
        element.removeAttribute("aria-busy");
      });
    return element;
  }

  /** A placeholder is `variant.field`, or one such less another. */
  async #worded(placeholder: string): Promise<string | Node> {
    const [term, less] = await Promise.all(placeholder.split(" - ").map((it) => this.#look(it)));
    if (typeof term?.value === "string") return term.value;
    if (typeof term?.value !== "number") throw new Error(`the run has no ${placeholder}`);
    const value = term.value - Number(less?.value ?? 0);
    return make("b", {}, this.#amount(value, term.field, term.report?.threads ?? 1));
  }

  async #look(term: string): Promise<{ report?: Report; field: string; value: unknown }> {
    const [variant = "", ...steps] = term.split(/[.[\]]+/).filter(Boolean);
    const report = await this.runs?.report(variant);
    const value = steps.reduce<unknown>((part, step) => Object(part)[step], report);
    return { report, field: steps.join("."), value };
  }

  /** A field's name gives its unit. */
  #amount(value: number, field: string, threads: number): string {
    if (/(elapsed|owed_wait|waited|behind|started|finished|created|released)$/.test(field)) {
      return sayDuration(value);
    }
    const isByThread = /^(jobs\.\d+\.)?(useful|starting|idle|overhead|lost\.)/.test(field);
    if (isByThread || /worker_seconds$|^verdict\./.test(field)) {
      return sayWork(isByThread ? value / threads : value, this.words ?? "plain");
    }
    return field.endsWith("bytes") ? sayBytes(value) : value.toLocaleString("en");
  }
}
