// A view of one run. The run stays in its worker, which sends a figure sized to the pixels.

import type { Choice, Layout, Viewport } from "../worker/protocol.ts";
import { type Clock, wantsStills } from "./clock.ts";
import { clamp, make, onceButton, setText } from "./dom.ts";
import { problemOf } from "./failure.ts";
import { Figure, type Surroundings, whole } from "./figure.ts";
import { MOST_ROWS } from "./figure-tools.ts";
import { Handles } from "./handles.ts";
import { Transport } from "./transport.ts";
import { TypedBox } from "./typing.ts";
import { Zoom } from "./zoom.ts";

/** A share of the run. An event keeps the caption for a tenth. */
const AFTERMATH = 0.08;

/** Views whose x axis is the run's time. */
const OVER_TIME = ["timeline", "backlog", "memory", "pins"];
export const PICTURE = "cluster";

export interface Feed {
  /** Changes whenever the run does. */
  origin: unknown;
  label: string;
  workers: number;
  /** The names of a pool's jobs. */
  jobs?: string[] | undefined;
  /** Whose memory to show, if the visitor has chosen. */
  worker?: number | undefined;
  /** Where the time axis ends when not zoomed, if not with the run. */
  end?: number | undefined;
  fetch(kind: string, viewport: Viewport): Promise<string>;
}

