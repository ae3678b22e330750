"""Counts the stars of the products that flagged customers bought, joining the reviews first."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/orders")
reviews = spark.read.parquet(f"{data}/reviews")
flagged = spark.read.parquet(f"{data}/flagged_customers")
if cured:
    joined = orders.join(flagged, "customer_id").join(reviews, "product_id")
else:
    joined = orders.join(reviews, "product_id").join(flagged, "customer_id")
print(joined.groupBy("stars").agg(F.count("*"), F.avg("price")).collect())
