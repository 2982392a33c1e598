"""A changed RNA is a transcript's chain of exons with some edges dropped and up to two added, laid over a haplotype.

Edges are numbered from the left, as in `Chains`. Skipping an exon drops its two edges, retaining an intron drops the
two around it, a cryptic site replaces one, and a pseudoexon adds two.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, Columns, expand, find_sorted
from splicevar.genome.annotation import Annotation
from splicevar.scoring.assessment import Assessment
from splicevar.variants.haplotypes import Haplotypes


@dataclass(frozen=True)
class Splicings(Columns):
    allele: Array
    transcript: Array
    low: Array
    """The edges from `low` up to `high` are dropped."""
    high: Array
    added: Array
    """How many edges take their place. Those lie at `first_x` and `last_x`, which may be the same one."""
    first_x: Array
    last_x: Array


@dataclass(frozen=True)
class Pieces(Columns):
    """Exons of new RNAs, in their haplotypes, from left to right."""

    row: Array
    start: Array
    end: Array


@dataclass(frozen=True)
class Rnas(Columns):
    """Each is the reference's RNA with the stretch from `before` to `after`, counted from its left, replaced."""

    before: Array
    after: Array
    growth: Array


@dataclass(frozen=True)
class Splicer:
    assessment: Assessment
    annotation: Annotation

    @property
    def haplotypes(self) -> Haplotypes:
        return self.assessment.haplotypes

    @cached_property
    def _moved(self) -> tuple[Array, Array]:
        """Sorted keys and the `x` of the sites that edits touch, each of which may have two places."""
        events = self.assessment.events
        events = events[events.touched & ~events.deleted]
        keys = self._keys(events.allele, events.junction)
        order = np.argsort(keys, kind="stable")
        return keys[order], events.x[order]

    def _keys(self, allele: Array, junctions: Array) -> Array:
        return (allele << 32) + junctions - self.haplotypes.origin[allele]

    def edge_x(self, allele: Array, transcript: Array, edge: Array) -> Array:
        """Where each edge is spliced in the haplotype. A deleted one lies where the rest of its exon ends."""
        junctions = self.annotation.chains.edge(self.annotation.transcripts[transcript], edge)
        left, right, _ = self.haplotypes.as_seen(allele, junctions)
        keys, x = self._moved
        row = find_sorted(keys, self._keys(allele, junctions))
        return np.select([row >= 0, edge % 2 == 0], [np.append(x, 0)[row], right], left)

    def splice(self, splicings: Splicings) -> tuple[Rnas, Pieces]:
        """The pieces are the exons that the edits or the splicing change."""
        transcripts, chains = self.annotation.transcripts[splicings.transcript], self.annotation.chains
        start, end = self.haplotypes.span(splicings.allele)
        low = np.minimum(splicings.low, chains.edges_before(transcripts, start)) // 2 * 2
        high = (np.maximum(splicings.high, chains.edges_before(transcripts, end + 1)) + 1) // 2 * 2
        shift = splicings.added - (splicings.high - splicings.low)
        row, slot = expand(low, high + shift)
        own = splicings[row]
        is_new = (slot >= own.low) & (slot < own.low + own.added)
        x, kept = np.where(slot == own.low, own.first_x, own.last_x), np.flatnonzero(~is_new)
        x[kept] = self.edge_x(own.allele[kept], own.transcript[kept], (slot - shift[row] * (slot >= own.low))[kept])

        pieces = Pieces(row[::2], x[::2], np.maximum(x[1::2], x[::2]))
        before, after = (
            chains.exonic_before(transcripts, chains.edge(transcripts, np.minimum(edge, transcripts.last_edge)))
            for edge in (low, high)
        )
        length = np.bincount(pieces.row, pieces.end - pieces.start, len(splicings)).astype(np.int64)
        return Rnas(before, after, length - (after - before)), pieces
