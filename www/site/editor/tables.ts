// The job as a table of rounds and a list of changes. Each edit is a patch, as from a control.

import { button, keep, make, onceButton, setChildren, setText } from "../../element/dom.ts";
import { keepingFocus } from "../../element/focus.ts";
import type { Session } from "../../element/session.ts";
import type { State } from "../../element/state.ts";
import { TypedBox } from "../../element/typing.ts";
import { say } from "../../element/words.ts";
import { plainText } from "../job-text.ts";
import { type Column, changesOf, type Item, type List, type Row, workOf } from "./columns.ts";
import { listsOfPool } from "./pool.ts";

const ROWS_AT_ONCE = 25;
const PROBLEM_ID = "table-problem";

type Field = HTMLInputElement | HTMLSelectElement;

export class Tables {
  readonly #lists = make("fieldset", { class: "tables" });
  /** Below everything, so that it moves no button. No alert, since the element announces the same. */
  readonly #message = make("p", { id: PROBLEM_ID, class: "problem" });
  readonly element = make("div", {}, this.#lists, this.#message);
  readonly #tables = new Map<string, Table>();
  /** What had the focus when the tables were last disabled. */
  #focused: HTMLElement | null = null;

  constructor(readonly session: Session) {}

  async show(state: State): Promise<void> {
    // The rows may be about to move, and what was typed meanwhile would be left in another.
    if (this.session.editing.isRemovingRow) {
      this.#focused ??= this.#lists.querySelector(":focus");
      this.#lists.disabled = true;
      return;
    }
    const scenario: Item = JSON.parse(await plainText(state));
    if (state !== this.session.state) return;
    this.#lists.disabled = false;
    if (document.activeElement === document.body) this.#focused?.focus({ preventScroll: true });
    this.#focused = null;
    const lists = scenario.jobs ? listsOfPool(scenario) : [workOf(scenario), changesOf(scenario)];
    const create = (): Table => new Table(this.session);
    const tables = keep(
      this.#tables,
      lists.map((list) => list.path),
      create,
    );
    setChildren(
      this.#lists,
      tables.map((table) => table.element),
    );
    keepingFocus(this.element, () => {
      for (const list of lists) this.#tables.get(list.path)?.show(list, scenario);
    });
    this.showProblems();
  }

  showProblems(): void {
    const problems = this.session.editing.refusals.flatMap(({ problem }) => problem ?? []);
    setText(this.#message, problems.map(({ path, message }) => `${path}: ${message}`).join("\n"));
    for (const table of this.#tables.values()) table.markRefusals();
  }
}

class Table {
  readonly #heading = make("h2");
  readonly #head = make("tr");
  readonly #body = make("tbody");
  readonly #actions = make("div", { class: "actions" });
  readonly #adders = new Map<string, HTMLElement>();
  readonly #more = button("Show more", () => this.#showMore());
  readonly element = make(
    "div",
    {},
    this.#heading,
    make(
      "div",
      { class: "scroller" },
      make("table", {}, make("thead", {}, this.#head), this.#body),
    ),
    this.#actions,
  );
  /** Rows and cells outlive each edit, so that the focus and unfinished typing do too. */
  readonly #lines = new Map<string, { element: HTMLElement; cells: Map<string, HTMLElement> }>();
  #shown: { list: List; scenario: Item } | undefined;
  readonly #boxes = new WeakMap<Element, TypedBox>();
  #limit = ROWS_AT_ONCE;

  constructor(readonly session: Session) {}

  show(list: List, scenario: Item): void {
    this.#shown = { list, scenario };
    const rows = list.rows.slice(0, this.#limit);
    const { owner } = list;
    setText(this.#heading, this.#say(list.title) + (owner ? ` of ${owner.name}` : ""));
    const adder = (label: string): HTMLElement => onceButton("", () => this.#append(label));
    setChildren(this.#actions, [...keep(this.#adders, Object.keys(list.fresh), adder), this.#more]);
    for (const [label, button] of this.#adders) setText(button, this.#say(label));
    this.#more.hidden = rows.length === list.rows.length;
    this.#head.replaceChildren(
      ...list.columns.map(({ heading }) => make("th", { scope: "col" }, this.#say(heading))),
      make("td"),
    );
    const lines = keep(
      this.#lines,
      rows.map((row) => row.path),
      () => ({
        element: make("tr"),
        cells: new Map(),
      }),
    );
    setChildren(
      this.#body,
      lines.map((line) => line.element),
    );
    const [noun, whose] = [this.#say(`[${list.noun}]`), owner ? ` of job ${owner.place + 1}` : ""];
    for (const [index, row] of rows.entries())
      this.#showRow(list, row, `${noun} ${index + 1}${whose}`);
  }

  #say(template: string): string {
    return say(this.session.words, template);
  }

  markRefusals(): void {
    for (const { element } of this.#lines.values()) {
      const fields = [...element.querySelectorAll<Field>("input, select")];
      for (const field of fields) {
        field.ariaInvalid = String(this.#isRefused(field));
        field.setAttribute("aria-describedby", this.#isRefused(field) ? PROBLEM_ID : "");
      }
      element.classList.toggle(
        "refused",
        fields.some((field) => this.#isRefused(field)),
      );
    }
  }

  #isRefused({ name }: Field): boolean {
    return this.session.editing.refusedText(name) !== undefined;
  }

  #showRow({ columns }: List, row: Row, label: string): void {
    const line = this.#lines.get(row.path);
    if (!line) return;
    const keyOf = (column: Column): string =>
      (column.applies?.(row.item) ?? true) ? column.heading : `no ${column.heading}`;
    const cells = keep(line.cells, [...columns.map(keyOf), "remove"], (key) => {
      const column = columns.find(({ heading }) => heading === key);
      if (column) return make("td", {}, this.#createField(column, row.path));
      return make("td", {}, key === "remove" ? onceButton("×", () => this.#remove(row.path)) : "");
    });
    setChildren(line.element, cells);
    line.element.style.setProperty("--depth", String(row.depth));
    cells.at(-1)?.firstElementChild?.setAttribute("aria-label", `Remove ${label}`);
    for (const [index, column] of columns.entries()) {
      const field = cells[index]?.firstElementChild as Field | null;
      if (!field) continue;
      field.name = `${row.path}.${column.field(row.item)}`;
      field.ariaLabel = `${this.#say(column.heading)}, ${label}`;
      const first = row.path.endsWith("job.rounds[0]") && column.firstPlaceholder;
      if ("placeholder" in field) field.placeholder = this.#say(first || column.placeholder || "");
      const choices = column.choices?.(row.item);
      if (choices && field.textContent !== choices.join("")) {
        field.replaceChildren(...choices.map((choice) => make("option", {}, choice)));
      }
      const refused = this.session.editing.refusedText(field.name);
      this.#boxes.get(field)?.show(column.read(row.item), refused);
    }
  }

  #createField(column: Column, path: string): Field {
    const field = column.choices
      ? make("select")
      : make("input", {
          type: "text",
          autocomplete: "off",
          autocapitalize: "off",
          spellcheck: "false",
        });
    const send = (text: string): void => {
      const row = this.#shown?.list.rows.find((other) => other.path === path);
      if (row) this.session.enter(column.write(text, row, this.#shown?.scenario ?? {}), text);
    };
    this.#boxes.set(field, new TypedBox(field, send));
    return field;
  }

  #append(label: string): void {
    if (!this.#shown) return;
    const { path, rows, fresh } = this.#shown.list;
    this.#limit = Math.max(this.#limit, Math.min(rows.length + 1, 4 * ROWS_AT_ONCE));
    this.session.patch([
      [`${path}[${rows.filter((row) => row.depth === 0).length}]`, fresh[label]],
    ]);
  }

  #remove(path: string): void {
    const list = this.#shown?.list;
    const row = list?.rows.find((other) => other.path === path);
    this.session.patch([[path, null], ...((row && list?.onRemoval?.(row)) ?? [])]);
  }

  #showMore(): void {
    this.#limit += 4 * ROWS_AT_ONCE;
    if (this.#shown) this.show(this.#shown.list, this.#shown.scenario);
  }
}
