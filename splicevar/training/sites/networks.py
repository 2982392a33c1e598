"""Donor and acceptor networks joined into one Keras model for training, and taken apart again for storage.

Both models take (donor windows, acceptor windows, offsets) and return one log-odds per window, donors first.
"""

from typing import Any

import numpy as np

from splicevar.core.arrays import Array
from splicevar.genome.windows import KINDS
from splicevar.models.architectures import SITE_NETWORKS, get_arrays
from splicevar.models.backend import keras

ops, layers = keras.ops, keras.layers
FILTERS = (70, 100, 100, 200)
KNOTS = np.array([*range(9), 10, 13, 17, 22, 28, 37, 50])
"""Pooled positions (4 nt each) from the junction at which the dense kernel is free. It is linear between them."""


class Published(keras.Model):  # type: ignore[misc]
    """Two independent networks, exactly as the paper gives them."""

    def __init__(self, architecture: str, width: int) -> None:
        super().__init__(autocast=False)
        self.networks = [SITE_NETWORKS[architecture](width) for _ in KINDS]
        self.built = True

    def call(self, inputs: Any, training: bool = False) -> Any:
        *windows, offsets = inputs
        logits = [net(ops.one_hot(x, 4), training=training) for net, x in zip(self.networks, windows, strict=True)]
        both = ops.concatenate(logits)
        return both[:, 1] - both[:, 0] + offsets

    def arrays(self) -> dict[str, Array]:
        pairs = zip(KINDS, self.networks, strict=True)
        return {f"{kind}/{name}": array for kind, network in pairs for name, array in get_arrays(network).items()}


class _Head(keras.layers.Layer):  # type: ignore[misc]
    """CNN_4's dense layers, with a kernel of low rank that changes smoothly along the window's flanks."""

    def __init__(self, width: int, rank: int) -> None:
        super().__init__()
        place = np.arange(((width - 6) // 2 - 2) // 2) - round((width / 2 - 7) / 4)
        knots = np.union1d(-KNOTS, KNOTS)
        hats = [np.interp(place, knots, knots == knot) for knot in knots]
        basis = np.array([row for row in (*hats, place < -1, place > 1) if row.any()], np.float32)
        self.basis = (basis / np.sqrt(basis.sum(1, keepdims=True).clip(1))).T
        shape = (len(self.basis.T), FILTERS[-1] * rank)
        self.free = self.add_weight(shape=shape, initializer=keras.initializers.RandomNormal(stddev=0.05))
        self.rank = rank
        self.norm = layers.BatchNormalization(momentum=0.98, center=False, scale=False)
        self.dense = layers.Dense(512, activation="relu")
        self.out = layers.Dense(1, dtype="float32")
        self.built = True

    def call(self, pooled: Any, training: bool = False) -> Any:
        left = ops.reshape(ops.matmul(ops.cast(self.basis, self.compute_dtype), self.free), (-1, self.rank))
        state = ops.matmul(ops.reshape(pooled, (-1, left.shape[0])), left)
        return self.out(self.dense(self.norm(state, training=training)))[:, 0]

    def arrays(self) -> dict[str, Array]:
        mean, variance = self.norm.get_weights()
        deviation = np.sqrt(variance + self.norm.epsilon)
        (right, bias), (out, out_bias) = self.dense.get_weights(), self.out.get_weights()
        return {
            "dense/0.left": (self.basis @ ops.convert_to_numpy(self.free)).reshape(-1, self.rank) / deviation,
            "dense/0.right": right,
            "dense/1": bias - (mean / deviation) @ right,
            "out/0": np.pad(out, ((0, 0), (1, 0))),
            "out/1": np.pad(out_bias, (1, 0)),
        }


class Compact(keras.Model):  # type: ignore[misc]
    """Two CNN_4s that share their convolutions and have constrained dense kernels.

    The result is an ordinary CNN_4 with a fortieth of the free parameters, which suits a genome's few hundred
    thousand sites, and which the CPU engine runs several times faster.
    """

    def __init__(self, width: int, rank: int) -> None:
        super().__init__(autocast=False)
        self.front = [layers.Dense(units, activation="relu", kernel_initializer="he_normal") for units in FILTERS[:3]]
        self.conv4 = layers.Conv1D(FILTERS[3], 3)
        self.heads = [_Head(width, rank) for _ in KINDS]
        self.built = True

    def call(self, inputs: Any, training: bool = False) -> Any:
        *windows, offsets = inputs
        # The first three convolutions see 7 nt, so they run once on each 7-mer, not on each position of the batch.
        table = ops.eye(4)
        for layer, seen in zip(self.front, (1, 3, 5), strict=True):
            kmers = np.arange(4 ** (seen + 2))
            table = layer(ops.concatenate([ops.take(table, (kmers >> s) % 4**seen, axis=0) for s in (4, 2, 0)], -1))
        table = ops.cast(table, "float32")  # Gradients add up per 7-mer, which 16 bits cannot do.
        codes = ops.concatenate(windows)
        count = codes.shape[1] - 6
        found: Any = sum(codes[:, i : i + count] * 4 ** (6 - i) for i in range(7))
        pooled = ops.maximum(ops.take(table, found[:, 0::2], axis=0), ops.take(table, found[:, 1::2], axis=0))
        pooled = ops.relu(ops.max_pool(self.conv4(pooled), 2))
        halves = zip(self.heads, ops.split(pooled, 2), strict=True)
        return ops.concatenate([head(half, training=training) for head, half in halves]) + offsets

    def arrays(self) -> dict[str, Array]:
        shared = {}
        for depth, layer in enumerate([*self.front, self.conv4], 1):
            weights, shared[f"conv{depth}/1"] = layer.get_weights()
            shared[f"conv{depth}/0"] = weights.reshape(3, -1, FILTERS[depth - 1])
        pairs = zip(KINDS, self.heads, strict=True)
        return {f"{kind}/{name}": array for kind, head in pairs for name, array in (shared | head.arrays()).items()}
