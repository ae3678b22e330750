// A figure's canvas, and reading exact values off it by pointer or keyboard.

import type { Plot } from "#wasm";
import type { Choice, Layout, Patch, PlacedSpot as Spot } from "../worker/protocol.ts";
import { button, clamp, handleKey, make } from "./dom.ts";
import type { Theme } from "./theme.ts";

const TOOLTIP_GAP = 12;

export class Stage {
  readonly canvas = make("canvas", { tabindex: "0", role: "application" });
  readonly #marker = make("div", { class: "marker", hidden: "" });
  readonly #tooltip = make("div", { class: "tooltip", role: "status" });
  readonly element = make("div", { class: "stage" }, this.canvas, this.#marker, this.#tooltip);
  #plot: Plot | undefined;
  #index: number | undefined;
  #spot: Spot | undefined;
  #hand: "mouse" | "touch" | "keyboard" = "mouse";
  /** The heading of the keyboard's spot, by which it is found again in the next plot. */
  #bookmark: string | undefined;
  /** The plot is of an earlier scenario, which its patches may no longer fit. */
  isStale = false;
  offersChoices = true;
  onChoice: ((choice: Choice) => void) | undefined;
  /** The visitor is about to pick something. */
  onAim: (() => void) | undefined;
  /** A spot's choices are on show, and stay until one is picked or they are dismissed. */
  #isChoosing = false;
  /** Where the mouse rests, so that its spot is found again in a picture that moves. */
  #pointer: [x: number, y: number] | undefined;

  constructor(readonly adopt: (patches: Patch[]) => void) {
    const { canvas } = this;
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch" || event.buttons !== 0 || this.#isChoosing) return;
      this.#hand = "mouse";
      this.#point(event);
    });
    canvas.addEventListener("pointerleave", (event) => {
      this.#pointer = undefined;
      if (event.pointerType !== "touch" && !this.#isChoosing) this.select(undefined);
    });
    canvas.addEventListener("pointerdown", (event) => {
      this.#hand = event.pointerType === "touch" ? "touch" : "mouse";
      this.#bookmark = undefined;
      this.onAim?.();
    });
    canvas.addEventListener("click", (event) => {
      // A finger cannot hover, so its first tap only shows the figures.
      const shown = this.#index;
      this.#isChoosing = false;
      this.#point(event);
      if (this.onChoice) return this.#offer();
      const isMeant = this.#hand === "touch" ? shown === this.#index : event.detail < 2;
      if (isMeant) this.#adoptSpot();
    });
    this.element.addEventListener("focusout", (event) => {
      if (event.relatedTarget !== canvas && !this.#tooltip.contains(event.relatedTarget as Node)) {
        this.#dismiss();
      }
    });
    this.#tooltip.addEventListener("keydown", (event) => {
      handleKey(event, { Escape: () => this.#leaveChoices() });
    });
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    // The canvas must keep the focus, or the tooltip would go before its button was pressed.
    this.#tooltip.addEventListener("mousedown", (event) => event.preventDefault());
  }

  draw(plot: Plot, theme: Theme, width: number): Layout {
    const ratio = window.devicePixelRatio;
    const height = plot.height(width);
    const { canvas } = this;
    const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
    // Setting the size makes a new bitmap and a new layout, even if it is the same.
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
    }
    const context = canvas.getContext("2d");
    context?.resetTransform();
    context?.clearRect(0, 0, across, down);
    canvas.style.height = `${height}px`;
    this.element.classList.toggle("drawn", true);
    const layout: Layout = plot.draw(this.canvas, JSON.stringify(theme), ratio);
    this.#plot = plot;
    const pointer = this.onChoice && this.#pointer;
    this.select(this.#bookmarked(plot) ?? (pointer && plot.spotAt(...pointer)));
    return layout;
  }

  clear(): void {
    this.#plot = undefined;
    this.select(undefined);
  }

  select(index: number | undefined): void {
    const spot: Spot | undefined = index === undefined ? undefined : this.#plot?.spot(index);
    this.#index = spot && index;
    this.#spot = spot;
    this.#marker.hidden = !spot;
    this.canvas.classList.toggle(
      "adoptable",
      Boolean(spot?.patches.length || this.#choices.length),
    );
    if (spot) this.#describe(spot);
    else this.#tooltip.replaceChildren();
  }

  get #choices(): Choice[] {
    return (this.offersChoices && this.#spot?.choices) || [];
  }

  #offer(): void {
    this.#isChoosing = this.#choices.length > 0;
    this.#bookmark = this.#spot && headingOf(this.#spot);
    this.select(this.#index);
    if (this.#hand === "keyboard") this.#tooltip.querySelector("button")?.focus();
  }

  #dismiss(): void {
    this.#isChoosing = false;
    this.#bookmark = undefined;
    this.#pointer = undefined;
    this.select(undefined);
  }

  #leaveChoices(): void {
    this.canvas.focus({ preventScroll: true });
    this.#dismiss();
  }

