"""A dense or convolutional layer over many rows. Each sum runs in one order, so a row never depends on the others.

It multiplies 16-bit integers, which is twice as fast as floats. Each row of inputs is rounded on a scale of its own,
and the weights on one that leaves room for any sum, so nothing is ever clipped. The integers lie in pairs in arrays of
32-bit floats, which are only containers for their bits.
"""

from typing import NamedTuple

import numpy as np
from numba.core.codegen import get_host_cpu_features

from splicevar.core.arrays import Array
from splicevar.core.kernels import inner_kernel
from splicevar.models.cpu.products import BLOCK, aligned, padded
from splicevar.models.cpu.simd import (
    LANES,
    add,
    integers_to_floats,
    largest,
    load,
    load_one,
    magnitude,
    maximum,
    multiply,
    multiply_add,
    multiply_add_pairs,
    splat,
    store,
    store_shorts,
)

ROWS = 6
"""Computed together. Arrays need room for a whole last group, whose spare rows hold nonsense."""
COLUMNS = BLOCK if "+avx512f" in get_host_cpu_features() else LANES
"""Computed together: as many as leave the running sums in registers. The result is the same either way."""
LARGEST_INPUT = 8191


class Layer(NamedTuple):
    matrix: Array
    """(block of outputs, tap, pair of inputs, `BLOCK`), so that a block stays in the nearest cache."""
    unit: float
    bias: Array
    floor: float
    """0 for ReLU."""


class Rounded(NamedTuple):
    """Scratch for a layer's inputs."""

    pairs: Array
    units: Array

    @classmethod
    def empty(cls, rows: int, width: int) -> "Rounded":
        return cls(aligned(rows * width // 2), aligned(rows))


def layer(matrix: Array, bias: Array, relu: bool) -> Layer:
    """`matrix` is (tap, input, output)."""
    matrix = padded(np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % LANES), (0, 0)))).astype(float)
    taps, inputs, _ = matrix.shape
    room = 2**31 / LARGEST_INPUT - inputs
    unit = max(abs(matrix).max() / 32767, abs(matrix).sum(1).max() / room) or 1.0
    pairs = np.rint(matrix / unit).astype(np.int16).reshape(taps, inputs // 2, 2, -1, BLOCK).transpose(3, 0, 1, 4, 2)
    stored = aligned(*pairs.shape[:-1])
    stored.view(np.int16)[:] = pairs.reshape(*pairs.shape[:-2], -1)
    return Layer(stored, float(unit), padded(bias), 0.0 if relu else -np.inf)


@inner_kernel
def apply(layer: Layer, x: Array, rounded: Rounded, out: Array, rows: int) -> None:
    """`out[:rows] = layer(x[:rows])`."""
    convolve(layer, x, 0, rounded, out, out, False, rows)


@inner_kernel
def convolve(
    layer: Layer, x: Array, dilation: int, rounded: Rounded, out: Array, base: Array, on_base: bool, rows: int
) -> None:
    """Row `i` of `out` reads rows `i`, `i + dilation`, ... of `x`. If `on_base`, that of `base` is added to it."""
    matrix, (pairs, units), width = layer.matrix, rounded, out.shape[1]
    blocks, taps, step, _ = matrix.shape
    second = COLUMNS - LANES  # If that is 0, a row's two vectors are the same, and the compiler keeps one.
    _round(x, rounded, rows + (taps - 1) * dilation, layer.unit)
    for column in range(0, blocks * BLOCK, COLUMNS):
        for row in range(0, rows, ROWS):
            for tap in range(taps):
                source, first = row + tap * dilation, (column // BLOCK * taps + tap) * step * BLOCK + column % BLOCK
                a0 = b0 = c0 = d0 = e0 = f0 = a1 = b1 = c1 = d1 = e1 = f1 = splat(0)
                at = source * step
                for i in range(step):
                    w0, w1 = load(matrix, first + i * BLOCK), load(matrix, first + i * BLOCK + second)
                    value = load_one(pairs, at + i)
                    a0, a1 = multiply_add_pairs(value, w0, a0), multiply_add_pairs(value, w1, a1)
                    value = load_one(pairs, at + step + i)
                    b0, b1 = multiply_add_pairs(value, w0, b0), multiply_add_pairs(value, w1, b1)
                    value = load_one(pairs, at + 2 * step + i)
                    c0, c1 = multiply_add_pairs(value, w0, c0), multiply_add_pairs(value, w1, c1)
                    value = load_one(pairs, at + 3 * step + i)
                    d0, d1 = multiply_add_pairs(value, w0, d0), multiply_add_pairs(value, w1, d1)
                    value = load_one(pairs, at + 4 * step + i)
                    e0, e1 = multiply_add_pairs(value, w0, e0), multiply_add_pairs(value, w1, e1)
                    value = load_one(pairs, at + 5 * step + i)
                    f0, f1 = multiply_add_pairs(value, w0, f0), multiply_add_pairs(value, w1, f1)
                at, floor = row * width + column, splat(layer.floor if tap == taps - 1 else -np.inf)
                for sums in ((a0, a1), (b0, b1), (c0, c1), (d0, d1), (e0, e1), (f0, f1)):
                    if tap:
                        low, high = load(out, at), load(out, at + second)
                    else:
                        low, high = load(layer.bias, column), load(layer.bias, column + second)
                    unit = load_one(units, source)
                    low = maximum(floor, multiply_add(integers_to_floats(sums[0]), unit, low))
                    high = maximum(floor, multiply_add(integers_to_floats(sums[1]), unit, high))
                    if on_base and tap == taps - 1:
                        low, high = add(low, load(base, at)), add(high, load(base, at + second))
                    store(out, at, low)
                    store(out, at + second, high)
                    at, source = at + width, source + 1


@inner_kernel
def _round(x: Array, rounded: Rounded, rows: int, weight_unit: float) -> None:
    """Each row's unit includes that of the weights."""
    width, units = x.shape[1], rounded.units
    for row in range(rows):
        most = splat(1e-12)
        for at in range(row * width, (row + 1) * width, LANES):
            most = maximum(most, magnitude(load(x, at)))
        units[row] = largest(most)
    for row in range(rows):
        scale = splat(np.float32(LARGEST_INPUT) / units[row])
        for at in range(row * width, (row + 1) * width, LANES):
            store_shorts(rounded.pairs, at >> 1, multiply(load(x, at), scale))
        units[row] *= np.float32(weight_unit / LARGEST_INPUT)
