// The job as a table of rounds and a list of changes. Each edit is a patch, as from a control.

import { button, keep, make, setChildren, setText } from "../../element/dom.ts";
import type { Session, State } from "../../element/session.ts";
import type { Patch, Problem } from "../../worker/protocol.ts";
import { plainText } from "../job-text.ts";
import { type Column, type Item, type List, listsOf, type Row } from "./columns.ts";

const ROWS_AT_ONCE = 25;

type Field = HTMLInputElement | HTMLSelectElement;

export class Tables {
  readonly element = make("div", { class: "tables" });
  readonly #tables = new Map<string, Table>();

  constructor(readonly session: Session) {}

  async show(state: State): Promise<void> {
    const scenario: Item = JSON.parse(await plainText(state));
    if (state !== this.session.state) return;
    const lists = listsOf(scenario);
    const create = (): Table => new Table((patches) => this.session.patch(patches));
    const tables = keep(
      this.#tables,
      lists.map((list) => list.path),
      create,
    );
    setChildren(
      this.element,
      tables.map((table) => table.element),
    );
    for (const list of lists) this.#tables.get(list.path)?.show(list, scenario);
    this.showProblem();
  }

  showProblem(): void {
    for (const table of this.#tables.values()) table.showProblem(this.session.problem);
  }
}

class Table {
  readonly #heading = make("h2");
  readonly #head = make("tr");
  readonly #body = make("tbody");
  /** No alert, since the element announces the same refusal. */
  readonly #message = make("p", { class: "problem" });
  readonly #add = button("", () => this.#append());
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
    this.#message,
    make("div", { class: "actions" }, this.#add, this.#more),
  );
  /** Rows and cells outlive each edit, so that the focus and unfinished typing do too. */
  readonly #lines = new Map<string, { element: HTMLElement; cells: Map<string, HTMLElement> }>();
  #shown: { list: List; scenario: Item } | undefined;
  #limit = ROWS_AT_ONCE;

  constructor(readonly patch: (patches: Patch[]) => void) {}

  show(list: List, scenario: Item): void {
    this.#shown = { list, scenario };
    const rows = list.rows.slice(0, this.#limit);
    setText(this.#heading, list.title);
    setText(this.#add, `Add ${list.noun === "operator" ? "an" : "a"} ${list.noun}`);
    this.#message.id = `${list.noun}-problem`;
    this.#more.hidden = rows.length === list.rows.length;
    this.#head.replaceChildren(
      ...list.columns.map(({ heading }) => make("th", { scope: "col" }, heading)),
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
    for (const [index, row] of rows.entries())
      this.#showRow(list, row, `${list.noun} ${index + 1}`);
  }

  showProblem(problem: Problem | undefined): void {
    const within = (part = ""): boolean => {
      const path = problem?.path ?? "";
      return path.startsWith(part) && /^($|[.[])/.test(path.slice(part.length));
    };
    const mine = problem && within(this.#shown?.list.path);
    setText(this.#message, mine ? `${problem.path}: ${problem.message}` : "");
    for (const [path, line] of this.#lines) line.element.classList.toggle("refused", within(path));
    for (const field of this.#body.querySelectorAll<Field>("input, select")) {
      field.ariaInvalid = String(within(field.name));
      field.setAttribute("aria-describedby", within(field.name) ? this.#message.id : "");
    }
  }

  #showRow({ columns }: List, row: Row, label: string): void {
    const line = this.#lines.get(row.path);
    if (!line) return;
    const keyOf = (column: Column): string =>
      (column.applies?.(row.item) ?? true) ? column.heading : `no ${column.heading}`;
    const cells = keep(line.cells, [...columns.map(keyOf), "remove"], (key) => {
      const column = columns.find(({ heading }) => heading === key);
      if (column) return make("td", {}, this.#createField(column, row.path));
      return make("td", {}, key === "remove" ? button("×", () => this.#remove(row.path)) : "");
    });
    setChildren(line.element, cells);
    line.element.style.setProperty("--depth", String(row.depth));
    cells.at(-1)?.firstElementChild?.setAttribute("aria-label", `Remove ${label}`);
    for (const [index, column] of columns.entries()) {
      const field = cells[index]?.firstElementChild as Field | null;
      if (!field) continue;
      field.name = `${row.path}.${column.field(row.item)}`;
      field.ariaLabel = `${column.heading}, ${label}`;
      if (!field.dataset.typing) field.value = column.read(row.item);
    }
  }

  #createField(column: Column, path: string): Field {
    const { choices } = column;
    const placeholder =
      (path === "job.rounds[0]" && column.firstPlaceholder) || column.placeholder || "";
    const field = choices
      ? make("select", {}, ...choices.map((choice) => make("option", {}, choice)))
      : make("input", {
          type: "text",
          placeholder,
          autocomplete: "off",
          autocapitalize: "off",
          spellcheck: "false",
        });
    field.addEventListener("input", () => {
      field.dataset.typing = "yes";
    });
    field.addEventListener("blur", () => delete field.dataset.typing);
    field.addEventListener("change", () => {
      delete field.dataset.typing;
      const row = this.#shown?.list.rows.find((other) => other.path === path);
      if (row) this.patch(column.write(field.value.trim(), row, this.#shown?.scenario ?? {}));
    });
    return field;
  }

  #append(): void {
    if (!this.#shown) return;
    const { path, rows, fresh } = this.#shown.list;
    this.#limit = Math.max(this.#limit, Math.min(rows.length + 1, 4 * ROWS_AT_ONCE));
    this.patch([[`${path}[${rows.filter((row) => row.depth === 0).length}]`, fresh]]);
  }

  #remove(path: string): void {
    if (this.#lines.get(path)?.element === this.#body.lastElementChild) this.#add.focus();
    this.patch([[path, null]]);
  }

  #showMore(): void {
    this.#limit += 4 * ROWS_AT_ONCE;
    if (this.#shown) this.show(this.#shown.list, this.#shown.scenario);
  }
}
