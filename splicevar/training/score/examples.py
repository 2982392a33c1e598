"""The events of labelled variants, as the fit reads them, and their scores out of fold."""

from dataclasses import replace

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.evaluation.accuracy import Views
from splicevar.evaluation.labelled import Assessed
from splicevar.genome.annotation import Annotation
from splicevar.scoring.curves import MOST_LATENT, ScoreModel
from splicevar.scoring.events import Event
from splicevar.training.folds import balanced_folds
from splicevar.training.score.curves import Examples, balance, fit_latent, fit_score
from splicevar.training.score.knots import LATENT, Shape
from splicevar.training.score.ranking import fit_ranking

FOLDS, BLOCK = 5, 250_000


def fit_to(sets: list[Assessed], shape: Shape, annotation: Annotation, used: list[Array] | None = None) -> ScoreModel:
    """Fit the score to each set's `used` alleles, by default to all."""
    sizes = [len(each.labels) for each in sets]
    firsts, counted = np.cumsum([0, *sizes]), [each.assessment.events[each.assessment.counted] for each in sets]
    examples = Examples(
        np.concatenate([each.labels for each in sets]),
        np.repeat(np.arange(len(sets)), sizes),
        np.array([each.harmless for each in sets]),
        np.concatenate([first + events.allele for first, events in zip(firsts, counted, strict=False)]),
        np.concatenate([events.event for events in counted]),
        np.concatenate([events.features for events in counted]),
    )
    chosen = np.ones(sum(sizes), bool) if used is None else np.concatenate(used)
    if len(set(examples.labels.tolist())) < 2:
        raise ModelError("a fit needs both positives and negatives among the variants")
    model = ScoreModel(fit_score(examples, shape, chosen), sets[0].assessment.model.cascade, {})
    if model.uses_context and examples.harmless.any():
        owners, features = zip(*(each.assessment.latent for each in sets), strict=True)
        owner = np.concatenate([first + rows for first, rows in zip(firsts, owners, strict=False)])
        unexplained = np.concatenate([each.assessment.scored_by(model).score < MOST_LATENT for each in sets])
        rows = (chosen & unexplained)[owner]
        weights = balance(examples.labels[chosen], examples.sets[chosen], examples.harmless)[0][
            examples.sets[owner[rows]]
        ]
        model.events[Event.latent.name] = fit_latent(
            examples.labels[owner[rows]], np.concatenate(features)[rows], weights, LATENT
        )
    ranking = fit_ranking(sets, model, annotation, np.split(chosen, firsts[1:-1]))
    return replace(model, outcomes=ranking or sets[0].assessment.model.outcomes)


def folds_of(sets: list[Assessed]) -> list[Array]:
    """Each allele's fold. A chromosome is in one fold in all the sets, which may share variants.

    Presumed-harmless variants are dealt out in blocks instead. They have no labels to leak, and a set that lies mostly
    on one chromosome would leave one fit without them, on another scale than the rest.
    """
    contigs = [each.alleles.contig + 1 for each in sets if not each.harmless]
    sizes = np.bincount(
        np.concatenate(contigs), np.concatenate([np.full(len(each), 1 / len(each)) for each in contigs])
    )
    if (count := min(FOLDS, int(np.count_nonzero(sizes)))) < 2:
        raise ModelError("scoring out of fold needs variants on at least two contigs")
    fold = balanced_folds(sizes, count)
    return [
        (each.alleles.contig + each.alleles.position // BLOCK) % count
        if each.harmless
        else fold[each.alleles.contig + 1]
        for each in sets
    ]


def out_of_fold(sets: list[Assessed], shape: Shape, annotation: Annotation) -> list[Views]:
    """Each allele by a model that saw no variant of its chromosome."""
    folds = folds_of(sets)
    count = max(map(max, folds)) + 1
    models = [fit_to(sets, shape, annotation, [fold != k for fold in folds]) for k in range(count)]
    return [
        Views([each.assessment.scored_by(model) for model in models], fold)
        for each, fold in zip(sets, folds, strict=True)
    ]
