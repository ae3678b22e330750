// What goes with a log: the choice of what to look at and learn from, and what was assumed.

import type { Assumed } from "../worker/protocol.ts";
import { button, keep, make, setChildren, setText } from "./dom.ts";
import type { Reading } from "./reading.ts";
import { WHOLE_LOG } from "./reading.ts";
import type { Result } from "./result.ts";
import type { Session } from "./session.ts";
import type { OpenLog, State } from "./state.ts";

export class LogPanel {
  readonly #application = make("select");
  readonly #scope = make("select");
  readonly #learns = make("input", { type: "checkbox" });
  readonly #moreScopes = make("small");
  readonly #applicationField = make("label", {}, "Application", this.#application);
  readonly #scopeField = make("label", {}, "Part of the log", this.#scope);
  readonly #learnsField = make(
    "label",
    { class: "check" },
    this.#learns,
    "Learn from the others, which are runs of the same job",
  );
  readonly #compare = button("", () => this.#openBoth());
  readonly #pool = button("", () => void this.session.reading.narrow({ isPool: true }));
  readonly choices = make(
    "div",
    { class: "choices", hidden: "" },
    this.#applicationField,
    this.#scopeField,
    this.#moreScopes,
    this.#learnsField,
    this.#compare,
    this.#pool,
  );
  readonly #count = make("summary");
  readonly #list = make("ul");
  readonly caveats = make(
    "div",
    { class: "notes caveats", hidden: "" },
    make("p", { class: "heading" }, "From the log to the simulation"),
    make("details", {}, this.#count, make("div", { class: "inside" }, this.#list)),
  );
  readonly #assumptions = new Map<string, HTMLElement>();
  #log: OpenLog | undefined;
  #stream: State["stream"];
  /** The log that this one took the place of, which may be another run of the same job. */
  #earlier: OpenLog | undefined;

  constructor(readonly session: Session) {
    // A part that is refused leaves the last one on show, and the menus must go on naming that.
    const turn = (change: Parameters<Reading["narrow"]>[0]): void =>
      void session.reading.narrow(change).then(() => this.#showChoice(session.state));
    this.#application.addEventListener("change", () =>
      turn({ application: this.#application.selectedIndex, scope: WHOLE_LOG }),
    );
    this.#scope.addEventListener("change", () => turn({ scope: this.#scope.value }));
    this.#learns.addEventListener("change", () => turn({ learns: this.#learns.checked }));
  }

  show({ state, overview: { provenance } }: Result): void {
    if (state.log !== this.#log || state.stream !== this.#stream) this.#describe(state);
    const assumptions = new Map(provenance?.assumptions.map((it) => [it.text, it]));
    this.caveats.hidden = assumptions.size === 0;
    setText(this.#count, `Assumed (${assumptions.size})`);
    const create = (text: string): HTMLElement => this.#item(text, assumptions.get(text)?.switch);
    setChildren(this.#list, keep(this.#assumptions, [...assumptions.keys()], create));
    for (const [text, item] of this.#assumptions) {
      const box = item.querySelector("input");
      if (box) box.checked = assumptions.get(text)?.switch?.on ?? true;
    }
  }

  #describe(state: State): void {
    const { log, stream } = state;
    const [shown, next] = [this.#log, log].map((it) =>
      it?.choice.files.map((file) => file.content),
    );
    if (log?.choice.files !== this.#log?.choice.files) {
      const isFurther = next && !shown?.some((file) => next.includes(file));
      this.#earlier = isFurther ? this.#log : undefined;
    }
    [this.#log, this.#stream] = [log, stream];
    const { applications = [], scopes = [], more_scopes = "" } = { ...stream, ...log?.summary };
    this.choices.hidden = !log && applications.length < 2;
    this.#application.replaceChildren(...applications.map((label) => new Option(label)));
    this.#applicationField.hidden = applications.length < 2;
    this.#pool.hidden = !log || applications.length < 2;
    setText(this.#pool, `Replay all ${applications.length} on one pool`);
    // Only runs of one job are compared.
    this.#learnsField.hidden = !log?.summary.recorded.views.some(({ kind }) => kind === "compare");
    this.#scope.replaceChildren(...scopes.map(([id, label]) => new Option(label, id)));
    this.#scopeField.hidden = scopes.length < 2;
    setText(this.#moreScopes, more_scopes ?? "");
    this.#moreScopes.hidden = !more_scopes;
    this.#compare.hidden = !this.#earlier;
    setText(this.#compare, `Open beside ${nameOf(this.#earlier)}`);
    this.#showChoice(state);
  }

  #showChoice({ log, stream }: Partial<State> = {}): void {
    const choice = (log ?? stream)?.choice;
    if (!choice || log !== this.#log || stream !== this.#stream) return;
    this.#application.selectedIndex = log?.summary.application ?? Number(choice.application);
    this.#scope.value = choice.scope;
    this.#learns.checked = choice.learns;
  }

  #openBoth(): void {
    const [earlier, log] = [this.#earlier, this.#log];
    if (!earlier || !log) return;
    // Two files of one name would be taken for parts of one log.
    const further = log.choice.files.map((file) => ({
      ...file,
      path: `${earlier.choice.files.length}/${file.path}`,
    }));
    const files = [...earlier.choice.files, ...further];
    void this.session.reading.openAmong(files, nameOf(log));
  }

  #item(text: string, toggle: Assumed["switch"] | undefined): HTMLElement {
    if (!toggle) return make("li", {}, text);
    const box = make("input", { type: "checkbox" });
    box.addEventListener("change", () => this.session.patch([[toggle.path, box.checked]]));
    return make("li", {}, text, make("label", {}, box, toggle.label));
  }
}

function nameOf(log: OpenLog | undefined): string {
  return log?.summary.applications[log.summary.application] ?? "";
}
