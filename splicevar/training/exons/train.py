"""Train the Deep Splicing Code's exon classifiers."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.evaluation.metrics import Ranking, mean_metrics
from splicevar.exons.features import HALF, plain_features
from splicevar.exons.model import CLASSES, ENDS, ExonModel, likeliest
from splicevar.genome.reference import Reference
from splicevar.genome.windows import one_hot
from splicevar.models.architectures import exon_network, get_arrays
from splicevar.models.backend import keras
from splicevar.models.cpu.context import CpuContext
from splicevar.models.engine import load_engine
from splicevar.models.folder import CONTEXT_FILE, EXONS_FILE, WeightsFolder, sites_file
from splicevar.models.weights import Weights
from splicevar.training.exons.data import ALT3, ALT5, CASSETTE, CONSTITUTIVE, LabelledExons, labelled_exons
from splicevar.training.folds import HELD_OUT, balanced_folds, held_out_contigs, hold_out

HIGH_LEVEL = 0.8
PATIENCE = 5


@dataclass(frozen=True)
class Task:
    classes: tuple[int, ...]
    ends: tuple[str, ...]
    units: int


TASKS = {
    "DSC": Task((CONSTITUTIVE, CASSETTE, ALT3, ALT5), ENDS, 64),
    "CON-ES": Task((CONSTITUTIVE, CASSETTE), ENDS, 64),
    "CON-ALT3": Task((CONSTITUTIVE, ALT3), ("acceptor",), 32),
    "CON-ALT5": Task((CONSTITUTIVE, ALT5), ("donor",), 32),
}


@dataclass(frozen=True)
class ExonRecipe:
    model: str = "DSC"
    lengths: str = "log"
    """`raw` is the paper's; `log` also says whether the exon keeps the reading frame; `none` leaves them out."""
    strengths: bool = True
    """Whether it is also told other models' log-odds of its own and of rival sites, which the paper's is not."""
    sequence: bool = True
    examples: int | None = None
    epochs: int = 40
    seed: int = 0


def train_exons(
    reference: Reference,
    labels: Path | None,
    recipe: ExonRecipe,
    held_out: tuple[str, ...] | None,
    folder: Path,
    command: str,
    quiet: bool,
) -> dict[str, float]:
    """Write the weights into `folder`, and return their metrics on the held-out contigs."""
    (exons, counts), names = _examples(reference, labels, recipe), held_out_contigs(reference, held_out)
    tested = hold_out(reference.genome.contigs, names)[exons.contig] == HELD_OUT
    weights = _fit(exons[~tested], recipe, _site_weights(folder, recipe), quiet)
    metrics = _measure(weights, exons[tested], recipe) if tested.any() else {}
    record = {"recipe": asdict(recipe), "held_out": names, "command": command, "metrics": metrics}
    folder.mkdir(parents=True, exist_ok=True)
    name = EXONS_FILE if recipe.model == "DSC" else f"{recipe.model.lower()}-{EXONS_FILE}"
    Weights(weights.arrays, weights.record | record).save(folder / name)
    return metrics | counts


def cross_validate_exons(
    reference: Reference, labels: Path | None, recipe: ExonRecipe, folds: int, folder: Path, quiet: bool
) -> dict[str, float]:
    exons, counts = _examples(reference, labels, recipe)
    fold = balanced_folds(np.bincount(exons.contig), folds)[exons.contig]
    sites = _site_weights(folder, recipe)
    return (
        mean_metrics(
            [_measure(_fit(exons[fold != k], recipe, sites, quiet), exons[fold == k], recipe) for k in range(folds)]
        )
        | counts
    )


def _site_weights(folder: Path, recipe: ExonRecipe) -> dict[str, Weights]:
    """The ±20 models of the folder being built, or else the shipped ones, and its context model if it has one."""
    own = WeightsFolder(folder)
    names = {"sites": sites_file(20)} | ({"context": CONTEXT_FILE} if own.has(CONTEXT_FILE) else {})
    return {key: Weights.load(own.find(name)) for key, name in names.items() if recipe.strengths}


