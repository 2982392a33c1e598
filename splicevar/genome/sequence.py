"""Random access to a genome's bases, a batch of intervals at a time."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from splicevar.core.arrays import Array, locate
from splicevar.core.checked import CheckedFile, damaged
from splicevar.core.files import fingerprint
from splicevar.core.texts import Texts
from splicevar.genome.contigs import PADDING, Contigs
from splicevar.genome.windows import N, cut

MERGE_GAP = 2048
"""Reading this many unwanted bases costs about as much as one more read."""


@dataclass(frozen=True)
class Excerpt:
    """Stretches of a genome: the one from `starts[i]` on the axis lies from `codes[offsets[i]]`."""

    codes: Array
    starts: Array
    offsets: Array
    contigs: Contigs

    def locate(self, positions: Array) -> Array:
        """Indices into `codes` for positions on the axis, which must have been fetched."""
        return locate(positions, self.starts, self.offsets)

    def windows(self, junctions: Array, strands: Array, half: int) -> Array:
        """Each is N past the end of its junction's contig."""
        windows = cut(self.codes, self.locate(junctions), strands, half)
        if half > PADDING:
            left, right = self.contigs.overhang(junctions, half)
            first, last = np.where(strands > 0, [left, right], [right, left])[:, :, None]
            windows[(np.arange(2 * half) < first) | (np.arange(2 * half) >= 2 * half - last)] = N
        return windows


class Genome(ABC):
    """Safe to read from several threads. Everything outside the contigs is N."""

    contigs: Contigs
    identity: str
    """Changes when its file does."""

    @abstractmethod
    def fetch(self, starts: Array, ends: Array, gap: int = MERGE_GAP) -> Excerpt:
        """At least these intervals, and perhaps more around them. `between` and `texts` are exact."""

    def between(self, start: int, end: int) -> Array:
        return self.texts(np.array([start]), np.array([end])).row(0)

    def texts(self, starts: Array, ends: Array) -> Texts:
        """The codes of intervals. An empty one costs no read."""
        some, first = ends > starts, np.zeros(len(starts), np.int64)
        excerpt = self.fetch(starts[some], ends[some])
        first[some] = excerpt.locate(starts[some])
        return Texts(excerpt.codes, first, first + (ends - starts) * some)

    def windows(self, junctions: Array, strands: Array, half: int) -> Array:
        return self.fetch(junctions - half, junctions + half, gap=512).windows(junctions, strands, half)


class PreparedGenome(Genome):
    """The whole axis in a file, one code per byte."""

    def __init__(self, path: Path, contigs: Contigs, sealed: bool = True) -> None:
        self.contigs, self._file, self._sealed = contigs, CheckedFile(path, N, sealed), sealed
        self.identity = f"{path.resolve()}{fingerprint(path)}"
        if self._file.size != int(contigs.end[-1]) + PADDING:
            raise damaged(path)

    def fetch(self, starts: Array, ends: Array, gap: int = MERGE_GAP) -> Excerpt:
        excerpt = Excerpt(*self._file.gather(starts, ends, gap), self.contigs)
        if not self._sealed and excerpt.codes.max(initial=0) > N:
            raise damaged(self._file.path)
        return excerpt
