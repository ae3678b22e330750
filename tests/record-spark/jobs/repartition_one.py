"""Exports recent orders as gzipped JSON, gathered into one file."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/orders").where(F.col("ordered_at") >= "2025-03-08")
orders.repartition(2 if cured else 1).write.json(f"{data}/out/export", compression="gzip")
