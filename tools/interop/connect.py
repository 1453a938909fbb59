"""Reads Debezium messages with Kafka Connect's JsonConverter, going by their schemas alone."""

import json
import re
import struct
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from tools.interop.columns import EPOCH, selected
from tools.interop.jvm import CAPTURED, java

Row = dict[str, Any]
Changelog = dict[str, list[tuple[str, Row]]]

COMMON = ["schemas.enable=true", "include.schema.changes=true", "provide.transaction.metadata=true"]
LONG_TIMES = r"odd\..*_time\.t\d?"
# Each run's settings, and the columns that it leaves out because its mode cannot express them.
RUNS = [
    ([], ""),
    (["time.precision.mode=microseconds", "bigint.unsigned.handling.mode=precise"], ""),
    (["time.precision.mode=connect"], LONG_TIMES),
    (["time.precision.mode=isostring"], LONG_TIMES),
    (["time.precision.mode=nanoseconds"], r"(kinds\.times|odd\.old_dates)\.dt\d?"),
]


def _micros(count: float) -> timedelta:
    return timedelta(microseconds=count)


def _iso_time(text: str) -> int:
    moment = datetime.combine(EPOCH, time.fromisoformat(text.removesuffix("Z")))
    return (moment - EPOCH) // _micros(1)


def _geometry(fields: Row) -> tuple[int, bytes]:
    return meaning(fields["srid"]) or 0, meaning(fields["wkb"])


MEANINGS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["int16", "int32", "int64", "time.Year", "time.MicroTime"], int),
    **dict.fromkeys(["string", "data.Enum", "data.EnumSet"], str),
    **dict.fromkeys(["data.geometry.Point", "data.geometry.Geometry"], _geometry),
    "boolean": lambda text: text == "true",
    "float32": lambda text: struct.pack("<f", float(text)),
    "float64": float,
    "bytes": bytes.fromhex,
    "data.Bits": lambda text: int.from_bytes(bytes.fromhex(text), "little"),
    "data.Json": json.loads,
    "time.Date": lambda days: str(date(1970, 1, 1) + timedelta(int(days))),
    "time.IsoDate": lambda text: text.removesuffix("Z"),
    "time.NanoTime": lambda count: int(count) // 1000,
    "time.IsoTime": _iso_time,
    "time.Timestamp": lambda count: EPOCH + _micros(int(count) * 1000),
    "time.MicroTimestamp": lambda count: EPOCH + _micros(int(count)),
    "time.NanoTimestamp": lambda count: EPOCH + _micros(int(count) // 1000),
    "time.IsoTimestamp": lambda text: datetime.fromisoformat(text.removesuffix("Z")),
    "time.ZonedTimestamp": lambda text: datetime.fromisoformat(text.removesuffix("Z")),
    "connect.data.Decimal": Decimal,
    "connect.data.Date": lambda millis: str((EPOCH + _micros(int(millis) * 1000)).date()),
    "connect.data.Time": lambda millis: int(millis) * 1000,
    "connect.data.Timestamp": lambda millis: EPOCH + _micros(int(millis) * 1000),
}


def meaning(cell: Any) -> Any:
    """What the converter read, in the form that `selected` gives."""
    if cell is None:
        return None
    return MEANINGS[re.sub(r"^(io\.debezium|org\.apache\.kafka)\.", "", cell[0])](cell[1])


def carried(mysql_type: str, value: Any, name: str) -> Any:
    """The value that SELECT gave, less what Debezium documents that the schema `name` loses."""
    wanted: Any = selected("debezium", mysql_type, value)
    if wanted is None:
        return None
    if re.match("date|timestamp", mysql_type) and re.search(r"-00\b", value):
        return EPOCH if name else None  # A zero date, in a NOT NULL column or not.
    if name == "int64":
        return (wanted + 2**63) % 2**64 - 2**63
    if name == "float64" and isinstance(wanted, bytes):  # FLOAT(M,D) is widened.
        return struct.unpack("<f", wanted)[0]
    if name.endswith("connect.data.Time"):
        return wanted - wanted % 1000
    if name.endswith("connect.data.Timestamp"):
        return wanted - _micros(wanted.microsecond % 1000)
    return wanted


