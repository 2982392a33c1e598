"""Train the gate to guess what the context model says of random edits."""

from typing import Any

import numpy as np

from splicevar.core.arrays import Array, group_max
from splicevar.genome.reference import Reference
from splicevar.genome.windows import KINDS
from splicevar.models.backend import keras
from splicevar.models.context import STEP
from splicevar.models.cpu.context import CpuContext
from splicevar.models.cpu.gate import HOPELESS, SHAPES
from splicevar.models.cpu.gate_inputs import FLANK, Sites, edit_inputs
from splicevar.scoring.curves import Cascade
from splicevar.training import fitting
from splicevar.training.context.data import Pieces
from splicevar.training.context.gate_examples import Examples, gate_examples

ops = keras.ops
BATCH, ROUNDING = 512, 256
"""Sites are padded to a multiple of the second number, so that a compiler sees few shapes."""
DECIDING, SHARPNESS = float(np.log(0.02)), 2
"""A guess is fitted closely around this logarithm of a merit, and only has to be on the right side far from it."""
OWN_WEIGHT = 0.3
"""Of each changed site's own merit in the loss. It teaches the gate which site to credit."""
RATE = 6e-3
NOTABLE, MOST_MISSED = 0.1, 0.03
"""A gate that turns away more than this share of the edits with that merit is opened wider. So a poorly trained one
costs time, and not findings."""


