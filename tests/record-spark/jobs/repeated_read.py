"""Makes four reports on slow clicks, each from the same CSV file."""

from common import CLICKS_SCHEMA, start
from pyspark.sql import functions as F

spark, data, cured = start()

clicks = spark.read.csv(f"{data}/clicks.csv", schema=CLICKS_SCHEMA, header=True)
slow = clicks.where((F.col("millis") > 2_700) & (F.col("clicked_at") >= "2025-01-08"))
if cured:
    slow = slow.persist()
print(slow.count())
print(slow.groupBy(F.to_date("clicked_at")).count().collect())
print(slow.groupBy(F.hour("clicked_at")).agg(F.avg("millis")).collect())
print(slow.groupBy(F.substring_index("url", "?", 1)).agg(F.max("millis")).collect())
