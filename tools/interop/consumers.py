"""Checks that Canal's client, Flink and Kafka Connect read our messages back to SELECT's rows."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tools.interop import connect
from tools.interop.columns import reading, selected
from tools.interop.jvm import CAPTURED, java
from tools.interop.packets import check as check_packets

Row = dict[str, Any]
Changelog = dict[str, list[tuple[str, Row]]]  # By table, with Flink's names for the kinds.

READERS = {
    "FlatMessage": "canal",
    "canal-json": "canal",
    "maxwell-json": "maxwell",
    "debezium-json": "debezium",
}
SETTINGS = {"debezium": ["decimal.handling.mode=string", "bigint.unsigned.handling.mode=precise"]}
JSON_SCALARS = {"odd.json_scalars.j"}  # Each format spells them its own way.
# In these columns a value may instead be what the reader gets from the real producer.
AS_THE_REAL_PRODUCER = {
    "FlatMessage": JSON_SCALARS,
    # Flink takes a column for changed in every row of a message if any row's `old` has it.
    "canal-json": JSON_SCALARS | {"shop.orders.total", "shop.orders.state"},
    # Flink unquotes a JSON string. Maxwell has WKT for geometry, and null for the invalid ENUM.
    "maxwell-json": JSON_SCALARS
    | {"kinds.docs.j", "kinds.shapes.p", "kinds.shapes.g", "odd.bad_enum.e"},
    # No number of days stands for a date with a zero part.
    "debezium-json": JSON_SCALARS
    | {f"odd.zero_dates.{name}" for name in ("d", "dt", "ts", "required")},
}


def load(name: str) -> list[Any]:
    with (CAPTURED / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def real_messages(producer: str) -> list[str]:
    with (CAPTURED / f"{producer}.jsonl").open(encoding="utf-8") as lines:
        return [line.partition(',"value":')[2].removesuffix("}\n") for line in lines]


def our_messages(binlogue: str, producer: str) -> list[str]:
    command = [binlogue, "rows", f"--format={producer}", str(CAPTURED / "mysql-bin.000001")]
    command += [f"--set={setting}" for setting in SETTINGS.get(producer, [])]
    output = subprocess.check_output(["env", "TZ=UTC", *command])
    return [line.decode() for line in output.splitlines()]


def table_of(message: str) -> str | None:
    """The table of a message that has rows. Flink is not given the others."""
    match json.loads(message or "null"):
        case {"op": _, "source": {"db": database, "table": table}}:
            return f"{database}.{table}"
        case {"data": list() | dict(), "database": database, "table": table}:
            return f"{database}.{table}"
    return None


class Tables:
    """Column types and primary keys, as the real Canal gave them."""

    def __init__(self) -> None:
        self.types: dict[str, dict[str, str]] = defaultdict(dict)
        self.keys: dict[str, list[str]] = {}
        for line in load("canal.jsonl"):
            if (message := line["value"])["data"]:
                table = f"{message['database']}.{message['table']}"
                self.types[table] |= message["mysqlType"]
                self.keys[table] = message["pkNames"] or []

    def reading(self, producer: str, table: str, column: str) -> tuple[str, Any]:
        return reading(producer, self.types[table][column], table == "odd.zero_dates")

    def row_type(self, producer: str, table: str) -> str:
        fields = (
            f"`{name}` {self.reading(producer, table, name)[0]}" for name in self.types[table]
        )
        return f"ROW<{', '.join(fields)}>"


def expected_changelog(producer: str, tables: Tables) -> Changelog:
    changelog: Changelog = defaultdict(list)
    for change in load("selected.jsonl"):
        table = f"{change['database']}.{change['table']}"
        before, after = change["before"], change["after"]
        is_update = change["op"] == "update"
        if is_update and producer == "debezium":
            is_update = all(before[name] == after[name] for name in tables.keys[table])
        images = zip(("-U", "+U") if is_update else ("-D", "+I"), (before, after), strict=True)
        changelog[table] += [(kind, row) for kind, row in images if row]
    return changelog


def read(
    jvm: subprocess.Popen[bytes], reader: str, messages: list[str], tables: Tables
) -> Changelog:
    assert jvm.stdin and jvm.stdout
    changelog: Changelog = defaultdict(list)
    for message in messages:
        table = table_of(message) or ""
        if not table and reader != "FlatMessage":
            continue
        job = {
            "reader": reader,
            "type": tables.row_type(READERS[reader], table),
            "message": message,
        }
        jvm.stdin.write(json.dumps(job).encode() + b"\n")
        jvm.stdin.flush()
        if not (answer := jvm.stdout.readline()):
            sys.exit(f"{reader} could not read {message}")
        for kind, row in json.loads(answer):
            changelog[table].append((kind, row))
    return changelog


def faults(reader: str, ours: Changelog, real: Changelog, tables: Tables) -> Iterator[str]:
    producer = READERS[reader]
    expected = expected_changelog(producer, tables)
    for table in sorted(expected.keys() | ours.keys()):
        kinds, expected_kinds = ([kind for kind, _ in log[table]] for log in (ours, expected))
        if kinds != expected_kinds:
            yield f"{table}: read {kinds}, expected {expected_kinds}"
            continue
        for index, (_, expected_row) in enumerate(expected[table]):
            for column, value in expected_row.items():
                cell = ours[table][index][1][column]
                _, interpret = tables.reading(producer, table, column)
                wanted = selected(producer, tables.types[table][column], value)
                with suppress(json.JSONDecodeError):
                    if (None if cell is None else interpret(cell)) == wanted:
                        continue
                may_differ = f"{table}.{column}" in AS_THE_REAL_PRODUCER[reader]
                if not (may_differ and cell == real[table][index][1][column]):
                    yield f"{table}.{column}, row {index}: read {cell!r}, SELECT gave {value!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binlogue", help="the program to test")
    binlogue = parser.parse_args().binlogue
    command, tables, failed = java("consumers/ReadMessages.java"), Tables(), False
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
        flat = read(jvm, "FlatMessage", real_messages("canal"), tables)
        failed |= check_packets(binlogue, lambda ours: faults("FlatMessage", ours, flat, tables))
        for reader, producer in READERS.items():
            ours = read(jvm, reader, our_messages(binlogue, producer), tables)
            excused = {column.rpartition(".")[0] for column in AS_THE_REAL_PRODUCER[reader]}
            messages = [text for text in real_messages(producer) if table_of(text) in excused]
            found = list(faults(reader, ours, read(jvm, reader, messages, tables), tables))
            print(f"{reader}: {sum(map(len, ours.values()))} rows, {len(found)} faults")
            for fault in found:
                print(f"  {fault}")
            failed |= bool(found)
    changelog = expected_changelog("debezium", tables)
    failed |= connect.check(binlogue, changelog, tables.types, tables.keys)
    sys.exit(failed)


if __name__ == "__main__":
    main()
