"""Cleans the clicks and stores them as Parquet: one pass, with no shuffle."""

from common import CLICKS_SCHEMA, start
from pyspark.sql import functions as F

spark, data, _ = start()

clicks = spark.read.csv(f"{data}/clicks.csv", schema=CLICKS_SCHEMA, header=True)
cleaned = clicks.where(F.col("millis") > 0).select(
    "click_id",
    "clicked_at",
    "millis",
    F.md5(F.col("customer_id").cast("string")).alias("visitor"),
    F.regexp_extract("url", r"item=(\d+)", 1).cast("int").alias("product_id"),
)
cleaned.write.parquet(f"{data}/out/clean_clicks")
