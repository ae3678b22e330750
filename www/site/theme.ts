// The entry point of dist/theme.js, which runs before the first paint so that nothing flashes.

import { recall, store } from "./storage.ts";

const KEY = "piecework-theme";
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Storage throws where the visitor has blocked it. The choice then lasts for this visit. */

function isDark(): boolean {
  return root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
}

function showChoice(): void {
  document.getElementById("theme")?.setAttribute("aria-pressed", String(isDark()));
}

function toggle(): void {
  const theme = isDark() ? "light" : "dark";
  root.dataset.theme = theme;
  store(KEY, theme);
  showChoice();
}

root.dataset.theme = recall(KEY) ?? "";
systemIsDark.addEventListener("change", showChoice);
document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme")?.addEventListener("click", toggle);
  showChoice();
});