def fit_gate(
    reference: Reference, engine: CpuContext, pieces: Pieces, steps: int, seed: int, quiet: bool
) -> dict[str, Array]:
    examples, nodes = gate_examples(reference, engine, pieces, steps * 4 // 3, seed)
    batches = Batches(engine, examples, nodes, seed)
    keras.utils.set_random_seed(seed % 2**32)
    network = GateNetwork(steps)
    fitting.fit(network, batches.draw, steps, None, "gate", quiet)
    arrays = {
        f"gate/{name}/{i}": array
        for name, layer in network.named.items()
        for i, array in enumerate(layer.get_weights())
    }
    notable = np.flatnonzero(examples.merit >= min(NOTABLE, examples.merit.max()))
    guesses = network.best_guesses(batches.inputs(examples[np.random.default_rng(seed).choice(notable, BATCH)]))
    for name in (*KINDS, "others"):
        arrays[f"gate/{name}_out/1"][0] += max(Cascade.gate - np.quantile(guesses.max(1), MOST_MISSED), 0)
    return arrays


class Batches:
    def __init__(self, engine: CpuContext, examples: Examples, nodes: Array, seed: int) -> None:
        self._engine, self._examples, self._nodes, self._seed = engine, examples, nodes, seed
        self._scratch = Sites.empty(BATCH)

    def draw(self, step: int) -> tuple[dict[str, Array], Array]:
        some = self._examples[np.random.default_rng([self._seed, step]).integers(0, len(self._examples), BATCH)]
        return self.inputs(some), np.zeros(1, np.float32)

    def inputs(self, some: Examples) -> dict[str, Array]:
        motifs, changed = edit_inputs(self._engine, some.edited, self._scratch)
        inputs = {
            "motifs": motifs,
            "merit": some.merit,
            "weight": some.weight,
            **self._at("others", some.place + FLANK),
        }
        for kind, (name, sites) in enumerate(zip(KINDS, changed, strict=True)):
            own = {name: sites.inputs, f"{name}_merit": some.own_merits[sites.edit, kind, sites.at]}
            own |= {f"{name}_edit": sites.edit + 1, **self._at(name, some.place[sites.edit] + sites.place)}
            spare = (0, ROUNDING - len(sites.edit) % ROUNDING)
            inputs |= {key: np.pad(array, [spare] + [(0, 0)] * (array.ndim - 1)) for key, array in own.items()}
        return {key: array.astype(np.float32, copy=False) for key, array in inputs.items()}

    def _at(self, name: str, places: Array) -> dict[str, Array]:
        return {
            f"{name}_nodes": self._nodes[places[:, None] // STEP + np.arange(2)],
            f"{name}_past": places[:, None] % STEP / STEP,
        }


class GateNetwork(keras.Model):  # type: ignore[misc]
    """Returns its loss. Sites name their edit from 1 on, and padding has 0."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self.named: dict[str, Any] = {}
        for name, (inputs, hidden, outputs) in SHAPES.items():
            rare = keras.initializers.Constant([0 if name == "nodes" else DECIDING - 2] + [0] * (outputs - 1))
            self.named[f"{name}_hidden"] = keras.layers.Dense(hidden, "relu")
            self.named[f"{name}_out"] = keras.layers.Dense(outputs, bias_initializer=rare)
            self.named[f"{name}_hidden"].build((None, inputs))
            self.named[f"{name}_out"].build((None, hidden))
        self.built = True
        rate = keras.optimizers.schedules.CosineDecay(RATE, steps)
        optimizer = keras.optimizers.AdamW(rate, weight_decay=0.01, global_clipnorm=1.0)
        self.compile(optimizer, lambda _, loss: loss, jit_compile=keras.backend.backend() != "torch")

    def guesses(self, inputs: dict[str, Any]) -> list[Any]:
        """Of each donor, each acceptor, and each edit's other sites."""
        found, pooled = [], 0
        for name in KINDS:
            out = self._part(name, ops.concatenate([inputs[name], self._tracks(name, inputs)], 1))
            pooled += ops.segment_sum(out[:, 1:], ops.cast(inputs[f"{name}_edit"], "int32"), BATCH + 1)[1:]
            found.append(out[:, 0])
        return [
            *found,
            self._part("others", ops.concatenate([inputs["motifs"], pooled, self._tracks("others", inputs)], 1))[:, 0],
        ]

    def best_guesses(self, inputs: dict[str, Array]) -> Array:
        """As `Gate.guess`."""
        *sites, others = map(ops.convert_to_numpy, self.guesses(inputs))
        best = [
            group_max(inputs[f"{name}_edit"].astype(np.int64), guesses, BATCH + 1, HOPELESS)[1:].clip(HOPELESS)
            for name, guesses in zip(KINDS, sites, strict=True)
        ]
        return np.column_stack([*best, others])

    def call(self, inputs: dict[str, Any]) -> Any:
        """An edit's guess is a soft maximum of its parts'."""
        *sites, others = self.guesses(inputs)
        odds, weights, loss = _odds(others), ops.pad(inputs["weight"], ((1, 0),)), ops.zeros(1)
        for name, guesses in zip(KINDS, sites, strict=True):
            edit = ops.cast(inputs[f"{name}_edit"], "int32")
            odds += ops.segment_sum(_odds(guesses), edit, BATCH + 1)[1:]
            loss += OWN_WEIGHT * ops.sum(
                ops.take(weights, edit) * _cross_entropy(_odds(guesses), inputs[f"{name}_merit"])
            )
        return (loss + ops.sum(inputs["weight"] * _cross_entropy(odds, inputs["merit"]))) / BATCH

    def _part(self, name: str, inputs: Any) -> Any:
        return self.named[f"{name}_out"](self.named[f"{name}_hidden"](inputs))

    def _tracks(self, name: str, inputs: dict[str, Any]) -> Any:
        tracks, past = ops.softsign(self._part("nodes", inputs[f"{name}_nodes"])), inputs[f"{name}_past"]
        return tracks[:, 0] * (1 - past) + tracks[:, 1] * past


def _odds(guesses: Any) -> Any:
    return ops.exp(ops.clip(SHARPNESS * (guesses - DECIDING), -30, 30))


def _cross_entropy(odds: Any, merits: Any) -> Any:
    wanted = (merits / np.exp(DECIDING)) ** SHARPNESS
    return ops.log1p(odds) - wanted / (1 + wanted) * ops.log(odds)
