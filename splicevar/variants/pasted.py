"""Single variants as people write them, and as batches for the scorer."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from splicevar.core.errors import SplicevarError
from splicevar.core.texts import Texts
from splicevar.genome.contigs import Contigs, names_other_assembly
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import LETTERS, N
from splicevar.variants.alleles import Alleles

_SPELLING = re.compile(
    r"(?P<chrom>[^\s:]{1,200}?)(?:\s*:\s*(?:g\.)?|[-_\s]+)(?P<pos>\d[\d,]{0,14})[-_:\s]*(?:(?:\.|rs\d+)\s+)?"
    r"(?P<ref>[ACGTN]+)(?:\s*(?:->|[>/:_-])\s*|\s+)(?P<alt>[ACGTN]+)",
    re.IGNORECASE,
)
_VCF_LINE = re.compile(
    r"(?P<chrom>\S+) (?P<pos>\d{1,15}) \S+ (?P<ref>[ACGTN]+) (?P<alt>[ACGTN,]+)(?: |$)", re.IGNORECASE
)
_TYPOGRAPHY = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-") | {0x2192: ">", 0x2217: "*", 0x200B: "", 0xFEFF: ""}


class Variant(NamedTuple):
    """As in a VCF: `pos` is 1-based, and an indel includes the base before it."""

    chrom: str
    pos: int
    ref: str
    alt: str

    @classmethod
    def parse(cls, text: str) -> "Variant | None":
        """Of `tidied` text that gives a position, REF and ALT."""
        if not (found := _SPELLING.fullmatch(text) or _VCF_LINE.match(text)):
            return None
        if "," in found["alt"]:
            raise SplicevarError(f"that line has several ALTs ({found['alt'][:40]}); give one at a time")
        return cls(found["chrom"], int(found["pos"].replace(",", "")), found["ref"].upper(), found["alt"].upper())

    def __str__(self) -> str:
        ref, alt = (text if len(text) <= 20 else f"{text[:8]}...({len(text)} nt)" for text in (self.ref, self.alt))
        return f"{self.chrom}:{self.pos} {ref}>{alt}"


def tidied(text: str) -> str:
    """Without the dashes, arrows, quotes and spaces that word processors and web pages put in."""
    return " ".join(text.translate(_TYPOGRAPHY).split()).strip("'\"")


def contig_named(name: str, contigs: Contigs) -> int:
    index = contigs.find(name)
    if index >= 0 and name != contigs.names[index] and names_other_assembly(name, contigs.length[index]):
        raise SplicevarError(f"{name} is from another assembly than the reference; choose the right --reference")
    return index


def as_alleles(variants: Sequence[Variant], contigs: Contigs) -> Alleles:
    found = {name: contig_named(name, contigs) for name in {variant.chrom for variant in variants}}
    return Alleles.plain(
        np.array([found[variant.chrom] for variant in variants], np.int64),
        np.array([variant.pos - 1 for variant in variants], np.int64),
        Texts.of(variant.ref for variant in variants),
        Texts.of(variant.alt for variant in variants),
    )


def every_snv(genome: Genome, contig: int, start: int, end: int) -> Alleles:
    """The three changes of each known base in `[start, end)` of a contig, in order."""
    start, end = max(start, 0), min(end, int(genome.contigs.length[contig]))
    bases = genome.between(int(genome.contigs.start[contig]) + start, int(genome.contigs.start[contig]) + end)
    place, alt = np.nonzero((bases[:, None] != np.arange(N)) & (bases[:, None] != N))
    letters = Texts.of(LETTERS)
    return Alleles.plain(np.full(len(alt), contig), start + place, letters[bases[place]], letters[alt])
