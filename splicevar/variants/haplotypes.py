"""A haplotype is the reference with one allele's edits. This maps junctions between the two, and cuts its sequence.

A junction of a haplotype is given as `x`, its distance from the start of the first edit. Between edits lie segments,
in each of which `x` and the axis differ by a constant. Where an edit, in some placement, touches a junction, the
segments on both sides of it hold that junction, so it has two places.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, Columns, expand, group_max
from splicevar.core.texts import Texts, beside
from splicevar.genome.contigs import PADDING
from splicevar.genome.junctions import offsets
from splicevar.genome.sequence import Excerpt, Genome
from splicevar.genome.windows import GAP_MARGIN, N, count_n, cut
from splicevar.variants.normal_form import Edits

_ENDLESS = 1 << 30


@dataclass(frozen=True)
class Segments(Columns):
    """Each holds the junctions from `low` to `high`, and its bases are the reference's from `since` to `until`."""

    allele: Array
    low: Array
    high: Array
    since: Array
    until: Array
    drift: Array
    """What the edits before it took away. A junction lies on the axis at `origin + x + drift`."""


@dataclass(frozen=True)
class Places(Columns):
    """Junctions in both sets of coordinates. `row` is that of the question."""

    row: Array
    x: Array
    junction: Array
    right: Array
    """Unchanged bases before the next edit; `left` has those after the last. One is negative inside an edit."""
    left: Array

    def offsets(self, kinds: Array, strands: Array) -> Array:
        """To the nearest change, where the sequence read outward from the junction first differs."""
        clear = np.minimum(self.right, self.left) >= 0
        is_right = (self.right < self.left) | (self.right == self.left) & (strands > 0)
        return offsets(np.where(clear & is_right, self.right, -1), np.where(clear, self.left, -1), kinds, strands)


