"""Any site architecture through Keras, in batches of one shape, on any back end."""

import threading
from typing import Any

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.genome.windows import KINDS
from splicevar.models.architectures import SITE_NETWORKS, set_arrays
from splicevar.models.backend import keras, on_device, use_gpu
from splicevar.models.engine import SiteEngine
from splicevar.models.weights import Weights

GPU_BATCH, CPU_BATCH = 2048, 128


class KerasEngine(SiteEngine):
    def __init__(self, weights: Weights, device: str = "auto") -> None:
        super().__init__(weights)
        self.on_gpu = use_gpu(device)
        self._lock = threading.Lock()
        with on_device(self.on_gpu):
            self._models = [self._build(weights, kind) for kind in KINDS]

    def _build(self, weights: Weights, kind: str) -> Any:
        """Windows go to the device as one byte per base, and are expanded there."""
        if (architecture := weights.record["architecture"]) not in SITE_NETWORKS:
            raise ModelError(f"this splicevar does not know the architecture {architecture}; upgrade it")
        network = set_arrays(SITE_NETWORKS[architecture](2 * self.half), weights.of(kind))
        codes = keras.Input((2 * self.half,), dtype="uint8")
        logits = network(keras.ops.one_hot(keras.ops.cast(codes, "int32"), 5)[:, :, :4])
        return keras.Model(codes, logits[:, 1] - logits[:, 0])

    def _run(
        self, kind: int, windows: Array, variants: Array, parents: Array, states: Array | None
    ) -> tuple[Array, Array]:
        size, count = GPU_BATCH if self.on_gpu else CPU_BATCH, len(windows) + len(variants)
        batches = np.pad(np.concatenate([windows, variants]), ((0, -count % size), (0, 0))).reshape(
            -1, size, 2 * self.half
        )
        with self._lock, on_device(self.on_gpu):
            log_odds = np.concatenate([self._models[kind].predict_on_batch(batch) for batch in batches])
        return log_odds[: len(windows)], log_odds[len(windows) : count]
