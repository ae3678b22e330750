// The names in a scenario: changing one everywhere, and leaving them all out.

import type { Patch } from "../worker/protocol.ts";

type Kind = "round" | "pin" | "operator" | "job" | "group";

/** The fields that name something declared elsewhere. */
const REFERENCES = new Map<string, Kind>([
  ["reads", "round"],
  ["after", "round"],
  ["producer", "round"],
  ["release_after", "round"],
  ["uses", "pin"],
  ["group", "group"],
]);
/** The lists whose items declare a name. */
const DECLARATIONS = new Map<string, Kind>([
  ["rounds", "round"],
  ["pins", "pin"],
  ["operators", "operator"],
  ["jobs", "job"],
  ["groups", "group"],
]);
const IMPORTED_NAME = /^((stage|rdd) [\d.]+|map|reduce)$/;
const FREE_TEXT = ["name", "description", "$schema"];

/** Calls back for each field of each object, with the object and the name of the list it is in. */
function eachField(json: unknown, visit: (field: Field) => void, path = "", list = ""): void {
  if (typeof json !== "object" || json === null) return;
  if (Array.isArray(json)) {
    for (const [index, item] of json.entries()) {
      if (typeof item === "object") eachField(item, visit, `${path}[${index}]`, list);
    }
    return;
  }
  const owner = json as Record<string, unknown>;
  for (const [key, value] of Object.entries(owner)) {
    const field = { owner, key, value, list, path: path ? `${path}.${key}` : key };
    visit(field);
    eachField(value, visit, field.path, key);
  }
}

interface Field {
  owner: Record<string, unknown>;
  key: string;
  value: unknown;
  list: string;
  path: string;
}

/** Patches that make every mention of a round follow it to its new name. */
export function renamingMentions(scenario: unknown, from: unknown, to: unknown): Patch[] {
  const patches: Patch[] = [];
  eachField(scenario, ({ key, value, path }) => {
    if (REFERENCES.get(key) !== "round") return;
    if (value === from) patches.push([path, to]);
    for (const [place, name] of Array.isArray(value) ? value.entries() : []) {
      if (name === from) patches.push([`${path}[${place}]`, to]);
    }
  });
  return patches;
}

/** Takes a good scenario's plain JSON. Numbers all that it names, and drops its prose. */
export function withoutNames(text: string): {
  text: string;
  rounds: Map<unknown, string>;
  groups: Map<unknown, string>;
} {
  const scenario: unknown = JSON.parse(text);
  const names = {
    round: new Map<unknown, string>(),
    pin: new Map(),
    operator: new Map(),
    job: new Map(),
    group: new Map(),
  };
  const numbered = (kind: Kind, name: unknown): string => {
    // An import's own names tell nothing, and what it says of its log uses them.
    if (IMPORTED_NAME.test(String(name))) names[kind].set(name, String(name));
    // A loop's turns are told apart by a space and a number, so these names have no space.
    if (!names[kind].has(name)) names[kind].set(name, `${kind}-${names[kind].size + 1}`);
    return names[kind].get(name);
  };
  const callSites = new Set<unknown>();
  eachField(scenario, ({ owner, key, value, list }) => {
    if (key === "description") callSites.add(value);
    const kind = key === "name" ? DECLARATIONS.get(list) : undefined;
    if (kind) owner[key] = numbered(kind, value);
    else if (FREE_TEXT.includes(key)) delete owner[key];
  });
  eachField(scenario, ({ owner, key, value, list }) => {
    if (list === "assumptions" && key === "text") {
      owner[key] = String(value).replace(/ \(([^()]*)\)/g, (aside, words) =>
        callSites.has(words) ? "" : aside,
      );
    }
    const kind = REFERENCES.get(key);
    if (!kind || value === null) return;
    owner[key] = Array.isArray(value)
      ? value.map((name) => numbered(kind, name))
      : numbered(kind, value);
  });
  return { text: JSON.stringify(scenario), rounds: names.round, groups: names.group };
}
