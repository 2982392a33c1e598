"""The context model in Keras, for training and for GPUs."""

from typing import Any

import numpy as np

from splicevar.core.arrays import Array
from splicevar.genome.windows import KINDS, N
from splicevar.models.backend import keras
from splicevar.models.context import (
    CODE,
    DILATIONS,
    HEAD,
    MOTIF,
    MOTIFS,
    SITE_HIDDEN,
    SITE_SPAN,
    STEP,
    WIDTH,
    Candidates,
)

ops, layers = keras.ops, keras.layers
ROUNDING = 1024
"""Candidates are padded to a multiple of this, so that a compiler sees few shapes."""
_PAD = int(abs(SITE_SPAN).max())
_RARE = -6.0
"""About the log-odds that a random candidate is a site."""


def network_inputs(stretches: Array, found: Candidates) -> dict[str, Array]:
    """Each kind's candidates are (row, junction), in their order. Padding has row -1."""
    inputs = {"bases": np.pad(stretches, ((0, 0), (_PAD, _PAD)), constant_values=N).astype(np.int32)}
    for kind, name in enumerate(KINDS):
        places = np.stack([found.row, found.junction], 1, dtype=np.int32)[found.kind == kind]
        inputs[name] = np.concatenate(
            [places, np.tile(np.array([-1, 0], np.int32), (ROUNDING - len(places) % ROUNDING, 1))]
        )
    return inputs


class ContextNetwork(keras.Model):  # type: ignore[misc]
    """Returns (candidate, 2) log-odds for donors and for acceptors. Inside, arrays are (node, row, channel)."""

    def __init__(self) -> None:
        super().__init__(autocast=False)
        self.named: dict[str, Any] = {}
        self._dense("motifs", 4 * MOTIF, MOTIFS)
        self._dense("nodes", MOTIFS + 2 * CODE, WIDTH)
        for depth in range(len(DILATIONS)):
            self._dense(f"wide{depth}", 3 * WIDTH, WIDTH)
            self._dense(f"mix{depth}", WIDTH, WIDTH, kernel_initializer="zeros")
        for name, (first, last) in zip(KINDS, SITE_SPAN.tolist(), strict=True):
            self._dense(f"{name}_hidden", 4 * (last - first), SITE_HIDDEN)
            self._dense(f"{name}_code", SITE_HIDDEN, CODE)
            self._dense(f"{name}_head", CODE + 2 * WIDTH, HEAD)
            self._dense(f"{name}_out", HEAD, 2, bias_initializer=keras.initializers.Constant(_RARE), dtype="float32")
        self.built = True

    def _dense(self, name: str, inputs: int, units: int, **options: Any) -> None:
        layer = layers.Dense(units, name=name, **options)
        layer.build((None, inputs))
        self.named[name] = layer

    def call(self, inputs: dict[str, Any]) -> list[Any]:
        bases, layer = inputs["bases"], self.named
        rows, count = ops.shape(bases)[0], (bases.shape[1] - 2 * _PAD) // STEP
        letters = ops.take(ops.eye(5, 4, dtype=self.compute_dtype), bases, axis=0)
        sites, parts = [], [self._motifs(letters, count)]
        for name, span in zip(KINDS, SITE_SPAN.tolist(), strict=True):
            row, junction = ops.maximum(inputs[name][:, 0], 0), inputs[name][:, 1]
            read = (row * bases.shape[1] + _PAD + junction)[:, None] + ops.arange(*span, dtype="int32")
            own = ops.reshape(ops.take(ops.reshape(letters, (-1, 4)), read, axis=0), (-1, 4 * (span[1] - span[0])))
            code = layer[f"{name}_code"](ops.relu(layer[f"{name}_hidden"](own)))
            node, past = junction // STEP * rows + row, ops.cast(junction % STEP, self.compute_dtype)[:, None] / STEP
            sites.append((name, code, node, past))
            active = ops.relu(code) * ops.cast(inputs[name][:, :1] >= 0, self.compute_dtype)
            shares = ops.concatenate([active * (1 - past), active * past])
            summed = ops.segment_sum(shares, ops.concatenate([node, node + rows]), (count + 1) * rows)
            parts.append(ops.reshape(summed, (count + 1, -1, CODE)))

        trunk = ops.reshape(self._trunk(layer["nodes"](ops.concatenate(parts, -1))), (-1, WIDTH))
        outputs = []
        for name, code, node, past in sites:
            before = ops.take(trunk, node, axis=0)
            slope = ops.take(trunk, node + rows, axis=0) - before
            hidden = ops.relu(layer[f"{name}_head"](ops.concatenate([code, before + past * slope, slope], -1)))
            outputs.append(layer[f"{name}_out"](hidden))
        return outputs

    def _motifs(self, letters: Any, count: int) -> Any:
        """Each base's motifs are shared between the two nearest nodes, so that a shift of one base changes little."""
        starts = _PAD - MOTIF // 2 + STEP * np.arange(count)
        read = ops.take(letters, starts[:, None] + np.arange(STEP + MOTIF - 1), axis=1)
        read = ops.reshape(ops.transpose(read, (1, 0, 2, 3)), (-1, 4 * (STEP + MOTIF - 1)))
        # One product serves all the bases between two nodes: its kernel holds the filters at each of their places.
        filters, past = self.named["motifs"], (np.arange(STEP) + 0.5) / STEP
        kernel = ops.cast(filters.kernel, self.compute_dtype)
        placed = ops.concatenate([ops.pad(kernel, ((4 * i, 4 * (STEP - 1 - i)), (0, 0))) for i in range(STEP)], 1)
        found = ops.relu(ops.matmul(read, placed) + ops.tile(ops.cast(filters.bias, self.compute_dtype), [STEP]))
        shares = ops.cast(np.kron(np.stack([1 - past, past], 1), np.eye(MOTIFS)) / STEP**0.5, self.compute_dtype)
        own, following = ops.split(ops.reshape(ops.matmul(found, shares), (count, -1, 2 * MOTIFS)), 2, -1)
        return ops.pad(own, ((0, 1), (0, 0), (0, 0))) + ops.pad(following, ((1, 0), (0, 0), (0, 0)))

    def _trunk(self, x: Any) -> Any:
        for depth, reach in enumerate(DILATIONS):
            padded = ops.pad(x, ((reach, reach), (0, 0), (0, 0)))
            taps = ops.concatenate([padded[: -2 * reach], x, padded[2 * reach :]], -1)
            x = x + self.named[f"mix{depth}"](ops.relu(self.named[f"wide{depth}"](taps)))
        return x

    def with_arrays(self, arrays: dict[str, Array]) -> "ContextNetwork":
        for name, layer in self.named.items():
            layer.set_weights([arrays[f"{name}/{i}"] for i in range(2)])
        return self

    def arrays(self) -> dict[str, Array]:
        return {
            f"{name}/{i}": array for name, layer in self.named.items() for i, array in enumerate(layer.get_weights())
        }
