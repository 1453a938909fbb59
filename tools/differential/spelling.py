"""Turns words into a statement's text, in any of the ways that a session allows."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from random import Random

from tools.differential.catalog import TableName

CODECS = {"latin1": "cp1252", "gbk": "gbk", "sjis": "shift_jis"}
RESERVED = {"select", "key", "column", "add", "primary", "index", "like", "table", "default"}
PUNCTUATION = {"(", ")", ",", "=", "."}
GAPS = {
    "odd spacing": ["  ", "\n", "\t", "\r\n  ", "\f"],
    "block comment": ["/**/", " /* it's ( `a , */ ", "/* DROP x; * / */"],
    "line comment": [" -- it's, (\n", ' # "a /* \n', " --\n"],
    "skipped version comment": [" /*!99999 , DROP zz */ ", " /*M!999999 NOT NULL */ "],
}
SPELLINGS = [*GAPS, "version comment", "backslash escape", "non-ASCII name", 'quoted with "']


@dataclass
class Session:
    """The state of a connection that decides how statements are read."""

    database: str | None = None
    sql_mode: str = ""
    charset: str = "utf8mb4"
    binlog_format: str = "ROW"
    has_unlogged_temporary: bool = False
    server_charset: str | None = None
    database_charset: str | None = None
    selected_tables: set[TableName] = field(default_factory=set)
    temporary_tables: list[TableName] = field(default_factory=list)

    def encode(self, text: str) -> bytes:
        return text.encode(CODECS.get(self.charset, "utf-8"))

    def can_encode(self, text: str) -> bool:
        try:
            self.encode(text)
        except UnicodeEncodeError:
            return False
        return self.charset == "utf8mb4" or all(ord(letter) <= 0xFFFF for letter in text)


@dataclass
class Speller:
    random: Random
    session: Session
    used: set[str]

    def identifier(self, name: str) -> str:
        if not name.isascii():
            self.used.add("non-ASCII name")
        is_plain = re.fullmatch(r"[\w$]+", name) and name.lower() not in RESERVED
        if is_plain and self.random.random() < 0.6:
            return name
        quote = "`"
        if "ANSI_QUOTES" in self.session.sql_mode and self.random.random() < 0.7:
            self.used.add('quoted with "')
            quote = '"'
        return quote + name.replace(quote, quote * 2) + quote

    def string(self, text: str) -> str:
        quote = "'" if "ANSI_QUOTES" in self.session.sql_mode else self.random.choice("'''\"")
        if "NO_BACKSLASH_ESCAPES" not in self.session.sql_mode:
            text = text.replace("\\", "\\\\")
            if self.random.random() < 0.5 and (quote in text or "\n" in text):
                self.used.add("backslash escape")
                return quote + text.replace(quote, "\\" + quote).replace("\n", "\\n") + quote
        return quote + text.replace(quote, quote * 2) + quote

    def keyword(self, word: str) -> str:
        if not re.fullmatch(r"[A-Z][A-Z_0-9]*", word):
            return word
        return self.random.choices([word, word.lower(), word.title()], [12, 3, 1])[0]

    def join(self, words: list[str]) -> str:
        random = self.random
        oddness = random.choice([0, 0, 0.05, 0.3])
        inside = range(0)
        if random.random() < 0.12:
            self.used.add("version comment")
            start = random.randrange(len(words))
            inside = range(start, random.randrange(start, len(words)) + 1)
        text = ""
        for index, word in enumerate(words):
            if index not in inside and random.random() < oddness:
                kind = random.choice(list(GAPS))
                self.used.add(kind)
                text += random.choice(GAPS[kind])
            elif index and not ({word, words[index - 1]} & PUNCTUATION and random.random() < 0.7):
                text += " "
            if inside and index == inside[0]:
                text += random.choice(["/*!", "/*!40101", "/*!50100"]) + " "
            text += word
            if inside and index == inside[-1]:
                text += " */"
        return text + random.choices(["", ";", " -- end", " /* end */"], [20, 1, 1, 1])[0]
