"""Regions as bcftools spells them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from splicevar.core.compression import DAMAGED, reading_text
from splicevar.core.errors import VcfError

WHOLE = 2**31 - 1


@dataclass(frozen=True)
class Region:
    """0-based, half-open."""

    contig: str
    start: int = 0
    end: int = WHOLE


def parse_regions(text: str) -> list[Region]:
    """`chr1`, `chr1:100`, `chr1:100-200` or `chr1:100-`, separated by commas. Braces guard a name with a colon."""
    # Genome browsers group digits with commas; no contig's name is three digits that follow a coordinate.
    text = re.sub(
        r"(?<=[:-])\d{1,3}(,\d{3})+(?![\d:])", lambda match: match[0].replace(",", ""), text.replace("\u2013", "-")
    )
    regions = []
    for word in text.split(","):
        match = re.fullmatch(r"(?:\{(.+)\}|([^:\s]+))(?::(\d+)(-(\d*))?)?", word.strip())
        if not match:
            raise VcfError(f"'{word}' is not a region; write chr1, chr1:100 or chr1:100-200")
        end = WHOLE if not match[3] or match[4] == "-" else int(match[5] or match[3])
        regions.append(_region(match[1] or match[2], int(match[3] or 1) - 1, end, f"region {word}"))
    return regions


def read_regions(path: Path) -> list[Region]:
    """BED if the name says so, and else 1-based columns: contig, position, and perhaps an end."""
    is_bed = ".bed" in [suffix.lower() for suffix in path.suffixes[-2:]]
    regions = []
    for number, words in read_table(path):
        if len(words) == 1 and (":" in words[0] or not re.search("[,;]", words[0])):
            regions += parse_regions(words[0])
        elif len(words) > 1 and words[1].isdecimal() and (not is_bed or (len(words) > 2 and words[2].isdecimal())):
            is_vcf = len(words) >= 8 and re.fullmatch("[ACGTNacgtn]+", words[3])
            end = words[2] if len(words) > 2 and words[2].isdecimal() and not is_vcf else words[1]
            if len(words) > 2 and re.fullmatch(r"\d+[.,].*", words[2]):
                raise VcfError(f"{path}, line {number}: '{words[2]}' is not a whole number")
            regions.append(_region(words[0], int(words[1]) - (not is_bed), int(end), f"{path}, line {number}"))
        else:
            raise VcfError(f"{path}, line {number}: expected a contig and whole numbers, separated by tabs")
    if not regions:
        raise VcfError(f"{path} holds no regions")
    return regions


def read_table(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows of a BED-like file, without comments, track lines or a row of column names."""
    try:
        with reading_text(path) as file:
            for number, line in enumerate(file, 1):
                words = [word.strip('" ') for word in line.strip().split("\t" if "\t" in line else None)]
                named = len(words) > 1 and words[1].lower() in ("start", "chromstart", "pos", "position", "beg")
                if any(words) and not named and not line.startswith(("#", "track ", "browser ")):
                    yield number, words
    except DAMAGED as error:
        raise VcfError(f"{path} is truncated or damaged: {error}") from error


def _region(contig: str, start: int, end: int, where: str) -> Region:
    if end < start:
        raise VcfError(f"{where}: the end lies before the start")
    return Region(contig, min(max(start, 0), WHOLE), min(end, WHOLE))
