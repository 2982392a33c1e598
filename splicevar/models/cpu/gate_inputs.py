"""What the gate reads: of the reference's nodes, of the sites whose bases an edit changes, and of the edit's motifs.

Its training and its engine share these.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array, Columns, integers
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.core.texts import Texts
from splicevar.genome.windows import KINDS
from splicevar.models.context import ANY, HALO, MOTIF, MOTIFS, SITE_HIDDEN, SITE_SPAN, STEP, WIDTH, is_candidate
from splicevar.models.cpu.context import CpuContext, encode_site, motif_rows
from splicevar.models.cpu.layers import ROWS
from splicevar.models.cpu.products import aligned
from splicevar.models.cpu.simd import LANES, add, load, maximum, multiply_add, splat, store

LONGEST_EDIT = 20
FLANK = LONGEST_EDIT + int(np.diff(SITE_SPAN).max())
"""Bases on each side of an edit that the gate may read. In a repeat, a site's like in the reference lies that far."""
MOST_SITES = FLANK // 2 + 1
"""Of one kind, that read one edit."""
SITE_INPUTS = 2 * SITE_HIDDEN + 1
"""The encoder's hidden layer, how much the edit changes that, and whether the reference lacks the site."""

SPANS = np.array([[-1, 2], [-6, 1], [0, 7], [-20, 1], [0, 21]])
"""A node is told of the best sites in these runs of nodes around it."""
SURVEYED = np.array(
    [(span, unsure) for unsure in (0, 1) for span in range(len(SPANS)) if not unsure or span not in (1, 2)]
)
"""Which runs are searched for the strongest site of each kind, and which for the one closest to even odds."""
NODE_INPUTS = WIDTH + len(KINDS) * len(SURVEYED)
MARGIN = HALO + STEP * int(abs(SPANS).max())
WEAKEST = -15.0


class Cuts(NamedTuple):
    """`Edited`, as a kernel takes it."""

    ref: Array
    ref_start: Array
    alt: Array
    alt_start: Array
    removed: Array
    inserted: Array
    shift: Array


@dataclass(frozen=True)
class Edited(Columns):
    """Edits along the strand, each in its most upstream placement, with `FLANK` bases around it."""

    refs: Texts
    alts: Texts
    shift: Array

    @property
    def cuts(self) -> Cuts:
        lengths = (each.lengths - 2 * FLANK for each in (self.refs, self.alts))
        return Cuts(self.refs.data, self.refs.start, self.alts.data, self.alts.start, *integers(*lengths, self.shift))


