"""Counts the clicks on each page, in RDDs of Python objects."""

from operator import add

from common import start

spark, data, _ = start()
lines = spark.sparkContext.textFile(f"{data}/clicks.csv", 6)
visits = lines.map(lambda line: (line.split(",")[3], 1)).reduceByKey(add)
print(visits.values().max())
