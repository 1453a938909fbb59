"""Loads the grammar of the servers' DDL from grammar/*.txt.

A line `name:` starts a rule. Each indented line below it is a clause: a weight, the servers that
have it (5 is MySQL 5.7, 8 is MySQL 8.4, M is MariaDB, * is all), and words:

    <rule>      one of that rule's clauses
    [ a ]       a, or nothing
    { a | b }   a or b
    $name       what Names.name returns; `$name=a` also keeps it, `$name>a` only keeps it,
                and `$a` repeats it
    :kind       what sort of values the latest column holds
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SERVER_LETTERS = {"mysql57": "5", "mysql84": "8", "mariadb": "M"}


@dataclass
class Choice:
    branches: list[list[str | Choice]]


@dataclass
class Clause:
    name: str
    weight: int
    words: list[str | Choice]


def _branches(words: Iterator[str]) -> list[list[str | Choice]]:
    branches: list[list[str | Choice]] = [[]]
    for word in words:
        if word in ("]", "}"):
            break
        if word == "|":
            branches.append([])
        elif word == "[":
            branches[-1].append(Choice([*_branches(words), []]))
        elif word == "{":
            branches[-1].append(Choice(_branches(words)))
        else:
            branches[-1].append(word)
    return branches


def load(server: str) -> dict[str, list[Clause]]:
    """The clauses that a server has, by rule."""
    rules: dict[str, list[Clause]] = {}
    for path in sorted((Path(__file__).parent / "rules").glob("*.txt")):
        for line in path.read_text().splitlines():
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            if not line.startswith(" "):
                rule = line.removesuffix(":")
                continue
            weight, servers, *words = line.split()
            if servers == "*" or SERVER_LETTERS[server] in servers:
                clause = Clause(
                    " ".join([f"{rule}:", *words]), int(weight), *_branches(iter(words))
                )
                rules.setdefault(rule, []).append(clause)
    return rules
