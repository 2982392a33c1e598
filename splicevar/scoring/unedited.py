"""What the models say of the reference itself: each site's state, each exon's class, and the gate's tracks.

A site's state is what the CPU engine needs to score an SNV without reading the rest of the window. Rows are computed
when first asked for, unless `splicevar index` stored all of them under the hash of the weights in use.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.files import replacing
from splicevar.core.parallel import map_in_order
from splicevar.exons.features import ExonInputs
from splicevar.exons.model import CLASSES
from splicevar.genome.reference import Reference
from splicevar.scoring.models import Models
from splicevar.scoring.tracks import Tracks

VERSION = 1
"""Part of the stored files' names. Raise it when the same weights would give other rows."""
_BATCH = 5000


class _Rows:
    """Threads may compute a row twice, with the same result; none sees a row before it is whole."""

    def __init__(self, shape: tuple[int, int], compute: Callable[[Array], Array], path: Path | None) -> None:
        self._compute, self._path = compute, path
        stored = _load(path, shape)
        self._rows = np.zeros(shape, np.float32) if stored is None else stored
        self._known = np.full(shape[0], stored is not None)

    def __getitem__(self, rows: Array) -> Array:
        if len(new := np.unique(rows[~self._known[rows]])):
            self._rows[new] = self._compute(new)
            self._known[new] = True
        return self._rows[rows]

    def store(self, threads: int, progress: Callable[[int], object]) -> None:
        batches = np.array_split(np.arange(len(self._known)), len(self._known) // _BATCH + 1)
        for batch in map_in_order(self.__getitem__, batches, threads):
            progress(len(batch))
        if self._path:
            with replacing(self._path) as draft, draft.open("wb") as file:
                np.save(file, self._rows)


def _load(path: Path | None, shape: tuple[int, int]) -> Array | None:
    try:
        stored = np.load(path, "r") if path else None
    except (OSError, ValueError, EOFError):
        return None
    return np.asarray(stored) if stored is not None and stored.shape == shape else None


class Unedited:
    def __init__(self, reference: Reference, models: Models) -> None:
        self._reference, self._engine = reference, models.sites
        sites, exons = reference.annotation.sites, reference.annotation.exons

        def path(name: str, digest: str, for_any_genes: bool = False) -> Path | None:
            usable = for_any_genes or not reference.narrowed
            return reference.folder / f"{name}-{VERSION}-{digest}.npy" if reference.folder and usable else None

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
