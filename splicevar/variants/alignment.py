"""Finds the separate changes in one long replacement. Haplotype callers write nearby variants as one allele."""

from collections.abc import Iterator
from math import log

import numpy as np

from splicevar.core.arrays import Array, total
from splicevar.core.kernels import kernel
from splicevar.genome.windows import A, C, G, N, T

SHORTEST_ANCHOR = 10
"""REF and ALT must share a run of this many bases for it to count as unchanged. Longer alleles need longer runs."""
CHANCE = 1 / 64
"""How many anchors two unrelated sequences may be expected to share."""
MOST_CELLS = 3e9
"""Bounds the aligner's memory, at a bit each. Only a repeat of tens of kilobases has more; it stays one change."""
_COMPLEMENT = np.array([T, G, C, A, N], np.uint8)
Change = tuple[int, int, int, int]
"""A range of REF, and the range of ALT that replaces it."""


def changes(ref: Array, alt: Array) -> list[Change]:
    """In order. Both strands give the same, though an aligner breaks ties from one end."""
    ref_back, alt_back = _COMPLEMENT[ref[::-1]], _COMPLEMENT[alt[::-1]]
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
    if min(len(ref), len(alt)) < SHORTEST_ANCHOR:
        return
    size = max(SHORTEST_ANCHOR, round(log(max(len(ref) * len(alt), 1) / CHANCE, 4)))
    if min(len(ref), len(alt)) < size:
        return
    from rapidfuzz.distance import LCSseq

    ref_words, alt_words = words(ref, size), words(alt, size)
    in_ref, in_alt = _among(ref_words, np.sort(alt_words)), _among(alt_words, np.sort(ref_words))
    if len(in_ref) * len(in_alt) > MOST_CELLS:
        return
    for block in LCSseq.editops(ref_words[in_ref].tolist(), alt_words[in_alt].tolist()).as_matching_blocks()[:-1]:
        for ref_first, alt_first, count in _runs(in_ref[block.a : block.a + block.size], in_alt[block.b :]).tolist():
            yield ref_first, alt_first, count + size - 1


@kernel
def _among(wanted: Array, ordered: Array) -> Array:
    """The rows of those that are in the sorted array."""
    rows, count = np.empty(len(wanted), np.int64), 0
    for row in range(len(wanted)):
        low, high = 0, len(ordered) - 1
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if ordered[middle] < wanted[row] else (low, middle)
        rows[count] = row
        count += ordered[low] == wanted[row]
    return rows[:count]


@kernel
def _runs(in_ref: Array, in_alt: Array) -> Array:
    """Where both rise in steps of one: the first of each, and how many."""
    runs, count = np.empty((len(in_ref), 3), np.int64), 0
    for i in range(len(in_ref)):
        if i == 0 or in_ref[i] != in_ref[i - 1] + 1 or in_alt[i] != in_alt[i - 1] + 1:
            runs[count, 0], runs[count, 1], runs[count, 2], count = in_ref[i], in_alt[i], 0, count + 1
        runs[count - 1, 2] += 1
    return runs[:count]


@kernel
def substitutions(refs: Array, ref_start: Array, alts: Array, alt_start: Array, lengths: Array) -> Array:
    """(Row, first, last) of the changes in those replacements that are only a few short substitutions, as most
    haplotypes are. They need no aligner.
    """
    found, count = np.empty((total(lengths) // SHORTEST_ANCHOR + len(lengths), 3), np.int64), 0
    for row in range(len(lengths)):
        before, last = count, -SHORTEST_ANCHOR
        for i in range(lengths[row]):
            if refs[ref_start[row] + i] != alts[alt_start[row] + i]:
                if i - last >= SHORTEST_ANCHOR:
                    found[count, 0], found[count, 1], count = row, i, count + 1
                last = found[count - 1, 2] = i + 1
                if last - found[count - 1, 1] > SHORTEST_ANCHOR:
                    count = before
                    break
    return found[:count]
