"""Finds how much of their spending customers have done by each order: a shuffle and a window."""

from pathlib import Path

from common import start
from pyspark.sql import Window
from pyspark.sql import functions as F

spark, data, _ = start()
files = sorted(map(str, Path(data, "orders").glob("part-*")))
orders = spark.read.parquet(*files[: int(spark.conf.get("spark.orders.files", "3"))])
so_far = F.sum("price").over(Window.partitionBy("customer_id").orderBy("ordered_at"))
print(orders.select(so_far.alias("so_far")).agg(F.avg("so_far")).collect())
