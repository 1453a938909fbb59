"""Captures the benchmark workloads from a throwaway MySQL 8.4 server.

Each goes to $BINLOGUE_CACHE/workloads/NAME.binlog, with the server's count of row changes in
NAME.rows. The rows are the same at each capture; commit times and CRCs are not.
`--samples` writes small versions to benches/samples instead, for guard.py.
"""

from __future__ import annotations

import argparse
import random
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from tools.paths import CACHE, ROOT
from tools.servers import Server

SERVER_OPTIONS = [
    "--gtid-mode=ON",
    "--enforce-gtid-consistency=ON",
    "--binlog-checksum=CRC32",
    "--binlog-row-metadata=FULL",
    "--default-time-zone=+00:00",
    "--cte-max-recursion-depth=1000000",
    # The data is thrown away, so the server is spared all work on durability.
    "--innodb-buffer-pool-size=1G",
    "--innodb-doublewrite=OFF",
    "--performance-schema=OFF",
]
SERVER_UUID = "3e11fa47-71ca-11e1-9e33-c80aa9429562"
SESSION = [
    "ALTER INSTANCE DISABLE INNODB REDO_LOG",
    "CREATE DATABASE shop",
    "USE shop",
    "SET timestamp = 1735689600, rand_seed1 = 271828182, rand_seed2 = 314159265",
]

STATUSES = ["new", "paid", "packed", "shipped", "returned"]
ASCII_NAMES = ["Ann Lee", "Bob Smith", "Carla Diaz", "Dev Patel", "Eve Novak", "Tom Okafor"]
OTHER_NAMES = ["Zoë Roux", "Jörg Maß", "José Peña", "田中花子", "Иван", "Łucja Bąk"]
WORDS = """
    a after and at back before box call customer damaged delivery door express floor for fragile
    friday front gate gift if in invoice is item keep leave monday morning neighbour noon not
    office on only order parcel please receipt reception refund ring second send side signature
    size the to twice upright urgent warehouse weekend with wrap
"""
PROSE = " ".join(random.Random(1).choices(WORDS.split(), k=4000))


def between(low: int, high: int) -> str:
    """SQL for a whole number from `low` to `high`, both included."""
    return f"CAST({low} + FLOOR(RAND() * {high - low + 1}) AS SIGNED)"


def one_of(choices: list[str]) -> str:
    quoted = ", ".join(f"'{choice}'" for choice in choices)
    return f"ELT({between(1, len(choices))}, {quoted})"


def prose(shortest: int, longest: int) -> str:
    """SQL for a stretch of ASCII words whose length in bytes is within the bounds."""
    start = between(1, len(PROSE) - longest)
    return f"SUBSTRING(_ascii'{PROSE}', {start}, {between(shortest, longest)})"


def insert(table: str, rows: int, *values: str) -> str:
    """One statement that inserts `rows` rows: an id counted from 1, then `values`."""
    return f"""
        INSERT INTO {table}
        WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < {rows})
        SELECT id, {", ".join(values)} FROM ids"""


CREATE_ORDERS = f"""
    CREATE TABLE orders (
        id BIGINT UNSIGNED PRIMARY KEY,
        customer_id INT UNSIGNED NOT NULL,
        quantity SMALLINT NOT NULL,
        priority TINYINT NOT NULL,
        status ENUM({", ".join(f"'{status}'" for status in STATUSES)}) NOT NULL,
        total DECIMAL(12,2) NOT NULL,
        tax_rate DECIMAL(8,4) NOT NULL,
        weight DOUBLE NOT NULL,
        ship_date DATE NOT NULL,
        created_at DATETIME(3) NOT NULL,
        updated_at TIMESTAMP NOT NULL,
        sku CHAR(12) NOT NULL,
        name VARCHAR(40) NOT NULL,
        note VARCHAR(200)
    )"""


def insert_orders(rows: int) -> str:
    return insert(
        "orders",
        rows,
        between(1, 2_000_000),
        between(1, 500),
        between(-5, 5),
        one_of(STATUSES),
        f"{between(100, 9_999_999)} / 100",
        f"{between(0, 2500)} / 10000",
        "RAND() * 80",
        f"DATE'2024-01-01' + INTERVAL {between(0, 365)} DAY",
        f"TIMESTAMP'2024-01-01 00:00:00' + INTERVAL id * 60000000 + {between(0, 59_999)} * 1000"
        " MICROSECOND",
        f"FROM_UNIXTIME(1704067200 + id * 60 + {between(60, 86_400)})",
        f"CONCAT('SKU-', {between(10_000_000, 99_999_999)})",
        one_of(ASCII_NAMES + OTHER_NAMES),
        f"IF(RAND() < 1 / 3, NULL, {prose(5, 60)})",
    )


# The quantity always changes, because the server logs no update that leaves a row as it was.
UPDATE_ORDERS = f"""
    UPDATE orders SET quantity = quantity + 1, status = {one_of(STATUSES)},
        total = total + {between(1, 9999)} / 100,
        updated_at = updated_at + INTERVAL {between(1, 86_400)} SECOND"""

CREATE_AUDIT = """
    CREATE TABLE audit (
        id BIGINT UNSIGNED PRIMARY KEY,
        order_id BIGINT UNSIGNED NOT NULL,
        action VARCHAR(20) NOT NULL,
        at DATETIME(3) NOT NULL
    )"""


