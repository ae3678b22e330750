"""Sums up each day's clicks by section, from a CSV file that arrives gzipped."""

from common import CLICKS_SCHEMA, start
from pyspark.sql import functions as F

spark, data, cured = start()

path = f"{data}/clicks.csv" if cured else f"{data}/clicks.csv.gz"
clicks = spark.read.csv(path, schema=CLICKS_SCHEMA, header=True)
daily = clicks.groupBy(
    F.to_date("clicked_at").alias("day"), F.regexp_extract("url", r"/(\w+)", 1).alias("section")
).agg(F.count("*").alias("clicks"), F.avg("millis").alias("millis"))
daily.write.parquet(f"{data}/out/daily_clicks")