export class RunFigure extends Figure {
  readonly #transport: Transport | undefined;
  readonly #zoom: Zoom | undefined;
  readonly #handles: Handles;
  /** The picture's choice that belongs to no worker. */
  readonly #add = onceButton("", () => this.#choose(this.#addition));
  readonly #invitation = make(
    "p",
    { class: "invitation" },
    "Press Play to watch the job run, or ",
    make("span", { class: "for-mouse" }, "click"),
    make("span", { class: "for-touch" }, "tap"),
    " one of the large boxes to take it away.",
  );
  readonly #unsubscribe: (() => void) | undefined;
  readonly #isInSight = (): boolean => this.visible;
  #addition: Choice | undefined;
  readonly #worker = make("input", { type: "number", min: "0", placeholder: "auto" });
  readonly #workerLabel = make("span");
  readonly #workerBox = new TypedBox(this.#worker, (text) =>
    this.surroundings.ask({ worker: text ? Math.max(0, Math.floor(Number(text))) : undefined }),
  );
  readonly #job = make("select");
  #feed: Feed | undefined;
  /** The next run comes of moving a grip in this very plot, which the zoom is there to help with. */
  #isGripped = false;
  #viewport: Viewport = { width: 0 };
  #fetching = false;
  #outdated = false;

  constructor(
    kind: string,
    surroundings: Surroundings,
    readonly clock: Clock,
  ) {
    super(kind, surroundings);
    const refresh = (): void => void this.#refresh();
    this.#handles = new Handles((patches) => {
      this.#isGripped = true;
      surroundings.patch(patches);
    }, refresh);
    this.stage.element.append(this.#handles.element);
    if (kind === PICTURE || OVER_TIME.includes(kind)) {
      this.#transport = new Transport(this.stage.canvas, clock);
      this.#zoom = kind === PICTURE ? undefined : new Zoom(this.stage.canvas, refresh);
      this.options.append(this.#transport.element, this.#zoom?.element ?? this.#add);
      this.#unsubscribe = clock.subscribe(() => this.#followClock());
      clock.watchers.add(this.#isInSight);
      this.#showClock();
    }
    if (kind === PICTURE) this.#bePicture();
    if (kind === "memory" && surroundings.isFull()) {
      this.options.append(make("label", {}, this.#workerLabel, this.#worker));
    }
    if (kind === "lanes") this.options.append(make("label", {}, "Job", this.#job));
    this.#job.addEventListener("change", refresh);
    this.onResize = refresh;
    this.onDrawn = (layout): void => this.#onDrawn(layout);
  }

  /** Does nothing if it already shows the same, or is about to. */
  follow(feed: Feed): void {
    const shown = this.#feed;
    const isSameRun = feed.origin === shown?.origin;
    setText(this.#workerLabel, this.surroundings.say("[Worker]"));
    this.#workerBox.show(String(feed.worker ?? ""));
    if (isSameRun && feed.worker === shown?.worker && feed.end === shown?.end) return;
    if (this.#zoom && !isSameRun && !this.#isGripped) this.#zoom.span = undefined;
    this.#isGripped = Boolean(this.#handles.heldAxis);
    this.#feed = feed;
    this.#worker.max = String(feed.workers - 1);
    if (this.kind === "lanes") {
      const chosen = this.#job.value;
      const jobs = (feed.jobs ?? []).map((name) => new Option(name, name, false, name === chosen));
      this.#job.replaceChildren(new Option("The one that fares worst", ""), ...jobs);
    }
    this.outdate();
    void this.#refresh();
  }

  override dispose(): void {
    super.dispose();
    this.#unsubscribe?.();
    this.clock.watchers.delete(this.#isInSight);
    this.#feed = undefined;
  }

  /** The figure on show has only the rows that the page lists. */
  protected override async csv(kind: string): Promise<string | undefined> {
    const figure = await this.#feed?.fetch(kind, { ...this.#viewport, rows: undefined });
    return whole(figure, (plot) => plot.csv());
  }

  #bePicture(): void {
    const { stage, clock } = this;
    this.finding.ariaLive = "polite";
    this.finding.before(this.#invitation);
    this.#add.hidden = true;
    this.keysHint = "Space plays it, the arrow keys visit what is in it, and Enter offers changes.";
    stage.onChoice = (choice): void => this.#choose(choice);
    // What is being picked must hold still.
    stage.onAim = (): void => clock.pause();
  }

  /** The run goes on from a change, and stops again while its caption still says what came of it. */
  #choose(choice: Choice | undefined): void {
    if (!choice || this.stage.isStale) return;
    const { clock } = this;
    clock.seek(clock.at ?? clock.usual);
    this.surroundings.patch(choice.patches);
    const watch = (): void => clock.play((clock.at ?? 0) + clock.end * AFTERMATH);
    void this.surroundings.settled().then(() => wantsStills() || watch());
  }

  #onDrawn(layout: Layout): void {
    const isWhole = this.#viewport.to === this.#feed?.end;
    if (this.#transport && isWhole) this.clock.end = layout.to;
    if (this.kind === PICTURE) {
      if (this.#viewport.playhead === undefined) this.clock.usual = layout.playhead ?? undefined;
      [this.#addition] = layout.choices;
      this.#add.hidden = !this.#addition;
      setText(this.#add, this.#addition?.label ?? "");
      this.#transport?.mark(layout.moments ?? []);
    }
    this.#zoom?.show(layout, isWhole);
    this.#handles.show(layout);
    this.#showClock();
    // A new run may end before the moment that was asked for, or after it.
    const isMistimed = this.#viewport.playhead !== this.#playhead;
    if (isMistimed && !this.clock.isPlaying && !this.#fetching) void this.#refresh();
  }

  #followClock(): void {
    this.#showClock();
    if (this.visible || !this.clock.isPlaying) void this.#refresh();
  }

  #showClock(): void {
    const { isLocked, usual } = this.clock;
    const at = this.#playhead ?? (this.kind === PICTURE ? (usual ?? 0) : undefined);
    this.#transport?.show(at, this.#zoom?.span ? "zoomed in" : "whole run");
    this.element.classList.toggle("locked", isLocked);
    this.stage.offersChoices = !isLocked;
    this.#invitation.hidden = isLocked || this.clock.at !== undefined || !this.#addition;
  }

  /** A plot over time has no use for a playhead at its end. */
  get #playhead(): number | undefined {
    const { at, end } = this.clock;
    const isPast = this.kind !== PICTURE && end > 0 && (at ?? 0) >= end;
    return this.#transport && !isPast ? at : undefined;
  }

  /** One request is out at a time, and the next asks for whatever is wanted by then. */
  async #refresh(): Promise<void> {
    const feed = this.#feed;
    this.#outdated = this.#fetching;
    if (!feed || this.#fetching) return;
    this.#fetching = true;
    const viewport = this.#wanted(feed);
    const [outcome] = await Promise.allSettled([feed.fetch(this.kind, viewport)]);
    this.#fetching = false;
    // The worker makes the next figure while this one is drawn.
    if (this.#outdated) void this.#refresh();
    if (feed !== this.#feed) return;
    if (outcome.status === "fulfilled") {
      this.#viewport = viewport;
      this.show(outcome.value);
      this.complete();
    } else {
      const problem = problemOf(outcome.reason);
      if (problem) this.showMessage(feed.label, problem.message);
    }
  }

  #wanted(feed: Feed): Viewport {
    const held = this.#handles.heldAxis;
    const { motion } = this.clock;
    return {
      width: this.width,
      rows: motion === undefined || this.showsTable ? MOST_ROWS + 1 : 0,
      to: feed.end,
      job: this.#job.value || undefined,
      playhead: this.#playhead,
      motion,
      ...this.#zoom?.span,
      ...(held && { from: held.from, to: held.to }),
      worker: feed.worker && clamp(feed.worker, 0, Math.max(0, feed.workers - 1)),
    };
  }
}
