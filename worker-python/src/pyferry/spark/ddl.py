"""Reads Spark's DDL, for code that looks into a type that it gave as text.

The result is laid out as Spark's JSON form of a type, except that a leaf is a tuple: the name of its class,
then its arguments. The host has the full grammar, and it reports the mistakes.
"""

import re
from collections import deque
from contextlib import suppress
from typing import Any

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|(`(?:[^`]|``)*`|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+|\S)""", re.S
)
_SPELLINGS = {
    "NullType": "void",
    "BooleanType": "boolean",
    "ByteType": "tinyint byte",
    "ShortType": "smallint short",
    "IntegerType": "int integer",
    "LongType": "bigint long",
    "FloatType": "float real",
    "DoubleType": "double",
    "DecimalType": "decimal dec numeric",
    "StringType": "string",
    "CharType": "char",
    "VarcharType": "varchar",
    "BinaryType": "binary",
    "DateType": "date",
    "TimeType": "time",
    "TimestampType": "timestamp timestamp_ltz",
    "TimestampNTZType": "timestamp_ntz",
    "VariantType": "variant",
    "VectorUDT": "vector",
}
_CLASSES = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_UNITS = ["day", "hour", "minute", "second"]


def parse(text: str) -> Any:
    """One type, or the fields of a struct. Returns None for what is not Spark's DDL."""
    for rule in _Parser.type, _Parser.fields:
        parser = _Parser(text)
        with suppress(LookupError, ValueError):
            tree = rule(parser)
            if not parser.tokens:
                return tree
    return None


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens: deque[str] = deque(filter(None, _TOKEN.findall(text)))

    def type(self) -> Any:
        word = self._word()
        if word in ("array", "map", "struct"):
            self._expect("<")
            if word == "struct":
                tree = {"type": word, "fields": []} if self.tokens[0] == ">" else self.fields()
            elif word == "array":
                tree = {"type": word, "elementType": self.type(), "containsNull": True}
            else:
                key = self.type()
                self._expect(",")
                tree = {"type": word, "keyType": key, "valueType": self.type(), "valueContainsNull": True}
            self._expect(">")
            return tree
        if word == "interval":
            first = _UNITS.index(self._word())
            return "DayTimeIntervalType", first, _UNITS.index(self._word()) if self._skip("to") else first
        sizes: list[int] = []
        if word != "string" and self._skip("("):
            while not sizes or self._skip(","):
                sizes.append(int(self._word()))
            self._expect(")")
        if word == "string" and self._skip("collate"):
            self._word()
        return _CLASSES[word], *sizes

    def fields(self) -> Any:
        fields: list[Any] = []
        while not fields or self._skip(","):
            name = self.tokens.popleft()
            if not re.fullmatch(r"\w+|`.*`", name, re.S):
                raise ValueError(name)
            self._skip(":")
            field = {"name": name[1:-1].replace("``", "`") if name[0] == "`" else name, "type": self.type()}
            if self._skip("not"):
                self._expect("null")
                field["nullable"] = False
            if self._skip("comment"):
                field["metadata"] = {"comment": re.sub(r"\\(.)", r"\1", self.tokens.popleft()[1:-1])}
            fields.append(field)
        return {"type": "struct", "fields": fields}

    def _word(self) -> str:
        return self.tokens.popleft().lower()

    def _skip(self, word: str) -> bool:
        found = bool(self.tokens) and self.tokens[0].lower() == word
        if found:
            self.tokens.popleft()
        return found

    def _expect(self, word: str) -> None:
        if not self._skip(word):
            raise ValueError(word)
