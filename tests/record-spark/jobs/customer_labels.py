"""Labels each customer in Python, after a shuffle."""

from common import start
from pyspark.sql import functions as F

spark, data, _ = start()


@F.udf("string")
def label(spent: float) -> str:
    return "high" if spent > 1_400 else "low"


totals = spark.read.parquet(f"{data}/orders").groupBy("customer_id").agg(F.sum("price").alias("spent"))
print(totals.select(F.max(label("spent"))).collect())
