"""Sorts all orders in two partitions, which spills unless the executors are large."""

from common import start

spark, data, _ = start()

orders = spark.read.parquet(f"{data}/orders")
by_voucher = orders.repartition(2, "customer_id").sortWithinPartitions("voucher", "ordered_at")
by_voucher.write.parquet(f"{data}/out/by_voucher")