  #bookmarked(plot: Plot): number | undefined {
    const count = this.#bookmark === undefined ? 0 : plot.spotCount();
    for (let index = 0; index < count; index++) {
      if (headingOf(plot.spot(index)) === this.#bookmark) return index;
    }
    return undefined;
  }

  #point(event: MouseEvent): void {
    this.#pointer = [event.offsetX, event.offsetY];
    const index = this.#plot?.spotAt(...this.#pointer);
    if (index !== this.#index) this.select(index);
  }

  #adoptSpot(): void {
    if (this.#spot?.patches.length && !this.isStale) this.adopt(this.#spot.patches);
  }

  #onKey(event: KeyboardEvent): void {
    const last = (this.#plot?.spotCount() ?? 0) - 1;
    const step = (by: number) => (): void => {
      this.#isChoosing = false;
      this.select(this.#index === undefined ? 0 : clamp(this.#index + by, 0, last));
    };
    if (event.key.startsWith("Arrow")) this.onAim?.();
    if (event.key === " ") this.#isChoosing = false;
    if (event.shiftKey || last < 0) return;
    this.#hand = "keyboard";
    const shown = this.#index;
    handleKey(event, {
      ArrowRight: step(1),
      ArrowLeft: step(-1),
      ArrowDown: step(10),
      ArrowUp: step(-10),
      Home: () => this.select(0),
      End: () => this.select(last),
      ...(this.#spot && {
        Enter: () => (this.onChoice ? this.#offer() : this.#adoptSpot()),
        Escape: () => this.#dismiss(),
      }),
    });
    if (this.#index !== shown) this.#bookmark = this.#spot && headingOf(this.#spot);
  }

  #invitation(): HTMLElement {
    if (this.#hand === "touch") return button("Try this", () => this.#adoptSpot());
    return make("em", {}, this.#hand === "mouse" ? "Click to try this" : "Press Enter to try this");
  }

  #menu(): HTMLElement[] {
    if (this.#choices.length === 0) return [];
    const hint =
      this.#hand === "keyboard" ? "Press Enter to take it away" : "Click to take it away";
    if (!this.#isChoosing) return [make("em", {}, hint)];
    return this.#choices.map((choice) =>
      button(choice.label, () => {
        this.#leaveChoices();
        this.onChoice?.(choice);
      }),
    );
  }

  #describe(spot: Spot): void {
    const [heading = "", ...lines] = spot.text.split("\n");
    const tooltip = this.#tooltip;
    tooltip.replaceChildren(
      make("strong", {}, heading),
      ...lines.map((line) => make("div", {}, line)),
      ...this.#menu(),
    );
    tooltip.classList.toggle("touched", this.#hand === "touch" || this.#isChoosing);
    if (spot.patches.length > 0) tooltip.append(this.#invitation());

    this.#marker.classList.toggle("point", spot.width === 0 && spot.height === 0);
    place(this.#marker, spot.left, spot.top);
    this.#marker.style.width = `${spot.width}px`;
    this.#marker.style.height = `${spot.height}px`;

    const { clientWidth, clientHeight } = this.element;
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const [before, after] = [spot.left - width - TOOLTIP_GAP, spot.left + spot.width + TOOLTIP_GAP];
    // What is being chosen stays in sight, where there is room beside it.
    const beside = this.onChoice && [after, before].find((x) => x >= 0 && x + width <= clientWidth);
    if (beside) {
      place(tooltip, beside, clamp(spot.y - height / 2, 0, Math.max(0, clientHeight - height)));
      return;
    }
    const above = spot.top - TOOLTIP_GAP - height;
    const below = Math.min(spot.top + spot.height + TOOLTIP_GAP, clientHeight - height / 2);
    const left = clamp(spot.x - width / 2, 0, Math.max(0, clientWidth - width));
    place(tooltip, left, above > -3 * TOOLTIP_GAP ? above : below);
  }
}

function headingOf({ text }: Spot): string | undefined {
  return text.split("\n", 1)[0];
}

export function place(element: HTMLElement, left: number, top: number): void {
  element.style.left = `${left}px`;
  element.style.top = `${top}px`;
}
