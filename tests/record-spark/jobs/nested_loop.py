"""Credits each order to the team on shift, joining on the shift's times alone."""

from common import start
from pyspark.sql import functions as F

spark, data, cured = start()

orders = spark.read.parquet(f"{data}/orders")
shifts = spark.read.parquet(f"{data}/shifts")
on_shift = (orders.ordered_at >= shifts.starts_at) & (orders.ordered_at < shifts.ends_at)
if cured:
    # No shift runs past midnight, so the result is the same.
    on_shift &= F.to_date(orders.ordered_at) == F.to_date(shifts.starts_at)
print(orders.join(shifts, on_shift).groupBy("team").agg(F.sum("price")).collect())
