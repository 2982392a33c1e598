"""Coordinates along a strand, in which a gene runs from low to high whichever strand it is on."""

import numpy as np

from splicevar.core.arrays import Array, integers, total
from splicevar.core.kernels import kernel
from splicevar.core.texts import Texts
from splicevar.genome.contigs import Contigs
from splicevar.genome.windows import N, T


def from_first_base(contigs: Contigs, contig: Array, junctions: Array, strands: Array) -> Array:
    """How far junctions lie along their strand of a contig. Reverse-complementing the contig changes none."""
    return np.where(strands > 0, junctions - contigs.start[contig], contigs.end[contig] - junctions)


def strand_keys(rows: Array, strands: Array) -> Array:
    """One number for a row and a strand."""
    return 2 * rows + (strands > 0)


def split_keys(keys: Array) -> tuple[Array, Array]:
    return keys >> 1, 2 * (keys & 1) - 1


def stretches(codes: Array, firsts: Array, lengths: Array, strands: Array) -> Texts:
    """`lengths` bases along the strand from the junctions `firsts` in `codes`."""
    ends = np.cumsum(lengths)
    return Texts(_read(codes, *integers(firsts, lengths, strands)), ends - lengths, ends)


def along(codes: Texts, strands: Array) -> Texts:
    """Reverse-complemented where the strand is -1."""
    return stretches(codes.data, np.where(strands > 0, codes.start, codes.end), codes.lengths, strands)


@kernel
def _read(codes: Array, firsts: Array, lengths: Array, strands: Array) -> Array:
    found, at = np.empty(total(lengths), np.uint8), 0
    for row in range(len(firsts)):
        length, start = lengths[row], firsts[row] - lengths[row] * (strands[row] < 0)
        if start < 0 or start + length > len(codes):
            raise IndexError("a stretch reaches past the sequence that was fetched")
        source, target = codes[start : start + length], found[at : at + length]
        if strands[row] > 0:
            for i in range(length):
                target[i] = source[i]
        else:
            for i in range(length):
                base = source[np.uint64(length - 1 - i)]
                target[i] = base ^ np.uint8(T if base != N else 0)
        at += length
    return found
