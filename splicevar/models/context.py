"""The context model's shape, and the candidates that it scores.

It reads a stretch of a gene along the transcript, and gives every candidate two log-odds: that it is a splice site at
all, and that it is a major one. Unlike CNN_4 it sees all the sites of the stretch at once, so it knows rivals and
partners. The sequence is summed into nodes, one for every `STEP` bases; node `j` lies at junction `STEP * j`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, total
from splicevar.core.errors import ModelError
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.core.texts import Texts
from splicevar.genome.windows import DONOR, A, C, G, T
from splicevar.models.weights import Weights

STEP = 8
MOTIF = 7
"""The bases that a motif filter reads, centred on one."""
SITE_SPAN = np.array([[-8, 14], [-48, 6]])
"""The bases that the donor's and the acceptor's encoder read, from the junction."""
MOTIFS, SITE_HIDDEN, CODE, WIDTH, HEAD = 48, 96, 24, 64, 64
"""How many numbers a base's motifs, a site's hidden layer and code, a node, and the head's hidden layer have."""
DILATIONS = (1, 2, 4, 8, 16, 32, 1, 3)
HALO = STEP * (sum(DILATIONS) + 8)
"""A candidate's log-odds depend on no base farther than this."""
ANY, MAJOR = range(2)
"""The two outputs."""


@dataclass(frozen=True)
class Candidates(Columns):
    """Every GT, every GC after AG, and every AG of some stretches, sorted by these columns."""

    row: Array
    kind: Array
    junction: Array
    """From the stretch's start."""

    @classmethod
    def of(cls, stretches: Texts, margin: int) -> "Candidates":
        return cls(*_find(stretches.data, stretches.start, stretches.end, margin))


@dataclass(frozen=True)
class Scored(Candidates):
    log_odds: Array
    """(candidate, `ANY` or `MAJOR`)."""


class ContextEngine(ABC):
    """Safe to call from several threads. A stretch is a whole number of nodes long, and its `HALO`s are not scored."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    @abstractmethod
    def _run(self, refs: Texts, alts: Texts, parents: Array, places: Array, counts: Array) -> Array:
        """The log-odds of the candidates of `refs` and then of `alts`; each stretch has `counts` of them."""

    def compare(self, refs: Texts, alts: Texts, parents: Array, places: Array) -> tuple[Scored, Scored]:
        """Each of `alts` may share bases and nodes with `refs[parents]`, in which it would start at `places`."""
        both = [Candidates.of(each, HALO) for each in (refs, alts)]
        counts = [np.bincount(found.row, minlength=len(each)) for found, each in zip(both, (refs, alts), strict=True)]
        log_odds = self._run(refs, alts, parents, places, np.concatenate(counts)).astype(np.float64)
        if not np.isfinite(log_odds).all():
            raise ModelError("the context model gave a score that is not a finite number; its weights are damaged")
        split = len(both[0])
        return Scored(**vars(both[0]), log_odds=log_odds[:split]), Scored(**vars(both[1]), log_odds=log_odds[split:])

    def score(self, stretches: Texts) -> Scored:
        nothing = np.empty(0, np.int64)
        return self.compare(stretches, stretches[:0], nothing, nothing)[0]


@inner_kernel
def is_candidate(bases: Array, at: int, kind: int) -> bool:
    four = bases[np.uint64(at - 2) : np.uint64(at + 2)]
    after_ag = (four[0] == A) & (four[1] == G)
    return (four[2] == G) & ((four[3] == T) | (four[3] == C) & after_ag) if kind == DONOR else after_ag


@kernel
def _find(codes: Array, starts: Array, ends: Array, margin: int) -> tuple[Array, Array, Array]:
    most = total(ends) - total(starts) + 2 * (1 - margin) * len(starts) + 1
    rows, kinds, junctions = np.empty(most, np.int64), np.empty(most, np.int8), np.empty(most, np.int64)
    count = 0
    for row in range(len(starts)):
        bases = codes[starts[row] : ends[row]]
        for kind in range(2):
            for at in range(margin, len(bases) - margin):
                rows[count], kinds[count], junctions[count] = row, kind, at
                count += is_candidate(bases, at, kind)
    return rows[:count], kinds[:count], junctions[:count]
