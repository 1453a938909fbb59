"""Replays a recorded binlog through the library, and compares its schema with the server's."""

from __future__ import annotations

import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tools.differential.blind_spots import MAY_BE_UNKNOWN
from tools.differential.catalog import Json


def _as_shown(column: Json, shown: Json) -> Json:
    """information_schema is utf8mb3, so it shows a character outside the BMP as `?`.

    So does a CREATE TABLE that the server words itself, and such a label may be unknown to us.
    """
    labels = [re.sub("[^\0-\uffff]", "?", label) for label in column["labels"]]
    for index, (ours, theirs) in enumerate(zip(labels, shown.get("labels", []), strict=False)):
        if ours == "\ufffd" and "?" in theirs:
            labels[index] = theirs
    return {**column, "labels": labels}


def _unique_keys(table: Json) -> Json:
    return {name: key for name, key in sorted(table["keys"].items()) if key["unique"]}


def _names(table: Json) -> list[str]:
    return [column["name"] for column in table["columns"]]


def _table_faults(server: Json, ours: Json, may_be_unknown: str | None) -> Iterator[str]:
    pairs = [(field, server[field], ours[field]) for field in ("charset", "system_versioned")]
    pairs.append(("keys", _unique_keys(server), _unique_keys(ours)))
    pairs.append(("columns", _names(server), _names(ours)))
    if _names(server) == _names(ours):
        for expected, column in zip(server["columns"], ours["columns"], strict=True):
            found = _as_shown(column, expected)
            pairs += [(f"{found['name']}: {f}", expected[f], found[f]) for f in expected]
    for what, expected, found in pairs:
        if expected != found and not (
            may_be_unknown and what.endswith(may_be_unknown) and not found
        ):
            yield f"{what}: the server has {expected!r}, we have {found!r}"


def _logged_names(table: Json) -> list[str]:
    """The columns of a row image: the declared ones, then those that MariaDB hides."""
    names = _names(table)
    if table["system_versioned"] and all(c["generated"] != "RowEnd" for c in table["columns"]):
        names += ["row_start", "row_end"]
    taken = {name.upper() for name in names}
    hashes = sum(key["hashed"] for key in table["keys"].values())
    free = (f"DB_ROW_HASH_{n}" for n in range(1, 100) if f"DB_ROW_HASH_{n}" not in taken)
    return names + [next(free) for _ in range(hashes)]


def _step_faults(before: Json, server: Json, ours: Json) -> dict[str, list[str]]:
    """The faults after one statement, by the table or database that has them."""
    faults: dict[str, list[str]] = {}
    expected, found, earlier = (
        {f"{database}.{name}": table for database, name, table in side["tables"]}
        for side in (server, ours, before)
    )
    blind = {".".join(table): server["blind_spot"] for table in server.get("blind_tables", [])}
    skipped = {name for name, reason in blind.items() if reason not in MAY_BE_UNKNOWN}
    for name in expected | found:
        if name in skipped:
            continue
        if name not in found:
            faults[name] = ["unknown to us"]
        elif name not in expected:
            faults[name] = ["not on the server"]
        else:
            faults[name] = list(
                _table_faults(expected[name], found[name], MAY_BE_UNKNOWN.get(blind.get(name, "")))
            )
    for name, charset in ours["databases"].items():
        if charset != (wanted := server["databases"].get(name)):
            faults[name] = [f"charset: the server has {wanted}, we have {charset}"]
    for database, table, names in ours["table_maps"]:
        name = f"{database}.{table}"
        # Rows are written between statements, except those of CREATE ... SELECT.
        if all(name not in s or names != _logged_names(s[name]) for s in (earlier, expected)):
            faults.setdefault(name, []).append(f"its rows have the columns {names}")
    # The log starts with the server, but nothing in it proves that.
    warnings = [warning for warning in ours["warnings"] if "is unconfirmed" not in warning]
    if warnings and not skipped:
        faults["warning"] = warnings
    return {name: texts for name, texts in faults.items() if texts}


def check(harness: Path, recording: Path) -> tuple[Counter[str], list[str]]:
    """Counts what was compared, and describes each step at which something more went wrong."""
    with recording.open(encoding="utf-8") as lines:
        steps = [json.loads(line) for line in lines]
    request = {
        "positions": [step["position"] for step in steps],
        "databases": sorted({name for step in steps for name in step["databases"]}),
    }
    replay = subprocess.run(
        [harness, recording.with_name(recording.stem.replace("steps", "binlog"))],
        input=json.dumps(request).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    counts: Counter[str] = Counter()
    reports = []
    before: Json = {"tables": []}
    old: dict[str, list[str]] = {}
    for number, (step, line) in enumerate(zip(steps, replay.stdout.splitlines(), strict=True), 1):
        ours = json.loads(line)
        faults = _step_faults(before, step, ours)
        counts["accepted statements"] += step["accepted"]
        counts["tables compared"] += len(step["tables"])
        counts["Table_maps"] += len(ours["table_maps"])
        counts["steps with faults"] += bool(faults)
        if "blind_spot" in step:
            counts[f"where {step['blind_spot']}"] += 1
        # A fault that only moved with a renamed table has been reported already.
        if len(faults) > len(old):
            report = [f"step {number}, position {step['position']}, session {step['session']}"]
            report.append(f"  {'sent' if step['accepted'] else 'refused'}: {step['sql']!r}")
            report += [f"  logged: {sql!r}" for sql in ours["logged"] if sql != step["sql"]]
            report += [f"  {n}: {text}" for n in faults if n not in old for text in faults[n]]
            reports.append("\n".join(report))
        before, old = step, faults
    return counts, reports