class Sites(NamedTuple):
    """Changed sites of one kind. The inputs' rows may be wider than `SITE_INPUTS`."""

    inputs: Array
    edit: Array
    at: Array
    """In the edited stretch."""
    place: Array
    """In the reference's stretch; for one in inserted bases, where those go."""

    @classmethod
    def empty(cls, edits: int, width: int = -(-SITE_INPUTS // LANES) * LANES) -> "Sites":
        return cls(aligned(edits * MOST_SITES + ROWS, width), *np.empty((3, edits * MOST_SITES), np.int64))


def node_inputs(engine: CpuContext, stretch: Array) -> Array:
    """(node, `NODE_INPUTS`), but for `MARGIN` bases at each end. It is followed by `ROWS` spare rows."""
    trunk, scored = engine.whole(stretch)
    inputs = aligned((len(stretch) - 2 * MARGIN) // STEP + ROWS, NODE_INPUTS)
    _survey(trunk, scored.kind, scored.junction // STEP, scored.log_odds[:, ANY].copy(), inputs[:-ROWS])
    return inputs


@kernel
def _survey(trunk: Array, kinds: Array, nodes: Array, log_odds: Array, inputs: Array) -> None:
    """All are brought to about the same size."""
    best = np.full((2, len(KINDS), len(trunk)), np.float32(WEAKEST))
    for kind, node, value in zip(kinds, nodes, log_odds):  # noqa: B905
        best[0, kind, node], best[1, kind, node] = (
            max(best[0, kind, node], value),
            max(best[1, kind, node], -abs(value)),
        )
    first, found = MARGIN // STEP, np.empty((NODE_INPUTS - WIDTH, len(inputs)), np.float32)
    for column in range(len(found)):
        (span, unsure), most = SURVEYED[column // len(KINDS)], found[column]
        most[:] = WEAKEST
        for offset in range(SPANS[span, 0], SPANS[span, 1]):
            values = best[unsure, column % len(KINDS), first + offset :]
            for row in range(len(most)):
                most[row] = most[row] if most[row] > values[row] else values[row]
    for row in range(len(inputs)):
        for unit in range(WIDTH):
            inputs[row, unit] = trunk[first + row, unit] / 4
        for column in range(len(found)):
            inputs[row, WIDTH + column] = found[column, row] / 4 + 1.5


@inner_kernel
def describe_sites(pairs: Array, kind: int, cuts: Cuts, first: int, last: int, sites: Sites) -> int:
    """Those of the edits from `first` to `last`. Returns how many there are."""
    count, start = 0, SITE_SPAN[kind, 0]
    for edit in range(first, last):
        alt = cuts.alt[cuts.alt_start[edit] :]
        for at in range(FLANK + 1 - SITE_SPAN[kind, 1], FLANK + cuts.inserted[edit] - start):
            sites.edit[np.uint64(count)], sites.at[np.uint64(count)] = edit, at
            count += is_candidate(alt, at, kind)
    for row in range(count):
        edit, at, inputs = sites.edit[row], sites.at[row], sites.inputs[row]
        ref, removed, inserted = cuts.ref[cuts.ref_start[edit] :], cuts.removed[edit], cuts.inserted[edit]
        replaced, downstream = min(removed, inserted), at + removed - inserted
        from_upstream = at <= FLANK + replaced + cuts.shift[edit] and is_candidate(ref, at, kind)
        is_new = not (from_upstream or (at >= FLANK + inserted - replaced and is_candidate(ref, downstream, kind)))
        sites.place[row], inputs[SITE_INPUTS - 1] = at if at <= FLANK else max(downstream, FLANK), is_new
        encode_site(pairs, cuts.alt, cuts.alt_start[edit] + at + start, inputs)
        if not is_new:
            encode_site(pairs, ref, (at if from_upstream else downstream) + start, inputs[SITE_HIDDEN:])
        for unit in range(0, SITE_HIDDEN, LANES):
            change = multiply_add(load(inputs, SITE_HIDDEN + unit), splat(-1), load(inputs, unit))
            store(inputs, SITE_HIDDEN + unit, splat(0) if is_new else change)
    return count


@inner_kernel
def describe_motifs(table: Array, cuts: Cuts, edit: int, inputs: Array) -> None:
    """Into the first `MOTIFS` inputs: how much the edit changes the sum of each motif."""
    a = b = c = zero = splat(0)
    for bases, start, length, sign in (
        (cuts.alt, cuts.alt_start[edit], cuts.inserted[edit], 1),
        (cuts.ref, cuts.ref_start[edit], cuts.removed[edit], -1),
    ):
        for at in range(start + FLANK - MOTIF + 1, start + FLANK + length):
            left, right = motif_rows(bases, at)
            a = multiply_add(maximum(zero, add(load(table, left), load(table, right))), splat(sign), a)
            left, right = left + LANES, right + LANES
            b = multiply_add(maximum(zero, add(load(table, left), load(table, right))), splat(sign), b)
            left, right = left + LANES, right + LANES
            c = multiply_add(maximum(zero, add(load(table, left), load(table, right))), splat(sign), c)
    store(inputs, 0, a)
    store(inputs, LANES, b)
    store(inputs, 2 * LANES, c)


def edit_inputs(engine: CpuContext, edited: Edited, scratch: Sites) -> tuple[Array, list[Sites]]:
    """For training: each edit's motifs, and the changed sites of each kind."""
    motifs, sites = aligned(len(edited), MOTIFS), []
    for kind, pairs in enumerate(engine.site_pairs):
        count = _describe(pairs, engine.motif_table, kind, edited.cuts, scratch, motifs)
        sites.append(Sites(scratch.inputs[:count, :SITE_INPUTS].copy(), *(each[:count].copy() for each in scratch[1:])))
    return motifs, sites


@kernel
def _describe(pairs: Array, table: Array, kind: int, cuts: Cuts, sites: Sites, motifs: Array) -> int:
    for edit in range(len(motifs)):
        describe_motifs(table, cuts, edit, motifs[edit])
    return describe_sites(pairs, kind, cuts, 0, len(motifs), sites)
