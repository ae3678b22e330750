"""Turns the raw recordings of the PySpark jobs into scrubbed event logs and runs.json."""

import argparse
from pathlib import Path

from ailments import JOBS, SCRIPTS, Job
from measure import Json, Log
from plan import Run
from publish import UNZSTD, find_log, read_events, update_index, write_log
from scrub import scrub


def publish_run(run: Run, work: Path, out: Path) -> Json:
    _, source = find_log(work / "raw" / run.name)
    events = scrub(read_events(source, UNZSTD), {work / "data": "/data", SCRIPTS: "/jobs"})
    log = Log(events)
    if failure := log.measured()["failure"]:
        raise ValueError(f"{run.name} failed: {failure}")
    file = f"{run.name}.jsonl.zst"
    write_log(events, out / file)
    return {
        "file": file,
        "spark_version": events[0]["Spark Version"],
        "elapsed_seconds": log.seconds_to_last_query(),
    }


def publish_job(job: Job, work: Path, out: Path) -> Json:
    first, *cured = (publish_run(run, work, out) for run in job.runs())
    return {
        "name": job.name,
        **first,
        "ailment": job.ailment,
        "expected": job.finding and {"id": job.finding, "cause": job.cause},
        "cure": job.cure,
        "cured": cured[0] if cured else None,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that record_ailments.py wrote to")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    work = args.work.resolve()
    args.out.mkdir(parents=True, exist_ok=True)
    fresh = [
        publish_job(job, work, args.out)
        for job in JOBS
        if all((work / "raw" / run.name).exists() for run in job.runs())
    ]
    update_index(args.out, [job.name for job in JOBS], fresh)


if __name__ == "__main__":
    main()