@dataclass(frozen=True)
class Haplotypes:
    edits: Edits
    count: int
    """Of alleles, each of which has one haplotype or none."""

    @cached_property
    def _firsts(self) -> Array:
        return np.diff(self.edits.allele, prepend=-1) != 0

    @property
    def exist(self) -> Array:
        return np.bincount(self.edits.allele, minlength=self.count) > 0

    @cached_property
    def origin(self) -> Array:
        """Per allele, where its `x` is 0 on the axis."""
        origin = np.zeros(self.count, np.int64)
        origin[self.edits.allele[self._firsts]] = self.edits.start[self._firsts]
        return origin

    @cached_property
    def edit_x(self) -> Array:
        """Where each edit starts in its haplotype."""
        edits = self.edits
        grown = np.cumsum(edits.growth) - edits.growth
        return edits.start - self.origin[edits.allele] + grown - grown[self._firsts][np.cumsum(self._firsts) - 1]

    def only(self, alleles: Array) -> "Haplotypes":
        edits = self.edits[np.isin(self.edits.allele, alleles)]
        renumbered = np.searchsorted(alleles, edits.allele)
        return Haplotypes(replace(edits, allele=renumbered, inserted=beside([edits.inserted])), len(alleles))

    @cached_property
    def _segments(self) -> Segments:
        """The first bases of a replacement stand for the first that it replaces, and the last for the last."""
        edits, x, inserted = self.edits, self.edit_x, self.edits.inserted.lengths
        before = np.arange(len(edits)) + np.cumsum(self._firsts) - 1
        replaced, count = edits.replaced, len(edits) + self._firsts.sum()
        found = Segments(*(np.full(count, fill) for fill in (0, -_ENDLESS, _ENDLESS, -_ENDLESS, _ENDLESS, 0)))
        found.allele[before] = found.allele[before + 1] = edits.allele
        found.until[before], found.high[before] = x + edits.shift, x + edits.shift + replaced
        found.since[before + 1], found.low[before + 1] = x + inserted, x + inserted - replaced
        found.drift[before + 1] = edits.end - self.origin[edits.allele] - x - inserted
        return found

    def _holding(self, allele: Array, x: Array, drifted: bool) -> tuple[Array, Array]:
        """The first segment that holds each place, and the one past the last."""
        segments, wanted = self._segments, (allele << 32) + x.clip(-_ENDLESS // 2, _ENDLESS // 2)
        keys = (segments.allele << 32) + segments.drift * drifted
        return np.searchsorted(keys + segments.high, wanted), np.searchsorted(keys + segments.low, wanted, "right")

    def _places(self, row: Array, segments: Segments, x: Array) -> Places:
        junction = self.origin[segments.allele] + x.clip(segments.low, segments.high) + segments.drift
        return Places(row, x, junction, segments.until - x, x - segments.since)

    def after_edits(self, allele: Array, junctions: Array) -> Places:
        """Where junctions of the reference went. A deleted one has no row."""
        relative = junctions - self.origin[allele]
        row, segment = expand(*self._holding(allele, relative, True))
        return _distinct(self._places(row, self._segments[segment], relative[row] - self._segments.drift[segment]))

    def as_seen(self, allele: Array, junctions: Array) -> tuple[Array, Array, Array]:
        """Each junction's `x` as seen from the left and from the right, and whether it has one.

        If not, these are where the bases on its left end, and where those on its right begin.
        """
        relative, segments = junctions - self.origin[allele], self._segments
        first, past = self._holding(allele, relative, True)
        left, right = (
            (relative - segments.drift[each]).clip(segments.low[each], segments.high[each])
            for each in (np.minimum(first, past - 1), np.maximum(first, past - 1))
        )
        return left, right, past > first

    def edits_of(self, allele: Array) -> tuple[Array, Array]:
        """Every (question, edit of its allele)."""
        return expand(*np.searchsorted(self.edits.allele, [allele, allele + 1]))

    def span(self, allele: Array) -> tuple[Array, Array]:
        """The stretch of the axis that holds every placement of each allele's edits."""
        last = np.searchsorted(self.edits.allele, allele, "right") - 1
        return self.origin[allele], self.edits.end[last] + self.edits.shift[last]

    def downstream(self, allele: Array, strands: Array) -> tuple[Array, Array]:
        """The stretch of the axis that each allele replaces, placed as far downstream as it goes, as in its name."""
        first, last = (
            self.edits[rows] for rows in np.searchsorted(self.edits.allele, [allele, allele + 1]) - [[0], [1]]
        )
        return first.start + first.shift * (strands > 0), last.end + last.shift * (strands > 0)

    def bases(self, allele: Array, low: Array, high: Array, genome: Genome) -> Texts:
        """From one `x` to another, however far from the edits."""
        row, edit = self.edits_of(allele)
        edits, x, low, high = self.edits[edit], self.edit_x[edit], low[row], high[row]
        first, last, past = self._firsts[edit], np.roll(self._firsts, -1)[edit], x + edits.inserted.lengths
        since, until = np.where(first, low, np.roll(past, 1)), np.where(last, high, past)
        since, start, end, until = (each.clip(low, high) for each in (since, x, past, until))
        before = genome.texts(edits.start - x + since, edits.start - x + start)
        after = genome.texts(edits.end - past + end, edits.end - past + np.maximum(until, end))
        inserted = Texts(edits.inserted.data, edits.inserted.start + start - x, edits.inserted.start + end - x)
        return beside([before, inserted, after]).join(np.bincount(row, minlength=len(allele)), b"")

    def distance_to(self, allele: Array, x: Array, junctions: Array, sides: Array) -> Array:
        """From each `x` to the farthest place of a junction of the reference, counted to that side; NaN if deleted."""
        places = self.after_edits(allele, junctions)
        return group_max(places.row, (places.x - x[places.row]) * sides[places.row], len(x))

    def before_edits(self, allele: Array, x: Array) -> Places:
        """Where junctions of the haplotypes came from. One deep in inserted bases has no row."""
        row, segment = expand(*self._holding(allele, x, False))
        return _distinct(self._places(row, self._segments[segment], x[row]))

    def seen_from(self, allele: Array, x: Array, sides: Array) -> Places:
        """One place for each `x`: the one that keeps its distance from what lies to that side, or else the edit."""
        first, past = self._holding(allele, x, False)
        segment = np.where(sides < 0, np.minimum(first, past - 1), np.maximum(first, past - 1))
        return self._places(np.arange(len(x)), self._segments[segment], x)

    def read(self, genome: Genome, flank: int) -> "Sequences":
        """With `flank` bases around the outermost placements of the edits."""
        edits, firsts, lasts = self.edits, self._firsts, np.roll(self._firsts, -1)
        stop = np.where(lasts, edits.end + edits.shift + flank, np.roll(edits.start, -1))
        replaced = edits.replaced
        reach = edits.shift + replaced + flank
        apart, beyond = edits.end - edits.start > reach, np.maximum(stop, edits.end + reach)
        reference = genome.fetch(
            np.append(edits.start - flank, (edits.end - replaced - flank)[apart]),
            np.append(np.where(apart, edits.start + reach, beyond), beyond[apart]),
        )
        left, right = reference.locate(edits.start), reference.locate(edits.end)
        before, after = (
            Texts(reference.codes, left - flank * firsts, left),
            Texts(reference.codes, right, right + stop - edits.end),
        )
        edited = beside([before, edits.inserted, after])
        origin = np.zeros(self.count, np.int64)
        origin[edits.allele[firsts]] = edited.start[firsts] + flank
        if flank > PADDING:
            first, last = edited.start[firsts], edited.end[lasts]
            edited.data[expand(first, first + genome.contigs.overhang(edits.start[firsts], flank)[0])[1]] = N
            edited.data[expand(last - genome.contigs.overhang(stop[lasts] - flank, flank)[1], last)[1]] = N
        return Sequences(self, reference, edited.data, origin)


def _distinct(places: Places) -> Places:
    """A replacement of equal length gives the same place twice. The one farther from the edit is kept."""
    twin = np.flatnonzero((np.diff(places.row) == 0) & (np.diff(places.junction - places.x) == 0))
    clearance, kept = np.minimum(places.right, places.left), np.ones(len(places), bool)
    kept[twin + (clearance[twin] >= clearance[twin + 1])] = False
    return places[kept]


@dataclass(frozen=True)
class Sequences:
    """The bases of haplotypes, and of the reference around their edits."""

    haplotypes: Haplotypes
    reference: Excerpt
    codes: Array
    origin: Array
    """Per allele, where its `x` is 0 in `codes`."""

    def windows(self, allele: Array, x: Array, strands: Array, half: int) -> Array:
        return cut(self.codes, self.origin[allele] + x, strands, half)

    def beside_gap(self) -> Array:
        """The alleles that have N close to an edit."""
        edits = self.haplotypes.edits
        start = self.origin[edits.allele] + self.haplotypes.edit_x
        end = start + edits.inserted.lengths + edits.shift
        return edits.allele[count_n(self.codes, start - GAP_MARGIN, end + GAP_MARGIN) > 0]
