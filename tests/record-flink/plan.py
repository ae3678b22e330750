"""The runs to record. Times are seconds after the first checkpoint began."""

from dataclasses import dataclass, field
from typing import Literal

SLOTS = 2
"""Of each TaskManager. One slot gets through about 100 records a second."""

QUICK_HEARTBEATS = {"heartbeat.interval": "1s", "heartbeat.timeout": "5s"}
ADAPTIVE = QUICK_HEARTBEATS | {"jobmanager.scheduler": "adaptive"}
ON_DISK = QUICK_HEARTBEATS | {"state.backend.type": "rocksdb"}


@dataclass(frozen=True)
class Change:
    kind: Literal["kill", "freeze", "savepoint", "declare"]
    at: float
    width: int | None = None


@dataclass(frozen=True)
class Run:
    name: str
    until: float
    change: Change | None = None
    job: Literal["count", "filter", "join", "state"] = "count"
    workers: int = 3
    width: int = 4
    key_groups: int = 120
    interval: float = 20
    input: tuple[tuple[float, float], ...] = ((2, 240),)
    """Steps: from when, and how many records a second."""
    another_worker_at: float | None = None
    settings: dict[str, str] = field(default_factory=lambda: QUICK_HEARTBEATS)


def steady(rate: float) -> tuple[tuple[float, float], ...]:
    return ((2, rate),)


def peak(rate: float, at: float = 10) -> tuple[tuple[float, float], ...]:
    return ((2, 240), (at, rate))


RUNS = [
    # The two that every prediction is calibrated from.
    Run("steady", 45),
    Run("kill-at-10", 75, Change("kill", 30)),
    Run("kill-at-2", 45, Change("kill", 22)),
    Run("kill-at-18", 105, Change("kill", 38)),
    Run("savepoint-wider", 40, Change("savepoint", 25, 6)),
    Run("savepoint-narrower", 50, Change("savepoint", 25, 3)),
    Run("adaptive-narrower", 60, Change("declare", 33, 3), settings=ADAPTIVE),
    Run("adaptive-kill", 85, Change("kill", 25), width=6, settings=ADAPTIVE),
    Run("adaptive-wider-behind", 70, Change("declare", 33, 6), input=peak(480, 20), settings=ADAPTIVE),
    Run("adaptive-soon-after-start", 65, Change("declare", 12, 6), interval=7, input=peak(480), settings=ADAPTIVE),
    Run("adaptive-new-worker", 70, workers=2, width=6, input=peak(480, 20), another_worker_at=22, settings=ADAPTIVE),
    Run("kill-and-replace", 85, Change("kill", 24), workers=2, another_worker_at=30),
    Run("savepoint-wider-behind", 55, Change("savepoint", 25, 6), input=peak(480)),
    Run("uneven-kill", 70, Change("kill", 25), key_groups=10),
    Run("freeze", 65, Change("freeze", 25)),
    Run("burst", 50, workers=2, input=((2, 240), (10, 560), (25, 240))),
    Run("overloaded", 40, workers=2, input=peak(480)),
    # Held out: no rule was chosen or changed with these in view.
    Run("fresh-kill", 70, Change("kill", 26), workers=4, width=5, key_groups=128, interval=15, input=steady(300)),
    Run("fresh-freeze", 60, Change("freeze", 27), interval=10, input=steady(200)),
    Run("fresh-savepoint-narrower", 55, Change("savepoint", 22, 4), width=6, input=steady(330)),
    Run("fresh-savepoint-uneven", 65, Change("savepoint", 24, 5), width=3, key_groups=12, input=peak(330)),
    Run("fresh-adaptive-kill", 90, Change("kill", 31), width=6, interval=12, input=steady(220), settings=ADAPTIVE),
    Run("fresh-adaptive-wider", 75, Change("declare", 36, 5), width=3, interval=10, input=peak(380, 25), settings=ADAPTIVE),
    # Each job's archive, and the run at another width, with a loss, that is predicted from it.
    Run("filter-archive", 50, job="filter", workers=1, width=2, input=steady(130)),
    Run("filter-wider", 65, Change("freeze", 29), "filter", width=4, input=steady(230)),
    Run("join-archive", 50, job="join", workers=2, width=4, input=steady(260)),
    Run("join-narrower", 65, Change("freeze", 29), "join", width=3, input=steady(170)),
    Run("state-archive", 50, job="state", workers=1, width=2, input=steady(120), settings=ON_DISK),
    Run("state-wider", 80, Change("freeze", 33), "state", width=4, input=steady(190), settings=ON_DISK),
    # With Flink's own heartbeats, to measure how long a loss goes unnoticed.
    Run("default-kill", 55, Change("kill", 12), input=steady(100), settings={}),
    Run("default-freeze", 95, Change("freeze", 12), input=steady(100), settings={}),
]
