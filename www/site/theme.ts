// The entry point of dist/theme.js, which runs before the first paint so that nothing flashes.

const KEY = "piecework-theme";
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Storage throws where the visitor has blocked it. The choice then lasts for this visit. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

function isDark(): boolean {
  return root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
}

function showChoice(): void {
  document.getElementById("theme")?.setAttribute("aria-pressed", String(isDark()));
}

function toggle(): void {
  const theme = isDark() ? "light" : "dark";
  root.dataset.theme = theme;
  withStorage((storage) => storage.setItem(KEY, theme));
  showChoice();
}

withStorage((storage) => {
  root.dataset.theme = storage.getItem(KEY) ?? "";
});
systemIsDark.addEventListener("change", showChoice);
document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme")?.addEventListener("click", toggle);
  showChoice();
});
