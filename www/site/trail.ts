// Keeps the address and the browser's history in step with the explorer.

import { GESTURE_MS } from "../element/history.ts";
import type { State } from "../element/state.ts";
import { LinkError, pack, SCENARIO, type Snapshot, unpack } from "./link.ts";
import { type Place, placeOf, snapshotOf } from "./place.ts";
import { notify } from "./shell.ts";

export const HOME = "#/";
/** Stands for a scenario that only this tab's history holds. */
const LOCAL = `${SCENARIO}local`;

/** Browsers refuse a page that rewrites its address much more often. */
const REST_MS = 350;
const MOST_REMEMBERED = 50;

interface Entry {
  id: string;
  /** Set where the address cannot hold it. */
  snapshot?: Snapshot | undefined;
}

export function isExplorer(hash: string): boolean {
  return hash === "" || hash === HOME || hash.startsWith(SCENARIO);
}

export class Trail {
  /** Recent entries' places. Unlike an address, these keep an open log and text of any size. */
  readonly #places = new Map<string, Place>();
  #place: Place;
  #address = HOME;
  #entries = 0;
  /** Counts navigations, so that slow work can tell that it has been overtaken. */
  #visits = 0;
  #gesture = { field: "", at: 0 };
  #unwritten: "push" | "replace" | undefined;
  #writing = false;
  /** While an address is being read, results are those of the place that was left. */
  #reading = false;

  constructor(
    readonly home: Place,
    readonly onAddress: (hash: string) => void,
  ) {
    this.#place = home;
  }

  /** The place that the address stands for, unless another navigation has come meanwhile. */
  async read(): Promise<Place | undefined> {
    this.leave();
    this.#reading = true;
    const visit = this.#visits;
    const hash = location.hash || HOME;
    const entry: Entry | null = history.state;
    const returning = !entry && hash !== HOME && hash === this.#address;
    let place = this.home;
    let fault = "";
    try {
      const known = returning ? this.#place : this.#places.get(entry?.id ?? "");
      place = known ?? (hash === HOME ? this.home : await placeOf(await snapshotAt(hash, entry)));
    } catch (error) {
      if (!(error instanceof LinkError)) throw error;
      fault = `${error.message} Here is the opening example instead.`;
    }
    if (visit !== this.#visits) return undefined;
    this.#reading = false;
    notify(fault);
    this.#place = place;
    this.#setAddress(fault ? HOME : hash);
    if (returning) void this.#write("replace");
    else if (!fault) history.replaceState({ ...entry, id: this.#remember(place) }, "");
    return place;
  }

  /** Drops what is still to be written, since the entry that it was meant for has been left. */
  leave(): void {
    this.#visits += 1;
    this.#reading = false;
    this.#unwritten = undefined;
    this.#gesture = { field: "", at: 0 };
  }

  /** Notes where the visitor has got to. */
  record(place: Place, how?: "replace"): void {
    const { state, baseline } = this.#place;
    if (this.#reading || (isSame(place.state, state) && place.baseline === baseline)) return;
    const gesture = { field: changedFields(state, place.state), at: performance.now() };
    const continues =
      gesture.field === this.#gesture.field && gesture.at - this.#gesture.at < GESTURE_MS;
    this.#gesture = gesture;
    this.#place = place;
    if (!isExplorer(location.hash)) return;
    notify("");
    void this.#write(how ?? (continues ? "replace" : "push"));
  }

  async #write(how: "push" | "replace"): Promise<void> {
    if (this.#unwritten !== "push") this.#unwritten = how;
    if (this.#writing) return;
    this.#writing = true;
    try {
      while (this.#unwritten) {
        await this.#writeEntry(this.#unwritten);
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
    } finally {
      this.#writing = false;
    }
  }

  async #writeEntry(how: "push" | "replace"): Promise<void> {
    this.#unwritten = undefined;
    const [place, visit] = [this.#place, this.#visits];
    const snapshot = await snapshotOf(place);
    const packed = snapshot && (await pack(snapshot));
    if (visit !== this.#visits) return;
    if (how === "replace") this.#places.delete(history.state?.id);
    const entry: Entry = { id: this.#remember(place), snapshot: packed ? undefined : snapshot };
    this.#setAddress(packed ? SCENARIO + packed : LOCAL);
    history[`${how}State`](entry, "", this.#address);
  }

  #setAddress(hash: string): void {
    this.#address = hash;
    this.onAddress(hash);
  }

  #remember(place: Place): string {
    const id = `${performance.timeOrigin} ${++this.#entries}`;
    this.#places.set(id, place);
    const [oldest = ""] = this.#places.keys();
    if (this.#places.size > MOST_REMEMBERED) this.#places.delete(oldest);
    return id;
  }
}

async function snapshotAt(hash: string, entry: Entry | null): Promise<Snapshot> {
  if (hash !== LOCAL) return unpack(hash.slice(SCENARIO.length));
  if (entry?.snapshot) return entry.snapshot;
  throw new LinkError("That job was too large for a link, so it has to be opened from its file.");
}

function isSame(one: State, other: State): boolean {
  return (["source", "patches", "options", "views"] as const).every(
    (key) => one[key] === other[key],
  );
}

function changedFields(before: State, after: State): string {
  if (before.source !== after.source) return "source";
  const earlier = new Set(before.patches);
  return JSON.stringify(after.patches.filter((patch) => !earlier.has(patch)).map(([path]) => path));
}
