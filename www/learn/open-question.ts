// A question that is answered in the reader's own words. They mark it themselves, point by point.

import { button, make } from "../element/dom.ts";
import type { Vocabulary } from "../element/words.ts";
import { type OpenQuestion, practiceAddress } from "./cards.ts";
import { addressOf, placeOf } from "./catalog.ts";
import { amend, isDue, markAt, record } from "./progress.ts";
import { Prose } from "./prose.ts";

export function openQuestion(question: OpenQuestion, words: Vocabulary): HTMLElement {
  const address = practiceAddress(question);
  const mark = markAt(address);
  const area = make("textarea", { id: "answer", rows: "7" });
  const show = (): void => {
    const checklist = pointsOf(question, new Prose(words, false));
    actions.replaceWith(checklist);
    checklist.querySelector("h2")?.focus();
  };
  const check = button("Check my answer", show, { class: "onward" });
  const actions = make(
    "p",
    { class: "actions" },
    check,
    button("I said it aloud", show, { class: "skip" }),
  );
  // One that has come back is to be answered from memory.
  area.value = isDue(mark) ? "" : (mark.answer ?? "");
  check.disabled = !area.value.trim();
  area.addEventListener("input", () => {
    check.disabled = !area.value.trim();
    amend(address, { answer: area.value });
  });
  const label = make("label", { for: "answer" }, "Your answer. It stays in this browser.");
  return make("div", { class: "open-question" }, label, area, actions);
}

function pointsOf(question: OpenQuestion, prose: Prose): HTMLElement {
  const boxes = question.points.map(() => make("input", { type: "checkbox" }));
  const points = question.points.map(({ text, lesson: id }, place) => {
    const lesson = placeOf(id)?.lesson;
    const link = lesson && make("a", { href: addressOf(lesson) }, prose.plain(lesson.title));
    const words = make("span", {}, ...prose.parts(text));
    return make("li", {}, make("label", {}, boxes[place] ?? "", words), link ?? "");
  });
  const finish = (): void => {
    const made = boxes.filter((box) => box.checked).length;
    const isWhole = made === boxes.length;
    record(practiceAddress(question), isWhole ? "right" : "wrong");
    for (const box of boxes) box.disabled = true;
    const score = `You made ${made} of ${boxes.length} points.${isWhole ? "" : " This one will come back."}`;
    const href = practiceAddress(question.followUps[0] ?? question);
    const onward = make("a", { class: "onward", href }, "Take the follow-ups");
    actions.replaceChildren(onward, score);
    onward.focus();
  };
  const actions = make(
    "p",
    { class: "actions", role: "status" },
    button("That is all I made", finish, { class: "onward" }),
  );
  const heading = make("h2", { tabindex: "-1" }, "Tick the points that you made");
  return make("section", {}, heading, make("ul", { class: "points" }, ...points), actions);
}
