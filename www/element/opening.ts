// What an element opens with, from its attributes and children.

import { readDeadline, readMoment } from "#wasm";
import example from "./example.json";
import type { PlotOptions } from "./state.ts";

/** A lesson's scenario, and the attributes that it stands for unless the element has its own. */
export interface Lesson {
  text: string;
  view?: string;
  controls?: string;
}

let findLesson: (id: string) => Lesson | undefined = () => undefined;

/** Says where the `lesson` attribute finds its lessons. */
export function provideLessons(find: typeof findLesson): void {
  findLesson = find;
}

export function attribute(host: Element, name: "view" | "controls"): string | undefined {
  return host.getAttribute(name) ?? findLesson(host.getAttribute("lesson") ?? "")?.[name];
}

/** Throws the model's refusal of a time. */
export function optionsOf(host: Element): PlotOptions {
  const names = ["deadline", "round", "group", "worker", "at"];
  const [deadline, round, group, worker, at] = names.map((it) => host.getAttribute(it));
  if (worker && !/^\d{1,9}$/.test(worker)) {
    throw { path: "worker", message: "expected a worker's number, from 0" };
  }
  return {
    ...(deadline && { deadline: readDeadline(deadline) }),
    ...(round && { round }),
    ...(group && { group }),
    ...(at && { at: readMoment(at) }),
    ...(worker && { worker: Number(worker) }),
  };
}

export async function sourceOf(host: Element, signal: AbortSignal): Promise<Blob | string> {
  const id = host.getAttribute("lesson");
  if (id !== null) {
    const lesson = findLesson(id);
    if (!lesson) throw new Error(`There is no lesson named '${id}'.`);
    return lesson.text;
  }
  const address = host.getAttribute("src");
  if (address !== null) return fetchSource(address, signal);
  // MkDocs Material's instant navigation makes inline scripts anew, without their type.
  const child = host.querySelector(":scope > script:not([src])");
  return child?.textContent ?? JSON.stringify(example, null, 2);
}

async function fetchSource(address: string, signal: AbortSignal): Promise<Blob> {
  const response = await fetch(address, { signal }).catch((error: Error) => {
    signal.throwIfAborted();
    throw new Error(`Could not load ${address} (${error.message}).`);
  });
  if (!response.ok) throw new Error(`Could not load ${response.url} (status ${response.status}).`);
  return response.blob();
}
