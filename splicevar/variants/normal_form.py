"""The one spelling of a change: split into its separate edits, each trimmed and moved as far left as it goes."""

from dataclasses import dataclass, replace

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.core.kernels import kernel
from splicevar.core.texts import Texts
from splicevar.genome.sequence import Excerpt, Genome
from splicevar.genome.windows import N
from splicevar.variants.alignment import SHORTEST_ANCHOR, changes, substitutions

LONGEST_REPEAT = 10_000
"""How far an indel may slide, from one end of its repeat to the other."""
FIRST_LOOK = 128
"""Bases on each side that are enough for nearly every indel."""


@dataclass(frozen=True)
class Replacements(Columns):
    """`[start, end)` on the axis, which reads `ref`, becomes `alt`. Both are codes; a `<DEL>` has neither."""

    allele: Array
    start: Array
    end: Array
    ref: Texts
    alt: Texts

    def trimmed(self, anchor_first: bool = False) -> "Replacements":
        """Shared bases at the end go first, unless the first base is to go before those, as a VCF's anchor."""
        before, after = _shared_ends(*self.ref.parts, *self.alt.parts)
        if anchor_first:
            anchor = (before == 0) & (after == np.minimum(self.ref.lengths, self.alt.lengths))
            anchor &= self.ref.data[self.ref.start] == self.alt.data[self.alt.start]
            before, after = before + anchor, after - anchor
        ref, alt = (Texts(each.data, each.start + before, each.end - after) for each in (self.ref, self.alt))
        return Replacements(self.allele, self.start + before, self.end - after, ref, alt)

    def surroundings(self, genome: Genome, flank: int) -> Excerpt:
        """It leaves out the middle of a `<DEL>`."""
        spelled = self.start + self.ref.lengths
        apart = self.end[self.end > spelled]
        return genome.fetch(np.append(self.start, apart) - flank, np.append(spelled, apart) + flank)


@dataclass(frozen=True)
class Edits(Columns):
    """`[start, end)` on the axis becomes `inserted` (codes). Sorted by allele and start; no two of one allele touch."""

    allele: Array
    start: Array
    end: Array
    inserted: Texts
    shift: Array
    """How far right it could slide and give the same sequence."""

    @property
    def replaced(self) -> Array:
        """How many of the removed bases have an inserted one in their place."""
        return np.minimum(self.inserted.lengths, self.end - self.start)

    @property
    def growth(self) -> Array:
        return self.inserted.lengths - (self.end - self.start)


def normal_form(whole: Replacements, near: Excerpt, genome: Genome) -> Edits:
    """`whole` is trimmed, and `near` holds `FIRST_LOOK` bases around it. Its inserted bases are rotated in place."""
    pieces = _separate(whole)
    while True:
        trimmed = pieces if pieces is whole else pieces.trimmed()
        changed = (trimmed.end > trimmed.start) | (trimmed.alt.lengths > 0)
        pieces, trimmed = pieces[changed], trimmed[changed]
        left, right = _slides(trimmed, near, genome)
        meets_next = (np.diff(trimmed.allele) == 0) & ((trimmed.end + right)[:-1] >= (trimmed.start - left)[1:])
        if not meets_next.any():
            _rotate(*trimmed.alt.parts, left)
            return Edits(trimmed.allele, trimmed.start - left, trimmed.end - left, trimmed.alt, left + right)
        pieces = _joined(pieces[np.append(True, ~meets_next)], pieces[np.append(~meets_next, True)])


