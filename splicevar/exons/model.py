"""The Deep Splicing Code's exon classifier, run without TensorFlow."""

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.core.kernels import kernel
from splicevar.exons.features import ExonInputs, plain_features
from splicevar.genome.windows import GAP_MARGIN, N, middle, one_hot
from splicevar.models.cpu.context import CpuContext
from splicevar.models.cpu.products import add_product, padded
from splicevar.models.engine import load_engine
from splicevar.models.weights import Weights

CLASSES = ("constitutive", "cassette", "alt3", "alt5")
ENDS = ("acceptor", "donor")
_BATCH = 256


def likeliest(probabilities: Array) -> Array:
    """Each row's class, or -1 for a row of NaN."""
    return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(1))


class ExonModel:
    """A model that uses site strengths holds its own copies of the networks, under `sites/` and `context/`."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        try:
            self._ends, self._lengths = weights.record["ends"], weights.record["lengths"]
            self._mean, self._deviation = np.array(weights.record["mean"]), np.array(weights.record["deviation"])
            self._sites = (
                load_engine(Weights(weights.of("sites"), weights.record["sites"])) if weights.of("sites") else None
            )
            self._context = CpuContext(Weights(weights.of("context"), {})) if weights.of("context") else None
            self._layers = {
                name.removesuffix("/0"): (padded(array.reshape(-1, array.shape[-1])), weights.arrays[f"{name[:-1]}1"])
                for name, array in weights.arrays.items()
                if name.endswith("/0") and not name.startswith(("sites/", "context/"))
            }
        except KeyError as error:
            raise ModelError(f"the exon weights lack {error}; run 'splicevar train exons' again") from error

    def probabilities(self, inputs: ExonInputs) -> Array:
        """(exon, class); NaN for an exon with N close to a junction."""
        parts = [self._logits(inputs[first : first + _BATCH]) for first in range(0, len(inputs), _BATCH)]
        logits = np.concatenate(parts or [np.empty((0, len(self._layers["out"][1])))]).astype(np.float64)
        if not np.isfinite(logits).all():
            raise ModelError("the exon model gave a score that is not a finite number; its weights are damaged")
        odds = np.exp(logits - logits.max(1, keepdims=True))
        odds[(middle(inputs.acceptor, GAP_MARGIN) == N).any(1) | (middle(inputs.donor, GAP_MARGIN) == N).any(1)] = (
            np.nan
        )
        return np.asarray(odds / odds.sum(1, keepdims=True))

    def _logits(self, inputs: ExonInputs) -> Array:
        features = []
        for end in self._ends:
            x = one_hot(getattr(inputs, end))
            for depth in (1, 2, 3):
                x = self._layer(f"{end}_conv{depth}", x, pool=2, floor=0)
            features.append(x.reshape(len(inputs), -1))
        features.append(
            (plain_features(inputs, self._lengths, self._sites, self._context) - self._mean) / self._deviation
        )
        x = np.concatenate(features, 1, dtype=np.float32)[:, None]
        return self._layer("out", self._layer("dense", x, pool=1, floor=0), pool=1, floor=-np.inf)[:, 0]

    def _layer(self, name: str, x: Array, pool: int, floor: float) -> Array:
        matrix, bias = self._layers[name]
        if len(matrix) % x.shape[2]:
            raise ModelError(f"the exon weights do not fit their architecture, at layer {name}")
        return _convolve(x, matrix, bias, pool, float(floor))


@kernel
def _convolve(x: Array, matrix: Array, bias: Array, pool: int, floor: float) -> Array:
    """Convolution without padding, max pooling, and ReLU if `floor` is 0. A dense layer is one of length 1."""
    channels = x.shape[2]
    result = np.full((len(x), (x.shape[1] - len(matrix) // channels + 1) // pool, len(bias)), floor, np.float32)
    total, nonzero = np.zeros(matrix.shape[1], np.float32), np.empty(len(matrix), np.int64)
    for row in range(len(x)):
        flat = x[row].reshape(-1)
        for place in range(result.shape[1] * pool):
            for f in range(len(bias)):
                total[f] = bias[f]
            add_product(total, flat[place * channels :], matrix, nonzero)
            best = result[row, place // pool]
            for f in range(len(bias)):
                best[f] = best[f] if best[f] > total[f] else total[f]
    return result
