"""Keeps each customer's three largest orders: a shuffle and a partitioned window."""

from common import start
from pyspark.sql import Window
from pyspark.sql import functions as F

spark, data, _ = start()

orders = spark.read.parquet(f"{data}/orders")
totals = orders.selectExpr("order_id", "customer_id", "price * quantity as total")
largest_first = Window.partitionBy("customer_id").orderBy(F.desc("total"), "order_id")
ranked = totals.withColumn("rank", F.row_number().over(largest_first))
ranked.where(F.col("rank") <= 3).write.parquet(f"{data}/out/largest_orders")
