"""Train the context model, fit its gate, and measure it."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from splicevar.core.texts import Texts
from splicevar.evaluation.metrics import Ranking
from splicevar.genome.reference import Reference
from splicevar.genome.windows import KINDS, N
from splicevar.models.backend import keras
from splicevar.models.context import ANY, HALO, MAJOR, STEP, ContextEngine
from splicevar.models.cpu.context import CpuContext
from splicevar.models.folder import CONTEXT_FILE
from splicevar.models.weights import Weights
from splicevar.training import fitting
from splicevar.training.context.data import TILE, UNSCORED, Tape
from splicevar.training.context.gate import fit_gate
from splicevar.training.context.network import BATCH, NOISE, Batches, Learner
from splicevar.training.context.weak_labels import read_weak_labels
from splicevar.training.folds import TRAIN, held_out_contigs, hold_out
from splicevar.training.runs import Run

DEFAULT_EXAMPLES, MOST_EPOCHS = 320_000, 30
TEACHERS, LEAST_TO_TEACH = 3, 100_000
"""By default, a run of fewer windows than the second number has no teachers."""
GATE_STEPS = 30_000
"""At most. A short run gives the gate three for each of the model's."""
_PIECE = 4096 * STEP


@dataclass(frozen=True)
class ContextRecipe:
    examples: int | None = None
    """Windows shown to each network."""
    seed: int = 0
    teachers: int | None = None


def train_context(
    reference: Reference,
    rna_sites: Path | None,
    recipe: ContextRecipe,
    held_out: tuple[str, ...] | None,
    folder: Path,
    command: str,
    quiet: bool,
) -> dict[str, float]:
    """Write the weights into `folder`, and return their metrics on the held-out contigs."""
    names = held_out_contigs(reference, held_out)
    trained = hold_out(reference.genome.contigs, names) == TRAIN
    tape = Tape(reference, trained, read_weak_labels(rna_sites, reference) if rna_sites else None, recipe.seed)
    run = Run.of(folder / CONTEXT_FILE, asdict(recipe), names, reference, [tape.keys, tape.targets])
    if (metrics := run.finished()) is not None:
        return metrics

    steps = max((recipe.examples or min(DEFAULT_EXAMPLES, MOST_EPOCHS * len(tape.codes) // TILE)) // BATCH, 1)
    count = TEACHERS * (steps * BATCH >= LEAST_TO_TEACH) if recipe.teachers is None else recipe.teachers
    paths = [run.checkpoint.with_suffix(f".teacher{number}") for number in range(count)]
    for number, path in enumerate(paths):
        if not path.exists():
            checkpoint = Path(f"{path}.checkpoint")
            _fit(tape, steps, recipe.seed + 1 + number, [], checkpoint, f"teacher {number + 1}", quiet).save(path)
            checkpoint.unlink(missing_ok=True)
    weights = _fit(tape, steps, recipe.seed, list(map(Weights.load, paths)), run.checkpoint, "context", quiet)
    engine = CpuContext(weights)
    gate = fit_gate(reference, engine, tape.pieces, min(3 * steps, GATE_STEPS), recipe.seed, quiet)
    genes = reference.annotation.genes
    measurable = (~trained[reference.genome.contigs.at(genes.start)] & (genes.coding | ~genes.coding.any())).any()
    metrics = measure_context(engine, Tape(reference, ~trained, None, 0)) if measurable else {}
    metrics |= {"rna_sites_used": int((tape.targets[:, ANY] < 1).sum())} if rna_sites else {}
    run.finish(Weights(weights.arrays | gate, weights.record), command, metrics)
    for path in paths:
        path.unlink()
    return metrics


def _fit(
    tape: Tape, steps: int, seed: int, teachers: list[Weights], checkpoint: Path, label: str, quiet: bool
) -> Weights:
    keras.utils.set_random_seed(seed % 2**32)
    with fitting.mixed_precision(recurrent=False):
        learner = Learner(steps, teachers)
    fitting.fit(learner, Batches(tape, seed, NOISE * bool(teachers)).draw, steps, checkpoint, label, quiet)
    return Weights(learner.network.arrays(), {"architecture": "context"}).rounded()


def measure_context(engine: ContextEngine, tape: Tape) -> dict[str, float]:
    """Average precision over every candidate: for annotated sites, and for major ones with the others left out."""
    starts = np.arange(0, len(tape.codes) - 2 * HALO - STEP, _PIECE)
    ends = np.minimum(starts + _PIECE + 2 * HALO, len(tape.codes) // STEP * STEP)
    found = engine.score(Texts(tape.codes % UNSCORED, starts, ends))
    places = starts[found.row] + found.junction
    targets, metrics = tape.targets_at(places, found.kind), {}
    for kind, name in enumerate(KINDS):
        own = (found.kind == kind) & (tape.codes[places] < N)
        clear = own & ((targets[:, MAJOR] == 1) | (targets[:, ANY] == 0))
        metrics[f"{name}_ap"] = Ranking(targets[own, ANY], found.log_odds[own, ANY]).areas()[0]
        metrics[f"major_{name}_ap"] = Ranking(targets[clear, ANY], found.log_odds[clear, MAJOR]).areas()[0]
        metrics[f"{name}_candidates"] = int(own.sum())
    return metrics
