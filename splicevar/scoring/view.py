"""What the context model saw around edits: every candidate's log-odds in the haplotype and in the reference."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, Columns, expand, find_sorted
from splicevar.genome.strands import strand_keys
from splicevar.models.engine import LIMIT


@dataclass(frozen=True)
class Changes(Columns):
    """The candidates of haplotypes, sorted by `change_keys`. Log-odds are (candidate, `ANY` or `MAJOR`)."""

    allele: Array
    strand: Array
    kind: Array
    x: Array
    ref: Array
    """The lowest possible where the reference has no such candidate."""
    alt: Array


@dataclass(frozen=True)
class Known:
    """The reference's candidates, sorted by `site_keys`."""

    keys: Array
    log_odds: Array

    def at(self, strands: Array, kinds: Array, junctions: Array) -> Array:
        """The lowest possible for any junction but a candidate in view."""
        return _or_lowest(self.log_odds, find_sorted(self.keys, site_keys(strands, kinds, junctions)))


@dataclass(frozen=True)
class View:
    changes: Changes
    known: Known
    looked: Array
    """The `strand_keys` of the alleles in view."""

    def change_at(self, allele: Array, strands: Array, kinds: Array, x: Array) -> tuple[Array, Array]:
        """The log-odds of junctions of haplotypes, before and after; as `Known.at` for one that is no candidate."""
        rows = find_sorted(self._keys, change_keys(allele, strands, kinds, x))
        return _or_lowest(self.changes.ref, rows), _or_lowest(self.changes.alt, rows)

    def covers(self, allele: Array, strands: Array) -> Array:
        return np.isin(strand_keys(allele, strands), self.looked)

    def between(self, allele: Array, strands: Array, kinds: Array, one: Array, other: Array) -> tuple[Array, Array]:
        """Every (question, row of `changes`) from one `x` to the other, both included."""
        ends = [change_keys(allele, strands, kinds, x) for x in (np.minimum(one, other), np.maximum(one, other) + 1)]
        return expand(*np.searchsorted(self._keys, ends))

    @cached_property
    def _keys(self) -> Array:
        return change_keys(self.changes.allele, self.changes.strand, self.changes.kind, self.changes.x)


def site_keys(strands: Array, kinds: Array, junctions: Array) -> Array:
    return (strand_keys(kinds.astype(np.int64), strands) << 40) + junctions


def change_keys(allele: Array, strands: Array, kinds: Array, x: Array) -> Array:
    return ((2 * strand_keys(allele, strands) + kinds) << 32) + x


def _or_lowest(log_odds: Array, rows: Array) -> Array:
    found = np.full((len(rows), 2), -LIMIT)
    found[rows >= 0] = log_odds[rows[rows >= 0]]
    return found
