// The editor's tables for a pool: its jobs, its groups, and each job's own work.

import type { Patch } from "../../worker/protocol.ts";
import {
  type Column,
  changesOf,
  column,
  type Item,
  type List,
  listOf,
  rowsAt,
  workOf,
} from "./columns.ts";

/** Past this many, a job's work is edited as text. */
const MOST_JOBS_OPENED = 12;

const FRESH_ROUNDS = { rounds: [{ name: "round-1", pieces: 16, time: "30s" }] };
const FRESH_STREAM = {
  engine: "continuous",
  until: "20m",
  input_rate: 1000,
  recovery_interval: "1m",
  operators: [{ name: "operator-1", rate: 1000 }],
};

const engineOf = ({ job }: Item): string => String(Object(job).engine ?? "batch").toLowerCase();

const JOB_COLUMNS: Column[] = [
  column("Name", "name", {}, String),
  column("Group", "group", { placeholder: "none" }, (text) => text || null),
  column("Arrives at", "at", { placeholder: "0s" }),
  column("[Workers] wanted", "workers", { placeholder: "all" }),
  column("Deadline", "deadline", { placeholder: "none" }),
  column("Engine", "job.engine", {
    // Rounds and operators have nothing in common, so a change between them would lose the job.
    choices: (item) =>
      engineOf(item) === "continuous" ? ["continuous"] : ["batch", "disk-to-disk"],
    read: engineOf,
  }),
];

/** Patches that move a group's jobs to another group, or to none. */
function regrouping(scenario: Item, from: unknown, to: string | null): Patch[] {
  const members = rowsAt(scenario, "jobs").filter(
    ({ item }) => String(item.group) === String(from),
  );
  return members.map(({ path }) => [`${path}.group`, to]);
}

const GROUP_COLUMNS: Column[] = [
  column("Name", "name", {
    write: (text, { path, item }, scenario) => [
      [`${path}.name`, text],
      ...regrouping(scenario, item.name, text),
    ],
  }),
  column("Share", "workers"),
  column("Most", "max", { placeholder: "all" }),
  column("Lends it", "lends", {
    choices: () => ["yes", "no"],
    read: ({ lends }) => (lends === false ? "no" : "yes"),
    write: (text, { path }) => [[`${path}.lends`, text === "yes"]],
  }),
];

/** The table that a job would have alone, with its paths as the pool has them. */
function workIn(job: Item, place: number): List {
  const [list, prefix] = [workOf(job), `jobs[${place}].`];
  const inPool = (own: Column): Column => ({
    ...own,
    write: (text, row, scenario) =>
      own
        .write(text, { ...row, path: row.path.slice(prefix.length) }, Object(scenario.jobs)[place])
        .map(([path, value]) => [prefix + path, value]),
  });
  return {
    ...list,
    owner: { name: String(job.name), place },
    path: prefix + list.path,
    columns: list.columns.map(inPool),
    rows: list.rows.map((row) => ({ ...row, path: prefix + row.path })),
  };
}

export function listsOfPool(scenario: Item): List[] {
  const jobs = listOf(scenario, "Jobs", "job", "jobs", JOB_COLUMNS, {
    "Add a job": { job: FRESH_ROUNDS },
    "Add a continuous job": { job: FRESH_STREAM },
  });
  const groups = listOf(scenario, "Groups", "group", "share.groups", GROUP_COLUMNS, {
    "Add a group": { workers: 0 },
  });
  return [
    jobs,
    { ...groups, onRemoval: ({ item }) => regrouping(scenario, item.name, null) },
    ...jobs.rows.slice(0, MOST_JOBS_OPENED).map(({ item }, place) => workIn(item, place)),
    changesOf(scenario),
  ];
}
