"""Positions as the HGVS nomenclature counts them in a transcript: 212, 212+3, -15 and *40."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.genome.annotation import Annotation
from splicevar.genome.transcripts import Transcripts


@dataclass(frozen=True)
class Positions(Columns):
    number: Array
    """From 1 at the first base of the CDS, and negative before it. After it, from 1 again."""
    past_end: Array
    into_intron: Array
    """From that base of an exon, along the transcript; else 0."""


@dataclass(frozen=True)
class Layout(Columns):
    """Transcripts as RNAs. Offsets count bases from the 5' end; without a CDS, the whole RNA stands for it."""

    transcripts: Transcripts
    strand: Array
    length: Array
    cds_start: Array
    cds_end: Array

    @classmethod
    def of(cls, annotation: Annotation, rows: Array) -> "Layout":
        distinct, which = np.unique(rows, return_inverse=True)
        own = annotation.transcripts[distinct]
        strand, coding = annotation.genes.strand[own.gene], own.cds_end > 0
        left, right, length = (
            annotation.chains.exonic_before(own, junctions)
            for junctions in (
                np.where(coding, own.cds_start, own.start),
                np.where(coding, own.cds_end, own.end),
                own.end,
            )
        )
        return cls(own, strand, length, *np.where(strand > 0, [left, right], [length - right, length - left]))[which]

    def _turned(self, offsets: Array) -> Array:
        """From offsets to counts from the left, or back."""
        return np.where(self.strand > 0, offsets, self.length - 1 - offsets)

    def base(self, annotation: Annotation, offsets: Array) -> Array:
        """On the axis."""
        return annotation.chains.exonic_base(self.transcripts, self._turned(offsets))

    def positions(self, annotation: Annotation, bases: Array) -> Positions:
        """A base of an intron counts from the nearer exon, and the middle one from the exon upstream."""
        own, chains = self.transcripts, annotation.chains
        edge, count = chains.edges_before(own, bases + 1), chains.exonic_before(own, bases)
        count += np.minimum(bases - own.start, 0) + np.maximum(bases - own.end, 0)
        in_intron, edge = (edge % 2 == 0) & (edge > 0) & (edge <= own.last_edge), edge.clip(1, own.last_edge)
        left, right = bases - chains.edge(own, edge - 1) + 1, chains.edge(own, edge) - bases
        from_left = in_intron & (left < right + (self.strand > 0))
        offset, into_intron = self._turned(count - from_left), np.where(from_left, left, -right) * in_intron
        past_end = offset >= self.cds_end
        number = np.where(past_end, offset - self.cds_end + 1, offset - self.cds_start + (offset >= self.cds_start))
        return Positions(number, past_end, into_intron * self.strand)

    def bases(self, annotation: Annotation, positions: Positions) -> tuple[Array, Array]:
        """The reverse of `positions`, and whether the transcript has each. An intron may be counted from either end."""
        number, steps = positions.number, positions.into_intron * self.strand
        offset = np.where(positions.past_end, self.cds_end + number - 1, self.cds_start + number - (number > 0))
        anchor = self.base(annotation, offset)
        own, chains, found = self.transcripts, annotation.chains, anchor + steps
        first, last = (chains.edges_before(own, each + 1) for each in (anchor + np.sign(steps), found))
        in_intron = (first == last) & (first % 2 == 0) & (first > 0) & (first <= own.last_edge)
        in_cds = positions.past_end | (offset < self.cds_end)
        return found, (number != 0) & in_cds & ((steps == 0) | in_intron)
