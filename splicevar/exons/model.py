"""The Deep Splicing Code's exon classifier, run without TensorFlow."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, integers, kernel
from splicevar.core.errors import ModelError
from splicevar.genome.annotation import Exons
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import ACCEPTOR, DONOR, GAP_MARGIN, N, cut, middle, one_hot
from splicevar.models.cpu.products import add_product, padded
from splicevar.models.engine import SiteEngine, load_engine
from splicevar.models.motif import Searches, best_motifs
from splicevar.models.weights import Weights

CLASSES = ("constitutive", "cassette", "alt3", "alt5")
HALF = 70
ENDS = ("acceptor", "donor")
_BATCH = 256
_WEAKEST_RIVAL = -12.0


@dataclass(frozen=True)
class ExonInputs(Columns):
    acceptor: Array
    """Windows of ±`HALF` around the exon's first junction; `donor` has those around its second."""
    donor: Array
    lengths: Array
    """(exon, 3): the intron before, the exon, the intron after."""

    @classmethod
    def of(cls, exons: Exons, genome: Genome) -> "ExonInputs":
        forward = exons.strand > 0
        junctions = np.append(np.where(forward, exons.start, exons.end), np.where(forward, exons.end, exons.start))
        acceptor, donor = np.split(genome.windows(junctions, np.tile(exons.strand, 2), HALF), 2)
        return cls(acceptor, donor, np.stack([exons.intron_before, exons.end - exons.start, exons.intron_after], 1))


def plain_features(inputs: ExonInputs, lengths: str, sites: SiteEngine | None) -> Array:
    """What the network gets beside the sequence, before standardising."""
    log_lengths = [np.log(inputs.lengths), inputs.lengths[:, 1] % 3 == 0]
    columns = {"none": [], "raw": [inputs.lengths], "log": log_lengths}[lengths]
    if sites:
        columns += [*_strengths(inputs.acceptor, ACCEPTOR, sites), *_strengths(inputs.donor, DONOR, sites)]
    return np.column_stack([np.empty((len(inputs), 0)), *columns])


def _strengths(windows: Array, kind: int, sites: SiteEngine) -> list[Array]:
    """The site's log-odds, and how the likeliest rival on each side compares and how near it is."""
    count, codes = len(windows), windows.ravel()
    own, sides = np.arange(count) * 2 * HALF + HALF, np.repeat([-1, 1], count)
    searches = Searches(*integers(np.tile(own, 2), sides, 1, kind, 1, HALF - sites.half))
    distance = best_motifs(codes, searches, sites.motifs, 1, _WEAKEST_RIVAL)[:, 0]
    junctions = np.append(own, (np.tile(own, 2) + sides * distance)[distance > 0])
    found = sites.log_odds(
        np.full(len(junctions), kind), cut(codes, junctions, np.ones(len(junctions), np.int8), sites.half)
    )
    strength, rival = found[:count].clip(-6), np.full(2 * count, -10.0)
    rival[distance > 0] = found[count:].clip(-10)
    margin, nearness = (
        rival.reshape(2, count) - strength,
        np.where(distance, 1 / np.sqrt(distance.clip(1)), 0).reshape(2, count),
    )
    return [strength, *margin, margin.max(0), *nearness, *(nearness * np.logaddexp(0, margin + 5))]


class ExonModel:
    """A model that uses site strengths holds its own copy of the ±20 networks, under `sites/`."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        try:
            self._ends, self._lengths = weights.record["ends"], weights.record["lengths"]
            self._mean, self._deviation = np.array(weights.record["mean"]), np.array(weights.record["deviation"])
            self._call_weights = np.array(weights.record["call_weights"])
            self._sites = (
                load_engine(Weights(weights.of("sites"), weights.record["sites"])) if weights.of("sites") else None
            )
            self._layers = {
                name.removesuffix("/0"): (padded(array.reshape(-1, array.shape[-1])), weights.arrays[f"{name[:-1]}1"])
                for name, array in weights.arrays.items()
                if name.endswith("/0") and not name.startswith("sites/")
            }
        except KeyError as error:
            raise ModelError(f"the exon weights lack {error}; run 'splicevar train exons' again") from error

    def calls(self, probabilities: Array) -> Array:
        """Each row's class, or -1 for a row of NaN. The likeliest class would nearly always be `constitutive`, so the
        probabilities are weighted to call each class as often as it occurred in training.
        """
        return np.where(np.isnan(probabilities[:, 0]), -1, (probabilities * self._call_weights).argmax(1))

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
        features.append((plain_features(inputs, self._lengths, self._sites) - self._mean) / self._deviation)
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
