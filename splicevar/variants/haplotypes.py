"""The sequence around each edit before and after it, and how junctions correspond between the two.

A junction of the edited sequence is given as its distance `x` from the edit's start. It can correspond to a
junction of the reference in two ways: anchored on the left, it kept its distance from what lies left of the edit;
anchored on the right, from what lies right of it. Both hold only where the edit, in some placement, touches it.
"""

from dataclasses import dataclass, replace

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.texts import Texts, beside
from splicevar.genome.sequence import Excerpt, Genome
from splicevar.genome.windows import GAP_MARGIN, N, cut
from splicevar.variants.edits import Edits


@dataclass(frozen=True)
class Haplotypes:
    edits: Edits
    count: int
    """Of alleles, each of which has one haplotype or none."""

    @property
    def exist(self) -> Array:
        return np.bincount(self.edits.allele, minlength=self.count) > 0

    def only(self, alleles: Array) -> "Haplotypes":
        edits = self.edits[np.isin(self.edits.allele, alleles)]
        renumbered = np.searchsorted(alleles, edits.allele)
        return Haplotypes(replace(edits, allele=renumbered, inserted=beside([edits.inserted])), len(alleles))


@dataclass(frozen=True)
class Sequences:
    edits: Edits
    reference: Excerpt
    codes: Array
    origin: Array
    """Where each edit starts in `codes`."""

    @classmethod
    def of(cls, edits: Edits, genome: Genome, flank: int) -> "Sequences":
        reach = edits.shift + np.minimum(edits.inserted.lengths, edits.end - edits.start) + flank
        apart = edits.end - edits.start > reach
        reference = genome.fetch(
            np.append(edits.start - flank, (edits.end - reach)[apart]),
            np.append(np.where(apart, edits.start, edits.end) + reach, (edits.end + reach)[apart]),
        )
        left, right = reference.locate(edits.start), reference.locate(edits.end)
        pieces = [
            Texts(reference.codes, left - flank, left),
            edits.inserted,
            Texts(reference.codes, right, right + edits.shift + flank),
        ]
        edited = beside(pieces)
        return cls(edits, reference, edited.data, edited.start + flank)

    def windows(self, edit: Array, x: Array, strands: Array, half: int) -> Array:
        return cut(self.codes, self.origin[edit] + x, strands, half)

    def beside_gap(self) -> Array:
        windows = self.reference.windows(self.edits.start, np.ones(len(self.edits), np.int8), GAP_MARGIN)
        return self.edits.allele[(windows == N).any(1)]

    def after_edit(self, edit: Array, junctions: Array) -> tuple[Array, Array, Array]:
        """Where junctions of the reference went, as (row, x, anchored left). A deleted one has no row."""
        edits = self.edits[edit]
        left = junctions - edits.start
        right = junctions - edits.end + edits.inserted.lengths
        return _anchored(edits, left, right, left, right)

    def before_edit(self, edit: Array, x: Array) -> tuple[Array, Array, Array]:
        """Where junctions of the edited sequence came from, as (row, junction, anchored left)."""
        edits = self.edits[edit]
        return _anchored(edits, x, x, edits.start + x, edits.end + x - edits.inserted.lengths)

    def carried_over(self, edit: Array, junctions: Array, around: Array) -> tuple[Array, Array]:
        """Junctions inside replaced bases whose own bases, `around` (forward), recur in the new ones, as (row, x).

        Haplotype callers write nearby indels as one allele, which can span an untouched site.
        """
        edits, found = self.edits[edit], []
        inserted, half = edits.inserted.lengths, around.shape[1] // 2
        for row in np.flatnonzero((edits.start < junctions) & (junctions < edits.end) & (inserted > 0)):
            first = self.origin[edit[row]] - half
            new, own = self.codes[first : first + inserted[row] + 2 * half].tobytes(), around[row].tobytes()
            found += [(row, x) for x in {new.find(own), new.rfind(own)} - {-1}]
        rows, places = np.array(found, np.int64).reshape(-1, 2).T
        return rows, places

    def position(self, edit: Array, x: Array, strands: Array) -> Array:
        """A junction on the axis for each `x`. Where both anchors hold, or none, the upstream one decides."""
        edits = self.edits[edit]
        last_left, first_right = anchor_limits(edits)
        from_left, from_right = x <= last_left, x >= first_right
        left, right = (
            edits.start + np.minimum(x, last_left),
            edits.end - edits.inserted.lengths + np.maximum(x, first_right),
        )
        return np.where(np.where(from_left == from_right, strands > 0, from_left), left, right)


def anchor_limits(edits: Edits) -> tuple[Array, Array]:
    """The last `x` that can be anchored on the left, and the first that can be anchored on the right."""
    replaced = np.minimum(edits.inserted.lengths, edits.end - edits.start)
    return replaced + edits.shift, edits.inserted.lengths - replaced


def _anchored(edits: Edits, x_left: Array, x_right: Array, left: Array, right: Array) -> tuple[Array, Array, Array]:
    last_left, first_right = anchor_limits(edits)
    from_left = x_left <= last_left
    from_right = (x_right >= first_right) & ~(from_left & (left == right))
    row, side = np.nonzero(np.stack([from_left, from_right], 1))
    return row, np.where(side, right[row], left[row]), side == 0
