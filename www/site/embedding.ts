// The dialog that hands out a figure for someone else's page.

import { button, download, make } from "../element/dom.ts";
import { sessionOf } from "../element/explorer.ts";
import type { Result } from "../element/result.ts";
import type { Session } from "../element/session.ts";
import { Clipping, checkbox, showDialog } from "./dialog.ts";
import { contents, Handout, type Ready } from "./handout.ts";
import { saveScenario } from "./job-text.ts";
import type { Snapshot } from "./link.ts";
import {
  type Attributes,
  attributesOf,
  elementSnippet,
  frameSnippet,
  inlineScript,
  isHosted,
  isLoopback,
  MOST_INLINE_CHARACTERS,
  narrowed,
  SETTINGS,
} from "./snippet.ts";

/** A frame cannot grow, so it is made tall enough for a phone, and for a sentence to gain a line. */
const PHONE_WIDTH = 320;
const SPARE_HEIGHT = 64;
const WHOLE_EXPLORER_HEIGHT = 900;

export function showEmbedding(session: Session, result: Result): void {
  const handout = new Handout(result, session);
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
  const themes = [
    new Option("As the page around it", ""),
    new Option("Light", "light"),
    new Option("Dark", "dark"),
  ];
  const theme = make("select", {}, ...themes);
  const chosen = new Set<string>();

  const show = (ready?: Ready): void => {
    const whole = view.value === "all";
    controls.hidden = whole;
    text = ready?.snapshot.text ?? "";
    file.hidden = text.length <= MOST_INLINE_CHARACTERS;
    for (const clipping of [element, frame]) clipping.show(undefined);
    preview.replaceChildren();
    if (!ready) return;
    const shown = narrowed(ready.snapshot, view.value);
    const attributes = {
      view: view.value,
      ...(!whole && chosen.size > 0 && { controls: [...chosen].join(",") }),
      ...(theme.value && { theme: theme.value }),
      ...(session.words && { words: session.words }),
    };
    const added = shown.views.length > 0 ? ["the plots that you added"] : [];
    note.textContent = contents(session, shown.options, ...added);
    element.show(elementSnippet(text, { ...attributes, ...attributesOf(shown) }));
    const showFrame = (height: number): void =>
      frame.show(
        ready.packed && isHosted() ? frameSnippet(ready.packed, attributes, height) : undefined,
      );
    if (whole) showFrame(WHOLE_EXPLORER_HEIGHT);
    else showPreview(preview, shown, attributes, showFrame);
  };
  const refresh = (): void => void handout.prepare(show);
  const controls = controlChoices(result, chosen, refresh);
  const menus = Object.entries({ Figure: view, Theme: theme }).map(([label, menu]) => {
    menu.addEventListener("change", refresh);
    return make("label", { class: "menu" }, make("span", {}, label), menu);
  });
  const snippets = [file, ...scriptOffer(), element.element, frame.element];
  showDialog("Embed this", ...menus, controls, preview, note, handout.choice(refresh), ...snippets);
  refresh();
}

/** Away from a hosted site, there is no address from which a page could load the element. */
function scriptOffer(): HTMLElement[] {
  const script = inlineScript;
  if (isLoopback()) {
    const words = `These load Piecework from ${location.host}, which only this machine can reach. Before you publish them, put a copy of it on your site and write that address instead.`;
    return [make("p", { class: "hint" }, words)];
  }
  if (!script) return [];
  const save = (): void => download("piecework.js", script, "text/javascript");
  const words = "The snippet needs the element's script beside your page. ";
  return [make("p", {}, words, button("Save piecework.js", save))];
}

/** Shows the figure as readers will see it, and tells how tall a frame it needs once it is drawn. */
function showPreview(
  place: HTMLElement,
  { text, options }: Snapshot,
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
      Object.keys(SETTINGS).findLast((kind) => SETTINGS[kind]?.some((it) => it === name)) ?? "",
  );
  menu.value = ["all", "cluster", ...tuned, ...state.views].findLast(offered) ?? "all";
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
