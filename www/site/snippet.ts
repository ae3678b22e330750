// The markup that puts a scenario in someone else's page.

import type { PlotOptions } from "../element/state.ts";
import type { Snapshot } from "./link.ts";

/** Larger scenarios go in a file beside the host page. */
export const MOST_INLINE_CHARACTERS = 50_000;

/** Where the site is one file, this script itself, which defines the element in any page. */
export const inlineScript = document.currentScript?.textContent;

export function isHosted(): boolean {
  return !inlineScript && location.protocol !== "file:";
}

export type Attributes = Record<string, string>;

/** Whether this site's address would lead anyone else to their own machine. */
export function isLoopback(): boolean {
  return isHosted() && /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(location.hostname);
}

/** The settings that each plot heeds. The whole explorer heeds them all. */
export const SETTINGS: Record<string, (keyof PlotOptions)[] | undefined> = {
  cluster: ["at"],
  risk: ["deadline"],
  workers: ["deadline"],
  pieces: ["round"],
  remaining: ["round"],
  share: ["group"],
  memory: ["worker"],
};

/** What one view of it shows. */
export function narrowed(snapshot: Snapshot, view: string): Snapshot {
  const heeds = (name: string): boolean =>
    view === "all" || Boolean(SETTINGS[view]?.some((it) => it === name));
  const options = Object.entries(snapshot.options).filter(
    ([name, value]) => value != null && heeds(name),
  );
  return {
    ...snapshot,
    options: Object.fromEntries(options),
    views: view === "all" ? snapshot.views : [],
  };
}

/** All that a link holds besides its job, as the element takes it. */
export function attributesOf({ options, views }: Snapshot): Attributes {
  const all = Object.entries({ ...options, plots: views.join() || undefined });
  return Object.fromEntries(
    all.flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]])),
  );
}

/** Where this site's file is, or only its name where there is no such file on the web. */
function addressOf(name: string): string {
  return isHosted() ? new URL(name, location.href).href : name;
}

function markup(attributes: Attributes): string {
  const escaped = (text: string): string =>
    text.replace(/[&"<]/g, (it) => `&#${it.charCodeAt(0)};`);
  return Object.entries(attributes)
    .map(([name, value]) => ` ${name}="${escaped(value)}"`)
    .join("");
}

/** `json` has no comments. The div keeps a Markdown host from reading it as prose. */
export function elementSnippet(json: string, attributes: Attributes): string {
  const inline = json.length <= MOST_INLINE_CHARACTERS;
  const child = ['<script type="application/json">', json.replaceAll("<", "\\u003c"), "</script>"];
  return [
    `<script${markup({ src: addressOf("piecework.js") })} defer></script>`,
    "<div>",
    `<piecework-explorer${markup(inline ? attributes : { src: "scenario.json", ...attributes })}>`,
    ...(inline ? child : []),
    "</piecework-explorer>",
    "</div>",
  ].join("\n");
}

export function frameSnippet(packed: string, attributes: Attributes, pixels: number): string {
  const parameters = new URLSearchParams({ ...attributes, scenario: packed });
  const src = `${addressOf("embed.html")}#${parameters}`;
  const height = String(pixels);
  return `<iframe${markup({ title: "Piecework", width: "100%", height, loading: "lazy", src })}></iframe>`;
}
