// The controls: a few beside the main plots, and the rest by topic.

import { newSeed } from "#wasm";
import type { Action, Overview, Section } from "../worker/protocol.ts";
import { ControlRow } from "./control.ts";
import { button, keep, make, onceButton, setChildren, setText } from "./dom.ts";
import type { Session } from "./session.ts";

class TopicSection {
  readonly element: HTMLElement;
  readonly #rows = new Map<string, ControlRow>();
  readonly #title: HTMLElement;
  readonly #actionBar = make("div", { class: "actions" });
  readonly #buttons = new Map<string, HTMLElement>();
  #actions: Action[] = [];

  constructor(
    folded: boolean,
    readonly session: Session,
  ) {
    this.element = make(folded ? "details" : "fieldset", { class: "topic" });
    this.#title = make(folded ? "summary" : "legend");
  }

  show({ title, controls, actions }: Pick<Section, "title" | "controls" | "actions">): void {
    setText(this.#title, title);
    this.#actions = actions;
    const paths = controls.map((control) => control.path);
    const rows = keep(this.#rows, paths, (path) => new ControlRow(path, this.session));
    for (const control of controls) this.#rows.get(control.path)?.show(control);
    const labels = actions.map((action) => action.label);
    const buttons = keep(this.#buttons, labels, (it) => onceButton(it, () => this.#act(it)));
    setChildren(this.#actionBar, buttons);
    setChildren(this.element, [this.#title, ...rows.map((row) => row.element), this.#actionBar]);
  }

  showRefusals(): void {
    for (const row of this.#rows.values()) row.showRefusal();
  }

  #act(label: string): void {
    this.session.patch(this.#actions.find((action) => action.label === label)?.patches ?? []);
  }
}

export class Controls {
  readonly #leading: TopicSection;
  readonly #undo = button("Undo", () => this.session.undo());
  readonly #reset = button("Reset", () => this.session.reset());
  /** The few that matter most. */
  readonly desk = make("div", { class: "desk" });
  readonly #topics = make("div", { class: "topics" });
  readonly #presets = make("select", { "aria-label": "Apply an engine's defaults" });
  readonly #newSeed = button("New seed", () => this.session.patch([["seed", newSeed()]]));
  readonly #footer = make("div", { class: "footer" }, this.#presets, this.#newSeed);
  readonly element = make("div", { class: "controls" }, this.#topics, this.#footer);
  readonly #sections = new Map<string, TopicSection>();

  constructor(readonly session: Session) {
    this.#leading = new TopicSection(false, session);
    this.desk.append(
      this.#leading.element,
      make("div", { class: "back" }, this.#undo, this.#reset),
    );
    this.#presets.addEventListener("change", () => {
      const preset = session.result?.overview.panel.presets[this.#presets.selectedIndex - 1];
      this.#presets.selectedIndex = 0;
      if (preset) session.patch(preset.patches);
    });
  }

  show({ panel, seed }: Overview): void {
    this.#leading.show({ title: "", controls: panel.leading, actions: [] });
    const topics = new Map(panel.topics.map((topic) => [`${topic.id} ${topic.folded}`, topic]));
    const create = (key: string): TopicSection =>
      new TopicSection(topics.get(key)?.folded ?? false, this.session);
    const sections = keep(this.#sections, [...topics.keys()], create);
    for (const [key, topic] of topics) this.#sections.get(key)?.show(topic);
    setChildren(
      this.#topics,
      sections.map((section) => section.element),
    );
    const presets = panel.presets.map((preset) => new Option(preset.label));
    this.#presets.replaceChildren(new Option("Use an engine's defaults…"), ...presets);
    this.#presets.hidden = presets.length === 0;
    this.#newSeed.hidden = seed === null;
    this.#footer.hidden = this.session.controls !== undefined;
  }

  /** Marks the fields at fault, if there are any. */
  showStatus(): void {
    const { session } = this;
    this.#reset.ariaDisabled = String(!session.editing.canReset);
    this.#undo.ariaDisabled = String(!session.editing.canUndo);
    // The message about a refusal has an Undo of its own.
    this.#undo.style.visibility = session.isRefused ? "hidden" : "";
    for (const section of [this.#leading, ...this.#sections.values()]) section.showRefusals();
  }
}
