"""Fit the score to labelled variants, check it, and store it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.evaluation.accuracy import Views, plain_drop, ranking
from splicevar.evaluation.labelled import Labelled
from splicevar.genome.reference import Reference
from splicevar.models.folder import CONTEXT_FILE, WeightsFolder, score_file, sites_file
from splicevar.scoring.models import CONTEXT_WINDOW, Models
from splicevar.scoring.scorer import Scorer
from splicevar.training.score.examples import FOLDS, fit_to, out_of_fold
from splicevar.training.score.knots import shape_for

TOLERANCE = 0.01
"""A difference in average precision that chance gives on a few hundred variants."""


def train_score(
    reference: Reference, labelled: list[Labelled], folder: Path, window: int, command: str
) -> dict[str, float]:
    """Write the score model, unless it ranks variants near exons worse than the plain drop does.

    A folder without site models gets the shipped ones, since a score holds only for the models it was fitted on.
    """
    own = WeightsFolder(folder)
    has_sites = own.has(sites_file(window))
    if own.has(CONTEXT_FILE) and not has_sites and window == CONTEXT_WINDOW:
        own.adopt(sites_file(window))
        has_sites = True
    scorer = Scorer(reference, Models.load(folder if has_sites else None, window, refit=True))
    shape = shape_for(scorer.models)
    sets = [each.assessed(scorer) for each in labelled]
    model = fit_to(sets, shape, reference.annotation)
    if len(np.unique(np.concatenate([each.alleles.contig for each in sets if not each.harmless]))) > 1:
        kind, views = "out_of_fold", out_of_fold(sets, shape, reference.annotation)
    else:
        kind, views = "in_sample", [Views.of(each.assessment.scored_by(model)) for each in sets]

    metrics = {}
    for each, view in zip(sets, views, strict=True):
        score, fold = view.score, view.fold
        if len(set(each.labels)) < 2:
            continue
        drop = plain_drop(each.assessment)
        near = ~np.isnan(drop)
        fitted, plain = (_within_folds(each.labels[near], values[near], fold[near]) for values in (score, drop))
        metrics[f"{each.name}_ap_{kind}"] = ranking(each.labels, score).areas()[0]
        metrics |= {f"{each.name}_ap_near_exons": fitted, f"{each.name}_ap_near_exons_plain_drop": plain}
        if fitted < plain - TOLERANCE:
            raise ModelError(
                f"near the exons of {each.name} the fitted score ranks worse than the plain drop in log-odds "
                f"({fitted:.3f} against {plain:.3f}), so it was not written; give more variants"
            )

    if not has_sites:
        own.adopt(sites_file(window))
    if scorer.models.context and not own.has(CONTEXT_FILE):
        own.adopt(CONTEXT_FILE)
    measured = {name: round(value, 4) for name, value in metrics.items() if np.isfinite(value)}
    replace(model, record={"window": window, "command": command, "metrics": measured}).save(folder / score_file(window))
    return metrics


def _within_folds(labels: Array, scores: Array, fold: Array) -> float:
    """Average precision, averaged over folds by their positives. Pooling would also compare one fit's scale with
    another's, which no user of a single model does.
    """
    areas = np.array([ranking(labels[fold == k], scores[fold == k]).areas()[0] for k in range(FOLDS)])
    positives = np.bincount(fold, labels, FOLDS) * ~np.isnan(areas)
    return float(np.nansum(areas * positives) / positives.sum()) if positives.any() else np.nan
