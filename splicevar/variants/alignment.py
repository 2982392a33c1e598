"""Finds the separate changes in one long replacement. Haplotype callers write nearby variants as one allele."""

from collections.abc import Iterator
from math import log

import numpy as np

from splicevar.core.arrays import Array
from splicevar.genome.windows import N, T

SHORTEST_ANCHOR = 10
"""REF and ALT must share a run of this many bases for it to count as unchanged. Longer alleles need longer runs."""
CHANCE = 1 / 64
"""How many anchors two unrelated sequences may be expected to share."""
MOST_CELLS = 3e9
"""Bounds the aligner's memory, at a bit each. Only a repeat of tens of kilobases has more; it stays one change."""
Change = tuple[int, int, int, int]
"""A range of REF, and the range of ALT that replaces it."""


def changes(ref: Array, alt: Array) -> list[Change]:
    """In order. Both strands give the same, though an aligner breaks ties from one end."""
    ref_back, alt_back = (np.where(codes == N, N, T - codes)[::-1].astype(np.uint8) for codes in (ref, alt))
    if (ref.tobytes(), alt.tobytes()) <= (ref_back.tobytes(), alt_back.tobytes()):
        return list(_between_anchors(ref, alt, (0, len(ref), 0, len(alt))))
    found = list(_between_anchors(ref_back, alt_back, (0, len(ref), 0, len(alt))))
    return [(len(ref) - b, len(ref) - a, len(alt) - d, len(alt) - c) for a, b, c, d in reversed(found)]


def words(codes: Array, size: int) -> Array:
    """A number for each run of `size` bases."""
    return np.correlate(codes.astype(np.int64), 5 ** np.arange(size))


def _between_anchors(ref: Array, alt: Array, change: Change) -> Iterator[Change]:
    """What lies between long anchors is searched again, for shorter ones."""
    ref_start, ref_end, alt_start, alt_end = change
    ref_at, alt_at = ref_start, alt_start
    for ref_first, alt_first, length in _anchors(ref[ref_start:ref_end], alt[alt_start:alt_end]):
        ref_first, alt_first = ref_first + ref_start, alt_first + alt_start
        overlap = max(ref_at - ref_first, alt_at - alt_first, 0)
        yield from _between_anchors(ref, alt, (ref_at, ref_first + overlap, alt_at, alt_first + overlap))
        ref_at, alt_at = ref_first + length, alt_first + length
    if ref_at == ref_start:
        yield change
    else:
        yield from _between_anchors(ref, alt, (ref_at, ref_end, alt_at, alt_end))


def _anchors(ref: Array, alt: Array) -> Iterator[tuple[int, int, int]]:
    """Shared runs as (start in REF, start in ALT, length). Whole words are aligned, since single bases would be
    scattered over a long deletion.
    """
    size = max(SHORTEST_ANCHOR, round(log(max(len(ref) * len(alt), 1) / CHANCE, 4)))
    if min(len(ref), len(alt)) < size:
        return
    from rapidfuzz.distance import LCSseq

    ref_words, alt_words = words(ref, size), words(alt, size)
    in_ref, in_alt = np.flatnonzero(np.isin(ref_words, alt_words)), np.flatnonzero(np.isin(alt_words, ref_words))
    if len(in_ref) * len(in_alt) > MOST_CELLS:
        return
    for block in LCSseq.editops(ref_words[in_ref].tolist(), alt_words[in_alt].tolist()).as_matching_blocks()[:-1]:
        places = np.stack([in_ref[block.a : block.a + block.size], in_alt[block.b : block.b + block.size]], 1)
        for run in np.split(places, np.flatnonzero((np.diff(places, axis=0) != 1).any(1)) + 1):
            yield int(run[0, 0]), int(run[0, 1]), len(run) + size - 1
