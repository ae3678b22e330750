// The pages for learning, by address: contents, lessons, practice and the glossary.

import { make } from "../element/dom.ts";
import { say, type Vocabulary } from "../element/words.ts";
import { type Card, claims, practiceAddress, questions } from "./cards.ts";
import { addressOf, chapters, exercises, type Lesson, type Place, placeOf } from "./catalog.ts";
import { allLessons, contentsPage, exercisesPage } from "./contents.ts";
import { glossaryPage } from "./glossary.ts";
import { type Explore, lessonBody, type Setting } from "./lesson.ts";
import { type Entry, neighboursOf } from "./listing.ts";
import { openQuestion } from "./open-question.ts";
import { allClaims, dueNow, interview, practicePage } from "./practice.ts";
import { isDue, markAt, record } from "./progress.ts";
import { startOver, visitTo } from "./visit.ts";

type Site = Pick<Setting, "words" | "explore">;

/** The page at this address, if it is one of these. */
export function learnPage(
  hash: string,
  explore: Explore,
  words: Vocabulary,
): { title: string; element: HTMLElement } | undefined {
  const element = pageAt(hash.replace(/\/$/, ""), { words, explore });
  const heading = element?.querySelector("h1");
  if (!element || !heading) return undefined;
  element.classList.add("learn");
  heading.tabIndex = -1;
  return { title: heading.textContent, element };
}

function pageAt(hash: string, site: Site): HTMLElement | undefined {
  const [, section, id = ""] = /^#\/(\w+)(?:\/([\w-]+))?$/.exec(hash) ?? [];
  const place = placeOf(id);
  if (section === "glossary") return glossaryPage(id, site.words);
  if (section === "exercises" && !id) return exercisesPage(site.words);
  if (section === "learn") return id ? place && lessonPage(place, site) : contentsPage(site.words);
  if (section === "practice") return id ? practiceItem(id, site) : practicePage(site.words);
  return undefined;
}

function lessonPage({ chapter, lesson }: Place, site: Site): HTMLElement {
  const { words } = site;
  const isExercise = chapter === exercises;
  const number = `${chapters.indexOf(chapter) + 1}. ${say(words, chapter.title)}`;
  const index = isExercise ? link("#/exercises", "Exercises") : link("#/learn", number);
  const count = ` · ${chapter.lessons.indexOf(lesson) + 1} of ${chapter.lessons.length}`;
  const address = addressOf(lesson);
  const body = answerable(lesson, address, { ...site, given: isExercise ? "run" : "still" });
  return article([index, count], allLessons(words), address, body);
}

function practiceItem(id: string, site: Site): HTMLElement | undefined {
  const { words } = site;
  const [address, index] = [practiceAddress({ id }), link("#/practice", "Practice")];
  const cardBody = (card: Card): HTMLElement => {
    const lesson = link(addressOf(card.source), say(words, card.source.title));
    const more = [make("p", {}, "The lesson: ", lesson)];
    return answerable(card, address, { ...site, given: "nothing", more });
  };
  const claim = claims.find((it) => it.id === id);
  if (claim) {
    const count = ` · claim ${claims.indexOf(claim) + 1} of ${claims.length}`;
    return article([index, count], allClaims(words), address, cardBody(claim), "card");
  }
  const question = questions.find((it) => [it, ...it.followUps].some((it) => it.id === id));
  if (!question) return undefined;
  const followUp = question.followUps.find((it) => it.id === id);
  const body = followUp ? cardBody(followUp) : openQuestion(question, words);
  const count = ` · question ${questions.indexOf(question) + 1}${followUp ? ", follow-up" : ""}`;
  return article([index, count], interview(words), address, body, "card");
}

/** Its answer is recorded, and one that was missed before leads on to the next such. */
function answerable(lesson: Lesson, address: string, setting: Omit<Setting, "visit">): HTMLElement {
  const [visit, more] = [visitTo(address), [...(setting.more ?? [])]];
  if (isDue(markAt(address))) {
    startOver(visit);
    const next = dueNow(setting.words).find((entry) => entry.address !== address);
    if (next) more.unshift(make("a", { class: "onward", href: next.address }, "Next to try again"));
  }
  return lessonBody(lesson, { ...setting, visit, more, onAnswer: (it) => record(address, it) });
}

function article(
  whereabouts: (HTMLElement | string)[],
  sequence: Entry[],
  address: string,
  body: HTMLElement,
  kind = "",
): HTMLElement {
  return make(
    "article",
    { class: `lesson ${kind}` },
    make("p", { class: "whereabouts" }, ...whereabouts),
    make("h1", {}, sequence.find((entry) => entry.address === address)?.title ?? ""),
    body,
    neighboursOf(sequence, address),
  );
}

function link(href: string, text: string): HTMLElement {
  return make("a", { href }, text);
}
