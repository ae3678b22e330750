// The workers that simulate, which every element on the page shares.

import type { Simulator } from "../worker/simulator.ts";
import { clamp } from "./dom.ts";
import { loadSimulator } from "./module.ts";
import { Pool } from "./pool.ts";

/** Runs and their figures have a worker to themselves, so that no long sweep holds them up. */
export const foreground = new Pool<Simulator>(1, loadSimulator);
export const background = new Pool<Simulator>(
  clamp(navigator.hardwareConcurrency - 1, 2, 4),
  loadSimulator,
);

let users = 0;

/** Keeps the shared workers alive until the signal ends. */
export function holdWorkers(signal: AbortSignal): void {
  users += 1;
  signal.addEventListener("abort", () => {
    users -= 1;
    if (users > 0) return;
    foreground.close();
    background.close();
  });
}
