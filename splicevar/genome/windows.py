"""Bases as small integers, and the windows that the models read.

A junction is the boundary before the base with its coordinate. A window of half-width `h` is read along the
transcript with the junction in its middle: a donor's GT is at `h, h + 1` and an acceptor's AG at `h - 2, h - 1`.
"""

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.kernels import kernel

A, C, G, T, N = range(5)
LETTERS = "ACGTN"
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
DONOR, ACCEPTOR = range(2)
KINDS = ("donor", "acceptor")
CORE = np.array([[G, T], [A, G]], np.uint8)
"""The dinucleotide of each kind of site."""
CORE_OFFSET = np.array([0, -2])
"""Where that dinucleotide starts, from the junction along the transcript."""
GAP_MARGIN = 20
"""A window with N this close to its junction is not scored."""


@kernel
def _encode(letters: Array) -> Array:
    codes = np.empty(len(letters), np.uint8)
    for i in range(len(letters)):
        upper = letters[i] & 0xDF
        codes[i] = A if upper == 65 else C if upper == 67 else G if upper == 71 else T if upper == 84 else N
    return codes


def encode(letters: str | Array) -> Array:
    """Codes for text or ASCII bytes, in either case. Anything but A, C, G and T is N."""
    if isinstance(letters, str):
        letters = np.frombuffer(bytearray(letters, "ascii", "replace"), np.uint8)
    return _encode(letters)


def spell(codes: Array) -> Array:
    """As ASCII bytes."""
    return np.frombuffer(LETTERS.encode(), np.uint8)[codes]


def decode(codes: Array) -> str:
    return spell(codes).tobytes().decode()


def reverse_complement(letters: str) -> str:
    return letters.translate(_COMPLEMENT)[::-1]


@kernel
def cut(codes: Array, junctions: Array, strands: Array, half: int) -> Array:
    """Windows of shape (junctions, 2 * half), reverse-complemented where the strand is -1."""
    windows = np.empty((len(junctions), 2 * half), np.uint8)
    for row in range(len(junctions)):
        if junctions[row] < half or junctions[row] + half > len(codes):
            raise IndexError("a window reaches past the sequence that was fetched")
        source, window = codes[junctions[row] - half : junctions[row] + half], windows[row]
        if strands[row] > 0:
            for i in range(2 * half):
                window[i] = source[i]
        else:
            for i in range(2 * half):
                base = source[np.uint64(2 * half - 1 - i)]
                window[i] = base ^ np.uint8(T if base != N else 0)
    return windows


@kernel
def count_n(codes: Array, starts: Array, ends: Array) -> Array:
    counts = np.zeros(len(starts), np.int64)
    for row in range(len(starts)):
        for at in range(starts[row], ends[row]):
            counts[row] += codes[np.uint64(at)] == N
    return counts


def middle(windows: Array, half: int) -> Array:
    """The narrower windows around the same junctions."""
    centre = windows.shape[1] // 2
    return windows[:, centre - half : centre + half]


def core_columns(kinds: Array, half: int) -> Array:
    """The two columns of each window that hold its dinucleotide."""
    return half + CORE_OFFSET[kinds][:, None] + np.arange(2)


def cores(windows: Array, kinds: Array) -> Array:
    return np.take_along_axis(windows, core_columns(kinds, windows.shape[1] // 2), 1)


def has_core(windows: Array, kinds: Array) -> Array:
    """Whether each window has the GT or AG of its kind."""
    return (cores(windows, kinds) == CORE[kinds]).all(1)


def one_hot(windows: Array) -> Array:
    """Shape (..., 4), with all zeros for N."""
    return np.eye(5, 4, dtype=np.float32)[windows]
