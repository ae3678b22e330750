// A run's findings with their evidence, and remedies that are simulated on request.

import type { FindingReport as Finding, Remedies, Report } from "../worker/protocol.ts";
import { consult } from "./consulting.ts";
import { button, keep, make, onceButton, setChildren, setText, table } from "./dom.ts";
import { problemOf } from "./failure.ts";
import { type Result, unchangedLog } from "./result.ts";
import type { Session } from "./session.ts";
import { snippet } from "./snippet.ts";
import { keyFigures, simulationTag } from "./summary.ts";

class FindingEntry {
  readonly #title = make("summary", { class: "name" });
  readonly #explanation = make("p");
  readonly #fix = make("div", { class: "fix" });
  readonly #evidence = make("dl", { class: "figures" });
  readonly #deductions = make("ul");
  readonly #try = button("Try remedies", () => void this.#tryRemedies());
  readonly #remedies = make("div", { class: "remedies", "aria-live": "polite" });
  readonly element = make(
    "details",
    { class: "entry" },
    this.#title,
    make(
      "div",
      { class: "told" },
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
    ),
  );
  #subject: { result: Result; place: number } | undefined;
  #trying: AbortController | undefined;

  constructor(readonly session: Session) {}

  /** `isHeadline` says that its title and its explanation stand above. */
  show(result: Result, finding: Finding, place: number, isHeadline: boolean): void {
    const { state: shown, words } = this.#subject?.result ?? {};
    const sameRun = shown?.source === result.state.source && shown.patches === result.state.patches;
    this.#subject = { result, place };
    this.element.dataset.finding = finding.id;
    setText(this.#title, finding.title);
    setText(this.#explanation, finding.explanation);
    this.element.classList.toggle("headlined", isHeadline);
    // A log has many findings, so all but its first wait to be opened.
    if (isHeadline || shown?.source !== result.state.source)
      this.element.open = place === 0 || !result.overview.provenance;
    this.#fix.hidden = !finding.fix;
    const remedy = { result, remedy: finding.title };
    const apply = onceButton("Simulate this", () => this.session.patch(finding.patches, remedy));
    this.#fix.replaceChildren(
      make("p", {}, finding.fix ?? ""),
      ...snippet(finding.lines, "\n", "the code"),
      ...(finding.patches.length > 0 ? [apply] : []),
    );
    const evidence = finding.evidence.map(({ label, text }) => ({ label, value: text }));
    this.#evidence.replaceChildren(...keyFigures(evidence));
    const line = (lead: string) => (text: string) => make("li", {}, make("b", {}, lead), text);
    this.#deductions.replaceChildren(
      ...finding.rules_out.map(line("Ruled out: ")),
      ...finding.leaves_open.map(line("Left open: ")),
    );
    if (sameRun && words === result.words) return;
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
      const { worker, subject } = consult(result.state, result.job.patches);
      const remedies = await worker.call("remedies", [subject, place], { signal });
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
      if (row.how) line.firstElementChild?.append(make("small", {}, row.how));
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
  readonly #title = make("span");
  readonly #heading = make("p", { class: "heading" }, this.#title, this.#tag);
  readonly #comparison = make("div", { class: "comparison", role: "status", hidden: "" });
  readonly #entries = new Map<string, FindingEntry>();
  #source: Blob | undefined;

  constructor(readonly session: Session) {}

  /** `whole` is the report with its fixes, once that has come. */
  show(result: Result, whole?: Report): void {
    const isOfThisLog = result.overview.provenance && result.state.source === this.#source;
    this.#source = result.state.source;
    this.#compare(result);
    // What is on show stays until then, so that the page does not jump twice.
    this.element.toggleAttribute("inert", Boolean(isOfThisLog) && !whole && !result.before);
    if (isOfThisLog && !whole) return;
    const hadFocus = this.element.matches(":focus-within");
    const recorded = unchangedLog(result)?.summary;
    const report = whole ?? recorded?.report ?? result.overview.report;
    const findings = report.what_if_findings ?? report.findings;
    const leads = (recorded?.recorded ?? result.overview.account).fate !== null;
    const entries = keep(
      this.#entries,
      findings.map(({ id, cause, job }) => `${id} ${cause} ${job ?? ""}`),
      () => new FindingEntry(this.session),
      (entry) => entry.cancel(),
    );
    for (const [place, finding] of findings.entries()) {
      entries[place]?.show(result, finding, place, leads && place === 0);
    }
    setText(this.#title, leads ? "What to do" : "Findings");
    setText(this.#tag, leads ? "" : recorded ? "Recorded" : simulationTag(result));
    const elements = entries.map((entry) => entry.element);
    setChildren(this.element, [this.#heading, this.#comparison, ...elements]);
    this.element.hidden = findings.length === 0 && !result.before;
    if (hadFocus && result.before) this.#comparison.querySelector("button")?.focus();
  }

  cancel(): void {
    for (const entry of this.#entries.values()) entry.cancel();
    this.#entries.clear();
    this.#source = undefined;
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
