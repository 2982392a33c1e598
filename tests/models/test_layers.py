import numba
import numpy as np

from splicevar.models.cpu import layers
from splicevar.models.cpu.products import BLOCK, aligned
from splicevar.models.cpu.simd import LANES


def test_a_convolution_has_the_same_bits_with_wide_and_narrow_registers(monkeypatch):
    rng, rows, dilation, inputs, outputs = np.random.default_rng(0), 20, 2, 48, 2 * BLOCK
    matrix, bias = rng.normal(size=(3, inputs, outputs)), rng.normal(size=outputs)
    x, base = aligned(40, inputs), aligned(40, outputs)
    x[:], base[:] = rng.normal(size=x.shape), rng.normal(size=base.shape)

    found = []
    for columns in (LANES, BLOCK):
        monkeypatch.setattr(layers, "COLUMNS", columns)
        convolve, out = numba.njit(layers.convolve.py_func), aligned(40, outputs)
        convolve(layers.layer(matrix, bias, True), x, dilation, layers.Rounded.empty(40, inputs), out, base, True, rows)
        found.append(out[:rows])

    sums = sum(x[tap * dilation :][:rows] @ matrix[tap] for tap in range(3)) + bias
    assert found[0].tobytes() == found[1].tobytes()
    np.testing.assert_allclose(found[0], np.maximum(sums, 0) + base[:rows], atol=0.01)