def _examples(reference: Reference, labels: Path | None, recipe: ExonRecipe) -> tuple[LabelledExons, dict[str, float]]:
    if not recipe.sequence and recipe.lengths == "none" and not recipe.strengths:
        raise ModelError("without the sequence and the lengths there is nothing to learn from")
    exons, counts = labelled_exons(reference, labels)
    return exons[np.isin(exons.label, TASKS[recipe.model].classes)], counts


def _fit(exons: LabelledExons, recipe: ExonRecipe, helpers: dict[str, Weights], quiet: bool) -> Weights:
    """The paper's optimiser and batch size. A random ninth of the exons decides when to stop."""
    if len(exons) < 10:
        raise ModelError(f"only {len(exons)} labelled exons are left to train on; hold out fewer contigs")
    task, rng = TASKS[recipe.model], np.random.default_rng(recipe.seed)
    chosen = [rng.permutation(np.flatnonzero(exons.label == label))[: recipe.examples] for label in task.classes]
    exons = exons[rng.permutation(np.concatenate(chosen))]
    ends = task.ends if recipe.sequence else ()
    sites, context = helpers.get("sites"), helpers.get("context")
    engines = load_engine(sites) if sites else None, CpuContext(context) if context else None
    numbers = np.concatenate(
        [
            plain_features(exons.inputs[first : first + 5000], recipe.lengths, *engines)
            for first in range(0, len(exons), 5000)
        ]
    )
    mean, deviation = numbers.mean(0), numbers.std(0) + 1e-6
    inputs = {end: one_hot(getattr(exons.inputs, end)) for end in ends}
    if numbers.size:
        inputs["numbers"] = ((numbers - mean) / deviation).astype(np.float32)
    targets = np.searchsorted(task.classes, exons.label)
    stops = np.arange(len(exons)) % 9 == 0

    def part(rows: Array) -> tuple[dict[str, Array], Array]:
        return {name: array[rows] for name, array in inputs.items()}, targets[rows]

    keras.utils.set_random_seed(recipe.seed)
    network = exon_network(ends, 2 * HALF, numbers.shape[1], task.units, len(task.classes))
    network.compile(
        keras.optimizers.Adam(5e-4),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        steps_per_execution=16,
    )
    with tqdm(total=recipe.epochs, desc=recipe.model, unit="epoch", disable=quiet or None) as bar:
        callbacks = [
            keras.callbacks.EarlyStopping(patience=PATIENCE, restore_best_weights=True),
            keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: bar.update()),
        ]
        network.fit(*part(~stops), 100, recipe.epochs, 0, callbacks, validation_data=part(stops))

    arrays = get_arrays(network)
    for key, weights in helpers.items():
        arrays |= {f"{key}/{name}": array for name, array in weights.arrays.items() if not name.startswith("gate/")}
    record: dict[str, Any] = {"architecture": recipe.model, "window": HALF, "ends": ends, "lengths": recipe.lengths}
    record |= {"mean": mean.tolist(), "deviation": deviation.tolist(), "sites": sites.record if sites else None}
    return Weights(arrays, record).rounded()


def _measure(weights: Weights, exons: LabelledExons, recipe: ExonRecipe) -> dict[str, float]:
    """AUC of each class against the rest; also with only the alternative events of high, or of lower, level."""
    classes = TASKS[recipe.model].classes
    model = ExonModel(weights)
    probabilities = model.probabilities(exons.inputs)
    constitutive = exons.label == CONSTITUTIVE
    subsets = {
        "": np.ones(len(exons), bool),
        "_high": constitutive | (exons.level > HIGH_LEVEL),
        "_moderate": constitutive | (exons.level <= HIGH_LEVEL),
    }
    metrics: dict[str, float] = {"exons": len(exons)}
    for suffix, rows in subsets.items():
        areas = [
            Ranking(exons.label[rows] == label, probabilities[rows, i]).areas()[1] for i, label in enumerate(classes)
        ]
        metrics[f"mean_auc{suffix}"] = float(np.mean(areas))
        if not suffix:
            metrics |= {f"{CLASSES[label]}_auc": area for label, area in zip(classes, areas, strict=True)}
    called = np.bincount(likeliest(probabilities), minlength=len(classes)) / len(exons)
    return metrics | {f"{CLASSES[label]}_called": float(share) for label, share in zip(classes, called, strict=True)}
