"""What the jobs share. Each is run as `spark-submit JOB.py DATA [--cured]`."""

import sys

from pyspark.sql import SparkSession

CLICKS_SCHEMA = "click_id long, customer_id int, clicked_at timestamp, url string, millis int"


def start() -> tuple[SparkSession, str, bool]:
    """The session, the data's folder, and whether to apply the cure."""
    return SparkSession.builder.getOrCreate(), sys.argv[1], "--cured" in sys.argv
