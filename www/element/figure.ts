// The frame of one plot: title, finding, legend, canvas, table and exports.

import { Plot } from "#wasm";
import type { Patch, SweepOptions } from "../worker/protocol.ts";
import { button, download, make, setText, table } from "./dom.ts";
import { type Layout, Stage } from "./stage.ts";
import type { Theme } from "./theme.ts";

/** What a figure needs of the element that it stands in. */
export interface Surroundings {
  theme(): Theme;
  /** False in an embed, which has only the controls that it names. */
  isFull(): boolean;
  patch(patches: Patch[]): void;
  ask(options: SweepOptions): void;
}

interface Words {
  title: string;
  finding: string;
  note: string;
  legend: { label: string; swatch: string }[];
}

/** More rows than this would stall the page; the CSV has them all. */
export const MOST_ROWS = 500;
const FADE_AFTER_MS = 400;
const LEAST_EXPORT_WIDTH = 720;

export class Figure {
  readonly stage: Stage;
  /** The place for settings that belong to this plot alone. */
  readonly options = make("div", { class: "options" });
  readonly element: HTMLElement;
  visible = true;
  onDrawn: ((layout: Layout) => void) | undefined;
  onResize: (() => void) | undefined;
  readonly #title = make("span");
  readonly #tag = make("span", { class: "tag" });
  readonly #finding = make("p", { class: "finding" });
  readonly #legend = make("ul", { class: "legend" });
  readonly #note = make("p", { class: "note" });
  readonly #table = make("div", { hidden: "" });
  readonly #observers: (ResizeObserver | IntersectionObserver)[];
  #plot: Plot | undefined;
  #legendShown = "";
  #width = 0;
  #fading: number | undefined;

  constructor(
    readonly kind: string,
    readonly surroundings: Surroundings,
  ) {
    this.stage = new Stage((patches) => surroundings.patch(patches));
    this.element = make(
      "figure",
      { "data-view": kind, "aria-busy": "true" },
      make("figcaption", {}, make("p", { class: "title" }, this.#title, this.#tag), this.#finding),
      make("div", {}, this.#legend),
      make(
        "div",
        {},
        this.stage.element,
        make("div", { class: "under" }, this.options, this.#createTools()),
        this.#note,
        this.#table,
      ),
    );
    const resizes = new ResizeObserver(() => this.#onResize());
    const sightings = new IntersectionObserver((entries) => {
      this.visible = entries.at(-1)?.isIntersecting ?? true;
    });
    this.#observers = [resizes, sightings];
    for (const observer of this.#observers) observer.observe(this.element);
  }

  get width(): number {
    this.#width ||= this.element.clientWidth;
    return this.#width;
  }

  /** Says whose run this is: "Recorded", "What-if". */
  set tag(text: string) {
    setText(this.#tag, text);
  }

  /** A figure is busy until it is complete. */
  set busy(busy: boolean) {
    this.element.ariaBusy = String(busy);
  }

  /** What is on show is of an earlier state. If that lasts, it fades. */
  outdate(): void {
    this.busy = true;
    this.element.classList.add("stale");
    // A delayed CSS transition would cost new layers at every change, needed or not.
    this.#fading ??= window.setTimeout(() => this.element.classList.add("faded"), FADE_AFTER_MS);
  }

  show(figure: string): void {
    this.#forget();
    this.#plot = new Plot(figure);
    this.element.classList.toggle("empty", false);
    this.draw();
    this.#freshen();
    this.#fillTable();
  }

  /** Shows why there is no plot. */
  showMessage(title: string, message: string): void {
    this.#forget();
    this.element.classList.add("empty");
    this.#freshen();
    setText(this.#title, title);
    setText(this.#finding, message);
    this.busy = false;
  }

  draw(): void {
    const plot = this.#plot;
    if (!plot) return;
    const theme = this.surroundings.theme();
    // Before the words, since the canvas has the page laid out again if anything has changed.
    const layout = this.width > 0 ? this.stage.draw(plot, theme, this.width) : undefined;
    const words: Words = plot.words(JSON.stringify(theme));
    setText(this.#title, words.title);
    setText(this.#finding, words.finding);
    setText(this.#note, words.note);
    this.stage.canvas.ariaLabel = `${words.title}. Arrow keys read its points.`;
    this.#fillLegend(words.legend);
    if (layout) this.onDrawn?.(layout);
  }

  protected async csv(): Promise<string | undefined> {
    return this.#plot?.csv();
  }

  dispose(): void {
    for (const observer of this.#observers) observer.disconnect();
    this.#forget();
  }

  #freshen(): void {
    clearTimeout(this.#fading);
    this.#fading = undefined;
    for (const name of ["stale", "faded"]) this.element.classList.toggle(name, false);
  }

  #forget(): void {
    this.stage.clear();
    this.#plot?.free();
    this.#plot = undefined;
  }

  #onResize(): void {
    const width = this.element.clientWidth;
    if (width === this.#width) return;
    this.#width = width;
    // Drawing changes the height, which an observer of that size must not do at once.
    requestAnimationFrame(() => {
      this.draw();
      this.onResize?.();
    });
  }

  #fillLegend(legend: Words["legend"]): void {
    const shown = JSON.stringify(legend);
    if (shown === this.#legendShown) return;
    this.#legendShown = shown;
    const entries = legend.map(({ label, swatch }) => {
      // A swatch holds shapes alone, and none of the user's text.
      const picture = new DOMParser().parseFromString(swatch, "image/svg+xml").documentElement;
      picture.setAttribute("aria-hidden", "true");
      return make("li", {}, picture, label);
    });
    this.#legend.replaceChildren(...entries);
  }

  #fillTable(): void {
    if (this.#table.hidden || !this.#plot) return;
    const rows: string[][] = this.#plot.rows();
    this.#table.replaceChildren(table(rows.slice(0, MOST_ROWS + 1), this.#title.textContent));
    if (rows.length <= MOST_ROWS + 1) return;
    const note = `The first ${MOST_ROWS} rows. The CSV has them all.`;
    this.#table.append(make("p", { class: "note" }, note));
  }

  #createTools(): HTMLElement {
    const toggleTable = (): void => {
      this.#table.hidden = !this.#table.hidden;
      tableButton.ariaExpanded = String(!this.#table.hidden);
      this.#fillTable();
    };
    const saveSvg = (): void => {
      const theme = JSON.stringify(this.surroundings.theme());
      const svg = this.#plot?.svg(theme, Math.max(this.width, LEAST_EXPORT_WIDTH));
      if (svg) download(`piecework-${this.kind}.svg`, svg, "image/svg+xml");
    };
    const saveCsv = async (): Promise<void> => {
      const csv = await this.csv();
      if (csv) download(`piecework-${this.kind}.csv`, csv, "text/csv");
    };
    const tableButton = button("Table", toggleTable, { "aria-expanded": "false" });
    return make(
      "div",
      { class: "tools" },
      tableButton,
      button("SVG", saveSvg, { "aria-label": "Save as SVG" }),
      button("CSV", () => void saveCsv(), { "aria-label": "Save as CSV" }),
    );
  }
}
