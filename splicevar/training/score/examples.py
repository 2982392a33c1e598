"""The events of labelled variants, as the fit reads them, and their scores out of fold."""

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.evaluation.labelled import Assessed
from splicevar.scoring.curves import ScoreModel
from splicevar.training.folds import balanced_folds
from splicevar.training.score.curves import Examples, fit_score

FOLDS = 5


def fit_to(sets: list[Assessed], window: int, used: list[Array] | None = None) -> ScoreModel:
    """Fit the score to each set's `used` alleles, by default to all."""
    sizes = [len(each.labels) for each in sets]
    firsts, counted = np.cumsum([0, *sizes]), [each.assessment.events[each.assessment.counted] for each in sets]
    examples = Examples(
        np.concatenate([each.labels for each in sets]),
        np.repeat(np.arange(len(sets)), sizes),
        np.concatenate([first + events.allele for first, events in zip(firsts, counted, strict=False)]),
        np.concatenate([events.event for events in counted]),
        np.concatenate([events.features for events in counted]),
        window,
    )
    curves = fit_score(examples, np.ones(sum(sizes), bool) if used is None else np.concatenate(used))
    return ScoreModel(curves, sets[0].assessment.model.cascade, {})


def folds_of(sets: list[Assessed]) -> list[Array]:
    """Each allele's fold. A chromosome is in one fold in all the sets, which may share variants."""
    contigs = [each.assessment.alleles.contig + 1 for each in sets]
    sizes = np.bincount(
        np.concatenate(contigs), np.concatenate([np.full(len(each), 1 / len(each)) for each in contigs])
    )
    if (count := min(FOLDS, int(np.count_nonzero(sizes)))) < 2:
        raise ModelError("scoring out of fold needs variants on at least two contigs")
    fold = balanced_folds(sizes, count)
    return [fold[contig] for contig in contigs]


def out_of_fold(sets: list[Assessed], window: int) -> list[Array]:
    """Each allele's score by a model that saw no variant of its chromosome."""
    folds = folds_of(sets)
    models = [fit_to(sets, window, [fold != k for fold in folds]) for k in range(max(map(max, folds)) + 1)]
    return [
        np.choose(fold, [each.assessment.scored_by(model).score for model in models])
        for each, fold in zip(sets, folds, strict=True)
    ]
