// What goes with a log: the choice of what to look at, what is missing and what was assumed.

import type { Assumption } from "../worker/protocol.ts";
import { button, make } from "./dom.ts";
import type { OpenLog, Result, Session } from "./session.ts";

export class LogPanel {
  readonly choices = make("div", { class: "choices", hidden: "" });
  readonly caveats = make("div", { class: "notes caveats", hidden: "" });
  readonly #application = make("select");
  readonly #scope = make("select");
  readonly #applicationField = make("label", {}, "Application", this.#application);
  readonly #scopeField = make("label", {}, "Part of the log", this.#scope);
  #log: OpenLog | undefined;

  constructor(readonly session: Session) {
    this.choices.append(this.#applicationField, this.#scopeField);
    this.#application.addEventListener("change", () => {
      void session.narrow({ application: this.#application.selectedIndex, scope: "" });
    });
    this.#scope.addEventListener("change", () => void session.narrow({ scope: this.#scope.value }));
  }

  show({ state: { log } }: Result): void {
    if (log === this.#log) return;
    this.#log = log;
    this.choices.hidden = !log;
    this.caveats.hidden = !log;
    if (!log) return;
    const { applications, scopes, gaps, assumptions } = log.summary;
    this.#application.replaceChildren(...applications.map((label) => new Option(label)));
    this.#application.selectedIndex = log.choice.application;
    this.#applicationField.hidden = applications.length < 2;
    this.#scope.replaceChildren(...scopes.map(({ id, label }) => new Option(label, id)));
    this.#scope.value = log.choice.scope;
    this.#scopeField.hidden = scopes.length < 2;
    this.caveats.replaceChildren(
      make("p", { class: "heading" }, "From the log to the simulation"),
      ...fold(
        "Missing from the log",
        gaps.map((gap) => make("li", {}, gap)),
      ),
      ...fold(
        "Assumed",
        assumptions.map((assumption) => this.#assumption(assumption)),
      ),
    );
  }

  #assumption({ text, toggle }: Assumption): HTMLElement {
    const item = make("li", {}, text);
    if (toggle) item.append(button(toggle.label, () => this.session.patch(toggle.patches)));
    return item;
  }
}

function fold(title: string, items: HTMLElement[]): HTMLElement[] {
  if (items.length === 0) return [];
  const list = make("div", { class: "inside" }, make("ul", {}, ...items));
  return [make("details", {}, make("summary", {}, `${title} (${items.length})`), list)];
}
