"""Writes the tables of an imaginary shop. Every value is a hash of its row, so none varies."""

import gzip
import shutil
from pathlib import Path

from common import start
from pyspark.sql import DataFrame

ORDERS = 8_000_000
CLICKS = 3_000_000
CUSTOMERS = 300_000
PRODUCTS = 2_000
REVIEWS = 160_000
SMALL_FILES = 7_000
DAYS = 90
NEW_YEAR = 1_735_689_600

spark, data, _ = start()


def pick(salt: int, count: int) -> str:
    return f"int(pmod(xxhash64(id, {salt}), {count}))"


def moment() -> str:
    return f"timestamp_seconds({NEW_YEAR} + {pick(3, DAYS * 86_400)})"


def table(rows: int, files: int, *columns: str) -> DataFrame:
    return spark.range(0, rows, 1, files).selectExpr(*columns)


def orders(rows: int, files: int) -> DataFrame:
    return table(
        rows,
        files,
        "id as order_id",
        f"{pick(1, CUSTOMERS)} as customer_id",
        f"{pick(2, PRODUCTS)} as product_id",
        f"{moment()} as ordered_at",
        f"1 + {pick(4, 5)} as quantity",
        f"(100 + {pick(5, 9_900)}) / 100 as price",
        f"concat(elt(1 + {pick(6, 3)}, ' web', 'App ', 'shop'), '-', {pick(7, 5_000)}) as voucher",
    )


few_orders = orders(SMALL_FILES * 200, 2)
writers = {
    "orders": orders(ORDERS, 4).write,
    "order_drops": few_orders.write.option("maxRecordsPerFile", 200),
    "order_drops_compacted": few_orders.write,
    "customers": table(
        CUSTOMERS,
        1,
        "int(id) as customer_id",
        f"concat('C', {pick(8, 40)}) as country",
        f"concat(sha1(string(id)), '@mail', {pick(9, 20)}, '.example') as email",
    ).write,
    "flagged_customers": table(300, 1, f"int(id * {CUSTOMERS // 300}) as customer_id").write,
    "products": table(
        PRODUCTS, 1, "int(id) as product_id", f"concat('K', {pick(10, 30)}) as category"
    ).write,
    "reviews": table(
        REVIEWS, 1, f"{pick(11, PRODUCTS)} as product_id", f"1 + {pick(12, 5)} as stars"
    ).write,
    "shifts": table(
        DAYS * 4,
        1,
        f"concat('T', {pick(13, 12)}) as team",
        f"timestamp_seconds({NEW_YEAR} + id * 21600) as starts_at",
        f"timestamp_seconds({NEW_YEAR} + (id + 1) * 21600) as ends_at",
    ).write,
    "loans": table(
        5_000,
        2,
        "id as loan_id",
        f"double(1000 + {pick(14, 20_000)}) as balance",
        f"(2 + {pick(15, 10)}) / 1200 as rate",
    ).write,
}
for name, writer in writers.items():
    writer.parquet(f"{data}/{name}", mode="ignore")

clicks = Path(data, "clicks.csv")
if not clicks.exists():
    parts = Path(data, "out", "clicks")
    table(
        CLICKS,
        2,
        "id as click_id",
        f"{pick(1, CUSTOMERS)} as customer_id",
        f"{moment()} as clicked_at",
        f"concat('shop.example/k', {pick(16, 30)}, '?item=', {pick(2, PRODUCTS)}) as url",
        f"{pick(17, 3_000)} as millis",
    ).write.csv(str(parts), mode="overwrite")
    with clicks.open("wb") as whole:
        whole.write(b"click_id,customer_id,clicked_at,url,millis\n")
        for part in sorted(parts.glob("part-*")):
            whole.write(part.read_bytes())
    with clicks.open("rb") as plain, gzip.open(f"{clicks}.gz", "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed)
