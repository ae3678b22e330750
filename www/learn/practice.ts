// The practice pages: what is due again, the five questions, and the claims.

import { make } from "../element/dom.ts";
import { say, type Vocabulary } from "../element/words.ts";
import { type Card, claims, type OpenQuestion, practiceAddress, questions } from "./cards.ts";
import { allLessons } from "./contents.ts";
import { type Entry, listOf, onwardLink, tallyOf } from "./listing.ts";
import { isDue, markAt } from "./progress.ts";

const LEAD =
  "For a design review or an interview. You answer first, and a run settles it. " +
  "Whatever you miss comes back later.";

function entryOf(item: Card | OpenQuestion, words: Vocabulary): Entry {
  const title = say(words, "title" in item ? item.title : item.question);
  return { address: practiceAddress(item), title };
}

/** Each question, and then its follow-ups. */
export function interview(words: Vocabulary): Entry[] {
  return questions.flatMap((it) => [it, ...it.followUps]).map((it) => entryOf(it, words));
}

export function allClaims(words: Vocabulary): Entry[] {
  return claims.map((claim) => entryOf(claim, words));
}

/** Every miss that is still to come back, soonest first. */
function missed(words: Vocabulary): Entry[] {
  const due = ({ address }: Entry): number => markAt(address).due ?? 0;
  const all = [...interview(words), ...allClaims(words), ...allLessons(words)];
  return all.filter(due).sort((one, other) => due(one) - due(other));
}

export function dueNow(words: Vocabulary): Entry[] {
  return missed(words).filter(({ address }) => isDue(markAt(address)));
}

export function practicePage(words: Vocabulary): HTMLElement {
  const [asked, judged] = [interview(words), allClaims(words)];
  return make(
    "div",
    { class: "contents practice" },
    make("h1", {}, "Practice"),
    make("p", { class: "setup" }, LEAD),
    review(words),
    section(
      "Five questions",
      "Answer in your own words, check them against a strong answer, and take two follow-ups.",
      [tallyOf(asked), onwardLink(asked, "Take the first question", "Take the next")],
      questions.map((question) => entryOf(question, words)),
    ),
    section(
      "True or false?",
      "Things that people say about these jobs. Some of them are right.",
      [tallyOf(judged), onwardLink(judged, "Judge the first claim", "Judge the next")],
      judged,
    ),
  );
}

function review(words: Vocabulary): HTMLElement | string {
  const due = dueNow(words);
  const later = missed(words).slice(due.length);
  const next = later[0] && markAt(later[0].address).due;
  if (due.length === 0 && !next) return "";
  const when = new Intl.DateTimeFormat("en-GB", {
    weekday: "long",
    day: "numeric",
    month: "long",
    hour: "numeric",
    minute: "2-digit",
  });
  const coming = next
    ? `${later.length} will come back later, the first on ${when.format(next)}.`
    : "";
  const now = due.length > 0 ? "You missed these before." : "Nothing is due yet.";
  return section("To try again", `${now} ${coming}`, [], due);
}

function section(
  heading: string,
  summary: string,
  more: (HTMLElement | string)[],
  entries: Entry[],
): HTMLElement {
  const text = [make("h2", {}, heading), make("p", { class: "summary" }, summary), ...more];
  return make("section", {}, make("div", {}, ...text), listOf(entries));
}
