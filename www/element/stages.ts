// Where a log's time went: the bill, and the stages, each of which opens to its plan.

import type { StageTable } from "../worker/protocol.ts";
import { consult } from "./consulting.ts";
import { button, download, make } from "./dom.ts";
import { problemOf } from "./failure.ts";
import type { Result } from "./result.ts";
import { keyFigures } from "./summary.ts";

type Stage = StageTable["stages"][number];

const SHOWN_AT_FIRST = 4;

export class StagesPanel {
  readonly element = make("section", { class: "stages" });
  #subject = "";
  #asking: AbortController | undefined;

  async show({ state, job, overview }: Result): Promise<void> {
    const subject = JSON.stringify([job.sourceId, job.patches]);
    if (!overview.provenance || subject === this.#subject) return;
    this.close();
    this.#subject = subject;
    this.#asking = new AbortController();
    const [{ signal }, asked] = [this.#asking, consult(state)];
    try {
      this.element.replaceChildren(
        ...parts(await asked.worker.call("stages", [asked.subject], { signal })),
      );
    } catch (error) {
      if (!signal.aborted) this.element.replaceChildren(problemOf(error)?.message ?? "");
    }
  }

  close(): void {
    this.#asking?.abort();
    this.#subject = "";
  }
}

function parts({ heading, spending, stages, rest, csv }: StageTable): HTMLElement[] {
  const paid = spending.filter(({ share }) => share >= 0.0005);
  const slices = paid.map(({ part, share, label }) => {
    const slice = make("i", { "data-part": part, title: label });
    slice.style.flexGrow = String(share * 1000);
    return slice;
  });
  const keys = paid.map(({ part, label }) =>
    make("li", {}, make("i", { "data-part": part }), label),
  );
  const list = make("div", {}, ...stages.slice(0, SHOWN_AT_FIRST).map(entry));
  const others = stages.slice(SHOWN_AT_FIRST);
  const more = button(`Show ${others.length} more`, () => {
    list.append(...others.map(entry));
    more.replaceWith(rest ?? "");
    list.children[SHOWN_AT_FIRST]?.querySelector("summary")?.focus();
  });
  const save = button("Stages as CSV", () => download("stages.csv", csv, "text/csv"));
  return [
    make("div", { class: "lead" }, make("p", { class: "heading" }, heading)),
    make("div", { class: "bill", "aria-hidden": "true" }, ...slices),
    make("ul", { class: "keys", "aria-label": "What was paid for" }, ...keys),
    list,
    make("p", { class: "small busy" }, ...(others.length > 0 ? [more] : []), save),
  ];
}

function entry({ name, about, share: [share, percent], figures, operators }: Stage): HTMLElement {
  const meter = make("span", { class: "meter", "aria-hidden": "true" });
  meter.style.setProperty("--share", String(share));
  const words = make("span", { class: "about" }, make("b", {}, name), " ", about ?? "");
  const cost = make("span", { class: "share", title: "Its share of the cost" }, percent);
  const details = make("details", {}, make("summary", {}, words, meter, cost));
  const fill = (): void => {
    const all = keyFigures(figures.map(([label, value]) => ({ label, value })));
    const fed = new Set(operators.flatMap(({ inputs }) => inputs));
    const last = [...operators.keys()].filter((place) => !fed.has(place));
    const plan = make("div", {
      class: "plan",
      tabindex: "0",
      role: "group",
      "aria-label": `The plan of ${name}`,
    });
    if (last.length > 0) plan.append(branches(operators, last));
    details.append(
      make("div", { class: "inside" }, plan, make("dl", { class: "figures" }, ...all)),
    );
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

/** Side by side, each beneath its own inputs. */
function branches(operators: Stage["operators"], places: number[]): HTMLElement {
  const items = places
    .flatMap((place) => operators[place] ?? [])
    .map(({ name, figures, inputs, is_blamed }) => {
      const box = make(
        "p",
        { class: is_blamed ? "blamed" : "" },
        make("b", {}, name),
        make("span", {}, figures.join(" · ")),
      );
      return make("li", {}, ...(inputs.length > 0 ? [branches(operators, inputs)] : []), box);
    });
  return make("ol", {}, ...items);
}
