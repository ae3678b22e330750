// Which stretch of a run's time a plot shows: zooming and panning.

import type { Layout } from "../worker/protocol.ts";
import { button, clamp, handleKey, make } from "./dom.ts";

const SHORTEST_SPAN = 0.001;
/** A press that moves less than this many pixels is a click. */
const DRAG_THRESHOLD = 4;

export class Zoom {
  readonly #zoomOut = button("−", () => this.#zoom(2), { "aria-label": "Zoom out" });
  readonly element = make(
    "span",
    { class: "zoom" },
    this.#zoomOut,
    button("+", () => this.#zoom(0.5), {
      "aria-label": "Zoom in",
      title: "Zoom in. On the plot, Ctrl+wheel zooms and a drag pans; or use W, A, S and D.",
    }),
  );

  /** Unset while the whole run is shown. */
  span: { from: number; to: number } | undefined;
  #layout: Layout | undefined;
  /** The end of the axis when all of the run is shown. */
  #end = 0;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly onChange: () => void,
  ) {
    canvas.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    this.#panByDragging();
  }

  show(layout: Layout, isWhole: boolean): void {
    this.#layout = layout;
    if (isWhole) this.#end = layout.to;
    this.#zoomOut.ariaDisabled = String(!this.span);
    this.canvas.classList.toggle("pannable", Boolean(this.span));
  }

  /** Scales the span about a point, given as a share of the plot's width. */
  #zoom(factor: number, about = 0.5): void {
    const { from, to } = this.span ?? { from: 0, to: this.#end };
    const length = Math.max((to - from) * factor, SHORTEST_SPAN);
    this.#setSpan(from + (to - from - length) * about, length);
  }

  #pan(share: number): void {
    if (!this.span) return;
    const length = this.span.to - this.span.from;
    this.#setSpan(this.span.from + share * length, length);
  }

  #setSpan(start: number, length: number): void {
    const from = clamp(start, 0, this.#end - length);
    this.span = length < this.#end * 0.999 ? { from, to: from + length } : undefined;
    this.onChange();
  }

  #share(pixels: number): number {
    return this.#layout ? pixels / (this.#layout.right - this.#layout.left) : 0;
  }

  /** A plain wheel belongs to the page. A pinch on a trackpad arrives as Ctrl+wheel. */
  #onWheel(event: WheelEvent): void {
    if (event.ctrlKey || event.metaKey) {
      const about = clamp(this.#share(event.offsetX - (this.#layout?.left ?? 0)), 0, 1);
      this.#zoom(Math.exp(clamp(event.deltaY, -30, 30) / 100), about);
    } else if (this.span && Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#pan(this.#share(event.deltaX));
    } else {
      return;
    }
    event.preventDefault();
  }

  #onKey(event: KeyboardEvent): void {
    const zoomIn = (): void => this.#zoom(0.5);
    const zoomOut = (): void => this.#zoom(2);
    handleKey(event, {
      w: zoomIn,
      "+": zoomIn,
      s: zoomOut,
      "-": zoomOut,
      a: () => this.#pan(-0.2),
      d: () => this.#pan(0.2),
      0: () => this.#setSpan(0, this.#end),
    });
  }

  #panByDragging(): void {
    const { canvas } = this;
    let lastX: number | undefined;
    let dragged = false;
    canvas.addEventListener("pointerdown", (event) => {
      dragged = false;
      if (!this.span) return;
      lastX = event.clientX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (lastX === undefined) return;
      dragged ||= Math.abs(event.clientX - lastX) > DRAG_THRESHOLD;
      if (!dragged) return;
      this.#pan(this.#share(lastX - event.clientX));
      lastX = event.clientX;
    });
    canvas.addEventListener("lostpointercapture", () => {
      lastX = undefined;
    });
    canvas.addEventListener("click", (event) => dragged && event.stopImmediatePropagation(), {
      capture: true,
    });
  }
}
