"""The context model through Keras, in batches of one shape, on any back end."""

import threading

import numpy as np

from splicevar.core.arrays import Array, find_sorted
from splicevar.core.errors import ModelError
from splicevar.core.texts import Texts
from splicevar.genome.windows import KINDS, N
from splicevar.models.backend import on_device, use_gpu
from splicevar.models.context import HALO, Candidates, ContextEngine
from splicevar.models.context_network import ContextNetwork, network_inputs
from splicevar.models.weights import Weights

SCORED = 16_384
"""Bases of a batch's row, without its halos."""
GPU_ROWS, CPU_ROWS = 64, 4


class KerasContext(ContextEngine):
    """The stretches are laid end to end, which their halos allow, and cut again into rows of one length."""

    def __init__(self, weights: Weights, device: str = "auto") -> None:
        super().__init__(weights)
        self._on_gpu, self._lock = use_gpu(device), threading.Lock()
        try:
            with on_device(self._on_gpu):
                self._network = ContextNetwork().with_arrays(weights.arrays)
        except (KeyError, ValueError) as error:
            raise ModelError(f"the weights are not those of the context model: {error}") from error

    def _run(self, refs: Texts, alts: Texts, parents: Array, places: Array, counts: Array) -> Array:
        tape, size = Texts.concatenate([refs, alts]), GPU_ROWS if self._on_gpu else CPU_ROWS
        wanted = Candidates.of(tape, HALO)
        row, junction = np.divmod(tape.start[wanted.row] + wanted.junction - HALO, SCORED)
        codes = np.pad(tape.data, (0, size * SCORED + 2 * HALO), constant_values=N)
        rows = np.lib.stride_tricks.sliding_window_view(codes, SCORED + 2 * HALO)[::SCORED]
        log_odds = np.empty((len(wanted), 2), np.float32)
        order = np.argsort(row, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(row[order] // size)) + 1) if len(order) else []:
            first = row[own[0]] // size * size
            log_odds[own] = self._batch(
                rows[first : first + size], row[own] - first, junction[own] + HALO, wanted.kind[own]
            )
        return log_odds

    def _batch(self, batch: Array, row: Array, junction: Array, kinds: Array) -> Array:
        found, log_odds = Candidates.of(Texts.of_rows(batch), 2), np.empty((len(row), 2), np.float32)
        with self._lock, on_device(self._on_gpu):
            outputs = self._network.predict_on_batch(network_inputs(batch, found))
        for kind in range(len(KINDS)):
            own, wanted = found[found.kind == kind], kinds == kind
            log_odds[wanted] = outputs[kind][
                find_sorted((own.row << 32) + own.junction, ((row << 32) + junction)[wanted])
            ]
        return log_odds
