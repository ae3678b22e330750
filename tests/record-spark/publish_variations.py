"""Turns the raw recordings of jobs under several settings into scrubbed event logs and runs.json."""

import argparse
from pathlib import Path

from ailments import SETTINGS
from publish import update_index
from publish_ailments import publish_run
from variations import RUNS, SERIES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that record_ailments.py wrote to")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    work = args.work.resolve()
    args.out.mkdir(parents=True, exist_ok=True)
    fresh = [
        {
            "name": run.name,
            "series": series,
            "settings": {key: it for key, it in run.settings.items() if SETTINGS.get(key) != it},
            **publish_run(run, work, args.out),
        }
        for series, runs in SERIES.items()
        for run in runs
        if (work / "raw" / run.name).exists()
    ]
    update_index(args.out, list(RUNS), fresh)


if __name__ == "__main__":
    main()
