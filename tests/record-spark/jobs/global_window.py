"""Measures how long customers take to order again, by sorting all orders as one list."""

from common import start
from pyspark.sql import Window
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/orders").where(F.col("ordered_at") >= "2025-02-15")
if cured:
    window = Window.partitionBy("customer_id").orderBy("ordered_at")
else:
    window = Window.orderBy("customer_id", "ordered_at")
same_customer = F.lag("customer_id").over(window) == F.col("customer_id")
gap = F.when(same_customer, F.datediff("ordered_at", F.lag("ordered_at").over(window)))
print(orders.select(gap.alias("days")).groupBy("days").count().collect())
