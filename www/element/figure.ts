// The frame of one plot: title, finding, legend, canvas, table and exports.

import { Plot } from "#wasm";
import type { Layout, Patch, Words } from "../worker/protocol.ts";
import { button, make, setText } from "./dom.ts";
import { FigureTools } from "./figure-tools.ts";
import { Stage } from "./stage.ts";
import type { PlotOptions } from "./state.ts";
import type { Theme } from "./theme.ts";

/** What a figure needs of the element that it stands in. */
export interface Surroundings {
  theme(): Theme;
  /** False in an embed, which has only the controls that it names. */
  isFull(): boolean;
  /** The y axes of the figures that this view is to be compared with, as JSON. */
  heights(kind: string): string;
  /** A template, in the reader's words. */
  say(template: string): string;
  patch(patches: Patch[]): void;
  ask(options: PlotOptions): void;
  /** Waits for what is being typed to be entered and run. */
  settled(): Promise<unknown>;
}

/** A figure that is not complete after this long says so. */
const PATIENCE_MS = 400;
const LEAST_EXPORT_WIDTH = 720;

export class Figure {
  readonly stage: Stage;
  /** The place for settings that belong to this plot alone. */
  readonly options = make("div", { class: "options" });
  readonly element: HTMLElement;
  readonly finding = make("p", { class: "finding" });
  visible = true;
  protected keysHint = "Arrow keys read its points.";
  onDrawn: ((layout: Layout) => void) | undefined;
  onResize: (() => void) | undefined;
  readonly #title = make("span");
  readonly #tag = make("span", { class: "tag" });
  readonly #legend = make("ul", { class: "legend" });
  readonly #note = make("p", { class: "note" });
  readonly #progress = make("span", { class: "progress" });
  readonly #tools: FigureTools;
  readonly #observers: (ResizeObserver | IntersectionObserver)[];
  readonly #more = button("Details", () => this.#toggleBrief(), { class: "more" });
  #json = "";
  #plot: Plot | undefined;
  #isBrief: boolean;
  #legendShown = "";
  #width = 0;
  #patience: number | undefined;

  constructor(
    readonly kind: string,
    readonly surroundings: Surroundings,
    /** Whether it opens in its short form, as one of a row. */
    isLeading = false,
  ) {
    this.#isBrief = isLeading;
    this.stage = new Stage((patches) => surroundings.patch(patches));
    this.#tools = new FigureTools(kind, {
      title: () => this.#title.textContent,
      rows: () => this.#plot?.rows(),
      svg: () => {
        const theme = JSON.stringify(surroundings.theme());
        const width = Math.max(this.width, LEAST_EXPORT_WIDTH);
        return whole(this.#json, (plot) => {
          plot.shareHeights(surroundings.heights(kind));
          return plot.svg(theme, width, this.#tag.textContent);
        });
      },
      csv: (kind) => this.csv(kind),
      settled: () => surroundings.settled(),
    });
    const title = make("p", { class: "title" }, this.#title, this.#tag, this.#progress);
    this.element = make(
      "figure",
      { "data-view": kind, "aria-busy": "true" },
      make("figcaption", {}, title, this.finding),
      make("div", { class: "keys" }, this.#legend),
      make(
        "div",
        { class: "plot" },
        this.stage.element,
        make("div", { class: "under" }, this.options, this.#tools.element),
        this.#note,
        this.#tools.table,
      ),
    );
    if (isLeading) this.#tools.element.after(this.#more);
    this.#showBrevity();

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

  protected get showsTable(): boolean {
    return !this.#tools.table.hidden;
  }

  /** Says whose run this is: "Recorded", "What-if". */
  set tag(text: string) {
    setText(this.#tag, text);
  }

  /** Says how far a draft has got. It is seen only once the figure is overdue. */
  set progress(share: number) {
    setText(this.#progress, `Draft, ${Math.floor(share * 100)}% run`);
  }

  /** What is on show is of an earlier state, and the figure is busy until it is complete. */
  outdate(): void {
    const { classList } = this.element;
    if (classList.contains("stale")) return;
    this.element.ariaBusy = "true";
    classList.add("stale");
    this.stage.isStale = true;
    classList.remove("overdue");
    this.#tools.readiness = "awaited";
    clearTimeout(this.#patience);
    // A delayed CSS transition would cost new layers at every change, needed or not.
    this.#patience = window.setTimeout(() => {
      classList.add("overdue");
      this.#tools.readiness = "draft";
    }, PATIENCE_MS);
  }

  complete(): void {
    clearTimeout(this.#patience);
    this.element.classList.toggle("overdue", false);
    this.element.ariaBusy = "false";
    this.#tools.readiness = "complete";
  }

  show(figure: string): void {
    this.#forget();
    this.#json = figure;
    this.#plot = new Plot(figure, this.#isBrief);
    this.#plot.shareHeights(this.surroundings.heights(this.kind));
    this.stage.isStale = false;
    this.element.classList.toggle("empty", false);
    this.draw();
    this.element.classList.toggle("stale", false);
    this.#tools.fillTable();
  }

  /** Shows why there is no plot. */
  showMessage(title: string, message: string): void {
    this.#forget();
    this.element.classList.add("empty");
    this.element.classList.toggle("stale", false);
    setText(this.#title, title);
    setText(this.finding, message);
    this.complete();
  }

  draw(): void {
    const plot = this.#plot;
    if (!plot) return;
    const theme = this.surroundings.theme();
    // Before the words, since the canvas has the page laid out again if anything has changed.
    const layout = this.width > 0 ? this.stage.draw(plot, theme, this.width) : undefined;
    const words: Words = plot.words(JSON.stringify(theme));
    setText(this.#title, words.title);
    setText(this.finding, words.finding);
    setText(this.#note, words.note);
    // A drawing's title is its time, which a screen reader would read out at every frame.
    const name = layout?.moments ? "The cluster" : words.title;
    this.stage.canvas.ariaLabel = `${name}. ${this.keysHint}`;
    this.stage.canvas.ariaDescribedByElements = [this.finding, this.#note];
    this.#fillLegend(words.legend);
    if (layout) this.onDrawn?.(layout);
  }

  protected async csv(_kind: string): Promise<string | undefined> {
    return this.#plot?.csv();
  }

  dispose(): void {
    for (const observer of this.#observers) observer.disconnect();
    this.#forget();
  }

  #toggleBrief(): void {
    this.#isBrief = !this.#isBrief;
    this.#showBrevity();
    if (!this.stage.isStale) this.show(this.#json);
  }

  #showBrevity(): void {
    this.element.classList.toggle("brief", this.#isBrief);
    this.#more.ariaExpanded = String(!this.#isBrief);
  }

  #forget(): void {
    this.#json = "";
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
}

/** Gives what `use` makes of a figure in its whole form, if there is a figure. */
export function whole(json: string | undefined, use: (plot: Plot) => string): string | undefined {
  if (!json) return undefined;
  const plot = new Plot(json, false);
  const made = use(plot);
  plot.free();
  return made;
}
