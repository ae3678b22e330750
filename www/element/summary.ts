// The answer, and the key figures.

import type { KeyFigure } from "../worker/protocol.ts";
import { make, setText } from "./dom.ts";
import { type Result, unchangedLog } from "./result.ts";

/** Says that a simulated run of a log is one, and whether it departs from what was recorded. */
export function simulationTag({ overview: { provenance } }: Result): string {
  if (!provenance) return "";
  return provenance.isWhatIf ? "What-if" : "Simulated";
}

export function keyFigures(figures: KeyFigure[], before: KeyFigure[] = []): HTMLElement[] {
  return figures.map(({ label, value }) => {
    const was = before.find((figure) => figure.label === label)?.value ?? value;
    const change = was === value ? [] : [make("dd", { class: "was" }, `was ${was}`)];
    return make("div", {}, make("dt", {}, label), make("dd", {}, value), ...change);
  });
}

export class Summary {
  readonly #name = make("span");
  readonly #tag = make("span", { class: "tag" });
  readonly #headline = make("span", { class: "headline" });
  readonly #detail = make("span", { class: "detail" });
  readonly #other = make("p", { class: "other" });
  readonly #gaps = make("div", { class: "gaps" });
  readonly #caveatCount = make("summary");
  readonly #caveatList = make("ul");
  readonly #caveats = make(
    "details",
    { class: "likely", hidden: "" },
    this.#caveatCount,
    this.#caveatList,
  );
  readonly #reasons = make("ul");
  readonly #likely = make(
    "details",
    { class: "likely", hidden: "" },
    make("summary", {}, "Why the prediction has a range"),
    this.#reasons,
  );
  readonly figures = make("dl", { class: "figures key" });
  readonly element = make(
    "div",
    { class: "summary" },
    make("p", { class: "eyebrow" }, this.#name, this.#tag),
    make("p", { class: "answer", "aria-live": "polite" }, this.#headline, " ", this.#detail),
    this.#other,
    this.#gaps,
    this.#caveats,
    this.#likely,
  );

  show(result: Result): void {
    const { account, name, provenance, report } = result.overview;
    const recorded = unchangedLog(result)?.summary.recorded;
    const leading = recorded ?? account;
    const before = result.before?.result.overview.account.figures;
    setText(this.#name, name ?? (provenance ? "Recorded run" : "Simulated run"));
    setText(this.#tag, recorded ? "Recorded" : simulationTag(result));
    setText(this.#headline, leading.headline);
    setText(this.#detail, leading.detail);
    // Where a job that was written by hand went well, the picture and the key figures say the rest.
    const caveats = report.caveats ?? [];
    const isReal = Boolean(provenance) || caveats.length > 0;
    this.#detail.classList.toggle("unseen", !isReal && report.outcome === "finished");
    this.figures.replaceChildren(...keyFigures(leading.figures, before));
    // A log's own figures are in its sentence and above its stages.
    this.figures.hidden = provenance?.isWhatIf === false;
    this.element.classList.toggle("doubtful", Boolean(report.recorded?.doubtful));

    setText(this.#other, leading.fate ?? "");
    // The open log can name the files that are missing, which a scenario must not.
    const gaps = result.state.log?.summary.gaps ?? report.recorded?.gaps ?? [];
    const missing = gaps.map((gap) =>
      make("p", {}, make("span", { class: "tag" }, "Missing from the log"), " ", gap),
    );
    this.#gaps.replaceChildren(...missing);
    setText(this.#caveatCount, `Left out, missing or not simulated (${caveats.length})`);
    this.#caveatList.replaceChildren(...caveats.map((caveat) => make("li", {}, caveat)));
    this.#caveats.hidden = caveats.length === 0;
    const reasons = (provenance?.isWhatIf && report.likely?.reasons) || [];
    this.#reasons.replaceChildren(...reasons.map((reason) => make("li", {}, reason)));
    this.#likely.hidden = reasons.length === 0;
  }
}
