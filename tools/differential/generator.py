"""Draws random statements from the grammar."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from tools.differential import grammar
from tools.differential.catalog import Catalog, TableName
from tools.differential.grammar import Choice
from tools.differential.names import Names, Unsuitable
from tools.differential.spelling import SPELLINGS, Session, Speller

MAX_TABLES = 6
# How much more often a clause is drawn while the server has accepted it 0, 1 or 2 times.
BOOSTS = {0: 12, 1: 4, 2: 2}


@dataclass
class Statement:
    text: str
    clauses: set[str]
    made_temporary: list[TableName]
    table: TableName
    named_tables: list[TableName]


class Generator:
    def __init__(
        self, server: str, random: Random, constraints: Callable[[TableName, str], list[str]]
    ) -> None:
        self._rules = grammar.load(server)
        self._random = random
        self._constraints = constraints
        names = [clause.name for clauses in self._rules.values() for clause in clauses]
        self.accepted = Counter(dict.fromkeys([*names, *SPELLINGS], 0))

    def statement(self, session: Session, catalog: Catalog) -> Statement:
        if not catalog.databases:
            return self.draw("create_database", session, catalog)
        if len(catalog.tables) > MAX_TABLES and self._random.random() < 0.5:
            return self.draw("drop_table", session, catalog)
        return self.draw("statement", session, catalog)

    def draw(self, rule: str, session: Session, catalog: Catalog) -> Statement:
        """A statement of a rule; an empty one if nothing on the server suits the rule."""
        for _ in range(100):
            spell = Speller(self._random, session, set())
            names = Names(spell, catalog, self._constraints)
            try:
                words = self._expand([f"<{rule}>"], spell, names, {})
            except Unsuitable:
                continue
            return Statement(
                spell.join(words),
                spell.used,
                names.made_temporary,
                names.subject,
                names.named_tables,
            )
        return Statement("", set(), [], ("", ""), [])

    def _expand(
        self, words: list[str | Choice], spell: Speller, names: Names, kept: dict[str, list[str]]
    ) -> list[str]:
        out: list[str] = []
        for word in words:
            if isinstance(word, Choice):
                out += self._expand(self._random.choice(word.branches), spell, names, kept)
            elif rule := re.fullmatch(r"<(\w+)>", word):
                clauses = self._rules[rule[1]]
                weights = [c.weight * BOOSTS.get(self.accepted[c.name], 1) for c in clauses]
                clause = self._random.choices(clauses, weights)[0]
                spell.used.add(clause.name)
                out += self._expand(clause.words, spell, names, kept)
            elif call := re.fullmatch(r"\$(\w+)(?:([=>])(\w))?", word):
                drawn = kept[call[1]] if call[1] in kept else getattr(names, call[1])()
                if call[3]:
                    kept[call[3]] = drawn
                out += [] if call[2] == ">" else drawn
            elif word.startswith(":"):
                names.set_kind(word[1:])
            else:
                out.append(spell.keyword(word))
        return out
