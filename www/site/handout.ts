// What goes out in a link, a file or a snippet.

import { sayDuration } from "#wasm";
import { make } from "../element/dom.ts";
import type { Result } from "../element/result.ts";
import type { Session } from "../element/session.ts";
import { foreground } from "../element/simulators.ts";
import { jobOf, type PlotOptions } from "../element/state.ts";
import { checkbox } from "./dialog.ts";
import { plainText } from "./job-text.ts";
import { pack, type Snapshot } from "./link.ts";
import type { JobState } from "./place.ts";

export interface Ready {
  snapshot: Snapshot;
  /** Missing if it is too large for a link. */
  packed: string | undefined;
}

/** Patches are applied first, so that nothing that was edited away goes with it. */
export class Handout {
  nameless = false;
  baseline: JobState | undefined;
  #requests = 0;

  /** Where the picture stood when it was asked for. */
  readonly #at: number | undefined;

  constructor(
    readonly result: Result,
    { clock }: Session,
  ) {
    clock.pause();
    this.#at = clock.at && Math.ceil(clock.at * 1000) / 1000;
  }

  /** Takes away what is shown while it prepares, so that stale names are never copied. */
  async prepare(show: (ready?: Ready) => void): Promise<void> {
    const request = ++this.#requests;
    show();
    const { state } = this.result;
    const { text, ...chosen } = await this.#outgoing(state);
    const baseline = this.baseline && {
      text: (await this.#outgoing(this.baseline)).text,
      patches: [],
    };
    const options = { ...state.options, ...chosen, at: this.#at };
    const snapshot = { text, patches: [], options, views: state.views, baseline };
    const packed = await pack(snapshot);
    if (request === this.#requests) show({ snapshot, packed });
  }

  async #outgoing(job: JobState): Promise<{ text: string } & PlotOptions> {
    const { options } = this.result.state;
    const [round, group] = [options.round ?? undefined, options.group ?? undefined];
    if (!this.nameless) return { text: await plainText(job), round, group };
    const bare = await foreground.call("withoutNames", [jobOf(job), round, group]);
    return { text: bare.text, round: bare.round ?? undefined, group: bare.group ?? undefined };
  }

  /** The choice to leave out names, with what the visitor should know of it. */
  choice(onChange: () => void): HTMLElement {
    const hints = [
      this.result.state.log &&
        "Only the scenario made from your log goes out: timings and sizes, with no hosts, paths or SQL.",
      "Names are the title, the descriptions, and what jobs, groups, rounds, pins and operators are called.",
      this.result.overview.seed !== null &&
        "Random draws follow rounds' names, so the figures will differ as with a new seed.",
    ];
    const toggle = checkbox("Leave out names", (on) => {
      this.nameless = on;
      onChange();
    });
    return make("div", {}, toggle, make("p", { class: "hint" }, hints.filter(Boolean).join(" ")));
  }
}

/** Says that the job as it is on screen goes out, with these settings and anything `more`. */
export function contents(session: Session, options: PlotOptions, ...more: string[]): string {
  const { deadline, round, group, worker, at } = options;
  const parts = [
    "the job as it is on screen",
    ...(deadline == null ? [] : [`the deadline of ${sayDuration(deadline)}`]),
    ...(round == null ? [] : [`the choice of the round “${round}”`]),
    ...(group == null ? [] : [`the choice of the group “${group}”`]),
    ...(worker == null ? [] : [`the choice of worker ${worker} for the memory plot`]),
    ...(at == null ? [] : [`the picture's moment, ${sayDuration(at)}`]),
    ...more,
  ];
  const refused = session.editing.refusals.map(({ field }) => field);
  const list = new Intl.ListFormat("en-GB");
  const without =
    refused.length > 0 ? ` The refused value of ${list.format(refused)} is left out.` : "";
  const text = session.editing.hasRefusedText
    ? " The editor's text has a fault, so this is the last job that could be run."
    : "";
  return `It holds ${list.format(parts)}.${without}${text}`;
}
