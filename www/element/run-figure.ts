// A view of one run. The run stays in its worker, which sends a figure sized to the pixels.

import type { Viewport } from "../worker/protocol.ts";
import { clamp, make } from "./dom.ts";
import { problemOf } from "./failure.ts";
import { Figure, type Surroundings, whole } from "./figure.ts";
import { MOST_ROWS } from "./figure-tools.ts";
import { Handles } from "./handles.ts";
import { Transport } from "./transport.ts";
import { TypedBox } from "./typing.ts";

/** Views whose x axis is the run's time. */
const OVER_TIME = ["timeline", "backlog", "memory", "pins"];

export interface Feed {
  /** Changes whenever the run does. */
  origin: unknown;
  label: string;
  workers: number;
  /** Whose memory to show, if the visitor has chosen. */
  worker?: number | undefined;
  /** Where the time axis ends when not zoomed, if not with the run. */
  end?: number | undefined;
  fetch(kind: string, viewport: Viewport): Promise<string>;
}

export class RunFigure extends Figure {
  readonly #transport: Transport | undefined;
  readonly #handles: Handles;
  readonly #worker = make("input", { type: "number", min: "0", placeholder: "auto" });
  readonly #workerBox = new TypedBox(this.#worker, (text) =>
    this.surroundings.ask({ worker: text ? Math.max(0, Math.floor(Number(text))) : undefined }),
  );
  #feed: Feed | undefined;
  /** The next run comes of moving a grip in this very plot, which the zoom is there to help with. */
  #isGripped = false;
  #viewport: Viewport = { width: 0 };
  #fetching = false;
  #outdated = false;

  constructor(kind: string, surroundings: Surroundings) {
    super(kind, surroundings);
    const refresh = (): void => void this.#refresh();
    this.#handles = new Handles((patches) => {
      this.#isGripped = true;
      surroundings.patch(patches);
    }, refresh);
    this.stage.element.append(this.#handles.element);
    if (OVER_TIME.includes(kind)) {
      this.#transport = new Transport(this.stage.canvas, refresh);
      this.options.append(this.#transport.element);
    }
    if (kind === "memory" && surroundings.isFull()) {
      this.options.append(make("label", {}, "Worker", this.#worker));
    }
    this.onResize = refresh;
    this.onDrawn = (layout): void => {
      this.#transport?.show(layout, this.#viewport, this.#feed?.end);
      this.#handles.show(layout);
    };
  }

  /** Does nothing if it already shows the same, or is about to. */
  follow(feed: Feed): void {
    const shown = this.#feed;
    const isSameRun = feed.origin === shown?.origin;
    this.#workerBox.show(String(feed.worker ?? ""));
    if (isSameRun && feed.worker === shown?.worker && feed.end === shown?.end) return;
    if (!isSameRun) this.#transport?.reset(this.#isGripped);
    this.#isGripped = Boolean(this.#handles.heldAxis);
    this.#feed = feed;
    this.#worker.max = String(feed.workers - 1);
    this.outdate();
    void this.#refresh();
  }

  override dispose(): void {
    super.dispose();
    this.#transport?.pause();
    this.#feed = undefined;
  }

  /** The figure on show has only the rows that the page lists. */
  protected override async csv(kind: string): Promise<string | undefined> {
    const figure = await this.#feed?.fetch(kind, { ...this.#viewport, rows: undefined });
    return whole(figure, (plot) => plot.csv());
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
    return {
      width: this.width,
      rows: MOST_ROWS + 1,
      to: feed.end,
      ...this.#transport?.viewport(),
      ...(held && { from: held.from, to: held.to }),
      worker: feed.worker && clamp(feed.worker, 0, Math.max(0, feed.workers - 1)),
    };
  }
}
