"""The PySpark jobs to record, with what is wrong with each and what should be found."""

from dataclasses import dataclass
from pathlib import Path

from plan import Run

SCRIPTS = Path(__file__).resolve().parent / "jobs"
CURED = "-cured"
SETTINGS = {
    "spark.executor.cores": "1",
    "spark.executor.memory": "1g",
    "spark.cores.max": "2",
    # Otherwise the first job's time would include the executors' start.
    "spark.scheduler.minRegisteredResourcesRatio": "1",
}


@dataclass(frozen=True)
class Job:
    name: str
    ailment: str | None = None
    finding: str | None = None
    cause: str | None = None
    cure: str | None = None

    def runs(self) -> list[Run]:
        script = self.name.replace("-", "_") + ".py"
        names = [self.name, self.name + CURED] if self.cure else [self.name]
        return [Run(name, script, 2, settings=SETTINGS) for name in names]


JOBS = [
    Job(
        "gzip-input",
        "The input is one gzip file, which one task must read",
        "too-few-pieces",
        "unsplittable",
        "Read the same CSV uncompressed",
    ),
    Job(
        "inferred-schema",
        "A whole pass over a CSV file only to infer its schema",
        "repeated-read",
        "inferred-schema",
        "Give the schema",
    ),
    Job(
        "coalesce-one",
        "coalesce(1) puts the heavy work before it into one task",
        "too-few-pieces",
        "coalesce",
        "repartition(1) in its place",
    ),
    Job(
        "repartition-one",
        "repartition(1) leaves a large write to one task",
        "too-few-pieces",
        "repartition",
        "repartition(2), as many partitions as slots",
    ),
    Job(
        "global-window",
        "A window with no partition sorts every row in one task",
        "too-few-pieces",
        "window",
        "partitionBy the customer",
    ),
    Job(
        "join-order",
        "The first join multiplies the rows and the second drops nearly all of them",
        "exploding-join",
        "order",
        "Do the selective join first",
    ),
    Job(
        "nested-loop",
        "A join on a range alone compares every pair of rows",
        "exploding-join",
        "nested-loop",
        "Add the day as an equality key",
    ),
    Job(
        "shuffled-small-table",
        "A table a little above the broadcast threshold forces a sort-merge join",
        "shuffled-small-table",
        None,
        "broadcast() the small table",
    ),
    Job(
        "python-udf",
        "A Python function is called for each row",
        "python-function",
        None,
        "Use built-in expressions",
    ),
    Job(
        "small-files-read",
        "The input is thousands of tiny Parquet files",
        "too-many-pieces",
        "small-files",
        "Read the same rows compacted",
    ),
    Job(
        "small-files-written",
        "Every task writes a tiny file into every partition's folder",
        "small-output-files",
        None,
        "repartition by the partition column before partitionBy",
    ),
    Job(
        "growing-plan",
        "Each round of a loop is planned on top of all the rounds before it",
        "idle-workers",
        "planning",
        "localCheckpoint() in the loop",
    ),
    Job(
        "repeated-read",
        "Each of several reports reads and parses the same CSV file again",
        "repeated-read",
        None,
        "persist() the parsed rows",
    ),
    Job("healthy-report"),
    Job("healthy-etl"),
    Job("healthy-ranking"),
]
RUNS = {run.name: run for job in JOBS for run in job.runs()}
