"""The context network with its loss, and the batches that it is trained on."""

from typing import Any

import numpy as np

from splicevar.core.arrays import Array, expand
from splicevar.core.texts import Texts
from splicevar.genome.windows import KINDS, N
from splicevar.models.backend import keras
from splicevar.models.context import ANY, MAJOR, Candidates
from splicevar.models.context_network import ContextNetwork, network_inputs
from splicevar.models.weights import Weights
from splicevar.training.context.data import EDGE, TILE, WINDOW, Tape

ops = keras.ops
BATCH = 32
"""Half the windows are drawn around a site, and half from anywhere."""
NOISE, SPARED = 0.02, 6
"""The share of bases changed at random for a student, except this close to a site, so that it sees its teachers judge
variants."""
MASKED = 0.15
"""The share of windows with N to their left, and of those with N to their right. It is put in whatever the labels,
so the model learns that N says nothing."""
WARM_UP = 100
ALONE, TAUGHT = (4e-3, 0.05), (2.5e-3, 0.02)
"""The learning rate and the weight decay."""
TEACHERS_SHARE, DORMANT, DORMANT_WEIGHT = 0.7, -6.0, 0.004
"""A student's target is mostly its teachers' mean. Cross-entropy hardly sees dormant sites, which variants awaken, so
from about those log-odds on, the squared difference from the teachers' counts too."""


class Batches:
    def __init__(self, tape: Tape, seed: int, noise: float) -> None:
        self._tape, self._seed, self._noise = tape, seed, noise
        self._site_weights = np.cumsum(0.3 * tape.targets[:, ANY] + 0.7 * tape.targets[:, MAJOR], dtype=np.float64)

    def draw(self, step: int) -> tuple[dict[str, Array], Array]:
        rng, tape, half = np.random.default_rng([self._seed, step]), self._tape, BATCH // 2
        site = np.searchsorted(self._site_weights, rng.random(half) * self._site_weights[-1])
        around_sites = tape.keys[site] // 2 - EDGE - rng.integers(0, TILE, half)
        starts = np.append(around_sites, rng.integers(WINDOW // 2, len(tape.codes) - 2 * WINDOW, half))
        windows = self._disguised(starts, rng)
        found = Candidates.of(Texts.of_rows(windows), 2)
        inputs, wanted = network_inputs(windows, found), np.column_stack(tape.targets_of(starts, found))
        for kind, name in enumerate(KINDS):
            own = wanted[found.kind == kind].astype(np.float32)
            inputs[f"{name}_targets"] = np.pad(own, ((0, len(inputs[name]) - len(own)), (0, 0)))
        return inputs, np.zeros(1, np.float32)

    def _disguised(self, starts: Array, rng: np.random.Generator) -> Array:
        windows, columns = self._tape.windows(starts), np.arange(WINDOW)
        changed = (rng.random(windows.shape) < self._noise) & (windows != N)
        row, site = expand(*np.searchsorted(self._tape.keys, [2 * starts, 2 * (starts + WINDOW)]))
        near = (self._tape.keys[site] // 2 - starts[row])[:, None] + np.arange(-SPARED, SPARED + 1)
        changed[row[:, None], near.clip(0, WINDOW - 1)] = False
        windows[changed] = (windows[changed] + rng.integers(1, 4, changed.sum())) % 4
        left, right = rng.integers(0, WINDOW // 2, (2, BATCH, 1)) * (rng.random((2, BATCH, 1)) < MASKED)
        windows[(columns < left) | (columns >= WINDOW - right)] = N
        return windows


class Learner(keras.Model):  # type: ignore[misc]
    """Returns the cross-entropy over all scored candidates, per window. A student starts as its first teacher."""

    def __init__(self, steps: int, teachers: list[Weights]) -> None:
        super().__init__(autocast=False)
        self.network = ContextNetwork().with_arrays(teachers[0].arrays) if teachers else ContextNetwork()
        self.teachers = [ContextNetwork().with_arrays(each.arrays) for each in teachers]
        for teacher in self.teachers:
            teacher.trainable = False
        rate, decay = TAUGHT if teachers else ALONE
        self.built = True
        optimizer = keras.optimizers.Muon(
            _Rate(rate, steps), weight_decay=decay, adam_weight_decay=0, exclude_layers=["_out"]
        )
        self.compile(optimizer, lambda _, loss: loss, jit_compile=keras.backend.backend() != "torch")

    def call(self, inputs: dict[str, Any]) -> Any:
        total, taught = ops.zeros(1, "float32"), [teacher(inputs) for teacher in self.teachers]
        for name, logits, *theirs in zip(KINDS, self.network(inputs), *taught, strict=True):
            targets, scored = inputs[f"{name}_targets"][:, :2], inputs[f"{name}_targets"][:, 2:]
            if theirs:
                mean = ops.stop_gradient(sum(theirs) / len(theirs))
                targets += TEACHERS_SHARE * (ops.sigmoid(mean) - targets)
                matters = ops.sigmoid(ops.stop_gradient(ops.maximum(mean, logits)) - DORMANT)
                total += DORMANT_WEIGHT * ops.sum(matters * (logits - mean) ** 2 * scored)
            total += ops.sum((ops.softplus(logits) - targets * logits) * scored)
        return total / BATCH


class _Rate(keras.optimizers.schedules.LearningRateSchedule):  # type: ignore[misc]
    """Constant for three tenths of the run, and then falling to 0."""

    def __init__(self, rate: float, steps: int) -> None:
        self._rate, self._steps = rate, steps

    def __call__(self, step: Any) -> Any:
        step = ops.cast(step, "float32")
        return self._rate * ops.minimum(
            ops.minimum((step + 1) / WARM_UP, 1.0), (self._steps - step) / (0.7 * self._steps)
        )
