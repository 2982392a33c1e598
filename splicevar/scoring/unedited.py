"""What the models say of the reference itself: each site's state, each exon's class, and the gate's tracks.

A site's state is what the CPU engine needs to score an SNV without reading the rest of the window. Rows are computed
when first asked for, unless `splicevar index` stored all of them under the hash of the weights in use.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.checked import optional, sealed
from splicevar.core.parallel import map_in_order
from splicevar.exons.features import ExonInputs
from splicevar.exons.model import CLASSES
from splicevar.genome.reference import Reference
from splicevar.scoring.models import Models
from splicevar.scoring.tracks import Tracks

VERSION = 3
"""Part of the stored files' names. Raise it when the same weights would give other rows."""
_BATCH = 5000


class _Rows:
    """Threads may compute a row twice, with the same result; none sees a row before it is whole."""

    def __init__(self, shape: tuple[int, int], compute: Callable[[Array], Array], path: Path | None) -> None:
        self._compute, self._path, self._file = compute, path, optional(path)
        if self._file and self._file.size != 4 * shape[0] * shape[1]:
            self._file = None
        self._rows, self._known = np.zeros(shape, np.float32), np.zeros(shape[0], bool)

    def __getitem__(self, rows: Array) -> Array:
        if self._file and (width := 4 * self._rows.shape[1]):
            return self._file.rows(rows.astype(np.int64) * width, width).view(np.float32)
        if len(new := np.unique(rows[~self._known[rows]])):
            self._rows[new] = self._compute(new)
            self._known[new] = True
        return self._rows[rows]

    def store(self, threads: int, progress: Callable[[int], object]) -> None:
        if self._path:
            batches = np.array_split(np.arange(len(self._known)), len(self._known) // _BATCH + 1)
            with sealed(self._path) as file:
                for batch in map_in_order(self._compute, batches, threads):
                    file.write(batch.astype(np.float32).tobytes())
                    progress(len(batch))
            self._file = optional(self._path)


class Unedited:
    def __init__(self, reference: Reference, models: Models) -> None:
        self._reference, self._engine = reference, models.sites
        sites, exons = reference.annotation.sites, reference.annotation.exons

        def path(name: str, digest: str, for_any_genes: bool = False) -> Path | None:
            usable = for_any_genes or not reference.narrowed
            return reference.folder / f"{name}-{VERSION}-{digest}.bin" if reference.folder and usable else None

        self._states = _Rows(
            (len(sites), models.sites.state_size),
            lambda rows: models.sites.states(sites.kind[rows], self._windows(rows)),
            path("states", models.site_digest),
        )
        self._classes = _Rows(
            (len(exons), len(CLASSES)),
            lambda rows: models.exons.probabilities(ExonInputs.of(exons[rows], reference.genome)),
            path("classes", models.exon_digest),
        )
        self.tracks = models.context and Tracks(
            reference, models.context.gate, path("tracks", models.context.digest, True)
        )

    def _windows(self, rows: Array) -> Array:
        sites = self._reference.annotation.sites
        return self._reference.genome.windows(sites.junction[rows], sites.strand[rows], self._engine.half)

    def sites(self, rows: Array) -> tuple[Array, Array]:
        """The windows and the states of sites."""
        return self._windows(rows), self._states[rows]

    def strengths(self, rows: Array) -> Array:
        distinct, which = np.unique(rows, return_inverse=True)
        return self._engine.log_odds(self._reference.annotation.sites.kind[distinct], *self.sites(distinct))[which]

    def exon_classes(self, rows: Array) -> Array:
        """Probabilities; NaN for row -1."""
        found = np.full((len(rows), len(CLASSES)), np.nan)
        found[rows >= 0] = self._classes[rows[rows >= 0]]
        return found

    def store(self, threads: int, progress: Callable[[int], object]) -> None:
        """`progress` is told of each batch of sites, then of exons."""
        self._states.store(threads, progress)
        self._classes.store(threads, progress)
