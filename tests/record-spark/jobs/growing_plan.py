"""Projects a book of loans month by month, each month built on the DataFrame of the last."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

loans = spark.read.parquet(f"{data}/loans").withColumn("paid", F.lit(0.0))
balance = F.col("balance")
for month in range(1, 31):
    loans = (
        loans.withColumn("interest", F.round(balance * F.col("rate"), 2))
        .withColumn("fee", F.when(balance > 10_000, 5.0).otherwise(0.0))
        .withColumn("balance", balance + F.col("interest") + F.col("fee"))
        .withColumn("payment", F.least(balance, F.greatest(balance * 0.03, F.lit(50.0))))
        .withColumn("paid", F.col("paid") + F.col("payment"))
        .withColumn("balance", balance - F.col("payment"))
    )
    if cured and month % 3 == 0:
        loans = loans.localCheckpoint()
    print(month, loans.agg(F.sum("balance"), F.sum("paid")).collect())
