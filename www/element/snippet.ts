// Code or settings, with a button that copies them.

import { button, make } from "./dom.ts";

const MARK_MS = 1500;

/** Nothing, if there are no parts. A line breaks only between them. */
export function snippet(parts: string[], separator: string, label: string): HTMLElement[] {
  if (parts.length === 0) return [];
  const code = make("code", {}, ...parts.flatMap((part) => [make("span", {}, part), separator]));
  const copy = button("Copy", () => void copyText(code, copy), { "aria-label": `Copy ${label}` });
  return [make("div", { class: "snippet" }, code, copy)];
}

/** Where the browser does not allow it, the text is selected for the visitor to copy. */
async function copyText(source: HTMLElement, copy: HTMLElement): Promise<void> {
  try {
    await navigator.clipboard.writeText(source.textContent.trim());
    copy.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(source);
    copy.textContent = "Selected";
  }
  setTimeout(() => copy.replaceChildren("Copy"), MARK_MS);
}
