// Giving a round another name wherever its job mentions it.

import type { Patch } from "../worker/protocol.ts";

const IN_A_ROUND = ["reads", "after"];
const IN_A_PIN = ["reads", "producer", "release_after"];

/** `owner` has the `job`, which has not been checked. */
export function renamingMentions(owner: unknown, from: unknown, to: unknown): Patch[] {
  const inValue = (value: unknown, path: string): Patch[] => {
    if (Array.isArray(value)) return value.flatMap((it, place) => inValue(it, `${path}[${place}]`));
    return value !== undefined && value === from ? [[path, to]] : [];
  };
  const inList = (list: unknown, path: string, fields: string[]): Patch[] =>
    (Array.isArray(list) ? list : []).flatMap((item, place) => [
      ...fields.flatMap((field) => inValue(item?.[field], `${path}[${place}].${field}`)),
      ...inList(item?.rounds, `${path}[${place}].rounds`, fields),
    ]);
  const { rounds, pins } = Object(Object(owner).job);
  return [...inList(rounds, "job.rounds", IN_A_ROUND), ...inList(pins, "job.pins", IN_A_PIN)];
}
