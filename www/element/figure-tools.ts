// A plot in its other forms: a table on the page, an SVG file and a CSV file.

import { button, download, make, table } from "./dom.ts";

/** More rows than this would stall the page; the CSV has them all. */
export const MOST_ROWS = 500;

/** Each gives nothing while there is no plot. */
export interface Forms {
  title(): string;
  /** Headings first. */
  rows(): string[][] | undefined;
  svg(): string | undefined;
  csv(): Promise<string | undefined>;
}

/** `awaited`: it should be complete in a moment. `draft`: that is taking longer. */
export type Readiness = "complete" | "awaited" | "draft";

export class FigureTools {
  readonly table = make("div", { hidden: "" });
  readonly #tableButton = button("Table", () => this.#toggleTable(), { "aria-expanded": "false" });
  readonly #saveButtons = [
    this.#saveButton("SVG", "image/svg+xml", async () => this.forms.svg()),
    this.#saveButton("CSV", "text/csv", () => this.forms.csv()),
  ];
  readonly element = make("div", { class: "tools" }, this.#tableButton, ...this.#saveButtons);
  #readiness: Readiness = "awaited";
  #awaitedSave: (() => Promise<void>) | undefined;

  constructor(
    readonly kind: string,
    readonly forms: Forms,
  ) {}

  /** A file would pass for final, so only a complete plot is saved. */
  set readiness(readiness: Readiness) {
    if (readiness === this.#readiness) return;
    this.#readiness = readiness;
    for (const saver of this.#saveButtons) saver.ariaDisabled = String(readiness === "draft");
    if (readiness === "complete") void this.#awaitedSave?.();
    this.#awaitedSave = undefined;
  }

  fillTable(): void {
    const rows = this.table.hidden ? undefined : this.forms.rows();
    if (!rows) return;
    this.table.replaceChildren(table(rows.slice(0, MOST_ROWS + 1), this.forms.title()));
    if (rows.length <= MOST_ROWS + 1) return;
    const note = `The first ${MOST_ROWS} rows. The CSV has them all.`;
    this.table.append(make("p", { class: "note" }, note));
  }

  #toggleTable(): void {
    this.table.hidden = !this.table.hidden;
    this.#tableButton.ariaExpanded = String(!this.table.hidden);
    this.fillTable();
  }

  #saveButton(format: string, type: string, text: () => Promise<string | undefined>): HTMLElement {
    const save = async (): Promise<void> => {
      const content = await text();
      if (content) download(`piecework-${this.kind}.${format.toLowerCase()}`, content, type);
    };
    const onClick = (): void => {
      if (this.#readiness === "complete") void save();
      else if (this.#readiness === "awaited") this.#awaitedSave = save;
    };
    return button(format, onClick, { "aria-label": `Save as ${format}` });
  }
}
