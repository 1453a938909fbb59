"""Writes the table in src/change/savepoint_name.rs, and its test's answers, from real servers.

Run it with no arguments. Servers that disagree stop the script.
"""

import re
import struct
import textwrap
from collections import defaultdict
from itertools import takewhile

from tools.paths import ROOT
from tools.servers import Server

SOURCE = ROOT / "src/change/savepoint_name.rs"
ANSWERS = ROOT / "testdata/charsets/general-ci-weights.tsv"
SERVERS = ["mysql57", "mysql84", "mariadb"]
CODES = [code for code in range(0x10000) if not 0xD800 <= code < 0xE000]

Run = tuple[int, int, int, int]


def ask(name: str) -> dict[int, int]:
    """The weight of each character of utf8mb3."""
    text = "".join(map(chr, CODES)).encode().hex()
    with Server(name) as server, server.connect() as connection:
        cursor = connection.cursor()
        cursor.execute(f"SELECT WEIGHT_STRING(_utf8 X'{text}' COLLATE utf8_general_ci)")
        [[weights]] = cursor.fetchall()
    return dict(zip(CODES, struct.unpack(f">{len(CODES)}H", weights), strict=True))


def longest_run(weights: dict[int, int], first: int, step: int) -> Run:
    def fits(code: int) -> bool:
        return weights.get(code) == weights[first] + (step and (code - first) // step * step)

    *_, last = takewhile(fits, range(first, 0x10000))
    return first, last, weights[first], step


def runs_of(weights: dict[int, int]) -> list[Run]:
    """Runs that cover each character which is not its own weight."""
    runs: list[Run] = []
    free = 0
    for code in CODES:
        if code >= free and weights[code] != code:
            choices = [longest_run(weights, code, step) for step in (0, 1)]
            if code > free:
                choices.append(longest_run(weights, code - 1, 2))
            runs.append(max(choices, key=lambda run: run[1]))
            free = runs[-1][1] + 1
    return runs


def main() -> None:
    weights, *others = map(ask, SERVERS)
    if any(other != weights for other in others):
        raise RuntimeError("the servers disagree")

    cells = " ".join("({:#06x},{:#06x},{:#06x},{}),".format(*run) for run in runs_of(weights))
    lines = (line.replace(",", ", ").split() for line in textwrap.wrap(cells, 104))
    table = "".join(f"    {' '.join(line)}\n" for line in lines)
    pattern = r"(?ms)(^const RUNS[^\n]*\n).*?(^\];)"
    SOURCE.write_text(re.sub(pattern, rf"\1{table}\2", SOURCE.read_text("utf-8")), "utf-8")

    groups = defaultdict(list)
    for code, weight in weights.items():
        if code != weight:
            groups[weight].append(f"{code:04x}")
    rows = (f"{weight:04x}\t{' '.join(codes)}\n" for weight, codes in sorted(groups.items()))
    ANSWERS.write_text("".join(rows))


if __name__ == "__main__":
    main()
