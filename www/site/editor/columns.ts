// What the editor's tables hold: their columns, their rows, and what typing in a cell means.

import type { Patch } from "../../worker/protocol.ts";
import { renamingMentions } from "../names.ts";

/** An object of a scenario that has not been checked. */
export type Item = Record<string, unknown>;

export interface Row {
  path: string;
  item: Item;
  /** How many loops it is inside. */
  depth: number;
}

export interface Column {
  heading: string;
  /** The field's path below the row's. */
  field(item: Item): string;
  read(item: Item): string;
  write(text: string, row: Row, scenario: Item): Patch[];
  applies?(item: Item): boolean;
  placeholder?: string;
  /** For the job's first round, if that differs. */
  firstPlaceholder?: string;
  choices?(item: Item): string[];
}

/** Its title, its columns' headings and its buttons' labels are templates, which mark their nouns. */
export interface List {
  title: string;
  /** What one row is called. */
  noun: string;
  path: string;
  columns: Column[];
  rows: Row[];
  /** The items that can be appended, by the label of each one's button. */
  fresh: Record<string, Item>;
  /** The job of a pool that it belongs to. */
  owner?: { name: string; place: number };
  /** What else must change when a row goes. */
  onRemoval?(row: Row): Patch[];
}

const MOST_TIMES_TYPED = 64;
const NOTHING = "nothing";

function valueAt(item: unknown, path: string): unknown {
  return path.split(".").reduce((part, key) => (part as Item | undefined)?.[key], item);
}

/** The model reads units and names its refusals, so anything but a plain number stays text. */
function typed(text: string): unknown {
  if (text === "") return null;
  return /^-?\d{1,15}(\.\d+)?$/.test(text) ? Number(text) : text;
}

function split(text: string): string[] {
  return text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);
}

/** Splits a list of rounds at its commas, but not at those inside a round's own name. */
function roundsNamed(text: string, scenario: Item): string[] {
  const key = (name: unknown): string => split(String(name)).join();
  const names = new Map(
    rowsAt(scenario, "job.rounds").map(({ item }) => [key(item.name), item.name]),
  );
  const [words, found] = [split(text), [] as string[]];
  while (words.length > 0) {
    const longest = words.findLastIndex((_, last) => names.has(words.slice(0, last + 1).join()));
    const taken = words.splice(0, Math.max(longest, 0) + 1).join();
    found.push(String(names.get(taken) ?? taken));
  }
  return found;
}

export function column(
  heading: string,
  field: string,
  rest: Partial<Column> = {},
  parse = typed,
): Column {
  return {
    heading,
    field: () => field,
    read: (item) => [valueAt(item, field) ?? []].flat().join(", "),
    write: (text, { path }) => [[`${path}.${field}`, parse(text)]],
    ...rest,
  };
}

const has =
  (field: string) =>
  (item: Item): boolean =>
    item[field] != null;
const isLoop = has("rounds");
const isWork = (item: Item): boolean => !isLoop(item);
const isTimed = (item: Item): boolean => isWork(item) && !item.data && !item.times;
/** Work that was re-divided, or is listed piece by piece, stays the same whatever its count. */
const countThatRuns = (item: Item): string =>
  has("recut")(item) || item.times ? "recut" : "pieces";

const ROUND_COLUMNS: Column[] = [
  column("Name", "name", {
    write: (text, { path, item }, scenario) => [
      [`${path}.name`, text],
      ...renamingMentions(scenario, item.name, text),
    ],
  }),
  column("Reads", "reads", {
    applies: isWork,
    placeholder: "the one before",
    firstPlaceholder: NOTHING,
    read: (item) =>
      item.reads == null && item.after == null
        ? ""
        : [item.reads ?? []].flat().join(", ") || NOTHING,
    write: (text, { path }, scenario) => [
      [`${path}.reads`, text === "" ? null : text === NOTHING ? [] : roundsNamed(text, scenario)],
    ],
  }),
  column("After", "after", {
    applies: has("after"),
    write: (text, { path }, scenario) => [[`${path}.after`, roundsNamed(text, scenario)]],
  }),
  column("Repeat", "repeat", { applies: (item) => isLoop(item) || has("repeat")(item) }),
  {
    heading: "[Pieces]",
    applies: isWork,
    placeholder: "default",
    field: countThatRuns,
    read: (item) =>
      String(item[countThatRuns(item)] ?? (Array.isArray(item.times) ? item.times.length : "")),
    write: (text, { path, item }) => [[`${path}.${countThatRuns(item)}`, typed(text)]],
  },
  column("Re-divided from", "pieces", { applies: (item) => has("recut")(item) && !item.times }),
  column("Time each", "time", { applies: isTimed }),
  column(
    "Times",
    "times",
    { applies: ({ times }) => Array.isArray(times) && times.length <= MOST_TIMES_TYPED },
    (text) => split(text).map(typed),
  ),
  column("Bytes a second", "data.rate", { applies: has("data") }),
  column("Hot key's share", "data.skew", { applies: has("data"), placeholder: "0" }),
  column("Spread", "spread", { applies: (item) => isWork(item) && !item.times, placeholder: "0" }),
  column("Hot [piece]", "hot", { applies: isTimed, placeholder: "none" }),
  column("Delay", "delay", { applies: isWork, placeholder: "0s" }),
];

