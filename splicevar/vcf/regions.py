"""Regions as bcftools spells them, and the records of an indexed file that lie in them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from xopen import xopen

from splicevar.core.arrays import merge_intervals
from splicevar.core.compression import DAMAGED
from splicevar.core.errors import VcfError
from splicevar.vcf.reader import ALLELES_PER_CHUNK, BYTES_PER_CHUNK, Source
from splicevar.vcf.records import Chunk
from splicevar.vcf.writer import INDEX_KINDS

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
        with xopen(path, encoding="utf-8-sig", errors="replace", threads=0) as file:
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


@dataclass(frozen=True)
class Selection:
    """Records that overlap a region or, with `by_start`, begin in one."""

    regions: list[Region]
    by_start: bool
    alias: Callable[[str], str]
    """Gives a contig's several names the same value."""
    warn: Callable[[str], object]


def region_chunks(path: Path, source: Source, selection: Selection) -> Iterator[Chunk]:
    """Each selected record once, by contig in the order of the regions."""
    import pysam

    from splicevar.vcf.htslib import serialise

    indexes = [each for kind in INDEX_KINDS if (each := Path(f"{path}.{kind}")).exists()]
    if not indexes:
        raise VcfError(f"regions need an index; compress with bgzip and run: bcftools index {path}")
    index = str(max(indexes, key=lambda each: each.stat().st_mtime))
    if Path(index).stat().st_mtime < path.stat().st_mtime - 1:
        selection.warn(f"{index} is older than its file; if that has changed, records will be missed: index it again")
    try:
        file: Any
        if source.is_bcf:
            file = pysam.VariantFile(str(path), index_filename=index)
            records = _fetch(file, list(file.index), source, selection, lambda record: record.start)
            step = max(min(ALLELES_PER_CHUNK, BYTES_PER_CHUNK // (8 * source.header.columns)), 1)
            while len(data := serialise(file, islice(records, step), True)[1]):
                yield Chunk(data, 1)
        else:
            file = pysam.TabixFile(str(path), index=index, encoding="latin-1")
            lines = _fetch(file, file.contigs, source, selection, lambda line: int(line.split("\t", 2)[1]) - 1)
            while text := _some_lines(lines):
                yield Chunk(np.frombuffer(text, np.uint8), 1)
    except (OSError, ValueError) as error:
        raise VcfError(f"{path} is damaged or does not match its index: {error}") from error


def _fetch(
    file: Any, indexed: list[str], source: Source, selection: Selection, start_of: Callable[[Any], int]
) -> Iterator[Any]:
    known = dict.fromkeys([*indexed, *source.header.contigs])
    aliases = {selection.alias(name): name for name in reversed(known)}
    by_contig: dict[str, list[tuple[int, int]]] = {}
    for region in selection.regions:
        name = region.contig if region.contig in known else aliases.get(selection.alias(region.contig), region.contig)
        by_contig.setdefault(name, []).append((region.start, region.end))
    if unknown := [name for name in by_contig if name not in known]:
        message = f"the VCF has no contig '{unknown[0]}'; its first is '{next(iter(known), '')}'"
        if len(unknown) == len(by_contig) and source.header.contigs:
            raise VcfError(message)
        selection.warn(f"the regions of {len(unknown)} contigs select nothing: {message}")
    for contig, spans in by_contig.items():
        done = -1
        for start, end in zip(*(edge.tolist() for edge in merge_intervals(*np.array(spans).T)), strict=True):
            if contig in indexed and start < end:
                # A record that begins before the end of the last region overlapped that one too.
                first = start - (start == 0) if selection.by_start else done
                yield from (record for record in file.fetch(contig, start, end) if start_of(record) >= first)
                done = end


def _some_lines(lines: Iterator[str]) -> bytearray:
    text, commas = bytearray(), 0
    for line in islice(lines, ALLELES_PER_CHUNK):
        text += f"{line}\n".encode("latin-1")
        commas += "".join(line.split("\t", 5)[4:5]).count(",") if len(line) > 200 else 0
        if len(text) > BYTES_PER_CHUNK or commas > ALLELES_PER_CHUNK:
            break
    return text
