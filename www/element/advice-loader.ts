// Gives a scenario from a log its advice. The site fetches that code only then.

import { AdvicePanel } from "./advice.ts";
import type { Consultation } from "./advice-search.ts";
import { make } from "./dom.ts";
import { loadReader } from "./module.ts";
import { background, Pool, problemOf } from "./pool.ts";
import { fetchPart } from "./script.ts";
import type { Result, Session } from "./session.ts";
import { jobOf } from "./state.ts";

/** Written in by the bundler, which then drops the branch that is not taken. */
declare const FIRST_MODULE: "opening" | "simulator";

async function loadPanel(): Promise<typeof AdvicePanel> {
  return FIRST_MODULE === "opening"
    ? (await fetchPart<typeof import("./advice.ts")>("advice.js")).AdvicePanel
    : AdvicePanel;
}

function consult({ state: { source, log } }: Result): Consultation {
  const job = jobOf({ source, patches: [] });
  const reader = log?.reader ?? new Pool(1, loadReader);
  const close = (): void => void (log || reader.close());
  return { subject: log?.choice ?? job, job, reader, runner: background, close };
}

export class AdviceLoader {
  readonly element = make("div", { class: "advice", hidden: "" });
  #loading: Promise<void> | undefined;
  #panel: AdvicePanel | undefined;
  #result: Result | undefined;

  constructor(readonly session: Session) {}

  show(result: Result): void {
    this.#result = result.overview.provenance ? result : undefined;
    this.element.hidden = !this.#result;
    if (!this.#result) this.close();
    else if (this.#panel) this.#panel.show(result);
    else this.#loading ??= this.#load();
  }

  close(): void {
    this.#result = undefined;
    this.#panel?.close();
  }

  async #load(): Promise<void> {
    try {
      const Panel = await loadPanel();
      const root = this.element.getRootNode() as ShadowRoot;
      if (!this.#result) return;
      this.#panel = new Panel({ session: this.session, root, consult, problemOf });
      this.element.replaceChildren(...this.#panel.parts);
      this.#panel.show(this.#result);
    } catch (error) {
      this.element.replaceChildren(problemOf(error)?.message ?? "");
    } finally {
      this.#loading = undefined;
    }
  }
}
