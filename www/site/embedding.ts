// The dialog that hands out a figure for someone else's page.

import { button, download, make } from "../element/dom.ts";
import { sessionOf } from "../element/explorer.ts";
import type { Result } from "../element/result.ts";
import type { Session } from "../element/session.ts";
import type { PlotOptions } from "../element/state.ts";
import { Clipping, checkbox, showDialog } from "./dialog.ts";
import { contents, Handout, type Ready } from "./handout.ts";
import { saveScenario } from "./job-text.ts";
import {
  type Attributes,
  elementSnippet,
  frameSnippet,
  inlineScript,
  isHosted,
  MOST_INLINE_CHARACTERS,
} from "./snippet.ts";

/** A frame cannot grow, so it is made tall enough for a phone, and for a sentence to gain a line. */
const PHONE_WIDTH = 320;
const SPARE_HEIGHT = 64;
const WHOLE_EXPLORER_HEIGHT = 900;

/** The settings that each plot heeds. */
const SETTINGS: Record<string, (keyof PlotOptions)[] | undefined> = {
  workers: ["deadline"],
  remaining: ["round"],
  pieces: ["round"],
  memory: ["worker"],
  all: ["deadline", "round", "worker"],
};

export function showEmbedding(session: Session, result: Result): void {
  const handout = new Handout(result);
  const element = new Clipping("For a web page or Markdown", "Copy the snippet", 6);
  const frame = new Clipping("Where scripts are not allowed", "Copy the iframe", 2);
  const note = make("p", { role: "status" });
  const preview = make("div", { class: "preview", inert: "" });
  preview.addEventListener("piecework-result", (event) => event.stopPropagation());
  let text = "";
  const file = make(
    "p",
    { hidden: "" },
    "This job is large, so it goes in a file beside your page. ",
    button("Save scenario.json", () => saveScenario(text)),
  );
  const view = viewMenu(result);
  const chosen = new Set<string>();

  const show = (ready?: Ready): void => {
    const whole = view.value === "all";
    controls.hidden = whole;
    text = ready?.snapshot.text ?? "";
    file.hidden = text.length <= MOST_INLINE_CHARACTERS;
    for (const clipping of [element, frame]) clipping.show(undefined);
    preview.replaceChildren();
    if (!ready) return;
    const heeded = (SETTINGS[view.value] ?? []).map((name) => [name, ready.snapshot.options[name]]);
    const options: PlotOptions = Object.fromEntries(heeded.filter(([, value]) => value != null));
    const attributes = {
      view: view.value,
      ...(!whole && chosen.size > 0 && { controls: [...chosen].join(",") }),
    };
    note.textContent = contents(session, options);
    element.show(elementSnippet(text, { ...attributes, ...asAttributes(options) }));
    const showFrame = (height: number): void =>
      frame.show(
        ready.packed && isHosted() ? frameSnippet(ready.packed, attributes, height) : undefined,
      );
    if (whole) showFrame(WHOLE_EXPLORER_HEIGHT);
    else showPreview(preview, text, options, attributes, showFrame);
  };
  const refresh = (): void => void handout.prepare(show);
  const controls = controlChoices(result, chosen, refresh);
  view.addEventListener("change", refresh);
  const menu = make("label", { class: "menu" }, make("span", {}, "Figure"), view);
  const snippets = [file, ...scriptOffer(), element.element, frame.element];
  showDialog("Embed this", menu, controls, preview, note, handout.choice(refresh), ...snippets);
  refresh();
}

/** Away from a hosted site, there is no address from which a page could load the element. */
function scriptOffer(): HTMLElement[] {
  const script = inlineScript;
  if (!script) return [];
  const save = (): void => download("piecework.js", script, "text/javascript");
  const words = "The snippet needs the element's script beside your page. ";
  return [make("p", {}, words, button("Save piecework.js", save))];
}

function asAttributes(options: PlotOptions): Attributes {
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [name, String(value)]));
}

/** Shows the figure as readers will see it, and tells how tall a frame it needs once it is drawn. */
function showPreview(
  place: HTMLElement,
  text: string,
  options: PlotOptions,
  attributes: Attributes,
  onHeight: (height: number) => void,
): void {
  const explorer = document.createElement("piecework-explorer");
  for (const [name, value] of Object.entries(attributes)) explorer.setAttribute(name, value);
  sessionOf(explorer).open(text, { options });
  place.append(explorer);
  const drawing = new MutationObserver(() => {
    const isDrawn = explorer.shadowRoot?.querySelector("figure:not(.stale) .drawn, figure.empty");
    if (!isDrawn || !explorer.isConnected) return;
    if (explorer.shadowRoot?.querySelector("figure[aria-busy=false]")) drawing.disconnect();
    explorer.style.width = `${PHONE_WIDTH}px`;
    const height = explorer.offsetHeight;
    explorer.style.width = "";
    onHeight(Math.ceil((height + SPARE_HEIGHT) / 10) * 10);
  });
  if (explorer.shadowRoot)
    drawing.observe(explorer.shadowRoot, { subtree: true, attributes: true });
}

function viewMenu({ overview, state }: Result): HTMLSelectElement {
  const views = [...overview.account.views, { kind: "all", label: "The whole explorer" }];
  const menu = make(
    "select",
    {},
    ...views.map(({ kind, label }) => make("option", { value: kind }, label)),
  );
  const offered = (kind: string): boolean => views.some((view) => view.kind === kind);
  const set = Object.entries(state.options).filter(([, value]) => value != null);
  const tuned = set.map(
    ([name]) =>
      Object.keys(SETTINGS).find((kind) => SETTINGS[kind]?.some((it) => it === name)) ?? "",
  );
  menu.value = ["all", "backlog", "timeline", ...tuned, ...state.views].findLast(offered) ?? "all";
  return menu;
}

/** Offers the controls in sight and those that were moved, and ticks the ones moved. */
function controlChoices(
  { overview, state }: Result,
  chosen: Set<string>,
  onChange: () => void,
): HTMLElement {
  const moved = new Set(state.patches.map(([path]) => path));
  const offered = [
    { folded: false, controls: overview.panel.leading },
    ...overview.panel.topics,
  ].flatMap(({ folded, controls }) => controls.filter(({ path }) => !folded || moved.has(path)));
  for (const { path } of offered) if (moved.has(path)) chosen.add(path);
  if (chosen.size === 0) chosen.add("cluster.workers");
  const boxes = offered.map(({ path, label }) => {
    const toggle = (on: boolean): void => {
      chosen[on ? "add" : "delete"](path);
      onChange();
    };
    const change = /^changes\[(\d+)/.exec(path)?.[1];
    return checkbox(
      change ? `Change ${Number(change) + 1}: ${label}` : label,
      toggle,
      chosen.has(path),
    );
  });
  return make("fieldset", {}, make("legend", {}, "Controls"), ...boxes);
}
