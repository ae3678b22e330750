// Scenarios that are one click away.

import nightlyJoin from "../element/example.json";
import flink from "./examples/flink.json";
import mapReduce from "./examples/map-reduce.json";
import pool from "./examples/pool.json";
import spark from "./examples/spark.json";

/** The site opens on the first. */
export const EXAMPLES = [
  { label: "A nightly job", scenario: nightlyJoin },
  { label: "Three jobs share a pool", scenario: pool },
  { label: "Spark: a hot key", scenario: spark },
  { label: "Flink: a stream rescales", scenario: flink },
  { label: "MapReduce: a big sort", scenario: mapReduce },
].map(({ label, scenario }) => ({
  label,
  name: scenario.name,
  text: JSON.stringify(scenario, null, 2),
}));

/** The least that is a job, to be built on in the editor. */
export const NEW_JOB = JSON.stringify(
  {
    version: 1,
    name: "My job",
    cluster: { workers: 4, threads: 2 },
    job: { rounds: [{ name: "round-1", pieces: 32, time: "30s" }] },
  },
  null,
  2,
);

/** What a job is first given to share its workers with. */
export const SECOND_JOB = JSON.stringify({
  version: 1,
  name: "query",
  cluster: { workers: 4 },
  job: { rounds: [{ name: "round-1", pieces: 8, time: "30s" }] },
});
