"""Tandem duplications of a whole exon. Each copy has intact sites and looks harmless, though the RNA may get both."""

import numpy as np

from splicevar.core.arrays import Array, expand
from splicevar.genome.reference import Reference
from splicevar.variants.alignment import words
from splicevar.variants.normal_form import Edits

WORD, LEAST_SHARE = 12, 0.9
"""A copy need not be exact: this share of the exon must lie in words of this length that the inserted bases have."""


def duplicates_exon(edits: Edits, reference: Reference) -> Array:
    """Whether each inserts a copy of an internal exon, with its AG and GT, no farther from it than its own length."""
    exons, found = reference.annotation.exons, np.zeros(len(edits), bool)
    rows = np.flatnonzero(edits.growth > 4)
    size = edits.inserted.lengths[rows]
    first, last = edits.start[rows] - size, edits.end[rows] + edits.shift[rows] + size
    row, exon = expand(*np.searchsorted(exons.start, [first + 2, last]))
    start, end = exons.start[exon] - 2, exons.end[exon] + 2
    fits = (end <= last[row]) & (end - start <= size[row])
    for edit, low, high in zip(rows[row[fits]], start[fits], end[fits], strict=True):
        around = reference.genome.between(low - WORD, high + WORD)
        found[edit] |= _holds(edits.inserted.row(edit), around)
    return found


def _holds(inserted: Array, around: Array) -> bool:
    """`around` has `WORD` more bases on each side. Left-aligning rotates inserted bases, so they are read as a ring."""
    size = min(WORD, len(around) - 2 * WORD)
    shared = np.isin(words(around, size), words(np.append(inserted, inserted[: size - 1]), size))
    covered = np.convolve(shared, np.ones(size))[WORD:-WORD] > 0
    return bool(covered[:2].all() and covered[-2:].all() and covered.mean() >= LEAST_SHARE)
