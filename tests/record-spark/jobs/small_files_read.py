"""Sums revenue by day, from orders that were dropped off two hundred to a file."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/order_drops_compacted" if cured else f"{data}/order_drops")
daily = orders.groupBy(F.to_date("ordered_at")).agg(F.sum(F.col("price") * F.col("quantity")))
print(daily.collect())
