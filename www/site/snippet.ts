// The markup that puts a scenario in someone else's page.

/** Larger scenarios go in a file beside the host page. */
export const MOST_INLINE_CHARACTERS = 50_000;

export type Attributes = Record<string, string>;

/** Where this site's file is, or only its name if the site is not on the web. */
function addressOf(name: string): string {
  return location.protocol === "file:" ? name : new URL(name, location.href).href;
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

export function frameSnippet(packed: string, attributes: Attributes): string {
  const parameters = new URLSearchParams({ ...attributes, scenario: packed });
  const src = `${addressOf("embed.html")}#${parameters}`;
  const height = attributes.view === "all" ? "900" : "680";
  return `<iframe${markup({ title: "Piecework", width: "100%", height, loading: "lazy", src })}></iframe>`;
}
