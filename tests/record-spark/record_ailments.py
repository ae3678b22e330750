"""Records the PySpark jobs that compute, with their ailments and cures, and under other settings."""

import argparse
import shutil
import sys
from pathlib import Path

import ailments
import variations
from ailments import CURED, SCRIPTS
from plan import Run
from record import Recorder

RUNS = ailments.RUNS | variations.RUNS
PREPARE = Run("prepare", "prepare.py", 0)


class PythonRecorder(Recorder):
    def __init__(self, spark_home: Path, work: Path) -> None:
        super().__init__(spark_home, work)
        # The shifts in the data end at midnight in UTC.
        self.env |= {"PYSPARK_PYTHON": sys.executable, "TZ": "UTC"}

    def application(self, run: Run) -> list[str]:
        cured = ["--cured"] if run.name.endswith(CURED) else []
        return [str(SCRIPTS / run.workload), str(self.work / "data"), *cured]

    def worker_may_start(self, driver_log: Path) -> bool:
        # A Worker that finds no Master waits several seconds before it tries again.
        return "ALIVE" in self.master_log.read_text()

    def record(self, run: Run) -> None:
        shutil.rmtree(self.work / "data" / "out", ignore_errors=True)
        super().record(run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spark_home", type=Path)
    parser.add_argument("work", type=Path, help="folder for the data and raw, unscrubbed logs")
    parser.add_argument("names", nargs="*", help="prepare, or runs to record (default: all)")
    args = parser.parse_args()
    names = args.names or [PREPARE.name, *RUNS]
    recorder = PythonRecorder(args.spark_home.resolve(), args.work.resolve())
    if PREPARE.name in names:
        recorder.run_unrecorded(PREPARE)
    if runs := [RUNS[name] for name in names if name != PREPARE.name]:
        recorder.record_all(runs)


if __name__ == "__main__":
    main()
