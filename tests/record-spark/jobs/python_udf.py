"""Sums revenue by sales channel, which a Python function reads out of each voucher."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()


@F.udf("string")
def channel_of(voucher: str) -> str:
    return voucher.split("-")[0].strip().lower()


orders = spark.read.parquet(f"{data}/orders")
channel = F.lower(F.trim(F.substring_index("voucher", "-", 1))) if cured else channel_of("voucher")
print(orders.groupBy(channel.alias("channel")).agg(F.sum("price")).collect())
