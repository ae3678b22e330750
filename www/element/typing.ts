// Text that has been typed and not yet entered. Whatever hands out the run takes it in first.

const drafts = new Set<() => unknown>();

export function noteDraft(commit: () => unknown): void {
  drafts.add(commit);
}

export function dropDraft(commit: () => unknown): void {
  drafts.delete(commit);
}

export async function commitDrafts(): Promise<void> {
  await Promise.all([...drafts].map((commit) => commit()));
}

/** A box whose text is sent on Enter, on leaving it, or when the run is handed out. */
export class TypedBox {
  constructor(
    readonly input: HTMLInputElement | HTMLSelectElement,
    readonly send: (text: string) => void,
  ) {
    input.addEventListener("input", () => noteDraft(this.#commit));
    for (const type of ["change", "blur"]) input.addEventListener(type, this.#commit);
    // Firefox sends no change on Enter for text that was put there by anything but typing.
    input.addEventListener("keydown", (event) => {
      if ((event as KeyboardEvent).key !== "Enter") return;
      if (input.ariaInvalid === "true") noteDraft(this.#commit);
      this.#commit();
    });
  }

  /** Unfinished typing stays. What was `refused` is shown in place of the value. */
  show(text: string, refused?: string): void {
    this.input.ariaInvalid = String(refused !== undefined);
    if (!drafts.has(this.#commit)) this.input.value = refused ?? text;
  }

  readonly #commit = (): void => {
    if (drafts.delete(this.#commit)) this.send(this.input.value.trim());
  };
}
