// Editing the job in the page, as tables or as text.

import { button, make, setText } from "../element/dom.ts";
import { join } from "../element/joining.ts";
import type { Session } from "../element/session.ts";
import { jobOf } from "../element/state.ts";
import { TypedBox } from "../element/typing.ts";
import { say } from "../element/words.ts";
import { Tables } from "./editor/tables.ts";
import { TextEditor } from "./editor/text.ts";
import { SECOND_JOB } from "./examples.ts";
import { MOST_BYTES_SHOWN } from "./job-text.ts";

export class Editor {
  readonly element = make("section", {
    class: "panel editor",
    "aria-label": "The job",
    hidden: "",
  });
  readonly #tooLarge = make(
    "p",
    {},
    "This job is too large to edit here. Save it, change the file and open it again.",
  );
  readonly #name = make("input", { type: "text", placeholder: "none", autocomplete: "off" });
  readonly #nameBox = new TypedBox(this.#name, (name) =>
    this.session.enter([["name", name || null]], name),
  );
  readonly #share = button("", () => void this.#makePool());
  readonly #ways: { tab: HTMLElement; editor: Tables | TextEditor }[];
  #way = 0;

  constructor(readonly session: Session) {
    const editors = { Tables: new Tables(session), Text: new TextEditor(session) };
    this.#ways = Object.entries(editors).map(([label, editor], index) => ({
      editor,
      tab: button(label, () => {
        this.#way = index;
        this.#show();
      }),
    }));
    const tabs = make("div", { class: "tabs", role: "group", "aria-label": "Edit as" });
    tabs.append(...this.#ways.map(({ tab }) => tab));
    const name = make("label", { class: "name" }, "Name of the job", this.#name);
    this.element.append(
      make("div", { class: "editor-head" }, name, this.#share, tabs),
      this.#tooLarge,
      ...this.#ways.map(({ editor }) => editor.element),
    );
    session.subscribe((change) => {
      if (change !== "status") this.#show();
      if (change !== "state") editors.Tables.showProblems();
      if (change === "result") this.#showHead();
    });
    this.#showHead();
  }

  toggle(open: boolean): void {
    this.element.hidden = !open;
    this.#show();
  }

  async askForName(): Promise<void> {
    this.#name.focus();
    await this.session.settled();
    if (this.#name.matches(":focus")) this.#name.select();
  }

  async #makePool(): Promise<void> {
    const result = await this.session.settled();
    const guest = jobOf({ source: new Blob([SECOND_JOB]), patches: [] });
    if (result) await join(this.session, jobOf(result.state), guest);
    if (this.#share.matches(":focus")) this.#name.focus();
  }

  #showHead(): void {
    const overview = this.session.result?.overview;
    this.#nameBox.show(overview?.name ?? "");
    setText(this.#share, say(this.session.words, "Share its [workers] with another job"));
    this.#share.hidden = Boolean(overview?.report.jobs);
  }

  #show(): void {
    const { state } = this.session;
    if (this.element.hidden || !state) return;
    const fits = state.source.size <= MOST_BYTES_SHOWN;
    this.#tooLarge.hidden = fits;
    this.#ways.forEach(({ tab, editor }, index) => {
      tab.ariaPressed = String(index === this.#way);
      editor.element.hidden = !fits || index !== this.#way;
      // Patches that cannot be applied are reported by the session.
      if (!editor.element.hidden) editor.show(state).catch(() => {});
    });
  }
}
