"""Runs the context model around edits.

Its nodes lie on a grid that starts at the contig's first base on each strand. An indel moves one side of the haplotype
off that grid, which alone would change the log-odds a little. So each side is scored with its own bases on the grid.
"""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, merge_intervals
from splicevar.genome.contigs import Contigs
from splicevar.genome.strands import from_first_base, strand_keys, stretches
from splicevar.models.context import HALO, STEP, ContextEngine, Scored
from splicevar.models.engine import LIMIT
from splicevar.scoring.view import Changes, Known, View, change_keys, site_keys
from splicevar.variants.haplotypes import Haplotypes, Sequences

SHARED = 8192
"""Nearby edits share the reference's part, within stretches of about this length."""
_GROUP_BITS = 24


@dataclass(frozen=True)
class Looks(Columns):
    """Alleles to look at, each on one strand, and how many bases from their edits."""

    allele: Array
    strand: Array
    upstream: Array
    downstream: Array

    @property
    def flank(self) -> int:
        """What their `Sequences` need."""
        return int(np.maximum(self.upstream, self.downstream).max(initial=0)) + HALO + 2 * STEP


@dataclass(frozen=True)
class Probes(Columns):
    """Parts of haplotypes: the junctions from `low` to `high`, on the grid that `x + drift` has on the axis."""

    allele: Array
    strand: Array
    low: Array
    high: Array
    drift: Array
    ref_low: Array
    """With `ref_high`, the junctions of the reference to compare them with."""
    ref_high: Array


@dataclass(frozen=True)
class Spans(Columns):
    """Stretches on the grid: `length` bases along the strand from the junction `first` on the axis."""

    first: Array
    length: Array
    strand: Array

    @classmethod
    def scoring(cls, low: Array, high: Array, strand: Array, contig: Array, contigs: Contigs) -> "Spans":
        first = np.where(strand > 0, low, high)
        spare = from_first_base(contigs, contig, first, strand) % STEP
        return cls(first - strand * (HALO + spare), (high - low + spare) // STEP * STEP + STEP + 2 * HALO, strand)

    def junctions(self, found: Scored) -> Array:
        return self.first[found.row] + self.strand[found.row] * found.junction

    def joined(self) -> tuple["Spans", Array]:
        """Those that overlap become one. Also returns the one that holds each."""
        along = self.first * self.strand
        groups, group = np.unique(along // SHARED, return_inverse=True)
        starts = (group << _GROUP_BITS) + along % SHARED
        low, high = merge_intervals(starts, starts + self.length, -HALO)
        parent, strand = np.searchsorted(low, starts, "right") - 1, np.zeros(len(low), np.int64)
        strand[parent] = self.strand
        return Spans(
            (groups[low >> _GROUP_BITS] * SHARED + low % (1 << _GROUP_BITS)) * strand, high - low, strand
        ), parent


def look(sequences: Sequences, looks: Looks, engine: ContextEngine) -> View:
    haplotypes, reference = sequences.haplotypes, sequences.reference
    probes = _probes(haplotypes, looks)
    grid = probes.strand, reference.contigs.at(haplotypes.origin[probes.allele]), reference.contigs
    alts = Spans.scoring(probes.low + probes.drift, probes.high + probes.drift, *grid)
    refs, parent = Spans.scoring(probes.ref_low, probes.ref_high, *grid).joined()
    before, after = engine.compare(
        stretches(reference.codes, reference.locate(refs.first), refs.length, refs.strand),
        stretches(
            sequences.codes, sequences.origin[probes.allele] + alts.first - probes.drift, alts.length, alts.strand
        ),
        parent,
        (alts.first - refs.first[parent]) * probes.strand,
    )
    keys = site_keys(refs.strand[before.row], before.kind, refs.junctions(before))
    order = np.argsort(keys, kind="stable")
    known = Known(keys[order], before.log_odds[order].clip(-LIMIT, LIMIT))
    changes = _changes(haplotypes, probes, after, alts.junctions(after) - probes.drift[after.row], known)
    return View(changes, known, strand_keys(looks.allele, looks.strand))


def _probes(haplotypes: Haplotypes, looks: Looks) -> Probes:
    """One for an edit that keeps the length. Another has two, of which the upstream one takes the edit itself."""
    row, edit = haplotypes.edits_of(looks.allele)
    edits, start, looks = haplotypes.edits[edit], haplotypes.edit_x[edit], looks[row]
    inserted, forward = edits.inserted.lengths, looks.strand > 0
    end, replaced = start + inserted + edits.shift, edits.replaced
    leftward, rightward = np.where(forward, [looks.upstream, looks.downstream], [looks.downstream, looks.upstream])
    low, high, follows = start - leftward, end + rightward, np.flatnonzero(np.diff(row) == 0)
    high[follows] = np.minimum(high[follows], (end[follows] + start[follows + 1]) // 2)
    low[follows + 1] = np.maximum(low[follows + 1], (end[follows] + start[follows + 1] + 1) // 2)

    whole, border, owner = edits.growth == 0, np.where(forward, end, start - 1), (edits.allele, looks.strand)
    left_ref = edits.start - leftward, edits.start + edits.shift + replaced + rightward * whole
    left = Probes(*owner, low, np.where(whole, high, border), edits.start - start, *left_ref)
    right_ref = edits.end - replaced, edits.end + edits.shift + rightward
    right = Probes(*owner, border + 1, high, edits.end - start - inserted, *right_ref)
    return Probes.concatenate([left, right[~whole]])


def _changes(haplotypes: Haplotypes, probes: Probes, found: Scored, x: Array, known: Known) -> Changes:
    """A junction that can have come from two places had the better of them."""
    allele, strand = probes.allele[found.row], probes.strand[found.row]
    rows = np.flatnonzero((probes.low[found.row] <= x) & (x <= probes.high[found.row]))
    rows = rows[np.unique(change_keys(allele, strand, found.kind, x)[rows], return_index=True)[1]]
    alt = found.log_odds[rows].clip(-LIMIT, LIMIT)
    changes = Changes(allele[rows], strand[rows], found.kind[rows], x[rows], np.full_like(alt, -LIMIT), alt)
    places = haplotypes.before_edits(changes.allele, changes.x)
    before = known.at(changes.strand[places.row], changes.kind[places.row], places.junction)
    for output in range(2):
        np.maximum.at(changes.ref[:, output], places.row, before[:, output])
    return changes
