"""The gate's tracks for a genome. `index` stores those of all genes; any others are computed when they are asked for.

Nodes are numbered over both strands of all contigs. The stored file is an .npy array of the spans of nodes that it
holds, followed by their tracks.
"""

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from splicevar.core.arrays import Array, gather, merge_intervals
from splicevar.core.files import fill_from, replacing
from splicevar.core.parallel import map_in_order
from splicevar.genome.contigs import PADDING
from splicevar.genome.reference import Reference
from splicevar.genome.strands import from_first_base, stretches
from splicevar.models.context import STEP
from splicevar.models.cpu.gate import NODES, TRACKS, Gate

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
        if not self._path:
            return
        with suppress(OSError, ValueError, EOFError), self._path.open("rb") as file:
            spans = np.load(file)
            offsets = file.tell() + TRACKS * np.cumsum([0, *(spans[1] - spans[0])])
            if offsets[-1] == os.fstat(file.fileno()).st_size:
                self._spans, self._offsets, self._descriptor = spans, offsets, os.dup(file.fileno())
                weakref.finalize(self, os.close, self._descriptor)

    def node_at(self, contig: Array, junctions: Array, strands: Array) -> tuple[Array, Array]:
        """The node at or before each junction along its strand, and how far before it lies."""
        contigs = self._genome.contigs
        node, phase = np.divmod(from_first_base(contigs, contig, junctions, strands), STEP)
        return node + contigs.start[contig] // STEP + _MINUS * (strands < 0), phase

    def at(self, nodes: Array) -> Array:
        """(row, `NODES`, `TRACKS`), from each of these nodes on."""
        span = (np.searchsorted(self._spans[0], nodes, "right") - 1).clip(0)
        stored = (self._spans[0, span] <= nodes) & (nodes + NODES <= self._spans[1, span])
        places = np.where(stored, self._offsets[span] + TRACKS * (nodes - self._spans[0, span]), TRACKS * nodes)
        found = np.empty((len(nodes), NODES * TRACKS), np.uint8)
        for rows, read, gap in ((stored, self._read, 4096), (~stored, self._compute, 2 * Gate.margin // STEP * TRACKS)):
            if rows.any():
                data, starts, offsets = gather(read, places[rows], places[rows] + NODES * TRACKS, gap)
                first = places[rows] + (offsets - starts)[np.searchsorted(starts, places[rows], "right") - 1]
                found[rows] = np.lib.stride_tricks.sliding_window_view(data, NODES * TRACKS)[first]
        return found.view(np.int8).reshape(-1, NODES, TRACKS)

    def _read(self, place: int, into: Array) -> None:
        fill_from(self._descriptor, place, into)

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
            STEP * (nodes[1] - nodes[0]) + 2 * Gate.margin,
        )
        along = STEP * (first - contigs.start[contig] // STEP) - Gate.margin
        start = contigs.end[contig] - along - length if minus else contigs.start[contig] + along
        codes = self._genome.fetch(start, start + length).codes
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
            with replacing(self._path) as draft, draft.open("wb") as file:
                np.save(file, spans)
                for tracks in map_in_order(
                    self._piece, (piece for span in spans.T.tolist() for piece in _pieces(*span)), threads
                ):
                    file.write(tracks.data)
                    progress(STEP * len(tracks))
            self._open()


def _pieces(first: int, last: int) -> Iterator[tuple[int, int]]:
    return ((start, min(start + PIECE, last)) for start in range(first, last, PIECE))
