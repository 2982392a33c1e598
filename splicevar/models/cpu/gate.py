"""A small network that guesses what the context model would say of a short edit, so that the model itself runs rarely.

A site's merit is about its rise in probability. The gate guesses that for each site whose bases the edit changes, and
for any other nearby, such as those of a dormant exon. All that it knows of the wider context is a few numbers for each
node, called tracks. They depend on the reference alone, so they can be stored.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.genome.windows import KINDS, N
from splicevar.models.context import MOTIFS, STEP
from splicevar.models.cpu.context import CpuContext
from splicevar.models.cpu.gate_inputs import (
    FLANK,
    LONGEST_EDIT,
    MARGIN,
    MOST_SITES,
    NODE_INPUTS,
    SITE_INPUTS,
    Cuts,
    Edited,
    Sites,
    describe_motifs,
    describe_sites,
    node_inputs,
)
from splicevar.models.cpu.layers import ROWS, Layer, Rounded, apply, layer
from splicevar.models.cpu.products import BLOCK, aligned

TRACKS = 3
"""Bytes for each node."""
NODES = (2 * FLANK + LONGEST_EDIT) // STEP + 2
"""Those of the tracks that a guess reads, from the one at or before the flank's start."""
POOLED = 8
"""How many numbers each changed site hands on to the guess about all other sites."""
SHAPES = {
    "nodes": (NODE_INPUTS, 64, TRACKS),
    **dict.fromkeys(KINDS, (SITE_INPUTS + TRACKS, 32, 1 + POOLED)),
    "others": (MOTIFS + POOLED + TRACKS, 32, 1),
}
"""Each part has one hidden layer."""
OTHERS = len(KINDS)
"""The column of the guesses after those of the changed donors and acceptors."""
HOPELESS = -20.0
_GROUP = 12


class Part(NamedTuple):
    hidden: Layer
    out: Layer


class Network(NamedTuple):
    pairs: tuple[Array, ...]
    motifs: Array
    sites: tuple[Part, ...]
    others: Part


class Scratch(NamedTuple):
    rounded: Rounded
    hidden: Array
    out: Array

    @classmethod
    def empty(cls, rows: int, inputs: int, hidden: int) -> "Scratch":
        return cls(Rounded.empty(rows + ROWS, inputs), aligned(rows + ROWS, hidden), aligned(rows + ROWS, BLOCK))


class Gate:
    def __init__(self, engine: CpuContext) -> None:
        self._engine, arrays = engine, engine.weights.of("gate")

        def dense(name: str, inputs: int, units: int, relu: bool) -> Layer:
            return layer(arrays[f"{name}/0"].reshape(1, inputs, units), arrays[f"{name}/1"].reshape(units), relu)

        try:
            self._nodes, *sites, others = (
                Part(dense(f"{name}_hidden", inputs, hidden, True), dense(f"{name}_out", hidden, outputs, False))
                for name, (inputs, hidden, outputs) in SHAPES.items()
            )
        except (KeyError, ValueError) as error:
            raise ModelError(f"the context model's gate is missing or damaged: {error}") from error
        self._network = Network(engine.site_pairs, engine.motif_table, tuple(sites), others)
        self._of_gap = cache(lambda: self._tracks(np.full(2 * MARGIN + STEP, N, np.uint8)))

    def tracks(self, stretch: Array) -> Array:
        """(node, `TRACKS`) for a stretch's nodes, but for `MARGIN` bases at each end."""
        if (stretch == N).all():
            return self._of_gap().repeat((len(stretch) - 2 * MARGIN) // STEP, 0)
        return self._tracks(stretch)

    def _tracks(self, stretch: Array) -> Array:
        inputs = node_inputs(self._engine, stretch)
        found = np.empty((len(inputs) - ROWS, TRACKS), np.int8)
        _fill_tracks(self._nodes, inputs, Scratch.empty(8 * ROWS, *SHAPES["nodes"][:2]), found)
        return found

    def guess(self, edited: Edited, phase: Array, tracks: Array) -> Array:
        """(edit, kind or `OTHERS`): the logarithm of the merit that it expects of the best such site.

        `tracks` is (edit, `NODES`, `TRACKS`), and the first of those nodes lies `phase` bases before the flank.
        """
        sites, others = Sites.empty(_GROUP), aligned(_GROUP, 2 * BLOCK)
        scratch = Scratch.empty(_GROUP * MOST_SITES, sites.inputs.shape[1], BLOCK)
        return _guess(self._network, edited.cuts, phase, tracks, sites, others, scratch)


@inner_kernel
def _run(part: Part, inputs: Array, rows: int, scratch: Scratch) -> None:
    """Into `scratch.out`."""
    apply(part.hidden, inputs, scratch.rounded, scratch.hidden, rows)
    apply(part.out, scratch.hidden, scratch.rounded, scratch.out, rows)


@kernel
def _fill_tracks(part: Part, inputs: Array, scratch: Scratch, found: Array) -> None:
    """Each number is squeezed to between -1 and 1."""
    out, group = scratch.out, len(scratch.out) - ROWS
    for first in range(0, len(found), group):
        rows = min(group, len(found) - first)
        _run(part, inputs[first:], rows, scratch)
        for row in range(rows):
            for track in range(TRACKS):
                found[first + row, track] = np.rint(127 * out[row, track] / (1 + abs(out[row, track])))


@inner_kernel
def _read_tracks(tracks: Array, place: int, into: Array) -> None:
    node, past = place >> 3, place & 7
    for track in range(TRACKS):
        into[track] = (tracks[node, track] * (STEP - past) + tracks[node + 1, track] * past) * (1 / 127 / STEP)


@kernel
def _guess(
    net: Network, cuts: Cuts, phase: Array, tracks: Array, sites: Sites, others: Array, scratch: Scratch
) -> Array:
    found = np.full((len(tracks), OTHERS + 1), HOPELESS)
    _guess_groups(net, cuts, phase, tracks, sites, others, scratch, found)
    return found


@inner_kernel
def _guess_groups(
    net: Network, cuts: Cuts, phase: Array, tracks: Array, sites: Sites, others: Array, scratch: Scratch, found: Array
) -> None:
    out = scratch.out
    for first in range(0, len(tracks), _GROUP):
        last = min(first + _GROUP, len(tracks))
        for edit in range(first, last):
            inputs = others[edit - first]
            describe_motifs(net.motifs, cuts, edit, inputs)
            for unit in range(MOTIFS, MOTIFS + POOLED):
                inputs[unit] = 0
            _read_tracks(tracks[edit], phase[edit] + FLANK, inputs[MOTIFS + POOLED :])
        for kind in range(len(KINDS)):
            count = describe_sites(net.pairs[kind], kind, cuts, first, last, sites)
            for row in range(count):
                edit = sites.edit[row]
                _read_tracks(tracks[edit], phase[edit] + sites.place[row], sites.inputs[row, SITE_INPUTS:])
            _run(net.sites[kind], sites.inputs, count, scratch)
            for row in range(count):
                edit = sites.edit[row]
                found[edit, kind] = max(found[edit, kind], out[row, 0])
                pooled, own = others[edit - first, MOTIFS:], out[row, 1:]
                for unit in range(POOLED):
                    pooled[unit] += own[unit]
        _run(net.others, others, last - first, scratch)
        for edit in range(first, last):
            found[edit, OTHERS] = out[edit - first, 0]
