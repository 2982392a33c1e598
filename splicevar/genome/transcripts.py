"""Transcripts: their chains of exons, their coding stretches, and where a junction falls in one."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, integers
from splicevar.core.kernels import kernel

CDS_UNKNOWN, NONCODING = 0, -1
"""The gene file does not tell the CDS, or it has CDS rows and none for this transcript."""


@dataclass(frozen=True)
class Transcripts(Columns):
    """Those with an intron, sorted by gene."""

    gene: Array
    name: Array
    """A row of the annotation's names."""
    rank: Array
    """2 for MANE Select; 1 for MANE Plus Clinical, Ensembl's canonical or RefSeq Select; else 0."""
    start: Array
    end: Array
    cds_start: Array
    """With `cds_end`, the stretch of the axis that holds the CDS and its stop codon; or both are one of the above."""
    cds_end: Array
    phase: Array
    """The bases of CDS before its first whole codon; not 0 only where the CDS lacks its start."""
    first_edge: Array
    """Into `Chains.edges`."""
    exon_count: Array

    @property
    def last_edge(self) -> Array:
        return 2 * self.exon_count - 1

    def exon_number(self, edge: Array, strands: Array) -> Array:
        """Of the exon that has this edge, from 1 along the transcript."""
        return np.where(strands > 0, edge // 2 + 1, self.exon_count - edge // 2)


@dataclass(frozen=True)
class Chains:
    edges: Array
    """The start and the end of each exon, from left to right, counted from its transcript's start."""

    def edge(self, transcripts: Transcripts, number: Array) -> Array:
        """On the axis. Exon `i` from the left runs from edge `2 * i` to the next."""
        return transcripts.start + self.edges[transcripts.first_edge + number]

    def edges_before(self, transcripts: Transcripts, junctions: Array) -> Array:
        """How many edges lie left of each junction: an odd number inside an exon, and an even one in an intron."""
        first = transcripts.first_edge
        return _search(self.edges, *integers(first, first + 2 * transcripts.exon_count, junctions - transcripts.start))

    def around(self, transcripts: Transcripts, junctions: Array, sides: Array) -> tuple[Array, Array, Array]:
        """For sites whose exon would lie to these sides: whether that side is in an exon, the nearest edge that way,
        and the edge that the site would replace, which is its exon's own or that of the exon that it would extend.
        """
        following = self.edges_before(transcripts, junctions + (sides > 0))
        exonic, inner = following % 2 == 1, following - (sides < 0)
        return exonic, inner, np.where(exonic, inner - sides, inner)

    def exonic_before(self, transcripts: Transcripts, junctions: Array) -> Array:
        """How many bases of the RNA lie left of each junction."""
        first = transcripts.first_edge
        return _exonic(self.edges, *integers(first, first + 2 * transcripts.exon_count, junctions - transcripts.start))

    def exonic_base(self, transcripts: Transcripts, count: Array) -> Array:
        """The base with `count` bases of the RNA to its left. Past the transcript's ends the genome is counted."""
        first = transcripts.first_edge
        return transcripts.start + _base(self.edges, *integers(first, first + 2 * transcripts.exon_count, count))

    def has_intron(self, transcripts: Transcripts, starts: Array, ends: Array) -> Array:
        number = self.edges_before(transcripts, starts).clip(0, 2 * transcripts.exon_count - 2)
        return (
            (number % 2 == 1)
            & (self.edge(transcripts, number) == starts)
            & (self.edge(transcripts, number + 1) == ends)
        )


@kernel
def _exonic(edges: Array, first: Array, last: Array, places: Array) -> Array:
    counts = np.zeros(len(places), np.int64)
    for row in range(len(places)):
        for edge in range(first[row], last[row], 2):
            if edges[edge] >= places[row]:
                break
            counts[row] += min(edges[edge + 1], places[row]) - edges[edge]
    return counts


@kernel
def _base(edges: Array, first: Array, last: Array, counts: Array) -> Array:
    places = np.empty(len(counts), np.int64)
    for row in range(len(counts)):
        edge, rest = first[row], counts[row]
        while edge + 2 < last[row] and rest >= edges[edge + 1] - edges[edge]:
            edge, rest = edge + 2, rest - (edges[edge + 1] - edges[edge])
        places[row] = edges[edge] + rest
    return places


@kernel
def _search(edges: Array, first: Array, last: Array, places: Array) -> Array:
    counts = np.empty(len(places), np.int64)
    for row in range(len(places)):
        low, high = first[row], last[row]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if edges[middle] < places[row] else (low, middle)
        counts[row] = low - first[row]
    return counts
