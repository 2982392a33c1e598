"""A cheap guess at what the context model would say of a small edit, so that the model itself runs rarely.

A changed site's log-odds are close to one number from its own bases plus one from the reference's trunk there. A
dormant exon gains about as much as the motifs inside it do. The trunk's numbers and the map of dormant exons are
called tracks; they depend on the reference alone, so they can be stored.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array, integers
from splicevar.core.errors import ModelError
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.core.texts import Texts
from splicevar.genome.windows import KINDS, N
from splicevar.models.context import ANY, HALO, MOTIF, SITE_HIDDEN, SITE_SPAN, STEP, WIDTH, Scored, is_candidate
from splicevar.models.cpu.context import CpuContext, encode_site
from splicevar.models.cpu.layers import ROWS, Layer, Rounded, apply, layer
from splicevar.models.cpu.products import BLOCK, aligned

TRACKS, DORMANT = 3, 2
"""A node's bytes: one for each kind of site, and the strength of the best exon that it could lie in."""
UNIT = 1 / 8
"""The log-odds that one step of a track stands for."""
EXON_REACH = 24
"""In nodes: how far from a node the ends of its exon are looked for."""
FLANK = 72
"""Bases on each side of an edit that the guess reads."""
LONGEST_EDIT = 20
NODES = (2 * FLANK + LONGEST_EDIT) // STEP + 2
"""Those of the tracks that it reads, from the one at or before the flank's start."""
WEAKEST, FULL_RISE = -15.0, 4.0
RISE_WEIGHT, ENHANCER_WEIGHT, HALF_AWAKE = 2.0, 8.0, -1.0
HOPELESS, LOPSIDED = -8.0, 3.0


class Readouts(NamedTuple):
    pairs: tuple[Array, ...]
    level: Array
    """(kind, hidden unit): the site's own part of its log-odds."""
    biases: Array
    """(kind, whether the reference lacks the site)."""
    rise: Array
    enhancers: Array
    """What each word of `MOTIF` bases adds to the log-odds of its exon's sites."""


class Edited(NamedTuple):
    """Edits along the strand, each in its most upstream placement, with `FLANK` bases around it."""

    ref: Array
    ref_start: Array
    alt: Array
    alt_start: Array
    removed: Array
    inserted: Array
    shift: Array
    phase: Array
    """From the first of its nodes to the flank's start."""


class Guesses(NamedTuple):
    sites: Array
    """(edit, kind): the log-odds of the most promising changed site, less a penalty for a rise below `FULL_RISE`."""
    exon: Array
    """The log-odds of the best exon that the edit could lie in."""
    awakening: Array
    """High where that exon is dormant but not far from use, and the edit's motifs favour it."""


