// Building the DOM without markup, so that a user's text can only ever be text.

type Child = Node | string;

/** Makes an element with these attributes and children. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(
  label: string,
  onClick: () => void,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const element = make("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** A button that ignores the second click of a double click, by when it may mean something else. */
export function onceButton(label: string, onClick: () => void): HTMLButtonElement {
  const element = make("button", { type: "button" }, label);
  element.addEventListener("click", (event) => event.detail < 2 && onClick());
  return element;
}

/** Leaves equal text alone, so that a live region does not repeat itself. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Makes these the children, moving as few as it can: a moved element loses focus and pointer. */
export function setChildren(parent: Element, children: Element[]): void {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    const present = parent.children[index] ?? null;
    if (present !== child) parent.insertBefore(child, present);
  });
}

/** Keeps one part for each key in use, and returns them in the keys' order. */
export function keep<Part>(
  parts: Map<string, Part>,
  keys: string[],
  create: (key: string) => Part,
  discard?: (part: Part) => void,
): Part[] {
  for (const [key, part] of parts) {
    if (keys.includes(key)) continue;
    parts.delete(key);
    discard?.(part);
  }
  return keys.map((key) => {
    const part = parts.get(key) ?? create(key);
    parts.set(key, part);
    return part;
  });
}

/** A table whose first row holds the headings. */
export function table([headings = [], ...rows]: string[][], caption: string): HTMLElement {
  const head = make("tr", {}, ...headings.map((text) => make("th", { scope: "col" }, text)));
  const body = rows.map((row) => make("tr", {}, ...row.map((text) => make("td", {}, text))));
  return make(
    "div",
    { class: "table", tabindex: "0", role: "group", "aria-label": caption },
    make("table", {}, make("thead", {}, head), make("tbody", {}, ...body)),
  );
}

/** Runs the action for this key, if there is one, and keeps the key from the host page. */
export function handleKey(event: KeyboardEvent, actions: Record<string, () => void>): void {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

export function download(name: string, content: BlobPart, type: string): void {
  const address = URL.createObjectURL(new Blob([content], { type }));
  make("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
