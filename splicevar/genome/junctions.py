"""Which side of a junction is the exon, and what follows from that."""

import numpy as np

from splicevar.core.arrays import Array
from splicevar.genome.windows import DONOR


def intron_side(kinds: Array) -> Array:
    """Along the transcript: 1 where the intron follows the junction (a donor), and -1 where it precedes it."""
    return np.where(kinds == DONOR, 1, -1)


def exon_side(kinds: Array, strands: Array) -> Array:
    """On the axis: 1 where the exon lies right of the junction, and -1 where it lies left."""
    return -intron_side(kinds) * strands


def exonic_base(junctions: Array, kinds: Array, strands: Array) -> Array:
    """The exon's base at each junction."""
    return junctions - (exon_side(kinds, strands) < 0)


def offsets(right: Array, left: Array, kinds: Array, strands: Array) -> Array:
    """From junctions to changes, along the transcript; never 0. A change lies `right` bases right of its junction, or
    else `left` bases left of it. Where both are negative it lies across, and counts as the intron's outermost base.
    """
    return np.select([right >= 0, left >= 0], [(right + 1) * strands, -(left + 1) * strands], intron_side(kinds))
