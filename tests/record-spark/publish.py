"""Turns raw recordings into scrubbed event logs and runs.json."""

import argparse
import json
import os
import subprocess
from pathlib import Path

from measure import Json, Log
from plan import ADVISED, COMMON, GRACE_SECONDS, RUNS, WARM, Run
from scrub import check, scrub

UNZSTD = ["zstd", "-dc"]


def pipe(command: list[str], data: bytes) -> bytes:
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def without_first_job(events: list[Json]) -> list[Json]:
    end = next(i for i, event in enumerate(events) if event["Event"] == "SparkListenerJobEnd")
    of_job = ("SparkListenerJob", "SparkListenerStage", "SparkListenerTask")
    return [e for i, e in enumerate(events) if i > end or not e["Event"].startswith(of_job)]


def changes(run: Run, log: Log, driver_output: str) -> list[Json]:
    if run.change is None:
        return []
    line = next(line for line in driver_output.splitlines() if line.startswith("change "))
    _, requested_ms, *ids = line.split()
    wanted = "added" if run.change.kind == "add" else "removed"
    actual: dict[str, float] = {}
    for event in log.executor_events():
        if event["event"] == wanted:  # A decommissioned executor is reported removed twice.
            actual.setdefault(event["executor_id"], event["seconds"])
    return [
        {
            "kind": run.change.kind,
            "count": run.change.count,
            "executor_ids": sorted(ids or actual, key=int),
            "requested_seconds": log.seconds(int(requested_ms)),
            "actual_seconds": actual,
            "grace_seconds": GRACE_SECONDS if run.change.kind == "decommission" else 0,
        }
    ]


def find_log(raw: Path) -> tuple[Path, Path]:
    """What Spark wrote, which is a file or a folder, and the file that holds the events."""
    (written,) = (raw / "events").glob("[!.]*")
    (source,) = written.glob("events_*") if written.is_dir() else [written]
    return written, source


def read_events(source: Path, decoder: list[str]) -> list[Json]:
    return [json.loads(line) for line in pipe(decoder, source.read_bytes()).splitlines()]


def write_log(events: list[Json], target: Path) -> str:
    """Refuses events that are not scrubbed, and returns the text that it compressed."""
    text = "".join(json.dumps(e, separators=(",", ":"), ensure_ascii=False) + "\n" for e in events)
    check(text)
    target.write_bytes(pipe(["zstd", "-12"], text.encode()))
    return text


def update_index(out: Path, names: list[str], fresh: list[Json]) -> None:
    """Writes runs.json in the order of `names`, keeping the entries that are not fresh."""
    index = out / "runs.json"
    earlier = json.loads(index.read_text()) if index.exists() else []
    entries = {entry["name"]: entry for entry in earlier + fresh}
    lines = [json.dumps(entries[name]) for name in names if name in entries]
    index.write_text("[\n" + ",\n".join(lines) + "\n]\n")


def publish(run: Run, raw: Path, out: Path, codec_tool: list[str]) -> Json:
    written, source = find_log(raw)
    codec = source.suffix[1:]
    decoder = UNZSTD if codec == "zstd" else [*codec_tool, "decode", codec]
    events = scrub(read_events(source, decoder), folders={})
    if WARM.items() <= run.settings.items():
        events = without_first_job(events)
    text = write_log(events, out / f"{run.name}.jsonl.zst")

    native = None
    if run.native:
        native = Path("native", run.name, written.name)
        target = out / "native" / run.name / source.relative_to(raw / "events")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(pipe([*codec_tool, "encode", codec], text.encode()))
        for marker in source.parent.glob("*appstatus_*"):
            (target.parent / marker.name).write_bytes(marker.read_bytes())

    log = Log(events)
    return {
        "name": run.name,
        "file": f"{run.name}.jsonl.zst",
        "native": native and native.as_posix(),
        "spark_version": events[0]["Spark Version"],
        "workload": run.workload,
        "baseline": run.baseline,
        "workers": run.workers or 1,
        "threads_per_worker": int((COMMON | run.settings)["spark.executor.cores"]),
        "settings": COMMON | run.settings,
        "changes": changes(run, log, (raw / "driver.log").read_text()),
        "measured": log.measured(),
        "executor_events": log.executor_events(),
        "stage_attempts": log.stages(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spark_home", type=Path)
    parser.add_argument("work", type=Path, help="the folder that record.py wrote to")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    classpath = [str(args.spark_home / "jars" / "*"), str(args.work / "workloads.jar")]
    codec_tool = ["java", "-cp", os.pathsep.join(classpath), "Codec"]
    args.out.mkdir(parents=True, exist_ok=True)
    fresh = [
        publish(run, raw, args.out, codec_tool)
        for run in RUNS + ADVISED
        if (raw := args.work / "raw" / run.name).exists()
    ]
    update_index(args.out, [run.name for run in RUNS + ADVISED], fresh)


if __name__ == "__main__":
    main()