class Gate:
    def __init__(self, engine: CpuContext) -> None:
        self._engine, arrays = engine, engine.weights.of("gate")
        try:
            self._nodes = layer(arrays["nodes/0"].reshape(1, WIDTH, len(KINDS)), arrays["nodes/1"], False)
            level, biases, rise = (arrays[name].reshape(len(KINDS), -1) for name in ("level", "biases", "rise"))
            self._readouts = Readouts(engine.site_pairs, level, biases, rise, arrays["enhancers"].reshape(5**MOTIF))
        except (KeyError, ValueError) as error:
            raise ModelError(f"the context model's gate is missing or damaged: {error}") from error
        self._of_gap = cache(lambda: self._tracks(np.full(2 * self.margin + STEP, N, np.uint8)))

    margin = HALO + STEP * EXON_REACH

    def tracks(self, stretch: Array) -> Array:
        """(node, `TRACKS`) for a stretch's nodes, but for `margin` bases at each end."""
        if (stretch == N).all():
            return self._of_gap().repeat((len(stretch) - 2 * self.margin) // STEP, 0)
        return self._tracks(stretch)

    def _tracks(self, stretch: Array) -> Array:
        trunk, scored = self._engine.whole(stretch)
        count = (len(stretch) - 2 * self.margin) // STEP
        numbers = aligned(count + ROWS, BLOCK)
        _apply(self._nodes, trunk[self.margin // STEP :], Rounded.empty(count + ROWS, WIDTH), numbers, count)
        numbers[:count, DORMANT] = dormant_exons(scored, len(stretch))
        return np.rint(numbers[:count, :TRACKS] / UNIT).clip(-128, 127).astype(np.int8)

    def guess(self, refs: Texts, alts: Texts, shift: Array, phase: Array, tracks: Array) -> Guesses:
        lengths = (each.lengths - 2 * FLANK for each in (refs, alts))
        edited = Edited(refs.data, refs.start, alts.data, alts.start, *integers(*lengths, shift, phase))
        sites, exon, rise = _guess(self._readouts, edited, tracks, aligned(SITE_HIDDEN))
        # An exon that is already in use has nothing to gain.
        return Guesses(sites, exon, np.minimum(exon, 2 * HALF_AWAKE - exon) + ENHANCER_WEIGHT * rise)


def dormant_exons(scored: Scored, length: int) -> Array:
    """For each node inside `Gate.margin`: the mean log-odds of the best acceptor before it and donor after it."""
    best = np.full((len(KINDS), length // STEP), WEAKEST)
    np.maximum.at(best, (scored.kind, scored.junction // STEP), scored.log_odds[:, ANY])
    return _best_pairs(best[0], best[1], Gate.margin // STEP)


@kernel
def _best_pairs(donors: Array, acceptors: Array, margin: int) -> Array:
    found = np.empty(len(donors) - 2 * margin)
    for row in range(len(found)):
        donor = acceptor = WEAKEST
        for step in range(EXON_REACH):
            donor, acceptor = max(donor, donors[margin + row + step]), max(acceptor, acceptors[margin + row - step])
        found[row] = min(donor, acceptor) + min(abs(donor - acceptor), LOPSIDED) / 2
    return found


@kernel
def _apply(layer: Layer, x: Array, rounded: Rounded, out: Array, rows: int) -> None:
    apply(layer, x, rounded, out, rows)


@inner_kernel
def _dot(left: Array, right: Array) -> float:
    a = b = c = d = np.float32(0)
    for i in range(0, SITE_HIDDEN, 4):
        a, b = a + left[i] * right[i], b + left[i + 1] * right[i + 1]
        c, d = c + left[i + 2] * right[i + 2], d + left[i + 3] * right[i + 3]
    return float(a + b + c + d)


@inner_kernel
def _enhancement(table: Array, bases: Array, length: int) -> float:
    total, word = 0.0, 0
    for at in range(FLANK - MOTIF + 1, FLANK + length + MOTIF - 1):
        word = (word * 5 + bases[at]) % 5**MOTIF
        total += table[word] if at >= FLANK else 0
    return total


@kernel
def _guess(read: Readouts, edits: Edited, tracks: Array, hidden: Array) -> tuple[Array, Array, Array]:
    sites, exons, rises = np.full((len(tracks), 2), HOPELESS), np.empty(len(tracks)), np.empty(len(tracks))
    for row in range(len(tracks)):
        ref, alt, track = edits.ref[edits.ref_start[row] :], edits.alt[edits.alt_start[row] :], tracks[row]
        removed, inserted = edits.removed[row], edits.inserted[row]
        replaced = min(removed, inserted)
        for kind in range(2):
            for at in range(FLANK + 1 - SITE_SPAN[kind, 1], FLANK + inserted - SITE_SPAN[kind, 0]):
                if not is_candidate(alt, at, kind):
                    continue
                upstream, downstream = at, at + removed - inserted
                from_upstream = at <= FLANK + replaced + edits.shift[row] and is_candidate(ref, upstream, kind)
                from_downstream = at >= FLANK + inserted - replaced and is_candidate(ref, downstream, kind)
                node, past = divmod(edits.phase[row] + (upstream if at <= FLANK else max(downstream, FLANK)), STEP)
                encode_site(read.pairs[kind], alt, at + SITE_SPAN[kind, 0], hidden)
                level = _dot(hidden, read.level[kind]) + read.biases[kind, int(not (from_upstream or from_downstream))]
                level += UNIT * (track[node, kind] * (STEP - past) + track[node + 1, kind] * past) / STEP
                if level <= sites[row, kind]:
                    continue
                after, rise = _dot(hidden, read.rise[kind]), FULL_RISE
                from_downstream &= not (from_upstream and upstream == downstream)
                for valid, origin in ((from_upstream, upstream), (from_downstream, downstream)):
                    if valid:
                        encode_site(read.pairs[kind], ref, origin + SITE_SPAN[kind, 0], hidden)
                        rise = min(rise, after - _dot(hidden, read.rise[kind]))
                sites[row, kind] = max(
                    sites[row, kind], min(level, HALF_AWAKE) + RISE_WEIGHT * np.log(max(rise, 1e-6) / FULL_RISE)
                )
        rises[row] = _enhancement(read.enhancers, alt, inserted) - _enhancement(read.enhancers, ref, removed)
        exons[row] = UNIT * track[(edits.phase[row] + FLANK) // STEP, DORMANT]
    return sites, exons, rises
