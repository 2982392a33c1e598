"""Alleles as a VCF spells them, and the reasons why one may get no score."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.core.errors import GenomeError
from splicevar.core.texts import Texts, beside
from splicevar.genome.contigs import Contigs
from splicevar.vcf.records import Records

WRONG_ASSEMBLY = 0.4
"""The share of REF mismatches that stops a run. The wrong assembly gives 75%, and the rest match by chance."""
LEAST_MISMATCHES = 6


class Skip(IntEnum):
    """Why an allele that might matter has no score."""

    none = 0
    ref_mismatch = 1
    symbolic = 2
    unknown_contig = 3
    too_long = 4
    gap = 5
    ambiguous = 6
    duplication = 7
    no_genes = 8


@dataclass(frozen=True)
class Alleles(Columns):
    """One row per ALT."""

    contig: Array
    """Index into the genome's contigs, or -1."""
    position: Array
    """Of REF's first base on the contig, 0-based."""
    ref: Texts
    alt: Texts
    deleted: Array
    """For a symbolic deletion, how many bases after `position` it removes; else 0."""
    unanchored: Array
    """The other allele is N, and SVLEN says that all of this one is inserted or deleted."""

    @classmethod
    def plain(cls, contig: Array, position: Array, ref: Texts, alt: Texts) -> "Alleles":
        return cls(contig, position, ref, alt, np.zeros(len(contig), np.int64), np.zeros(len(contig), bool))

    @classmethod
    def of(cls, records: Records, contigs: Contigs) -> "Alleles":
        owner = records.owners()
        contig = np.array([contigs.find(name) for name in records.contig_names], np.int64)[records.contig]
        found = cls.plain(contig[owner], records.position[owner], records.ref[owner], records.alt)
        for row in np.flatnonzero(found.placeholder).tolist():
            size, lengths = max(len(found.ref.row(row)), len(found.alt.row(row))), records.integers(owner[row], "SVLEN")
            found.unanchored[row] = size in lengths or -size in lengths
        return replace(found, deleted=records.symbolic_deletions())

    @property
    def placeholder(self) -> Array:
        """Long-read callers write N as the REF of an insertion, and as the ALT of a deletion."""
        ref, alt = (
            (each.lengths == 1) & (each.data.take(each.start, mode="clip") & 0xDF == ord("N"))
            for each in (self.ref, self.alt)
        )
        return ref & (self.alt.lengths > 1) & (self.alt.data.take(self.alt.start, mode="clip") != ord("<")) | alt & (
            self.ref.lengths > 1
        )

    def packed(self) -> "Alleles":
        """With texts of their own, so that the chunk they were cut from can be freed."""
        return replace(self, ref=beside([self.ref]), alt=beside([self.alt]))


@dataclass(frozen=True)
class RefChecks:
    """How many alleles' REF was compared with the genome, and how many differed."""

    checked: int = 0
    mismatched: int = 0

    def refuse_other_assembly(self, whole: bool = True) -> None:
        """Of a `whole` input a few alleles are enough, if most of them are wrong."""
        few = whole and (self.mismatched == self.checked >= 3 or self.mismatched >= max(4, self.checked // 2 + 1))
        if few or (self.mismatched >= LEAST_MISMATCHES and self.mismatched > WRONG_ASSEMBLY * self.checked):
            raise GenomeError(
                f"REF does not match the FASTA in {self.mismatched:,} of {self.checked:,} alleles "
                f"({self.mismatched / self.checked:.0%}); the variants are probably from another assembly, such as "
                "GRCh37 against GRCh38"
            )
