/** The few things last used. WebAssembly objects are freed as they drop out. */
export class Recent<Item extends { free(): void }> {
  #items = new Map<string, Item>();

  constructor(readonly capacity: number) {}

  get(key: unknown, create: () => Item): Item {
    const name = JSON.stringify(key);
    const item = this.#items.get(name) ?? this.#createWithin(create);
    this.#items.delete(name);
    this.#items.set(name, item);
    return item;
  }

  /** Makes room first, so that memory never holds more than `capacity`. */
  #createWithin(create: () => Item): Item {
    for (const [name, oldest] of this.#items) {
      if (this.#items.size < this.capacity) break;
      this.#items.delete(name);
      oldest.free();
    }
    return create();
  }
}
