"""Draws an audit sample of orders by their fingerprints, and hands it over as one file."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/orders")
fingerprint = F.sha2(F.concat_ws("|", "order_id", "customer_id", "price", "voucher"), 256)
sample = orders.withColumn("fingerprint", fingerprint).where(F.col("fingerprint").startswith("000"))
single = sample.repartition(1) if cured else sample.coalesce(1)
single.write.csv(f"{data}/out/audit_sample", header=True)
