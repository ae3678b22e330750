// The entry point of dist/embed.js: one element for an iframe, with its attributes in the address.

import { make } from "../element/dom.ts";
import { LinkError, unpack } from "./link.ts";
import { notify, part } from "./shell.ts";
import { attributesOf } from "./snippet.ts";

/** Not `src`: an address should not be able to make this page fetch anything. */
const ATTRIBUTES = "lesson view controls set at deadline round group worker plots words".split(" ");

async function show(): Promise<void> {
  const parameters = new URLSearchParams(location.hash.slice(1));
  document.documentElement.dataset.theme = parameters.get("theme") ?? "";
  const isLesson = parameters.get("view") === "lesson";
  const explorer = document.createElement(isLesson ? "piecework-lesson" : "piecework-explorer");
  for (const [name, value] of parameters) {
    if (ATTRIBUTES.includes(name)) explorer.setAttribute(name, value);
  }
  const packed = parameters.get("scenario");
  try {
    if (packed !== null) {
      const snapshot = await unpack(packed);
      const { text, patches } = snapshot;
      for (const [name, value] of Object.entries(attributesOf(snapshot))) {
        if (!parameters.has(name)) explorer.setAttribute(name, value);
      }
      explorer.append(make("script", { type: "application/json" }, text));
      const overrides = patches.map(([path, value]) => `${path}=${JSON.stringify(value)}`);
      explorer.setAttribute("set", [...overrides, parameters.get("set") ?? ""].join(" "));
    }
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    notify(`${error.message} Here is the opening example instead.`);
  }
  part("#page").replaceChildren(explorer);
}

addEventListener("hashchange", () => location.reload());
void show();
