// The moment of a run that is on show, which the picture and the timeline share.

/** At the usual speed, a whole run takes this long to play. */
const PLAY_SECONDS = 24;
/** How long a piece takes to move from one place to another in the picture. */
const MOVEMENT_SECONDS = 0.45;
const SPEEDS = [1, 2, 4, 0.5];
/** A slow frame, or a spell in a hidden tab, holds the run up instead of skipping through it. */
const LONGEST_STEP_SECONDS = 0.25;

export class Clock {
  /** In seconds. Until it is set, a timeline shows its whole run and a picture a moment of its own. */
  at: number | undefined;
  /** That moment, and the end of the run, as the figures last drew them. */
  usual: number | undefined;
  end = 0;
  speed = 1;
  /** Each says whether a figure that follows this clock is in sight. */
  readonly watchers = new Set<() => boolean>();
  readonly #listeners = new Set<() => void>();
  #frame: number | undefined;
  #isLocked = false;

  get isPlaying(): boolean {
    return this.#frame !== undefined;
  }

  /** While it is, the visitor can neither move it nor see what is to come. */
  get isLocked(): boolean {
    return this.#isLocked;
  }

  set isLocked(isLocked: boolean) {
    this.#isLocked = isLocked;
    this.#announce();
  }

  /** How much of the run's time one movement takes. Nothing, unless it is playing. */
  get motion(): number | undefined {
    if (!this.isPlaying) return undefined;
    return wantsStills() ? 0 : this.#rate * MOVEMENT_SECONDS;
  }

  /** Gives the way to unsubscribe. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  seek(at: number | undefined): void {
    this.at = at;
    this.#stop();
    this.#announce();
  }

  /** It pauses at `until`, at the end, or when nobody can see it. */
  play(until = Infinity): void {
    this.#stop();
    const from = this.at ?? this.usual ?? 0;
    this.at = this.end > 0 && from >= this.end ? 0 : from;
    let last = performance.now();
    let unshown = 0;
    const advance = (): void => {
      const now = performance.now();
      unshown += Math.min((now - last) / 1000, LONGEST_STEP_SECONDS);
      last = now;
      this.#frame = requestAnimationFrame(advance);
      // With reduced motion, there is one still a second.
      if (this.end === 0 || (wantsStills() && unshown < 1)) return;
      const stop = Math.min(until, this.end);
      this.at = Math.min((this.at ?? 0) + unshown * this.#rate, stop);
      unshown = 0;
      if (this.at >= stop || ![...this.watchers].some((isInSight) => isInSight())) this.#stop();
      this.#announce();
    };
    this.#frame = requestAnimationFrame(advance);
    this.#announce();
  }

  pause(): void {
    if (this.isPlaying) this.seek(this.at);
  }

  toggle(): void {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  nextSpeed(): void {
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length] ?? 1;
    this.#announce();
  }

  get #rate(): number {
    return (this.end / PLAY_SECONDS) * this.speed;
  }

  #stop(): void {
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
  }

  #announce(): void {
    for (const listener of this.#listeners) listener();
  }
}

export function wantsStills(): boolean {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}
