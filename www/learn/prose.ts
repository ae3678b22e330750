// A lesson's text, with each placeholder filled from a run of the variant that it names.

import { sayBytes, sayDuration, sayWork } from "#wasm";
import { make } from "../element/dom.ts";
import { problemOf } from "../element/failure.ts";
import type { Report } from "../worker/protocol.ts";
import type { Runs } from "./runs.ts";
import { MENTION, slugOf, type Term, termOf } from "./terms.ts";

/** Splits text so that the odd parts are placeholders or code, each with its delimiters. */
const MARKUP = /(\{[^}]+\}|`[^`]+`)/;

export class Prose {
  readonly #linked = new Set<Term>();

  constructor(readonly runs: Runs) {}

  paragraph(text: string, attributes: Record<string, string> = {}): HTMLElement {
    const parts = text.split(MARKUP).flatMap((part, index) => {
      if (index % 2 === 0) return this.#withLinks(part);
      const inside = part.slice(1, -1);
      return part.startsWith("{") ? this.#figure(inside) : make("code", {}, inside);
    });
    return make("p", attributes, ...parts);
  }

  /** Each term leads to the glossary where the lesson first uses it. */
  #withLinks(text: string): (string | HTMLElement)[] {
    return text.split(MENTION).map((part, index) => {
      const term = index % 2 ? termOf(part) : undefined;
      if (!term || this.#linked.has(term)) return part;
      this.#linked.add(term);
      const href = `#/glossary/${slugOf(term)}`;
      return make("a", { class: "term", href, title: term.meaning }, part);
    });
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
    const words = say(term.value - Number(less?.value ?? 0), term.field, term.report);
    return make("b", {}, words);
  }

  async #look(term: string): Promise<{ report: Report; field: string; value: unknown }> {
    const [variant = "", ...steps] = term.split(/[.[\]]+/).filter(Boolean);
    const report = await this.runs.report(variant);
    const value = steps.reduce<unknown>((part, step) => Object(part)[step], report);
    return { report, field: steps.join("."), value };
  }
}

/** A field's name gives its unit. */
function say(value: number, field: string, report: Report): string {
  if (/(elapsed|owed_wait|waited|behind|started|finished|created|released)$/.test(field)) {
    return sayDuration(value);
  }
  if (/worker_seconds$|^verdict\./.test(field)) return sayWork(value, "plain");
  if (/^(jobs\.\d+\.)?(useful|starting|idle|overhead|lost\.)/.test(field)) {
    return sayWork(value / report.threads, "plain");
  }
  return field.endsWith("bytes") ? sayBytes(value) : value.toLocaleString("en");
}
