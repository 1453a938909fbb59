"""DuckDB, Polars and Spark, each reading some parts as one table."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable
from datetime import UTC
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import duckdb

Row = dict[str, Any]
# The rows, and the reader's name for the type of each column.
Frame = tuple[list[Row], dict[str, str]]
Engine = Callable[[list[Path]], Frame]

os.environ["TZ"] = "UTC"
time.tzset()
DUCKDB = duckdb.connect(config={"autoinstall_known_extensions": False})


def with_duckdb(parts: list[Path]) -> Frame:
    source = "read_parquet($1, union_by_name = true)"
    if parts[0].suffix == ".csv":
        source = (
            "read_csv($1, union_by_name = true, all_varchar = true, allow_quoted_nulls = false,"
            " header = true, delim = ',', quote = '\"', escape = '\"')"
        )
    result = DUCKDB.execute(f"FROM {source}", [list(map(str, parts))])
    types = {name: str(kind) for name, kind, *_ in result.description}
    return [dict(zip(types, row, strict=True)) for row in result.fetchall()], types


def with_polars(parts: list[Path]) -> Frame:
    polars = import_module("polars")
    frame = polars.concat([polars.read_parquet(part) for part in parts], how="diagonal")
    return frame.to_dicts(), {name: str(kind) for name, kind in frame.schema.items()}


@cache
def spark() -> Any:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = import_module("pyspark.sql").SparkSession.builder.master("local[1]")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": tempfile.gettempdir(),
    }
    return builder.config(map=settings).getOrCreate()


def with_spark(parts: list[Path]) -> Frame:
    frame = spark().read.option("mergeSchema", True).parquet(*map(str, parts))
    rows, types = [row.asDict() for row in frame.collect()], dict(frame.dtypes)
    for row in rows:  # PySpark gives an instant as a local time with no zone.
        for name in (name for name in row if types[name] == "timestamp" and row[name]):
            row[name] = row[name].astimezone(UTC)
    return rows, types


ENGINES: dict[str, Engine] = {"duckdb": with_duckdb, "polars": with_polars, "spark": with_spark}
