"""What scoring needs of a pair of site networks, whichever engine runs them."""

from abc import ABC, abstractmethod

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError, SplicevarError
from splicevar.core.extras import naming_extras
from splicevar.genome.windows import KINDS
from splicevar.models.weights import Weights

LIMIT = 20.0
"""Log-odds are clamped to this either way; a deleted site has the lowest."""


class SiteEngine(ABC):
    """Safe to call from several threads."""

    state_size = 0
    on_gpu = False

    def __init__(self, weights: Weights) -> None:
        self.half: int = weights.record["window"]
        self.motifs = weights.arrays["motifs"]

    @abstractmethod
    def _run(
        self, kind: int, windows: Array, variants: Array, parents: Array, states: Array | None
    ) -> tuple[Array, Array]:
        """`compare` for one kind of site."""

    def states(self, kinds: Array, windows: Array) -> Array:
        """`state_size` numbers per window, which spare `compare` most of its work on that window."""
        return np.empty((len(windows), 0), np.float32)

    def compare(
        self, kinds: Array, windows: Array, variants: Array, parents: Array, states: Array | None = None
    ) -> tuple[Array, Array]:
        """The log-odds of `windows`, and of `variants`, each of which is an edited copy of `windows[parents]`."""
        results = np.empty(len(windows)), np.empty(len(variants))
        for kind in range(len(KINDS)):
            own = kinds == kind
            if own.any():
                children = own[parents]
                renumbered = (np.cumsum(own) - 1)[parents[children]]
                known = None if states is None else states[own]
                results[0][own], results[1][children] = self._run(
                    kind, windows[own], variants[children], renumbered, known
                )
        if not all(np.isfinite(result).all() for result in results):
            raise ModelError("a site model gave a score that is not a finite number; its weights are damaged")
        return results[0].clip(-LIMIT, LIMIT), results[1].clip(-LIMIT, LIMIT)

    def log_odds(self, kinds: Array, windows: Array, states: Array | None = None) -> Array:
        return self.compare(kinds, windows, windows[:0], np.empty(0, np.int64), states)[0]


def load_engine(weights: Weights, device: str = "auto") -> SiteEngine:
    """`auto` keeps CNN_4 on the CPU engine, which scores much of a genome in the time that a GPU library needs to
    start. Other architectures need Keras, and get a GPU if there is one.
    """
    if device not in ("auto", "cpu", "gpu"):
        raise SplicevarError(f"the device must be auto, cpu or gpu, not {device!r}")
    if weights.record["architecture"] == "CNN_4" and device != "gpu":
        from splicevar.models.cpu.sites import CpuEngine

        return CpuEngine(weights)
    with naming_extras("gpu" if device == "gpu" else None):
        from splicevar.models.keras_engine import KerasEngine
    return KerasEngine(weights, device)
