// A run's findings with their evidence, and remedies that are simulated on request.

import type { FindingReport as Finding, Remedies } from "../worker/protocol.ts";
import { button, keep, make, onceButton, setChildren, setText, table } from "./dom.ts";
import { problemOf } from "./failure.ts";
import { type Result, unchangedLog } from "./result.ts";
import type { Session } from "./session.ts";
import { background } from "./simulators.ts";
import { keyFigures, simulationTag } from "./summary.ts";

class FindingEntry {
  readonly #title = make("p", { class: "name" });
  readonly #explanation = make("p");
  readonly #fix = make("p");
  readonly #evidence = make("dl", { class: "figures" });
  readonly #deductions = make("ul");
  readonly #try = button("Try remedies", () => void this.#tryRemedies());
  readonly #remedies = make("div", { class: "remedies", "aria-live": "polite" });
  readonly element = make(
    "div",
    { class: "entry" },
    this.#title,
    this.#explanation,
    this.#fix,
    make(
      "details",
      {},
      make("summary", {}, "The evidence"),
      make("div", { class: "inside" }, this.#evidence, this.#deductions),
    ),
    this.#try,
    this.#remedies,
  );
  #subject: { result: Result; place: number } | undefined;
  #trying: AbortController | undefined;

  constructor(readonly session: Session) {}

  show(result: Result, finding: Finding, place: number): void {
    const shown = this.#subject?.result.state;
    const sameRun = shown?.source === result.state.source && shown.patches === result.state.patches;
    this.#subject = { result, place };
    this.element.dataset.finding = finding.id;
    setText(this.#title, finding.title);
    setText(this.#explanation, finding.explanation);
    this.#fix.replaceChildren(make("b", {}, "What to do: "), finding.fix ?? "");
    this.#fix.hidden = !finding.fix;
    const evidence = finding.evidence.map(({ label, text }) => ({ label, value: text }));
    this.#evidence.replaceChildren(...keyFigures(evidence));
    const line = (lead: string) => (text: string) => make("li", {}, make("b", {}, lead), text);
    this.#deductions.replaceChildren(
      ...finding.rules_out.map(line("Ruled out: ")),
      ...finding.leaves_open.map(line("Left open: ")),
    );
    if (sameRun) return;
    this.cancel();
    this.#remedies.replaceChildren();
    this.#try.hidden = false;
  }

  cancel(): void {
    this.#trying?.abort();
  }

  async #tryRemedies(): Promise<void> {
    if (!this.#subject) return;
    const { result, place } = this.#subject;
    this.cancel();
    this.#trying = new AbortController();
    const { signal } = this.#trying;
    this.#remedies.replaceChildren("Simulating each remedy…");
    try {
      const log = unchangedLog(result);
      const remedies = await (log
        ? log.reader.call("remedies", [log.choice, place], { signal })
        : background.call("remedies", [result.job, place], { signal }));
      const ranking = this.#ranking(remedies, result);
      this.#remedies.replaceChildren(ranking);
      if (this.#try.matches(":focus")) ranking.focus({ preventScroll: true });
      this.#try.hidden = true;
    } catch (error) {
      if (!signal.aborted) this.#remedies.replaceChildren(problemOf(error)?.message ?? "");
    }
  }

  #ranking({ headings, rows }: Remedies, result: Result): HTMLElement {
    if (rows.length === 0)
      return make("p", { tabindex: "-1" }, "No remedy applies to this scenario.");
    const words = rows.map(({ label, cells }) => [label, ...cells]);
    const element = table([[...headings, "Try it"], ...words], "Remedies, best first");
    element.querySelectorAll("tbody tr").forEach((line, index) => {
      const row = rows[index];
      if (!row) return;
      line.classList.toggle("useless", !row.helps);
      line.firstElementChild?.append(make("small", {}, row.note));
      if (row.in_spark) line.firstElementChild?.append(make("small", {}, row.in_spark));
      const apply = (): void => this.session.patch(row.patches, { result, remedy: row.label });
      const cell = make("td");
      if (row.patches.length > 0) {
        cell.append(
          Object.assign(onceButton("Apply", apply), { ariaLabel: `Apply: ${row.label}` }),
        );
      }
      line.append(cell);
    });
    return element;
  }
}

export class Findings {
  readonly element = make("div", { class: "notes findings", hidden: "" });
  readonly #tag = make("span", { class: "tag" });
  readonly #heading = make("p", { class: "heading" }, make("span", {}, "Findings"), this.#tag);
  readonly #comparison = make("div", { class: "comparison", role: "status", hidden: "" });
  readonly #entries = new Map<string, FindingEntry>();

  constructor(readonly session: Session) {}

  show(result: Result): void {
    const hadFocus = this.element.matches(":focus-within");
    const recorded = unchangedLog(result)?.summary;
    const { findings } = recorded?.report ?? result.overview.report;
    const entries = keep(
      this.#entries,
      findings.map(({ id, job }) => `${id} ${job ?? ""}`),
      () => new FindingEntry(this.session),
      (entry) => entry.cancel(),
    );
    for (const [place, finding] of findings.entries()) entries[place]?.show(result, finding, place);
    setText(this.#tag, recorded ? "Recorded" : simulationTag(result));
    this.#compare(result);
    const elements = entries.map((entry) => entry.element);
    setChildren(this.element, [this.#heading, this.#comparison, ...elements]);
    this.element.hidden = findings.length === 0 && !result.before;
    if (hadFocus && result.before) this.#comparison.querySelector("button")?.focus();
  }

  cancel(): void {
    for (const entry of this.#entries.values()) entry.cancel();
    this.#entries.clear();
  }

  #compare({ before, overview }: Result): void {
    this.#comparison.hidden = !before;
    if (!before) return;
    const figures = keyFigures(overview.account.figures, before.result.overview.account.figures);
    this.#comparison.replaceChildren(
      make("p", {}, make("strong", {}, `Applied: ${before.remedy}`)),
      make("dl", { class: "figures" }, ...figures),
      button("Take it back", () => this.session.set(before.result.state)),
    );
  }
}
