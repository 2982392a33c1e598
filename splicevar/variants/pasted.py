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
    r"(?P<ref>[ACGTN]+)(?:\s*(?:->|[>/:_\u2192-])\s*|\s+)(?P<alt>[ACGTN]+)",
    re.IGNORECASE,
)


class Variant(NamedTuple):
    """As in a VCF: `pos` is 1-based, and an indel includes the base before it."""

    chrom: str
    pos: int
    ref: str
    alt: str

    @classmethod
    def parse(cls, text: str) -> "Variant":
        if not (found := _SPELLING.fullmatch(" ".join(re.sub("[\u2010-\u2015]", "-", text).split()))):
            raise SplicevarError(
                f"cannot read '{text[:60]}' as a variant; give genome coordinates as in a VCF, such as "
                "chr20:123456:G:A or chr20:123456:GTC:G"
            )
        return cls(found["chrom"], int(found["pos"].replace(",", "")), found["ref"].upper(), found["alt"].upper())

    def __str__(self) -> str:
        ref, alt = (text if len(text) <= 20 else f"{text[:8]}...({len(text)} nt)" for text in (self.ref, self.alt))
        return f"{self.chrom}:{self.pos} {ref}>{alt}"


def as_alleles(variants: Sequence[Variant], contigs: Contigs) -> Alleles:
    found = {name: contigs.find(name) for name in {variant.chrom for variant in variants}}
    for name, index in found.items():
        if index >= 0 and name != contigs.names[index] and names_other_assembly(name, contigs.length[index]):
            raise SplicevarError(f"{name} is from another assembly than the reference; choose the right --reference")
    return Alleles(
        np.array([found[variant.chrom] for variant in variants], np.int64),
        np.array([variant.pos - 1 for variant in variants], np.int64),
        Texts.of(variant.ref for variant in variants),
        Texts.of(variant.alt for variant in variants),
        np.zeros(len(variants), np.int64),
    )


def every_snv(genome: Genome, contig: int, start: int, end: int) -> Alleles:
    """The three changes of each known base in `[start, end)` of a contig, in order."""
    start, end = max(start, 0), min(end, int(genome.contigs.length[contig]))
    bases = np.empty(max(end - start, 0), np.uint8)
    genome.read(int(genome.contigs.start[contig]) + start, bases)
    place, alt = np.nonzero((bases[:, None] != np.arange(N)) & (bases[:, None] != N))
    letters = Texts.of(LETTERS)
    return Alleles(
        np.full(len(alt), contig), start + place, letters[bases[place]], letters[alt], np.zeros(len(alt), np.int64)
    )
