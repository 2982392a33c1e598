"""Transcripts: their chains of exons, their coding stretches, and where a junction falls in one."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, integers, kernel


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
    """With `cds_end`, the stretch of the axis that holds the CDS and its stop codon. Both are 0 without a CDS."""
    cds_end: Array
    phase: Array
    """The bases of CDS before its first whole codon; not 0 only where the CDS lacks its start."""
    first_edge: Array
    """Into `Chains.edges`."""
    exon_count: Array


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

    def has_intron(self, transcripts: Transcripts, starts: Array, ends: Array) -> Array:
        number = self.edges_before(transcripts, starts).clip(0, 2 * transcripts.exon_count - 2)
        return (
            (number % 2 == 1)
            & (self.edge(transcripts, number) == starts)
            & (self.edge(transcripts, number + 1) == ends)
        )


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
