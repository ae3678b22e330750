// Shows the page that the address names.

import { make } from "../element/dom.ts";
import type { Vocabulary } from "../element/words.ts";
import type { Patch } from "../worker/protocol.ts";
import type { ExplorePage } from "./explore.ts";
import { stateOf } from "./place.ts";
import { notify, part } from "./shell.ts";
import { HOME, isExplorer } from "./trail.ts";

interface Page {
  title: string;
  element: HTMLElement;
}

type Explore = (text: string, patches: readonly Patch[], views: string[]) => void;

export type FindPage = (hash: string, explore: Explore, words: Vocabulary) => Page | undefined;

export class Router {
  /** The address of the page shown. All of the explorer's addresses are one page. */
  #shown: string | undefined;
  #findPage: FindPage | undefined;
  #words: Vocabulary;

  constructor(
    readonly explorer: ExplorePage,
    /** The other pages are fetched when the first of them is wanted. */
    readonly loadPages: () => Promise<FindPage>,
  ) {}

  start(): void {
    addEventListener("popstate", () => this.#follow());
    this.#follow();
  }

  /** Words the page that is shown anew, and leaves the reader's place on it. */
  speak(words: Vocabulary): void {
    this.#words = words;
    if (this.#shown && this.#shown !== HOME) this.#put(this.#pageAt(this.#shown));
  }

  #pageAt(hash: string): Page {
    return this.#findPage?.(hash, this.#explore, this.#words) ?? missingPage();
  }

  #put(page: Page | undefined): void {
    part("#explore").hidden = Boolean(page);
    part("#page").replaceChildren(...(page ? [page.element] : []));
    document.title = page ? `${page.title} · Piecework` : "Piecework";
  }

  #follow(): void {
    const { hash } = location;
    if (isExplorer(hash)) {
      this.#show(HOME);
      void this.explorer.followAddress();
    } else if (hash !== this.#shown) {
      this.explorer.leave();
      if (this.#findPage) this.#show(hash, this.#pageAt(hash));
      else this.#loadThenFollow().catch((error: Error) => notify(error.message));
    }
  }

  async #loadThenFollow(): Promise<void> {
    this.#findPage = await this.loadPages();
    if (!isExplorer(location.hash)) this.#follow();
  }

  readonly #explore: Explore = (text, patches, views) => {
    history.pushState(null, "", HOME);
    this.#show(HOME);
    this.explorer.arriveWith(stateOf(text, { patches, views }));
  };

  #show(hash: string, page?: Page): void {
    const previous = this.#shown;
    if (hash === previous) return;
    this.#shown = hash;
    notify("");
    this.#put(page);
    markCurrent(hash);
    const sought = page?.element.querySelector<HTMLElement>(".sought");
    if (sought) {
      sought.scrollIntoView({ block: "center" });
      sought.focus({ preventScroll: true });
    }
    if (sought || previous === undefined) return;
    scrollTo(0, 0);
    (page?.element ?? part("#explore")).querySelector("h1")?.focus({ preventScroll: true });
  }
}

function markCurrent(hash: string): void {
  const section = /^#\/(learn|exercises)/.test(hash) ? "#/learn" : hash.split("/", 2).join("/");
  for (const link of document.querySelectorAll<HTMLAnchorElement>(".masthead nav a")) {
    const current = link.id === "explore-link" ? hash === HOME : link.hash === section;
    link.ariaCurrent = current ? "page" : null;
  }
}

function missingPage(): Page {
  const title = "There is no such page";
  const advice = make(
    "p",
    {},
    "The link may be damaged, or made by a newer Piecework. ",
    make("a", { href: HOME }, "Open the explorer"),
    ".",
  );
  const heading = make("h1", { tabindex: "-1" }, title);
  return { title, element: make("div", { class: "lede" }, heading, advice) };
}
