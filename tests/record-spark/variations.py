"""PySpark jobs that compute, each under several settings, so that one run can predict the others."""

from ailments import SETTINGS
from plan import Run

PARTITIONS = "spark.sql.shuffle.partitions"
ADAPTIVE = "spark.sql.adaptive.enabled"
SPLIT = "spark.sql.files.maxPartitionBytes"
PARALLELISM = "spark.default.parallelism"
MEMORY = "spark.executor.memory"
# Not one of Spark's: the job reads it, to choose how much of its table to take.
FILES = "spark.orders.files"


def series(name: str, script: str, key: str, values: list[str], adaptive: str = "true") -> list[Run]:
    fixed = SETTINGS | {ADAPTIVE: adaptive}
    return [Run(f"{name}-{it}", script, 2, settings=fixed | {key: it}) for it in values]


COUNTS = ["8", "64", "250", "1000"]
SERIES = {
    "sql": series("sql", "customer_totals.py", PARTITIONS, COUNTS, adaptive="false"),
    "adaptive": series("adaptive", "customer_totals.py", PARTITIONS, ["8", "250", "1000"]),
    "udf": series("udf", "customer_labels.py", PARTITIONS, ["8", "250", "1000"], adaptive="false"),
    "rdd": series("rdd", "page_counts.py", PARALLELISM, ["8", "64", "500"]),
    "split": series("split", "healthy_etl.py", SPLIT, ["128m", "16m", "2m"]),
    "data": series("data", "customer_totals.py", FILES, ["1", "3"]),
    "ranking": series("ranking", "healthy_ranking.py", PARTITIONS, ["2", "40", "600"], adaptive="false"),
    "memory": series("memory", "sorted_orders.py", MEMORY, ["600m", "1200m", "3g"]),
    "window": series("window", "healthy_ranking.py", SPLIT, ["128m", "4m"]),
    # Held out: no rule was chosen or changed with these in view.
    "report": series("report", "healthy_report.py", PARTITIONS, ["3", "60", "800"], adaptive="false"),
    "heap": series("heap", "customer_totals.py", MEMORY, ["550m", "2g"]),
}
RUNS = {run.name: run for runs in SERIES.values() for run in runs}
