"""Finds the slowest pages, from a CSV file whose types Spark is left to work out."""

from common import CLICKS_SCHEMA, start
from pyspark.sql import functions as F

spark, data, cured = start()

if cured:
    clicks = spark.read.csv(f"{data}/clicks.csv", header=True, schema=CLICKS_SCHEMA)
else:
    clicks = spark.read.csv(f"{data}/clicks.csv", header=True, inferSchema=True)
pages = clicks.groupBy("url").agg(F.avg("millis").alias("millis"))
print(pages.orderBy(F.desc("millis")).limit(20).collect())
