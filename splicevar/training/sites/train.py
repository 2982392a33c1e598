"""Train the donor and acceptor models of one window size."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from splicevar.core.errors import ModelError
from splicevar.evaluation.metrics import mean_metrics
from splicevar.genome.reference import Reference
from splicevar.genome.windows import ACCEPTOR, DONOR
from splicevar.models.backend import keras
from splicevar.models.engine import load_engine
from splicevar.models.folder import sites_file
from splicevar.models.weights import Weights
from splicevar.training import fitting
from splicevar.training.folds import HELD_OUT, TRAIN, balanced_folds, held_out_contigs, hold_out
from splicevar.training.runs import Run
from splicevar.training.sites.baselines import BASELINES, fit_baseline
from splicevar.training.sites.data import Sampler, SiteData
from splicevar.training.sites.metrics import LogOdds, measure_sites
from splicevar.training.sites.networks import Compact, Published

MOST_EPOCHS = 30
DEFAULT_EXAMPLES = 6_000_000


@dataclass(frozen=True)
class SiteRecipe:
    window: int = 199
    model: str = "CNN_4"
    examples: int | None = None
    """Windows shown in all, donors and acceptors together."""
    ratio: float = 3
    rank: int = 32
    """Of CNN_4's dense kernel. 0 trains the network as published."""
    optimizer: str = "adam"
    negatives: str = "hard"
    seed: int = 0


def train_sites(
    reference: Reference, recipe: SiteRecipe, held_out: tuple[str, ...] | None, folder: Path, command: str, quiet: bool
) -> dict[str, float]:
    """Write the weights into `folder`, and return their metrics on the held-out contigs.

    The same run again resumes from its checkpoint, or has nothing left to do.
    """
    names = held_out_contigs(reference, held_out)
    data = _data(reference, recipe, hold_out(reference.genome.contigs, names))
    if recipe.model in BASELINES:
        return measure_sites(_fit_any(data, [TRAIN], recipe, quiet), data, HELD_OUT)

    run = Run.of(
        folder / sites_file(recipe.window), asdict(recipe), names, reference, [each.junction for each in data.sites]
    )
    if (metrics := run.finished()) is not None:
        return metrics
    weights = _fit_network(data, [TRAIN], recipe, run.checkpoint, quiet)
    return run.finish(weights, command, measure_sites(load_engine(weights).log_odds, data, HELD_OUT))


def cross_validate_sites(
    reference: Reference, recipe: SiteRecipe, folds: int, test_sites: int | None, quiet: bool
) -> dict[str, float]:
    """Mean metrics over folds of whole contigs, each tested at the ratio of training."""
    contigs = reference.genome.contigs
    sizes = np.bincount(contigs.at(reference.annotation.sites.junction), minlength=len(contigs.names))
    data = _data(reference, recipe, balanced_folds(sizes, folds))
    runs = []
    for fold in range(folds):
        model = _fit_any(data, [other for other in range(folds) if other != fold], recipe, quiet)
        runs.append(measure_sites(model, data, fold, recipe.ratio, test_sites))
    if not (runs := [run for run in runs if len(run) == max(map(len, runs))])[0]:
        raise ModelError("no fold has sites to test on")
    return mean_metrics(runs)


def _data(reference: Reference, recipe: SiteRecipe, contig_folds: Any) -> SiteData:
    return SiteData(reference.genome, reference.annotation, recipe.window, contig_folds, recipe.seed)


def _fit_any(data: SiteData, folds: list[int], recipe: SiteRecipe, quiet: bool) -> LogOdds:
    if recipe.model in BASELINES:
        return fit_baseline(recipe.model, data, folds, recipe.ratio, recipe.examples, recipe.seed)
    return load_engine(_fit_network(data, folds, recipe, None, quiet)).log_odds


def _fit_network(data: SiteData, folds: list[int], recipe: SiteRecipe, checkpoint: Path | None, quiet: bool) -> Weights:
    samplers = [Sampler(data, kind, folds, recipe.ratio, recipe.negatives == "plain") for kind in (DONOR, ACCEPTOR)]
    size, optimizer = (64, fitting.paper_sgd) if recipe.optimizer == "paper" else (128, fitting.adam)
    epoch = sum(map(len, data.sites)) * (1 + recipe.ratio)
    steps = max(int(recipe.examples or min(DEFAULT_EXAMPLES, MOST_EPOCHS * epoch)) // (2 * size), 1)

    def batch(step: int) -> fitting.Batch:
        rng = np.random.default_rng([recipe.seed, step])
        drawn = [sampler.draw(size, rng) for sampler in samplers]
        inputs = (*(each.windows.astype(np.int32) for each in drawn), np.concatenate([each.offsets for each in drawn]))
        return inputs, np.concatenate([each.labels for each in drawn])

    keras.utils.set_random_seed(recipe.seed)
    width = 2 * recipe.window
    with fitting.mixed_precision(recurrent=recipe.model == "CNN_LSTM"):
        model = (
            Compact(width, recipe.rank) if recipe.model == "CNN_4" and recipe.rank else Published(recipe.model, width)
        )
        model.compile(optimizer(steps), keras.losses.BinaryCrossentropy(from_logits=True))
    fitting.fit(model, batch, steps, checkpoint, f"{recipe.model} ±{recipe.window}", quiet)
    arrays = model.arrays() | {"motifs": np.stack([sampler.motif for sampler in samplers])}
    return Weights(arrays, {"architecture": recipe.model, "window": recipe.window}).rounded()