def read(jvm: subprocess.Popen[bytes], binlogue: str, settings: list[str]) -> Iterator[Any]:
    """The fields of each record's key and value."""
    command = [binlogue, "rows", "--format=debezium", "--with-routing"]
    command += [f"--set={setting}" for setting in settings]

    def convert(text: bytes) -> Any:
        assert jvm.stdin and jvm.stdout
        if text == b"null":
            return None
        jvm.stdin.write(text + b"\n")
        jvm.stdin.flush()
        if not (answer := jvm.stdout.readline()):
            raise SystemExit(f"JsonConverter could not read {text.decode()}")
        return json.loads(answer)[1]

    for line in subprocess.check_output([*command, CAPTURED / "mysql-bin.000001"]).splitlines():
        record = re.fullmatch(rb'.*?,"key":(.*?),"value":(.*?)(,"headers":.*)?}', line)
        assert record
        yield convert(record[1]), convert(record[2])


def changelog_of(records: list[Any], keys: dict[str, list[str]]) -> Changelog:
    changelog: Changelog = defaultdict(list)
    for key, value in records:
        if value is None or "op" not in value:
            continue
        table = ".".join(meaning(value["source"][1][name]) for name in ("db", "table"))
        kinds = ("-U", "+U") if meaning(value["op"]) == "u" else ("-D", "+I")
        images = zip(kinds, (value["before"], value["after"]), strict=True)
        changelog[table] += [(kind, row[1]) for kind, row in images if row]
        row = changelog[table][-1][1]
        if (key or {}) != {name: row[name] for name in keys[table]}:
            raise SystemExit(f"JsonConverter read the key {key} for {row}")
    return changelog


def faults(
    ours: Changelog, expected: Changelog, types: dict[str, dict[str, str]], left_out: str
) -> Iterator[str]:
    for table in sorted(expected.keys() | ours.keys()):
        if [kind for kind, _ in ours[table]] != [kind for kind, _ in expected[table]]:
            yield f"{table}: the changes are not those of SELECT"
            continue
        for (_, row), (_, whole) in zip(ours[table], expected[table], strict=True):
            shown = [name for name in whole if not re.fullmatch(left_out, f"{table}.{name}")]
            if list(row) != shown:
                yield f"{table}: read the columns {list(row)}, expected {shown}"
                continue
            for name, cell in row.items():
                wanted = carried(types[table][name], whole[name], cell[0] if cell else "")
                if meaning(cell) != wanted:
                    yield f"{table}.{name}: read {cell}, SELECT gave {whole[name]!r}"


def with_real_scalars(expected: Changelog) -> Changelog:
    """Each format spells dates and decimals in JSON its own way, so the real Debezium's stand."""
    with (CAPTURED / "debezium.jsonl").open(encoding="utf-8") as lines:
        real = [it for it in map(json.loads, lines) if it["topic"] == "server.odd.json_scalars"]
    expected["odd.json_scalars"] = [("+I", record["value"]["after"]) for record in real]
    return expected


def check(
    binlogue: str, expected: Changelog, types: dict[str, dict[str, str]], keys: dict[str, list[str]]
) -> bool:
    """Prints the faults, and says whether there were any."""
    command, failed = java("consumers/ReadWithConnect.java"), False
    expected = with_real_scalars(expected)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as jvm:
        for settings, left_out in RUNS:
            records = list(
                read(jvm, binlogue, [*COMMON, *settings, f"column.exclude.list={left_out}"])
            )
            ours = changelog_of(records, keys)
            found = list(faults(ours, expected, types, left_out))
            rows = sum(map(len, ours.values()))
            name = " ".join(["JsonConverter", *settings])
            print(f"{name}: {len(records)} records, {rows} rows, {len(found)} faults")
            for fault in found:
                print(f"  {fault}")
            failed |= bool(found)
    return failed
