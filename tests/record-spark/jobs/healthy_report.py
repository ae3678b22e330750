"""Reports each category's weekly sales: a broadcast join and an aggregation."""

from common import start
from pyspark.sql import functions as F

spark, data, _ = start()

orders = spark.read.parquet(f"{data}/orders")
products = spark.read.parquet(f"{data}/products")
report = (
    orders.join(products, "product_id")
    .groupBy("category", F.weekofyear("ordered_at").alias("week"))
    .agg(
        F.sum(F.col("price") * F.col("quantity")).alias("revenue"),
        F.approx_count_distinct("customer_id").alias("customers"),
        F.stddev("price").alias("price_spread"),
    )
)
report.write.parquet(f"{data}/out/weekly_sales")
