"""The gate's tracks for a genome. `index` stores those of all genes; any others are computed when they are asked for.

Nodes are numbered over both strands of all contigs. The stored file has the number of the spans of nodes that it
holds, their starts and their ends, all as 64-bit integers, and then their tracks.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from splicevar.core.arrays import Array, gather, locate, merge_intervals
from splicevar.core.checked import optional, sealed
from splicevar.core.parallel import map_in_order
from splicevar.genome.contigs import PADDING
from splicevar.genome.reference import Reference
from splicevar.genome.strands import from_first_base, stretches
from splicevar.models.context import STEP
from splicevar.models.cpu.gate import NODES, TRACKS, Gate
from splicevar.models.cpu.gate_inputs import MARGIN

PIECE = 4096
"""Nodes computed at a time."""
_MINUS = 1 << 40


class Tracks:
    def __init__(self, reference: Reference, gate: Gate, path: Path | None) -> None:
        self._genome, self._genes, self._gate, self._path = reference.genome, reference.annotation.genes, gate, path
        self._open()

    def _open(self) -> None:
        """A file that is missing or cut short only costs time."""
        self._spans, self._offsets = np.zeros((2, 1), np.int64), np.zeros(1, np.int64)
        if file := optional(self._path):
            count = int(file.rows(np.array([0]), 8).view(np.int64)[0, 0])
            self._file, self._spans = file, file.rows(np.array([8]), 16 * count).view(np.int64).reshape(2, -1)
            self._offsets = 8 + 16 * count + TRACKS * np.append(0, np.cumsum(self._spans[1] - self._spans[0]))

    def node_at(self, contig: Array, junctions: Array, strands: Array) -> tuple[Array, Array]:
        """The node at or before each junction along its strand, and how far before it lies."""
        contigs = self._genome.contigs
        node, phase = np.divmod(from_first_base(contigs, contig, junctions, strands), STEP)
        return node + contigs.start[contig] // STEP + _MINUS * (strands < 0), phase

    def at(self, nodes: Array) -> Array:
        """(row, `NODES`, `TRACKS`), from each of these nodes on."""
        span = (np.searchsorted(self._spans[0], nodes, "right") - 1).clip(0)
        stored = (self._spans[0, span] <= nodes) & (nodes + NODES <= self._spans[1, span])
        found, width = np.empty((len(nodes), NODES * TRACKS), np.uint8), NODES * TRACKS
        if stored.any():
            found[stored] = self._file.rows(
                (self._offsets[span] + TRACKS * (nodes - self._spans[0, span]))[stored], width
            )
        if len(places := TRACKS * nodes[~stored]):
            data, *pieces = gather(self._compute, places, places + width, 2 * MARGIN // STEP * TRACKS)
            found[~stored] = np.lib.stride_tricks.sliding_window_view(data, width)[locate(places, *pieces)]
        return found.view(np.int8).reshape(-1, NODES, TRACKS)

    def _compute(self, place: int, into: Array) -> None:
        into[:] = (
            np.concatenate([self._piece(piece) for piece in _pieces(place // TRACKS, (place + len(into)) // TRACKS)])
            .view(np.uint8)
            .ravel()
        )

    def _piece(self, nodes: tuple[int, int]) -> Array:
        contigs, (minus, first) = self._genome.contigs, divmod(nodes[0], _MINUS)
        contig, length = (
            contigs.at(np.array([STEP * first + PADDING // 2])),
            STEP * (nodes[1] - nodes[0]) + 2 * MARGIN,
        )
        along = STEP * (first - contigs.start[contig] // STEP) - MARGIN
        start = contigs.end[contig] - along - length if minus else contigs.start[contig] + along
        codes = self._genome.between(start[0], start[0] + length)
        return self._gate.tracks(
            stretches(codes, np.array([length * minus]), np.array([length]), np.array([1 - 2 * minus])).data
        )

    @property
    def gene_bases(self) -> int:
        return STEP * int(np.diff(self._gene_spans(), axis=0).sum())

    def _gene_spans(self) -> Array:
        genes = self._genes
        contig, ends = (
            self._genome.contigs.at(genes.start),
            np.where(genes.strand > 0, [genes.start, genes.end], [genes.end, genes.start]),
        )
        first, last = (self.node_at(contig, end, genes.strand)[0] for end in ends)
        return np.array(merge_intervals(first - NODES, last + NODES))

    def store(self, threads: int, progress: Callable[[int], object]) -> None:
        """`progress` is told of each piece's bases."""
        spans = self._gene_spans()
        if self._path:
            with sealed(self._path) as file:
                file.write(np.append(spans.shape[1], spans).data)
                for tracks in map_in_order(
                    self._piece, (piece for span in spans.T.tolist() for piece in _pieces(*span)), threads
                ):
                    file.write(tracks.data)
                    progress(STEP * len(tracks))
            self._open()


def _pieces(first: int, last: int) -> Iterator[tuple[int, int]]:
    return ((start, min(start + PIECE, last)) for start in range(first, last, PIECE))
