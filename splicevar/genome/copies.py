"""Some gene files give one ID to all the copies of a transcript. Joined, they would have an intron that is none."""

import numpy as np

from splicevar.core.arrays import Array, group_max

LONGEST_INTRON = 3_000_000
APART = 20_000
"""Two exons of one length that lie farther apart than this, with no other, are two copies."""


def opens_copy(key: Array, start: Array, end: Array, number: Array) -> Array:
    """Whether each exon is the first of a copy. They are sorted by `key`, their transcript, and by start.

    A copy shows where the file's exon `number` (0 without one) starts over, where a gap is longer than any intron, or
    where the whole chain of exons and introns repeats.
    """
    opens = np.diff(key, prepend=-1) != 0
    firsts = np.flatnonzero(opens)
    counts, which = np.diff(firsts, append=len(key)), np.cumsum(opens) - 1
    gap, length, index = start - np.roll(end, 1), end - start, np.arange(len(key)) - firsts[which]
    highest = group_max(which, number, len(firsts))[which]
    restarts = (highest > 1) & np.where(number[firsts][which] == 1, number == 1, np.roll(number, 1) == 1)
    opens |= (gap > 0) & ((gap > LONGEST_INTRON) | restarts)

    like_ends = _alike(length, length[firsts][which]) & _alike(np.roll(length, 1), length[firsts + counts - 1][which])
    periodic = like_ends & (index > 0) & (counts[which] % index.clip(1) == 0) & (highest <= 1)
    for row in np.flatnonzero(periodic).tolist():
        own, period = slice(row - index[row], row - index[row] + counts[which[row]]), index[row]
        exons, introns = length[own].reshape(-1, period), gap[own].reshape(-1, period)
        single = (exons == exons[0]).all() and (introns[1:] > APART * (highest[row] == 0)).all()
        if single if period == 1 else _alike(exons, exons[0]).all() and _alike(introns[:, 1:], introns[0, 1:]).all():
            opens[own][::period] = True
    return opens


def _alike(one: Array, other: Array) -> Array:
    return abs(one - other) <= 0.02 * other
