"""Users' text in tables and terminals, where it must stay text."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\udc80-\udcff]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?|[-+]", re.IGNORECASE)
_MISREAD = re.compile(
    r"\s*[-+=@].*|\d+([-/:]\d+)+|\d+e\d+|(jan|feb|mar(ch)?|apr(il)?|may|june?|july?|aug|sept?|oct|nov|dec)-?\d+",
    re.IGNORECASE,
)


def printable(text: str) -> str:
    """Control characters, and bytes that are not UTF-8, are written as their codes."""
    return _CONTROL.sub(lambda found: f"%{ord(found[0]) - 0xDC00 * (found[0] >= chr(0xDC00)):02X}", text)


def _cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from reading a formula or a date."""
    text = "" if value is None else printable(str(value))
    return f"'{text}" if _MISREAD.fullmatch(text) and not (text[0] in "+-" and _NUMBER.fullmatch(text)) else text


def write_rows(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Separated by tabs."""
    csv.writer(file, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
