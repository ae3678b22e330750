// The explorer's page: the element, with the site's tools around it.

import { button, make } from "../element/dom.ts";
import { sessionOf } from "../element/explorer.ts";
import { acceptDrops } from "../element/files.ts";
import type { State } from "../element/session.ts";
import { EXAMPLES } from "./examples.ts";
import { type Place, stateOf } from "./place.ts";
import { part } from "./shell.ts";
import { Trail } from "./trail.ts";

export class ExplorePage {
  readonly #element = part("#explore > piecework-explorer");
  readonly #session = sessionOf(this.#element);
  readonly #trail = new Trail({ state: stateOf(EXAMPLES[0]?.text ?? "") }, (hash) =>
    part("#explore-link").setAttribute("href", hash),
  );

  constructor() {
    const session = this.#session;
    const examples = EXAMPLES.map(({ label, text }) => button(label, () => session.open(text)));
    part("#toolbar").append(make("div", { class: "examples" }, ...examples));
    acceptDrops(document.body, session, new AbortController().signal);
    session.subscribe((change) => {
      if (change === "result" && session.result)
        this.#trail.record({ state: session.result.state });
    });
  }

  async followAddress(): Promise<void> {
    const place = await this.#trail.read();
    if (place) this.#open(place);
  }

  arriveWith(state: State): void {
    this.#trail.record(this.#open({ state }), "replace");
  }

  leave(): void {
    this.#trail.leave();
  }

  #open(place: Place): Place {
    this.#session.open(place.state.source, place.state);
    this.#element.hidden = false;
    return place;
  }
}
