"""Some gene files give one ID to all the copies of a transcript. Joined, they would have an intron that is none."""

import numpy as np

from splicevar.core.arrays import Array, group_numbers
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import N, encode

LONGEST_INTRON = 3_000_000
APART = 5_000
"""A gap this long lies between copies if nothing says that it is an intron, and its two sides are alike."""
COMPARED = 16
_ENDS = np.array([encode(ends) for ends in ("GTAG", "GCAG", "ATAC")])


def opens_copy(
    key: Array, start: Array, end: Array, number: Array, strand: Array, whole: Array, genome: Genome
) -> Array:
    """Whether each exon is the first of a copy. They are sorted by `key`, their transcript, and by start.

    `number` is the file's number for the exon, or -1. `whole` says that one row of the file spans the transcript.
    """
    firsts = np.diff(key, prepend=-1) != 0
    which, gap = np.cumsum(firsts) - 1, (start - np.roll(end, 1)) * ~firsts
    step = np.sign(number - np.roll(number, 1)) * (gap > 0)
    numbered = np.bincount(which, abs(step))[which] > 0
    distinct = np.bincount(which[np.unique(group_numbers(which, number)[0], return_index=True)[1]])
    repeats = numbered & (distinct < np.bincount(which, firsts | (gap > 0)))[which]
    way = np.sign(np.bincount(which, step)[which] + strand / 2)
    opens = firsts | (gap > LONGEST_INTRON) | repeats & (gap > 0) & (step != way)

    # A tandem copy may lie close by, and then shows by its first exon being as long as the transcript's.
    suspect = (gap > APART) | (gap > 0) & (end - start == (end - start)[firsts][which])
    rows = np.flatnonzero(suspect & ~whole & ~numbered & ~opens)
    ends = [genome.windows(junctions, strand[rows], 2) for junctions in (end[rows - 1], start[rows])]
    donor, acceptor = np.where(strand[rows, None] > 0, ends, ends[::-1])
    letters = np.hstack([donor[:, 2:], acceptor[:, :2]])
    for row in rows[~(letters[:, None] == _ENDS).all(2).any(1) & (letters != N).all(1)].tolist():
        low, high = np.searchsorted(which, [which[row], which[row] + 1])
        opens[row] = _sides_alike(start[low:high], end[low:high], row - low, genome)
    return opens


def _sides_alike(start: Array, end: Array, cut: int, genome: Genome) -> bool:
    """Whether half the exons of the shorter side begin or end like one of the other's. Real introns can be odd too."""
    half, forward = COMPARED // 2, np.ones(len(start), np.int8)
    ends = np.stack([genome.windows(places, forward, half) for places in (start + half, end - half)], 1)
    same = (((ends[:cut, None] == ends[cut:]) & (ends[cut:] != N)).sum(3) >= COMPARED - 1).any(2)
    return bool(same.any(int(cut <= len(start) - cut)).mean() >= 0.5)
