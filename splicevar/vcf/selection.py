"""The records of an indexed file that lie in some regions."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from os.path import commonprefix
from pathlib import Path
from typing import Any

import numpy as np
import pysam

from splicevar.core.arrays import merge_intervals
from splicevar.core.errors import VcfError
from splicevar.vcf.htslib import serialise
from splicevar.vcf.indexes import first_records, index_of
from splicevar.vcf.reader import ALLELES_PER_CHUNK, BYTES_PER_CHUNK, Source
from splicevar.vcf.records import Chunk
from splicevar.vcf.regions import Region


@dataclass(frozen=True)
class Selection:
    regions: list[Region]
    overlap: str
    """What must lie in a region: a record's `pos`, any of the `record`, or any of the `variant` past its anchor."""
    alias: Callable[[str], str]
    """Gives a contig's several names the same value."""
    warn: Callable[[str], object]


class _Lines:
    def __init__(self, path: Path, index: Path) -> None:
        self._file = pysam.TabixFile(bytes(path), index=bytes(index), encoding="latin-1")  # type: ignore[arg-type]
        self.contigs, self.fetch = self._file.contigs, self._file.fetch

    @staticmethod
    def start(line: str) -> int:
        return int(line.split("\t", 2)[1]) - 1

    @staticmethod
    def alleles(line: str) -> list[str]:
        ref, alts = line.split("\t", 5)[3:5]
        return [ref, *alts.split(",")]


class _Bcf:
    def __init__(self, path: Path, index: Path) -> None:
        self.file: Any = pysam.VariantFile(bytes(path), index_filename=bytes(index))  # type: ignore[arg-type]
        self.contigs, self._firsts = list(self.file.index), first_records(index)

    def fetch(self, contig: str, start: int, end: int) -> Iterator[Any]:
        """htslib finds no record at POS 0, a telomere, so those are read from the contig's first record on."""
        number, early = self.file.header.contigs[contig].id, []
        if start == 0 and number < len(self._firsts) and self._firsts[number] is not None:
            self.file.seek(self._firsts[number])
            early = list(takewhile(lambda record: record.rid == number and record.start < 0, self.file))
        return chain(early, (record for record in self.file.fetch(contig, start, end) if start or record.start >= 0))

    @staticmethod
    def start(record: Any) -> int:
        return int(record.start)

    @staticmethod
    def alleles(record: Any) -> list[str]:
        return list(record.alleles)


def region_chunks(path: Path, source: Source, selection: Selection) -> Iterator[Chunk]:
    """Each selected record once, by contig in the order of the regions."""
    with index_of(path, selection.warn) as index:
        try:
            if source.is_bcf:
                records = _fetch(bcf := _Bcf(path, index), source, selection)
                step = max(min(ALLELES_PER_CHUNK, BYTES_PER_CHUNK // (8 * source.header.columns)), 1)
                while len(data := serialise(bcf.file, islice(records, step), True)[1]):
                    yield Chunk(data, 1)
            else:
                lines = _fetch(_Lines(path, index), source, selection)
                while text := _some_lines(lines):
                    yield Chunk(np.frombuffer(text, np.uint8), 1)
        except (OSError, ValueError, IndexError) as error:
            raise VcfError(f"{path} is damaged or does not match its index: {error}") from error


def _fetch(file: _Lines | _Bcf, source: Source, selection: Selection) -> Iterator[Any]:
    known = dict.fromkeys([*file.contigs, *source.header.contigs])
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
        starts, ends = (edge.tolist() for edge in merge_intervals(*np.array(spans).T))
        done = -1
        for start, end in zip(starts, ends, strict=True):
            if contig in file.contigs and start < end:
                # A record that begins before the end of the last region overlapped that one too.
                first = start - (start == 0) if selection.overlap == "pos" else done
                for record in file.fetch(contig, start, end):
                    if (at := file.start(record)) >= first and (
                        selection.overlap != "variant" or _changes_any(at, file.alleles(record), starts, ends)
                    ):
                        yield record
                done = end


def _changes_any(at: int, alleles: list[str], starts: list[int], ends: list[int]) -> bool:
    """Whether a region holds a base of REF past those that all the alleles begin with. A symbolic ALT shares none."""
    shared = len(commonprefix([allele.upper() for allele in alleles]))  # noqa: RUF071
    following = bisect_right(ends, at + shared)
    return not shared or (following < len(starts) and starts[following] < at + len(alleles[0]))


def _some_lines(lines: Iterator[str]) -> bytearray:
    text, commas = bytearray(), 0
    for line in islice(lines, ALLELES_PER_CHUNK):
        text += f"{line}\n".encode("latin-1")
        commas += "".join(line.split("\t", 5)[4:5]).count(",") if len(line) > 200 else 0
        if len(text) > BYTES_PER_CHUNK or commas > ALLELES_PER_CHUNK:
            break
    return text
