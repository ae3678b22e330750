// The controls of a clock: play, the scrubber and the speed.

import { sayDuration } from "#wasm";
import type { Clock } from "./clock.ts";
import { button, handleKey, make, setText } from "./dom.ts";

const SCRUB_STEPS = 500;

export class Transport {
  readonly #play = button("Play", () => this.clock.toggle(), { class: "play" });
  readonly #scrubber = make("input", {
    type: "range",
    max: String(SCRUB_STEPS),
    "aria-label": "Moment shown",
  });
  /** Where something is lost. */
  readonly #marks = make("span", { class: "marks" });
  readonly #time = make("span", { class: "clock" });
  readonly #speed = button("", () => this.clock.nextSpeed(), { class: "speed" });
  readonly element = make(
    "div",
    { class: "transport" },
    this.#play,
    make("span", { class: "scrubber" }, this.#marks, this.#scrubber),
    this.#time,
    this.#speed,
  );
  #marked = "";

  constructor(
    canvas: HTMLCanvasElement,
    readonly clock: Clock,
  ) {
    this.#scrubber.addEventListener("input", () =>
      clock.seek((this.#scrubber.valueAsNumber / SCRUB_STEPS) * clock.end),
    );
    canvas.addEventListener("keydown", (event) => {
      if (!clock.isLocked) handleKey(event, { " ": () => clock.toggle() });
    });
  }

  /** `otherwise` is said when no one moment is shown. */
  show(at: number | undefined, otherwise: string): void {
    const { end, isPlaying, speed } = this.clock;
    setText(this.#play, isPlaying ? "Pause" : "Play");
    this.#play.classList.toggle("playing", isPlaying);
    setText(this.#speed, `${speed}×`);
    this.#speed.ariaLabel = `Speed: ${speed}×`;
    this.#scrubber.valueAsNumber = SCRUB_STEPS * (at === undefined || end === 0 ? 1 : at / end);
    const moment = at === undefined ? otherwise : sayDuration(Math.min(at, end));
    setText(this.#time, moment);
    // A screen reader would read out every frame.
    if (!isPlaying) this.#scrubber.ariaValueText = moment;
  }

  mark(moments: number[]): void {
    const shares = moments.map((at) => at / this.clock.end).filter((share) => share <= 1);
    if (String(shares) === this.#marked) return;
    this.#marked = String(shares);
    const marks = shares.map((share) => {
      const mark = make("i");
      mark.style.left = `${share * 100}%`;
      return mark;
    });
    this.#marks.replaceChildren(...marks);
  }
}
