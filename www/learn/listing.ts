// Lists of things to answer, each with how the reader has fared.

import { make } from "../element/dom.ts";
import { type Mark, markAt } from "./progress.ts";

export interface Entry {
  address: string;
  title: string;
}

const STANDINGS = { right: "got right", wrong: "to try again", seen: "seen" };

export function listOf(entries: Entry[]): HTMLElement {
  const item = ({ address, title }: Entry): HTMLElement => {
    const { outcome } = markAt(address);
    const standing = outcome && make("span", { class: "unseen" }, `, ${STANDINGS[outcome]}`);
    const link = make("a", { href: address }, title);
    return make("li", { "data-outcome": outcome ?? "" }, link, standing ?? "");
  };
  return make("ol", { class: "entries" }, ...entries.map(item));
}

export function isAnswered({ address }: Entry): boolean {
  return Boolean(markAt(address).outcome);
}

/** `3 of 9`, with a bar that has a cell for each. */
export function tallyOf(entries: Entry[]): HTMLElement {
  const cell = ({ outcome }: Mark): HTMLElement => make("i", { "data-outcome": outcome ?? "" });
  const cells = entries.map(({ address }) => cell(markAt(address)));
  const count = `${entries.filter(isAnswered).length} of ${entries.length}`;
  return make("p", { class: "tally" }, make("span", {}, ...cells), count);
}

/** The way to the first that is not answered yet, if there is one. */
export function onwardLink(entries: Entry[], first: string, later: string): HTMLElement | string {
  const next = entries.find((entry) => !isAnswered(entry));
  const label = entries.some(isAnswered) ? later : first;
  return next ? make("a", { class: "onward", href: next.address }, label) : "";
}

export function neighboursOf(entries: Entry[], address: string): HTMLElement {
  const place = entries.findIndex((entry) => entry.address === address);
  const link = (offset: number, rel: string, word: string): HTMLElement | string => {
    const entry = entries[place + offset];
    if (!entry) return "";
    return make("a", { href: entry.address, rel }, make("small", {}, word), " ", entry.title);
  };
  const links = [link(-1, "prev", "Previous"), link(1, "next", "Next")];
  return make("nav", { class: "neighbours", "aria-label": "Before and after" }, ...links);
}
