// A Spark event log of any size: a chain of stages on 50 executors of 4 cores, whose tasks take
// memory and whose first wave is cold.

import { closeSync, openSync, writeSync } from "node:fs";

const EXECUTORS = 50;
const CORES = 4;
const STAGES = 10;
const START = 1_700_000_000_000;

/** Each task's line is padded with accumulables, as real ones are, to make up `bytes`. */
export function writeLog(path, tasks, bytes) {
  const file = openSync(path, "w");
  const write = (name, fields) =>
    writeSync(file, `${JSON.stringify({ Event: `SparkListener${name}`, ...fields })}\n`);
  const accumulable = { ID: 1, Name: "internal.metrics.resultSize", Update: 1024, Value: 4096 };
  const padding = Math.ceil(bytes / tasks / (JSON.stringify(accumulable).length + 1));
  const Accumulables = Array(padding).fill(accumulable);
  const ids = Array.from({ length: STAGES }, (_, id) => id);
  const count = tasks / STAGES;

  write("LogStart", { "Spark Version": "3.5.1" });
  write("EnvironmentUpdate", { "Spark Properties": { "spark.executor.memory": "8g" } });
  write("ApplicationStart", { "App Name": "synthetic", Timestamp: START });
  for (let id = 0; id < EXECUTORS; id += 1) {
    const info = { Host: `host${id}`, "Total Cores": CORES };
    write("ExecutorAdded", { Timestamp: START, "Executor ID": `${id}`, "Executor Info": info });
    const manager = { "Executor ID": `${id}`, Host: info.Host };
    write("BlockManagerAdded", { "Block Manager ID": manager, "Maximum Memory": 2 ** 32 });
  }
  write("JobStart", { "Job ID": 0, "Submission Time": START, "Stage IDs": ids });
  let now = START;
  for (const id of ids) {
    const stage = { "Stage ID": id, "Number of Tasks": count, "Submission Time": now };
    stage["Parent IDs"] = id > 0 ? [id - 1] : [];
    write("StageSubmitted", { "Stage Info": stage });
    const freeAt = Array(EXECUTORS * CORES).fill(now);
    for (let index = 0; index < count; index += 1) {
      const launch = Math.min(...freeAt);
      const slot = freeAt.indexOf(launch);
      const run = 500 + ((index * 7919) % 2003);
      const deserialize = index < freeAt.length ? 400 : 5;
      freeAt[slot] = launch + deserialize + run + 15;
      write("TaskEnd", {
        "Stage ID": id,
        "Task End Reason": { Reason: "Success" },
        "Task Info": {
          "Task ID": id * count + index,
          Index: index,
          "Executor ID": `${slot % EXECUTORS}`,
          "Launch Time": launch,
          "Finish Time": freeAt[slot],
          Accumulables,
        },
        "Task Metrics": {
          "Executor Deserialize Time": deserialize,
          "Executor Run Time": run,
          "Peak Execution Memory": run * 100_000,
          "Shuffle Read Metrics": { "Remote Bytes Read": run * 9000, "Total Records Read": run },
          "Shuffle Write Metrics": { "Shuffle Bytes Written": run * 9000 },
        },
      });
    }
    now = Math.max(...freeAt);
    write("StageCompleted", { "Stage Info": { ...stage, "Completion Time": now } });
  }
  write("JobEnd", {
    "Job ID": 0,
    "Completion Time": now,
    "Job Result": { Result: "JobSucceeded" },
  });
  write("ApplicationEnd", { Timestamp: now });
  closeSync(file);
}
