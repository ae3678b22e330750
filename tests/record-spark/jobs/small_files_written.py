"""Files the large orders by day, from partitions that each hold some of every day."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/orders").where(F.col("price") * F.col("quantity") > 400)
dated = orders.withColumn("day", F.to_date("ordered_at"))
spread = dated.repartition("day") if cured else dated.repartition(12)
spread.write.partitionBy("day").parquet(f"{data}/out/large_orders")
