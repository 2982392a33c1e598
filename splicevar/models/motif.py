"""A first-order Markov model of each splice site's consensus: cheap enough to try at every GT and AG."""

from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.genome.windows import N, T

HALF = 20
SPAN = np.array([[-4, 7], [-20, 3]])
"""The bases that the donor's and the acceptor's motif read, from the junction along the transcript."""
ABSENT = -1000.0
"""The score of an N, which rules a place out."""


def fit_motif(sites: Array, decoys: Array) -> Array:
    """Log-odds by (column, previous base, base), from windows of half-width `HALF` that have the same core."""

    def log_frequencies(windows: Array) -> Array:
        previous = np.pad(windows[:, :-1], ((0, 0), (1, 0)))
        cells = np.arange(2 * HALF) * 16 + previous * 4 + windows
        counts = np.bincount(cells.ravel(), minlength=2 * HALF * 16).reshape(-1, 4, 4) + len(windows) / 1e4 + 1e-3
        return np.log(counts / counts.sum(-1, keepdims=True))

    table = np.full((2 * HALF, 5, 5), ABSENT, np.float32)
    table[:, :N, :N] = log_frequencies(sites) - log_frequencies(decoys)
    return table


@inner_kernel
def base_at(codes: Array, junction: int, strand: int, offset: int) -> int:
    """The base `offset` past a junction along the transcript; 0 is the first after it."""
    if strand > 0:
        return np.int64(codes[junction + offset])  # type: ignore[return-value]
    code = np.int64(codes[junction - 1 - offset])
    return code if code == N else T - code  # type: ignore[return-value]


@inner_kernel
def core_at(codes: Array, junction: int, strand: int, kind: int) -> bool:
    """Whether a donor's GT or an acceptor's AG is there."""
    first, second = base_at(codes, junction, strand, -2 * kind), base_at(codes, junction, strand, 1 - 2 * kind)
    return (first == 2 - 2 * kind) & (second == T - kind)


@inner_kernel
def motif_at(codes: Array, junction: int, strand: int, kind: int, motifs: Array) -> float:
    """`motifs` stacks the donor's table and the acceptor's."""
    first, last = SPAN[kind, 0], SPAN[kind, 1]
    previous = base_at(codes, junction, strand, first - 1) if first > -HALF else 0
    total = 0.0
    for offset in range(first, last):
        base = base_at(codes, junction, strand, offset)
        total += motifs[kind, HALF + offset, previous, base]
        previous = base
    return total


@kernel
def motif_scores(codes: Array, junctions: Array, strands: Array, kind: int, motifs: Array) -> Array:
    scores = np.empty(len(junctions), np.float32)
    for row in range(len(junctions)):
        scores[row] = motif_at(codes, junctions[row], strands[row], kind, motifs)
    return scores


class Searches(NamedTuple):
    """Each looks for sites of one kind, from `nearest` to `farthest` bases to one side of a junction in the codes."""

    junction: Array
    direction: Array
    strand: Array
    kind: Array
    nearest: Array
    farthest: Array


@kernel
def best_motifs(codes: Array, searches: Searches, motifs: Array, count: int, least: float) -> Array:
    """The distances to each search's `count` best motifs that score over `least`; 0 where there are fewer."""
    distances = np.zeros((len(searches.junction), count), np.int64)
    scores = np.empty(count)
    for row in range(len(searches.junction)):
        origin, direction, strand, kind = (
            searches.junction[row],
            searches.direction[row],
            searches.strand[row],
            searches.kind[row],
        )
        scores[:] = least
        for distance in range(searches.nearest[row], searches.farthest[row] + 1):
            junction = origin + direction * distance
            if core_at(codes, junction, strand, kind):
                score, worst = motif_at(codes, junction, strand, kind, motifs), 0
                for slot in range(count):  # Loading a kernel that uses `argmin` would import SciPy.
                    worst = slot if scores[slot] < scores[worst] else worst
                if score > scores[worst]:
                    scores[worst], distances[row, worst] = score, distance
    return distances
