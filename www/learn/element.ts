// The <piecework-lesson> element: one lesson, with its text, in someone else's page.

import { make } from "../element/dom.ts";
import { loadSimulator } from "../element/module.ts";
import { ThemeProbe } from "../element/theme.ts";
import { say } from "../element/words.ts";
import base from "../site/styles/base.css";
import { exercises, placeOf } from "./catalog.ts";
import guest from "./guest.css";
import styles from "./lesson.css";
import { lessonBody } from "./lesson.ts";
import { startOver, type Visit } from "./visit.ts";

export class LessonElement extends HTMLElement {
  static observedAttributes = ["lesson", "words", "theme"];

  readonly #probe = new ThemeProbe(() => this.#followTheme());
  readonly #frame = make("article", { class: "lesson" });
  /** Nothing is stored, since the host's storage is not ours. */
  readonly #visit: Visit = {};

  constructor() {
    super();
    const [root, sheet] = [this.attachShadow({ mode: "open" }), new CSSStyleSheet()];
    sheet.replaceSync(base + styles + guest);
    root.adoptedStyleSheets = [sheet];
    root.append(this.#probe.element, this.#frame);
  }

  connectedCallback(): void {
    void this.#show();
  }

  attributeChangedCallback(name: string, previous: string | null, value: string | null): void {
    if (name === "lesson" && previous !== value) startOver(this.#visit);
    if (!this.#frame.hasChildNodes() || previous === value) return;
    if (name === "theme") this.#followTheme();
    else void this.#show();
  }

  async #show(): Promise<void> {
    try {
      await loadSimulator();
      this.#followTheme();
      this.#frame.replaceChildren(...this.#parts());
    } catch (error) {
      const { path, message } = Object(error);
      this.#frame.replaceChildren(make("p", { role: "alert" }, path ? `${path}: ` : "", message));
    }
  }

  #parts(): HTMLElement[] {
    const [id, words] = [
      this.getAttribute("lesson") ?? "",
      this.getAttribute("words") || undefined,
    ];
    const place = placeOf(id);
    if (!place) throw new Error(`There is no lesson named '${id}'.`);
    const given = place.chapter === exercises ? "run" : "still";
    return [
      make("p", { class: "title" }, say(words, place.lesson.title)),
      lessonBody(place.lesson, { words, given, visit: this.#visit }),
    ];
  }

  #followTheme(): void {
    this.#frame.style.colorScheme = this.#probe.read(this).dark ? "dark" : "light";
  }
}
