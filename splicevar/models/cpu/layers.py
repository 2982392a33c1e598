"""A dense or convolutional layer over many rows. Each sum runs in one order, so a row never depends on the others.

A narrow layer multiplies 16-bit integers, which is twice as fast. Its inputs and weights lie in pairs in arrays of
32-bit floats, which are only containers for their bits.
"""

from typing import Any, NamedTuple

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.kernels import inner_kernel
from splicevar.models.cpu.products import BLOCK, aligned, padded
from splicevar.models.cpu.simd import (
    LANES,
    add,
    integers_to_floats,
    load,
    load_one,
    maximum,
    multiply_add,
    multiply_add_pairs,
    splat,
    store,
    store_shorts,
)

ROWS = 6
"""Computed together. Arrays need room for a whole last group, whose spare rows hold nonsense."""
INPUT_UNIT, LARGEST_SUM = 1 / 1024, 128
"""A narrow layer's inputs are rounded to this, so they reach ±32, ten times what training gives. Its sums have room
for the second number."""


class Layer(NamedTuple):
    matrix: Array
    """(block of outputs, input, `BLOCK`), so that a block stays in the nearest cache."""
    scale: float
    bias: Array
    floor: float
    """0 for ReLU."""


def layer(matrix: Array, bias: Array, relu: bool, narrow: bool = False) -> Layer:
    matrix, scale = padded(matrix), 1.0
    if narrow:
        unit = max(float(abs(matrix).max()) / 32767, LARGEST_SUM / INPUT_UNIT / 2**31)
        pairs = np.rint(matrix / unit).astype(np.int16).reshape(len(matrix) // 2, 2, -1).transpose(0, 2, 1)
        matrix, scale = np.ascontiguousarray(pairs).view(np.float32)[:, :, 0], unit * INPUT_UNIT
    blocks = matrix.reshape(len(matrix), -1, BLOCK).transpose(1, 0, 2)
    stored = aligned(*blocks.shape)
    stored.view(np.int32)[:] = blocks.view(np.int32)
    return Layer(stored, scale, padded(bias), 0.0 if relu else -np.inf)


def _convolver(product: Any, as_float: Any) -> Any:
    @inner_kernel
    def convolve(
        layer: Layer, x: Array, taps: int, dilation: int, out: Array, base: Array, on_base: bool, rows: int
    ) -> None:
        """Row `i` of `out` reads rows `i`, `i + dilation`, ... of `x`. If `on_base`, that of `base` is added to it."""
        matrix, step, width = layer.matrix, x.shape[1], out.shape[1]
        inputs = matrix.shape[1] // taps
        for block in range(len(matrix)):
            column = block * BLOCK
            for row in range(0, rows, ROWS):
                a0 = b0 = c0 = d0 = e0 = f0 = a1 = b1 = c1 = d1 = e1 = f1 = splat(0)
                for tap in range(taps):
                    at, first = (row + tap * dilation) * step, (block * taps + tap) * inputs * BLOCK
                    for i in range(inputs):
                        w0, w1 = load(matrix, first + i * BLOCK), load(matrix, first + i * BLOCK + LANES)
                        value = load_one(x, at + i)
                        a0, a1 = product(value, w0, a0), product(value, w1, a1)
                        value = load_one(x, at + step + i)
                        b0, b1 = product(value, w0, b0), product(value, w1, b1)
                        value = load_one(x, at + 2 * step + i)
                        c0, c1 = product(value, w0, c0), product(value, w1, c1)
                        value = load_one(x, at + 3 * step + i)
                        d0, d1 = product(value, w0, d0), product(value, w1, d1)
                        value = load_one(x, at + 4 * step + i)
                        e0, e1 = product(value, w0, e0), product(value, w1, e1)
                        value = load_one(x, at + 5 * step + i)
                        f0, f1 = product(value, w0, f0), product(value, w1, f1)
                at, bias0, bias1 = row * width + column, load(layer.bias, column), load(layer.bias, column + LANES)
                for low, high in ((a0, a1), (b0, b1), (c0, c1), (d0, d1), (e0, e1), (f0, f1)):
                    low = maximum(splat(layer.floor), multiply_add(as_float(low), splat(layer.scale), bias0))
                    high = maximum(splat(layer.floor), multiply_add(as_float(high), splat(layer.scale), bias1))
                    if on_base:
                        low, high = add(low, load(base, at)), add(high, load(base, at + LANES))
                    store(out, at, low)
                    store(out, at + LANES, high)
                    at += width

    return convolve


_convolve = _convolver(multiply_add, inner_kernel(lambda vector: vector))
convolve_narrow = _convolver(multiply_add_pairs, integers_to_floats)


@inner_kernel
def apply(layer: Layer, x: Array, out: Array, rows: int) -> None:
    """`out[:rows] = layer(x[:rows])`."""
    _convolve(layer, x, 1, 0, out, out, False, rows)


@inner_kernel
def apply_narrow(layer: Layer, x: Array, narrow: Array, out: Array, rows: int) -> None:
    """`narrow` is scratch, half as wide as `x`."""
    to_narrow(x, narrow, rows)
    convolve_narrow(layer, narrow, 1, 0, out, out, False, rows)


@inner_kernel
def to_narrow(x: Array, out: Array, rows: int) -> None:
    for at in range(0, rows * x.shape[1], LANES):
        store_shorts(out, at // 2, multiply_add(load(x, at), splat(1 / INPUT_UNIT), splat(0)))
