"""The events of labelled variants, and the score's accuracy on them out of fold."""

from pathlib import Path
from typing import Any

import numpy as np

from splicevar.arrays import Array, group_max
from splicevar.errors import ModelError
from splicevar.genome.reference import Reference
from splicevar.models.weights import copy_shipped, score_file, sites_file
from splicevar.scoring.alleles import to_edits
from splicevar.scoring.models import Models
from splicevar.scoring.score import EVENTS, ScoreModel
from splicevar.scoring.scorer import Scorer
from splicevar.training.folds import balanced_folds
from splicevar.training.labelled import Labelled
from splicevar.training.metrics import Ranking
from splicevar.training.score import Examples, fit_score

FOLDS = 5
TOLERANCE = 0.01
"""A difference in average precision that chance gives on a few hundred variants."""


def examples_of(scorer: Scorer, sets: list[Labelled]) -> Examples:
    owners: dict[str, list[Array]] = {event: [] for event in EVENTS}
    features: dict[str, list[dict[str, Array]]] = {event: [] for event in EVENTS}
    first = 0
    for each in sets:
        for part in scorer.assess(to_edits(each.alleles, scorer.reference, scorer.models.sites.half)[0]):
            for event, found in part.events.items():
                edit = (part.effects if event == "loss" else part.gains).edit[found.row]
                usable = ~part.effects.in_gap if event == "loss" else np.ones(len(edit), bool)
                owners[event].append(first + part.edits.allele[edit[usable]])
                features[event].append({name: column[usable] for name, column in found.features.items()})
        first += len(each.labels)
    return Examples(
        np.concatenate([each.labels for each in sets]),
        np.repeat(np.arange(len(sets)), [len(each.labels) for each in sets]),
        {event: np.concatenate(parts) for event, parts in owners.items()},
        {
            event: {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
            for event, parts in features.items()
        },
        scorer.models.sites.half,
    )


def plain_drop(examples: Examples) -> Array:
    """The baseline that nothing was fitted for: the largest drop in log-odds at an annotated site, or NaN."""
    return group_max(examples.owners["loss"], examples.features["loss"]["drop"], len(examples.labels))


def out_of_fold(examples: Examples, sets: list[Labelled]) -> tuple[Array, Array]:
    """Each allele's score by a model that saw no variant of its chromosome, in any set; and its fold."""
    contig = np.concatenate([each.alleles.contig for each in sets]) + 1
    sizes = np.bincount(contig, 1 / np.bincount(examples.sets)[examples.sets])
    if (count := min(FOLDS, int(np.count_nonzero(sizes)))) < 2:
        raise ModelError("scoring out of fold needs variants on at least two contigs")
    fold = balanced_folds(sizes, count)[contig]
    return np.choose(fold, [examples.scores(fit_score(examples, fold != k)) for k in range(count)]), fold


def _within_folds(labels: Array, scores: Array, fold: Array) -> float:
    """Average precision, averaged over folds by their positives. Pooling would also compare one fit's scale with
    another's, which no user of a single model does.
    """
    areas = np.array([Ranking(labels[fold == k], scores[fold == k]).areas()[0] for k in range(FOLDS)])
    positives = np.bincount(fold, labels, FOLDS) * ~np.isnan(areas)
    return float(np.nansum(areas * positives) / positives.sum()) if positives.any() else np.nan


def train_score(
    reference: Reference, sets: list[Labelled], folder: Path, window: int, command: str
) -> dict[str, float]:
    """Write the score model, unless it ranks variants near exons worse than the plain drop does.

    A folder without site models gets the shipped ones, since a score holds only for the models it was fitted on.
    """
    has_sites = (folder / sites_file(window)).exists()
    scorer = Scorer(reference, Models.load(folder if has_sites else None, window))
    examples = examples_of(scorer, sets)
    model, drop = fit_score(examples, np.ones(len(examples.labels), bool)), plain_drop(examples)
    if len(np.unique(np.concatenate([each.alleles.contig for each in sets]))) > 1:
        kind, (scores, fold) = "out_of_fold", out_of_fold(examples, sets)
    else:
        kind, scores, fold = "in_sample", examples.scores(model), np.zeros(len(drop), np.int64)
    metrics = {}
    for index, each in enumerate(sets):
        own = examples.sets == index
        near = own & ~np.isnan(drop)
        fitted, plain = (_within_folds(examples.labels[near], values[near], fold[near]) for values in (scores, drop))
        metrics[f"{each.name}_ap_{kind}"] = Ranking(each.labels, scores[own]).areas()[0]
        metrics |= {f"{each.name}_ap_near_exons": fitted, f"{each.name}_ap_near_exons_plain_drop": plain}
        if fitted < plain - TOLERANCE:
            raise ModelError(
                f"near the exons of {each.name} the fitted score ranks worse than the plain drop in log-odds "
                f"({fitted:.3f} against {plain:.3f}), so it was not written; give more variants"
            )
    record: dict[str, Any] = {"window": scorer.models.sites.half, "command": command}
    record["metrics"] = {name: round(value, 4) for name, value in metrics.items() if np.isfinite(value)}
    folder.mkdir(parents=True, exist_ok=True)
    if not has_sites:
        copy_shipped(sites_file(window), folder)
    ScoreModel(model.events, record).save(folder / score_file(scorer.models.sites.half))
    return metrics