def _separate(whole: Replacements) -> Replacements:
    complex_ = np.flatnonzero(np.minimum(whole.ref.lengths, whole.alt.lengths) > SHORTEST_ANCHOR)
    if not len(complex_):
        return whole
    even = complex_[whole.ref.lengths[complex_] == whole.alt.lengths[complex_]]
    ref, alt = whole.ref[even], whole.alt[even]
    row, first, last = substitutions(ref.data, ref.start, alt.data, alt.start, ref.lengths).T
    aligned = [
        (each, *change)
        for each in np.setdiff1d(complex_, even[row]).tolist()
        for change in changes(whole.ref.row(each), whole.alt.row(each))
    ]
    found = np.vstack([np.stack([even[row], first, last, first, last], 1), np.array(aligned, np.int64).reshape(-1, 5)])
    owner, ref_first, ref_last, alt_first, alt_last = found[np.argsort(found[:, 0], kind="stable")].T
    rows = np.repeat(np.arange(len(whole)), np.bincount(owner, minlength=len(whole)).clip(1))
    pieces, split = whole[rows], np.isin(rows, complex_)
    for start, end, first, last in (
        (pieces.start, pieces.end, ref_first, ref_last),
        (pieces.ref.start, pieces.ref.end, ref_first, ref_last),
        (pieces.alt.start, pieces.alt.end, alt_first, alt_last),
    ):
        start[split], end[split] = start[split] + first, start[split] + last
    return pieces


def _joined(first: Replacements, last: Replacements) -> Replacements:
    """Pieces that can slide into each other, as in a repeat, are one change."""
    ref, alt = replace(first.ref, end=last.ref.end), replace(first.alt, end=last.alt.end)
    return Replacements(first.allele, first.start, last.end, ref, alt)


def _slides(pieces: Replacements, near: Excerpt, genome: Genome) -> tuple[Array, Array]:
    """How far each can move left and right. The sum is over `LONGEST_REPEAT` for every spelling or for none."""
    left, right = np.zeros((2, len(pieces)), np.int64)
    rows = np.flatnonzero((pieces.end > pieces.start) != (pieces.alt.lengths > 0))
    for most in (FIRST_LOOK, LONGEST_REPEAT + 1):
        some = pieces[rows]
        near = near if most == FIRST_LOOK else some.surroundings(genome, most)
        left[rows], right[rows] = _slide(
            near.codes, near.locate(some.start), near.locate(some.end), *some.alt.parts, most
        )
        rows = rows[np.maximum(left[rows], right[rows]) == most]
    return left, right


@kernel
def _shared_ends(
    refs: Array, ref_start: Array, ref_end: Array, alts: Array, alt_start: Array, alt_end: Array
) -> tuple[Array, Array]:
    """How many bases REF and ALT share at their start and at their end."""
    before, after = np.zeros(len(ref_start), np.int64), np.zeros(len(ref_start), np.int64)
    for row in range(len(ref_start)):
        shared, first, last = min(ref_end[row] - ref_start[row], alt_end[row] - alt_start[row]), 0, 0
        while last < shared and refs[ref_end[row] - 1 - last] == alts[alt_end[row] - 1 - last]:
            last += 1
        while first + last < shared and refs[ref_start[row] + first] == alts[alt_start[row] + first]:
            first += 1
        before[row], after[row] = first, last
    return before, after


@kernel
def _slide(
    genome: Array, start: Array, end: Array, data: Array, first: Array, last: Array, most: int
) -> tuple[Array, Array]:
    """How far each insertion or deletion can move left and right, up to `most`."""
    left, right = np.zeros(len(start), np.int64), np.zeros(len(start), np.int64)
    for row in range(len(start)):
        unit = data[first[row] : last[row]]
        for step in range(most):
            base = genome[start[row] - 1 - step]
            if base == N or base != (unit[(-1 - step) % len(unit)] if len(unit) else genome[end[row] - 1 - step]):
                break
            left[row] += 1
        for step in range(most):
            base = genome[end[row] + step]
            if base == N or base != (unit[step % len(unit)] if len(unit) else genome[start[row] + step]):
                break
            right[row] += 1
    return left, right


@kernel
def _rotate(data: Array, start: Array, end: Array, steps: Array) -> None:
    for row in range(len(start)):
        if steps[row] and end[row] > start[row]:
            unit = data[start[row] : end[row]].copy()
            for i in range(len(unit)):
                data[start[row] + (i + steps[row]) % len(unit)] = unit[i]
