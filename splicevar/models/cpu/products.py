"""The vector-matrix product behind the CPU engines. Unlike BLAS, its result does not depend on the batch."""

import math

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.kernels import inner_kernel
from splicevar.models.cpu.simd import LANES, load, multiply_add, splat, store

BLOCK = 2 * LANES


def aligned(*shape: int) -> Array:
    """Float zeros that start on a cache line."""
    size = math.prod(shape)
    memory = np.zeros(size + LANES, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size].reshape(shape)


def padded(array: Array, multiple: int = BLOCK) -> Array:
    """An aligned copy with zeros after the last axis, as `add_product` needs its matrix."""
    result = aligned(*array.shape[:-1], -(-array.shape[-1] // multiple) * multiple)
    result[..., : array.shape[-1]] = array
    return result


@inner_kernel
def add_product(total: Array, values: Array, matrix: Array, nonzero: Array) -> None:
    """`total += values @ matrix`, skipping the zeros that ReLU leaves. `nonzero` is scratch, as long as `values`."""
    count = 0
    for row in range(len(matrix)):
        nonzero[np.uint64(count)] = row
        count += values[row] != 0
    width = matrix.shape[1]
    for column in range(0, width, BLOCK):
        low, high = load(total, column), load(total, column + LANES)
        for i in range(count):
            value, at = splat(values[np.uint64(nonzero[i])]), nonzero[i] * width + column
            low = multiply_add(value, load(matrix, at), low)
            high = multiply_add(value, load(matrix, at + LANES), high)
        store(total, column, low)
        store(total, column + LANES, high)
