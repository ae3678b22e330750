"""Records what a job does on a real Flink cluster, and leaves it in a folder for each run."""

import argparse
import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cluster import JAR, Cluster, wait_for
from plan import RUNS, Change, Run


class Job:
    def __init__(self, cluster: Cluster, run: Run) -> None:
        self.cluster = cluster
        self.run = run
        self.submit(run.width)

    def submit(self, width: int, savepoint: str | None = None) -> None:
        request = {
            "entryClass": "Jobs",
            "programArgsList": [str(self.cluster.folder), str(self.run.key_groups), self.run.job],
            "parallelism": width,
            "savepointPath": savepoint,
        }
        self.id = self.cluster.ask(f"jars/{JAR}/run", request)["jobid"]

    def ask(self, path: str = "", body: object = None, method: str | None = None) -> Any:
        return self.cluster.ask(f"jobs/{self.id}{path}", body, method)

    def checkpoints(self) -> list[dict[str, Any]]:
        history = self.ask("/checkpoints")["history"]
        return [point for point in reversed(history) if point["status"] == "COMPLETED"]

    def subtasks(self) -> list[dict[str, Any]]:
        """Of the last operator."""
        return self.ask(f"/vertices/{self.ask()['vertices'][-1]['id']}")["subtasks"]

    def metrics(self) -> list[dict[str, float]]:
        # A request is answered from a cache, and only sets off the fetching of new figures.
        self.subtasks()
        time.sleep(0.4)
        return [subtask["metrics"] for subtask in self.subtasks()]

    def undergo(self, change: Change, victim: str) -> None:
        match change.kind:
            case "kill":
                self.cluster.processes[victim].kill()
            case "freeze":
                self.cluster.processes[victim].send_signal(signal.SIGSTOP)
            case "savepoint":
                request = self.ask("/stop", {"drain": False})["request-id"]
                done = wait_for(lambda: self.ask(f"/savepoints/{request}").get("operation"), 0.05)
                self.submit(change.width or self.run.width, done["location"])
            case "declare":
                bounds = {"parallelism": {"lowerBound": 1, "upperBound": change.width}}
                vertices = self.ask("/resource-requirements")
                self.ask("/resource-requirements", dict.fromkeys(vertices, bounds), "PUT")


def build(home: Path, work: Path) -> Path:
    classes, jar = work / "classes", work / JAR
    sources = sorted((Path(__file__).parent / "java").glob("*.java"))
    jars = home / "lib" / "*"
    subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", classes, *sources], check=True)
    subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
    return jar


def observe(cluster: Cluster, run: Run) -> dict[str, Any]:
    job = Job(cluster, run)
    # The first checkpoint's time is Flink's choice, so the run's clock starts there.
    origin = wait_for(job.checkpoints)[0]["trigger_timestamp"] / 1000
    steps = cluster.folder / "steps"
    steps.write_text("".join(f"{origin + at} {rate}\n" for at, rate in run.input))
    steps.rename(cluster.folder / "arrivals")

    def sleep_until(moment: float) -> None:
        time.sleep(max(0, origin + moment - time.time()))

    sleep_until(8)
    seen = {"plan": asdict(run), "origin": origin, "early_metrics": job.metrics()}
    if run.change:
        victim = job.subtasks()[-1]["taskmanager-id"]
        sleep_until(run.change.at - 0.5)
        seen["earlier_checkpoints"] = job.checkpoints()
        sleep_until(run.change.at)
        job.undergo(run.change, victim)
    if run.another_worker_at:
        sleep_until(run.another_worker_at)
        cluster.add_worker()
    sleep_until(run.until)
    seen |= {
        "late_metrics": job.metrics(),
        "checkpoints": job.checkpoints(),
        "subtasks": job.subtasks(),
        "version": cluster.ask("overview")["flink-version"],
        "load": os.getloadavg()[0],
    }
    if run.name.endswith("-archive"):
        job.ask("", method="PATCH")
        wait_for(lambda: list(cluster.folder.glob("archive/*")))
        time.sleep(1)
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flink_home", type=Path)
    parser.add_argument("work", type=Path, help="folder for the build and the raw runs")
    parser.add_argument("names", nargs="*", help="runs to record (default: all)")
    args = parser.parse_args()
    home, work = args.flink_home.resolve(), args.work.resolve()
    by_name = {run.name: run for run in RUNS}
    jar = build(home, work)
    for run in [by_name[name] for name in args.names] or RUNS:
        folder = work / "raw" / run.name
        shutil.rmtree(folder, ignore_errors=True)
        settings = run.settings | {"execution.checkpointing.interval": f"{run.interval}s"}
        with closing(Cluster(home, folder, jar, settings)) as cluster:
            cluster.start(run.workers)
            (folder / "seen.json").write_text(json.dumps(observe(cluster, run)))
        print(run.name, "recorded", flush=True)


if __name__ == "__main__":
    main()
