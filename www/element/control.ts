// One field's control, as the Rust table of fields describes it.

import type { Control, Input } from "../worker/protocol.ts";
import { make, setChildren, setText } from "./dom.ts";
import type { Session } from "./session.ts";
import { TypedBox } from "./typing.ts";

type Slider = Extract<Input, { type: "slider" | "stops" }>;

let lastId = 0;

export class ControlRow {
  readonly #id = `control-${++lastId}`;
  readonly #label = make("label", { for: this.#id });
  readonly #unit = make("span", { class: "unit" });
  readonly #setting = make("code", { class: "setting" });
  readonly #text = make("input", {
    id: this.#id,
    type: "text",
    spellcheck: "false",
    placeholder: "none",
  });
  readonly #range = make("input", { type: "range" });
  readonly #select = make("select", { id: this.#id });
  readonly #checkbox = make("input", { id: this.#id, type: "checkbox" });
  readonly element: HTMLElement;
  #control: Control | undefined;
  /** The slider's scale. It holds still during a drag, though the run that sets it changes. */
  #scale: Slider | undefined;
  #dragging = false;
  readonly #box: TypedBox;

  constructor(
    readonly path: string,
    readonly session: Session,
  ) {
    this.element = make("div", { class: "control", "data-path": path });
    const send = (value: unknown): void => session.enter([[path, value]], String(value ?? ""));
    this.#box = new TypedBox(this.#text, (text) => send(typedValue(text)));
    this.#range.addEventListener("input", () => send(this.#sliderValue()));
    this.#range.addEventListener("pointerdown", () => this.#drag());
    this.#select.addEventListener("change", () => {
      const input = this.#control?.input;
      if (input?.type === "choice") send(input.choices[this.#select.selectedIndex]?.[0] ?? null);
    });
    this.#checkbox.addEventListener("change", () => {
      const input = this.#control?.input;
      if (input?.type === "toggle") send(this.#checkbox.checked ? input.on : input.off);
    });
  }

  get #refused(): string | undefined {
    return this.session.editing.refusedText(this.path);
  }

  showRefusal(): void {
    this.#text.ariaInvalid = String(this.#refused !== undefined);
  }

  show(control: Control): void {
    this.#control = control;
    const { input } = control;
    setText(this.#label, control.label);
    setText(this.#unit, control.unit);
    setText(this.#setting, control.setting);
    this.element.dataset.input = input.type;
    if (input.type === "slider" || input.type === "stops") {
      this.#box.show(control.text, this.#refused);
      // Wide enough for any value of its kind, so that it holds still during a drag.
      this.#text.classList.toggle("short", /^\d{0,5}$/.test(control.text) && control.text !== "");
      this.#showSlider(control, input);
      setChildren(this.element, [this.#label, this.#text, this.#unit, this.#range, this.#setting]);
    } else if (input.type === "choice") {
      const labels = input.choices.map(([, label]) => label);
      if (String(labels) !== String([...this.#select.options].map((option) => option.text))) {
        this.#select.replaceChildren(...labels.map((label) => new Option(label)));
      }
      this.#select.selectedIndex = input.choices.findIndex(([value]) => value === control.value);
      setChildren(this.element, [this.#label, this.#select, this.#setting]);
    } else {
      this.#checkbox.checked = control.value === true;
      setChildren(this.element, [this.#label, this.#checkbox, this.#setting]);
    }
  }

  #showSlider(control: Control, slider: Slider): void {
    const range = this.#range;
    range.ariaLabel = control.label;
    range.ariaValueText = `${control.text} ${control.unit}`;
    if (this.#dragging) return;
    this.#scale = slider;
    const value = Number(control.value);
    if (slider.type === "stops") {
      Object.assign(range, { min: 0, max: slider.values.length - 1, step: 1 });
      range.valueAsNumber = slider.values.indexOf(value);
    } else {
      Object.assign(range, { min: slider.min, max: slider.max, step: slider.step });
      range.valueAsNumber = value;
    }
  }

  #sliderValue(): number | undefined {
    const position = this.#range.valueAsNumber;
    return this.#scale?.type === "stops" ? this.#scale.values[position] : position;
  }

  #drag(): void {
    this.#dragging = true;
    const ended = new AbortController();
    const end = (): void => {
      ended.abort();
      this.#dragging = false;
    };
    for (const type of ["pointerup", "pointercancel"]) {
      window.addEventListener(type, end, { signal: ended.signal, capture: true });
    }
  }
}

/** The model reads units itself. An empty box goes back to the default. */
function typedValue(text: string): unknown {
  if (text === "") return null;
  return /^\d+(\.\d+)?$/.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}
