// The switch that turns the whole site to one engine's terms.

import { loadSimulator } from "../element/module.ts";
import { say, type Vocabulary } from "../element/words.ts";
import { part } from "./shell.ts";
import { recall, store } from "./storage.ts";

const KEY = "piecework-words";

/** Calls `onChoice` with the choice of the last visit, and with each later one. */
export function followWords(onChoice: (words: Vocabulary) => void): void {
  const menu = part("#words") as HTMLSelectElement;
  const follow = (): void => {
    const words = menu.value || undefined;
    part("#explore > piecework-explorer").setAttribute("words", menu.value);
    onChoice(words);
    // The element reports a module that did not load.
    loadSimulator().then(() => wordFixedText(words), console.debug);
  };
  menu.value = recall(KEY) ?? "";
  menu.selectedIndex = Math.max(menu.selectedIndex, 0);
  menu.addEventListener("change", () => {
    store(KEY, menu.value);
    follow();
  });
  follow();
}

function wordFixedText(words: Vocabulary): void {
  for (const element of document.querySelectorAll<HTMLElement>("[data-template]")) {
    element.textContent = say(words, element.dataset.template ?? "");
  }
}
