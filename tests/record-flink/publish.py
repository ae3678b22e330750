"""Turns raw runs into fixtures, which hold only the plan, times and counts."""

import argparse
import json
from bisect import bisect_right
from datetime import datetime
from pathlib import Path
from typing import Any

SAMPLE_SECONDS = 0.2
INPUT_OF_A_JOIN = 1.25
"""Its second source gives one record for every four of the first."""
PRIVATE = ("dir", "path", "host", "address", "file")
"""A setting with one of these in its name would tell of the host."""


def logged(folder: Path, *phrases: str) -> list[float]:
    """When the JobManager said any of these."""
    lines = (folder / "coordinator.log").read_text().splitlines()
    found = (line[:23] for line in lines if any(phrase in line for phrase in phrases))
    return [datetime.fromisoformat(stamp).timestamp() for stamp in found]


def arrived(steps: list[list[float]], moment: float) -> float:
    ends = [at for at, _ in steps[1:]] + [moment]
    return sum(rate * max(0, min(end, moment) - at) for (at, rate), end in zip(steps, ends))


def backlog(folder: Path, origin: float, plan: dict[str, Any]) -> list[int]:
    """A record that was rolled back is done only when it is processed for the last time."""
    done: dict[str, float] = {}
    for notes in sorted(folder.glob("*.done")):
        for line in notes.read_text().splitlines():
            record, millis = line.split()
            done[record] = int(millis) / 1000 - origin
    times = sorted(done.values())
    moments = (step * SAMPLE_SECONDS for step in range(round(plan["until"] / SAMPLE_SECONDS) + 1))
    return [round(arrived(plan["input"], at)) - bisect_right(times, at) for at in moments]


def archive(folder: Path) -> dict[str, Any]:
    """As Flink wrote it, less the replies and settings that hold paths."""
    [path] = folder.glob("archive/**/jobs/*")
    replies = json.loads(path.read_text())["archive"]
    for reply in replies:
        if reply["path"].endswith("/jobmanager/config"):
            settings = json.loads(reply["json"])
            kept = [it for it in settings if not any(word in it["key"] for word in PRIVATE)]
            reply["json"] = json.dumps(kept)
        reply["json"] = reply["json"].replace(str(folder), "/work")
    return {"archive": [it for it in replies if "/environment" not in it["path"] and "/attempts/" not in it["path"]]}


def fixture(folder: Path) -> dict[str, Any]:
    seen = json.loads((folder / "seen.json").read_text())
    plan, origin = seen["plan"], seen["origin"]
    if plan["job"] == "join":
        plan["input"] = [[at, rate * INPUT_OF_A_JOIN] for at, rate in plan["input"]]

    def last(moments: list[float]) -> float | None:
        """Of those during the run."""
        during = [moment - origin for moment in moments if 5 < moment - origin < plan["until"]]
        return round(max(during), 2) if during else None

    def growth(metric: str) -> float:
        early, late = (seen[metrics] for metrics in ("early_metrics", "late_metrics"))
        return sum(it[metric] for it in late) - sum(it[metric] for it in early)

    opened = [int(notes.name.split("-")[0]) / 1000 for notes in folder.glob("*.done")]
    measured = {
        "started": round(min(opened) - origin, 2),
        "noticed": last(logged(folder, "Disconnect TaskExecutor", "Closing TaskExecutor")),
        "restarting": last(logged(folder, "from state RESTARTING to RUNNING")),
        "worker_ready": last(logged(folder, "Registering TaskManager")),
        "resumed": last(opened),
        "final_width": len(seen["subtasks"]),
        "slowest_checkpoint": max(it["end_to_end_duration"] for it in seen["checkpoints"]) / 1000,
    }
    # A restart sets Flink's counters back to 0.
    if measured["resumed"] is None:
        measured["records"] = growth("read-records")
        measured["busy_seconds"] = growth("accumulated-busy-time") / 1000
    return {
        "flink": seen["version"],
        "plan": plan,
        "measured": measured,
        "sample_seconds": SAMPLE_SECONDS,
        "backlog": backlog(folder, origin, plan),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that record.py was given")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    (args.out / "archives").mkdir(parents=True, exist_ok=True)
    for seen in sorted(args.work.glob("raw/*/seen.json")):
        run = seen.parent
        content = archive(run) if run.name.endswith("-archive") else fixture(run)
        name = f"archives/{run.name.removesuffix('-archive')}" if "archive" in content else run.name
        (args.out / f"{name}.json").write_text(json.dumps(content, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
