"""Sums revenue by country, from a customer table just too large to be broadcast unasked."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/orders")
customers = spark.read.parquet(f"{data}/customers")
joined = orders.join(F.broadcast(customers) if cured else customers, "customer_id")
revenue = joined.groupBy("country").agg(
    F.sum(F.col("price") * F.col("quantity")),
    F.max("ordered_at"),
    F.count_if(F.col("email").endswith("@mail7.example")),
)
print(revenue.collect())
