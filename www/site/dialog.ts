// The parts that the dialogs for sharing and embedding have in common.

import { button, make } from "../element/dom.ts";

/** Shows a modal dialog, which is thrown away when it closes or the visitor goes back. */
export function showDialog(title: string, ...content: HTMLElement[]): void {
  const dialog = make("dialog", { "aria-label": title });
  const header = make("div", { class: "dialog-head" }, make("h2", {}, title));
  header.append(button("Close", () => dialog.close()));
  dialog.append(header, ...content);
  const close = (): void => dialog.close();
  addEventListener("popstate", close);
  dialog.addEventListener("close", () => {
    removeEventListener("popstate", close);
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
}

export function checkbox(label: string, onChange: (on: boolean) => void, on = false): HTMLElement {
  const input = make("input", { type: "checkbox" });
  input.checked = on;
  input.addEventListener("change", () => onChange(input.checked));
  return make("label", { class: "check" }, input, label);
}

/** Text to take away, with a button that copies it. */
export class Clipping {
  readonly #text: HTMLTextAreaElement;
  readonly #status = make("span", { role: "status", class: "hint" });
  readonly element: HTMLElement;

  constructor(label: string, action: string, rows: number) {
    this.#text = make("textarea", { readonly: "", rows: String(rows) });
    this.element = make(
      "div",
      { class: "clipping", hidden: "" },
      make("label", {}, make("span", {}, label), this.#text),
      make(
        "div",
        { class: "actions" },
        button(action, () => void this.#copy()),
        this.#status,
      ),
    );
  }

  show(text: string | undefined): void {
    this.#text.value = text ?? "";
    this.#status.textContent = "";
    this.element.hidden = text === undefined;
  }

  async #copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.#text.value);
      this.#status.textContent = "Copied.";
    } catch {
      this.#text.select();
      this.#status.textContent = "The browser did not allow that. The text is selected: copy it.";
    }
  }
}
