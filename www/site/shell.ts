// The fixed parts of the site's pages.

export function part(selector: string): HTMLElement {
  const element = document.querySelector<HTMLElement>(selector);
  if (!element) throw new Error(`The page has no ${selector}.`);
  return element;
}

/** Shows a message above the page. Empty text takes it away. */
export function notify(text: string): void {
  part("#notice").textContent = text;
}
