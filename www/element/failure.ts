// The ways in which work can fail, and the words for each.

import type { Problem } from "../worker/protocol.ts";

/** Input that the model refused. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.path ? `${problem.path}: ${problem.message}` : problem.message);
  }
}

/** A task that killed two workers in a row. */
export class Crash extends Error {}

export function cancelled(): DOMException {
  return new DOMException("Cancelled", "AbortError");
}

/** Work that was only cancelled has no problem. */
export function problemOf(error: unknown): Problem | undefined {
  if (error instanceof Refusal) return error.problem;
  if (error instanceof DOMException && error.name === "AbortError") return undefined;
  const cause = error instanceof Error ? error.message : String(error);
  if (!(error instanceof Crash)) return { path: "", message: cause };
  return { path: "", message: `This stopped its worker twice (${cause}). It may be too large.` };
}