const OPERATOR_COLUMNS = [
  column("Name", "name", {}, String),
  column("Records a second", "rate"),
  column("Width", "width", { placeholder: "all [threads]" }),
  column("Out for each in", "output_ratio", { placeholder: "1" }),
  column("State", "state", { placeholder: "none" }),
];

const countField = (item: Item): string => (has("add")(item) ? "add" : "reclaim");
const kindOf = (item: Item): string =>
  has("add")(item) ? "grant" : item.by === "provider" ? "provider's reclaim" : "reclaim";
const hasPolicy = (item: Item): boolean => kindOf(item) === "reclaim";

const CHANGE_COLUMNS: Column[] = [
  column("At", "at"),
  column("Kind", "by", {
    choices: () => ["grant", "reclaim", "provider's reclaim"],
    read: kindOf,
    write: (kind, { path, item }) => {
      const count = { [kind === "grant" ? "add" : "reclaim"]: item[countField(item)] };
      return [
        [path, { at: item.at, ...count, ...(kind.startsWith("provider") && { by: "provider" }) }],
      ];
    },
  }),
  {
    heading: "How many",
    field: countField,
    read: (item) => String(item[countField(item)] ?? ""),
    // An emptied cell is kept as text, since removing the field would change the row's kind.
    write: (text, { path, item }) => [[`${path}.${countField(item)}`, typed(text) ?? ""]],
  },
  column("Policy", "policy", {
    applies: hasPolicy,
    choices: () => ["immediate", "warn", "boundary", "never"],
    read: (item) => String(item.policy ?? "immediate").toLowerCase(),
  }),
  column("Grace", "grace", {
    applies: (item) => hasPolicy(item) && /warn/i.test(String(item.policy)),
    placeholder: "30s",
  }),
];

function rowsIn(items: unknown, path: string, depth: number): Row[] {
  return (Array.isArray(items) ? items : []).flatMap((entry, index) => {
    const row = { path: `${path}[${index}]`, item: Object(entry), depth };
    return [row, ...rowsIn(row.item.rounds, `${row.path}.rounds`, depth + 1)];
  });
}

export function rowsAt(scenario: Item, path: string): Row[] {
  return rowsIn(valueAt(scenario, path), path, 0);
}

export function listOf(
  scenario: Item,
  title: string,
  noun: string,
  path: string,
  columns: Column[],
  fresh: Record<string, Item>,
): List {
  const rows = rowsAt(scenario, path);
  const taken = new Set(rows.map((row) => row.item.name));
  let number = rows.length + 1;
  while (taken.has(`${noun}-${number}`)) number += 1;
  const name = noun === "change" ? {} : { name: `${noun}-${number}` };
  const used = columns.filter((it) => rows.some((row) => it.applies?.(row.item) ?? true));
  const named = Object.entries(fresh).map(([label, item]) => [label, { ...name, ...item }]);
  return { title, noun, path, columns: used, rows, fresh: Object.fromEntries(named) };
}

/** `owner` is a scenario of one job, or one job of a pool. */
export function workOf(owner: Item): List {
  return /continuous/i.test(String(valueAt(owner, "job.engine")))
    ? listOf(owner, "Operators", "operator", "job.operators", OPERATOR_COLUMNS, {
        "Add an operator": { rate: 5000 },
      })
    : listOf(owner, "[Rounds]", "round", "job.rounds", ROUND_COLUMNS, {
        "Add [a round]": { pieces: 16, time: "30s" },
      });
}

export function changesOf(scenario: Item): List {
  return listOf(scenario, "Changes", "change", "changes", CHANGE_COLUMNS, {
    "Add a change": { at: "1m", add: 2 },
  });
}
