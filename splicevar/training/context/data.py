"""The genes that the context model learns from, laid end to end along their transcripts as one tape."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, expand, find_sorted, merge_intervals
from splicevar.core.errors import ModelError
from splicevar.genome.reference import Reference
from splicevar.genome.windows import N, T
from splicevar.models.context import Candidates

WINDOW, EDGE = 1600, 160
"""A training window, and how much of each end is not scored because it lacks context."""
TILE = WINDOW - 2 * EDGE
SHORTEST_PIECE = 100
SPACER = (150, 350)
"""Between two pieces of the tape lies this much real intron. N would give the label away: in a partial genome real
sites lie in the middle of their islands."""
UNSCORED = 8
"""Added to the codes of a spacer."""
FULL_USAGE = 0.7
"""From this usage on, a site is wholly a major one."""


@dataclass(frozen=True)
class Labels(Columns):
    """Sites, with the targets for the model's two outputs, as (site, 2)."""

    junction: Array
    kind: Array
    strand: Array
    targets: Array


@dataclass(frozen=True)
class Pieces(Columns):
    """Stretches of genes that have no N, on the axis."""

    start: Array
    end: Array
    strand: Array


class Tape:
    """The coding genes of the contigs where `wanted`. `weak` are further sites, which annotated ones override."""

    def __init__(self, reference: Reference, wanted: Array, weak: Labels | None, seed: int) -> None:
        pieces, sequences = _pieces(reference, wanted)
        if not len(pieces):
            raise ModelError("no coding gene is left to train on; hold out fewer contigs")
        self.pieces, rng = pieces, np.random.default_rng(seed)
        lengths, spacers = pieces.end - pieces.start, rng.integers(*SPACER, len(pieces))
        origins = WINDOW + np.cumsum(lengths + spacers) - lengths - spacers
        self.codes = np.full(origins[-1] + lengths[-1] + 2 * WINDOW, N + UNSCORED, np.uint8)
        for origin, sequence in zip(origins.tolist(), sequences, strict=True):
            self.codes[origin : origin + len(sequence)] = sequence
        self.keys, self.targets = _place(_labels(reference, weak), pieces, origins)
        self._fill_spacers(origins + lengths, spacers, sequences, rng)

    def _fill_spacers(self, starts: Array, lengths: Array, sequences: list[Array], rng: np.random.Generator) -> None:
        """Each gets a stretch without sites whose GC content is like that of the piece before it."""
        places = rng.integers(0, len(self.codes) - WINDOW, 4 * len(starts) + 1000)
        stretches = np.lib.stride_tricks.sliding_window_view(self.codes, SPACER[1])[places]
        first, last = np.searchsorted(self.keys, [2 * (places - EDGE), 2 * (places + SPACER[1] + EDGE)])
        stretches = stretches[(stretches < N).all(1) & (first == last)]
        if len(stretches):
            own, wanted = _gc(stretches), np.array([_gc(sequence[-SPACER[1] :]) for sequence in sequences])
            order = np.argsort(own, kind="stable")
            ranks = np.searchsorted(own[order], wanted + rng.normal(0, 0.02, len(wanted))).clip(0, len(own) - 1)
            for start, length, row in zip(starts.tolist(), lengths.tolist(), order[ranks].tolist(), strict=True):
                self.codes[start : start + length] = stretches[row, :length] + UNSCORED

    def windows(self, starts: Array) -> Array:
        return np.lib.stride_tricks.sliding_window_view(self.codes, WINDOW)[starts] % UNSCORED

    def targets_of(self, starts: Array, found: Candidates) -> tuple[Array, Array]:
        """The targets of the candidates of `windows(starts)`, and whether each is scored."""
        place = starts[found.row] + found.junction
        scored = (self.codes[place - 20] < N) & (self.codes[place + 20] < N)
        scored &= (found.junction >= EDGE) & (found.junction < WINDOW - EDGE)
        return self.targets_at(place, found.kind), scored

    def targets_at(self, places: Array, kinds: Array) -> Array:
        row = find_sorted(self.keys, 2 * places + kinds)
        return self.targets[row] * (row >= 0)[:, None]


def _gc(codes: Array) -> Array:
    return ((codes == 1) | (codes == 2)).mean(-1)


def _pieces(reference: Reference, wanted: Array) -> tuple[Pieces, list[Array]]:
    """Also returns their codes, along the transcript."""
    genes, genome = reference.annotation.genes, reference.genome
    used = (genes.coding if genes.coding.any() else ~genes.coding) & wanted[genome.contigs.at(genes.start)]
    rows, sequences = [], []
    for strand in (1, -1):
        own = genes[used & (genes.strand == strand)]
        for start, end in zip(*merge_intervals(own.start - EDGE, own.end + EDGE), strict=True):
            codes = genome.between(start, end)
            for first, last in np.flatnonzero(np.diff(codes != N, prepend=False, append=False)).reshape(-1, 2):
                if last - first >= SHORTEST_PIECE:
                    rows.append((start + first, start + last, strand))
                    sequences.append(codes[first:last].copy() if strand > 0 else T - codes[first:last][::-1])
    return Pieces(*np.array(rows, np.int64).reshape(-1, 3).T), sequences


def _labels(reference: Reference, weak: Labels | None) -> Labels:
    """Sorted by junction."""
    sites = reference.annotation.sites
    targets = np.stack([np.ones(len(sites)), (sites.usage / FULL_USAGE).clip(0, 1)], 1)
    labels = Labels.concatenate([Labels(sites.junction, sites.kind, sites.strand, targets), *([weak] if weak else [])])
    return labels[np.argsort(labels.junction, kind="stable")]


def _place(labels: Labels, pieces: Pieces, origins: Array) -> tuple[Array, Array]:
    """Sorted keys, each twice a site's place on the tape plus its kind, and the highest targets of each."""
    piece, label = expand(*np.searchsorted(labels.junction, [pieces.start + 2, pieces.end - 1]))
    own = labels.strand[label] == pieces.strand[piece]
    pieces, origins, labels = pieces[piece[own]], origins[piece[own]], labels[label[own]]
    places = origins + np.where(pieces.strand > 0, labels.junction - pieces.start, pieces.end - labels.junction)
    keys, which = np.unique(2 * places + labels.kind, return_inverse=True)
    if not len(keys):
        raise ModelError("the genes to train on have no splice site outside N; hold out fewer contigs")
    targets = np.zeros((len(keys), 2), np.float32)
    np.maximum.at(targets, which, labels.targets)
    return keys, targets