def create_oltp_procedure(transactions: int, orders: int) -> str:
    return f"""
    CREATE PROCEDURE oltp() BEGIN
        DECLARE n, target, changes INT DEFAULT 0;
        WHILE n < {transactions} DO
            SET n = n + 1, target = {between(1, orders)};
            START TRANSACTION;
            {UPDATE_ORDERS} WHERE id = target;
            SET changes = changes + ROW_COUNT();
            INSERT INTO audit VALUES (n, target, {one_of(["edit", "reprice", "change status"])},
                NOW(3) + INTERVAL n * 37000 MICROSECOND);
            SET changes = changes + ROW_COUNT();
            IF n % 4 = 0 THEN
                DELETE FROM audit WHERE id = n DIV 4;
                SET changes = changes + ROW_COUNT();
            END IF;
            COMMIT;
        END WHILE;
        SET @changes_in_procedure = changes;
    END"""


CREATE_DOCUMENTS = "CREATE TABLE documents (id BIGINT UNSIGNED PRIMARY KEY, doc JSON, body TEXT)"
DOCUMENT = f"""
    JSON_OBJECT(
        'id', id,
        'status', {one_of(STATUSES)},
        'paid', RAND() < 0.8,
        'coupon', IF(RAND() < 0.7, NULL, CONCAT('SAVE', {between(5, 50)})),
        'user', JSON_OBJECT(
            'name', {one_of(ASCII_NAMES + OTHER_NAMES)},
            'age', {between(18, 90)},
            'geo', JSON_ARRAY(RAND() * 180 - 90, RAND() * 360 - 180)),
        'tags', JSON_ARRAY({", ".join([one_of(["gift", "sale", "b2b", "express"])] * 3)}),
        'items', JSON_ARRAY(JSON_OBJECT(
            'sku', CONCAT('SKU-', {between(10_000_000, 99_999_999)}),
            'qty', {between(1, 20)},
            'price', {between(100, 99_999)} / 100e0)))"""


@dataclass(frozen=True)
class Workload:
    setup: list[str]  # Stays out of the binlog.
    work: list[str]
    compressed: bool = False


def oltp(transactions: int, *, compressed: bool) -> Workload:
    orders = transactions // 3
    procedure = create_oltp_procedure(transactions, orders)
    setup = [CREATE_ORDERS, insert_orders(orders), CREATE_AUDIT, procedure]
    return Workload(setup, ["CALL oltp()"], compressed)


def one_transaction(updates: int, *, compressed: bool) -> Workload:
    rows = 200_000
    work = ["BEGIN", *[UPDATE_ORDERS] * (updates // rows), "COMMIT"]
    return Workload([CREATE_ORDERS, insert_orders(rows)], work, compressed)


def bulk(rows: int) -> Workload:
    update = f"{UPDATE_ORDERS} WHERE id % 2 = 0"
    delete = f"DELETE FROM orders WHERE id <= {rows // 2}"
    return Workload([CREATE_ORDERS], [insert_orders(rows), update, delete])


def documents(rows: int) -> Workload:
    return Workload([CREATE_DOCUMENTS], [insert("documents", rows, DOCUMENT, prose(33, 528))])


SAMPLES = {
    "oltp": oltp(60, compressed=False),
    "bulk": bulk(240),
    "json": documents(100),
    "compressed": oltp(60, compressed=True),
}
WORKLOADS = {
    "oltp": oltp(150_000, compressed=False),
    "bulk": bulk(400_000),
    "json": documents(150_000),
    "compressed": oltp(150_000, compressed=True),
    "huge": one_transaction(6_000_000, compressed=False),
    "huge-compressed": one_transaction(4_000_000, compressed=True),
}
DEFAULT_NAMES = ["oltp", "bulk", "json"]


def run_workload(server: Server, workload: Workload) -> tuple[Path, int]:
    """Returns the closed binlog, and the number of rows that the server changed."""
    with server.connect() as connection:
        cursor = connection.cursor()

        def first_value(query: str) -> str:
            cursor.execute(query)
            return str(cursor.fetchall()[0][0])

        for statement in ["SET sql_log_bin = 0", *SESSION, *workload.setup, "SET sql_log_bin = 1"]:
            cursor.execute(statement)
        cursor.execute(f"SET binlog_transaction_compression = {int(workload.compressed)}")
        log = max(server.log_dir.glob("mysql-bin.0*"))
        changes = sum(cursor.execute(statement) for statement in workload.work)
        changes += int(first_value("SELECT IFNULL(@changes_in_procedure, 0)"))
        cursor.execute("FLUSH BINARY LOGS")
        return log, changes


def capture(workload: Workload, binlog: Path) -> int:
    """Writes the workload's binlog, and returns the number of rows that the server changed."""
    with Server("mysql84", *SERVER_OPTIONS, uuid=SERVER_UUID) as server:
        log, changes = run_workload(server, workload)
        # The binlog gets its name last, so that a reader never finds half a capture.
        partial = binlog.with_suffix(".partial")
        shutil.move(log, partial)
        binlog.with_suffix(".rows").write_text(f"{changes}\n")
        partial.replace(binlog)
        return changes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"{', '.join(WORKLOADS)} (default: {' '.join(DEFAULT_NAMES)})",
    )
    parser.add_argument("--samples", action="store_true", help="capture the small versions")
    arguments = parser.parse_args()
    workloads, folder = WORKLOADS, CACHE / "workloads"
    if arguments.samples:
        workloads, folder = SAMPLES, ROOT / "benches/samples"
    names = arguments.names or (list(SAMPLES) if arguments.samples else DEFAULT_NAMES)
    if unknown := [name for name in names if name not in workloads]:
        parser.error(f"unknown workload {unknown[0]!r}; choose from {', '.join(workloads)}")
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        started = time.monotonic()
        binlog = folder / f"{name}.binlog"
        changes = capture(workloads[name], binlog)
        megabytes, seconds = binlog.stat().st_size / 1e6, time.monotonic() - started
        print(f"{binlog}: {megabytes:.2f} MB, {changes:,} row changes, {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
