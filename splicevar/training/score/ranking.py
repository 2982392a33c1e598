"""Fit the weights that rank outcomes: a softmax over each allele's candidates, to those that were seen in RNA."""

import numpy as np
from scipy.optimize import minimize

from splicevar.core.arrays import Array
from splicevar.evaluation.labelled import Assessed
from splicevar.genome.annotation import Annotation
from splicevar.outcomes.candidates import FEATURES, Form
from splicevar.outcomes.ranking import possible, shares
from splicevar.outcomes.rnas import Splicer
from splicevar.scoring.curves import ScoreModel

PRIOR = {
    "skip_score": 0.5,
    "retention": -2.2,
    "retention_length": -0.5,
    "site_strength": 0.4,
    "site_loss": 0.5,
    "site_moved": 2.0,
    "pseudoexon": 2.0,
    "pseudoexon_score": 0.5,
    "pseudoexon_strength": 0.8,
}
"""Where the weights stay if the variants say nothing of them. An intron of 1 kb is retained a ninth as often as its
exon is skipped, and a shorter one more often.
"""
PULL = 3.0
LEAST_VARIANTS = 30


def fit_ranking(sets: list[Assessed], model: ScoreModel, annotation: Annotation, used: list[Array]) -> dict[str, float]:
    """Empty if too few of the `used` alleles have a seen outcome among their candidates."""
    retention_seen = any((each.observed.form == Form.retention).any() for each in sets)
    parts, count = [], 0
    for each, rows in zip(sets, used, strict=True):
        if len(each.observed):
            outcomes = possible(Splicer(each.assessment.scored_by(model), annotation))
            # Many assays cannot see a retained intron. Sets that report none say nothing against it.
            outcomes = outcomes[
                rows[outcomes.splicings.allele] & (retention_seen | (outcomes.splicings.form != Form.retention))
            ]
            seen, subject = each.observed.match(outcomes), outcomes.splicings.subject
            kept = np.isin(subject, subject[seen])
            subjects, group = np.unique(subject[kept], return_inverse=True)
            parts.append((outcomes.splicings.features[kept], group + count, seen[kept]))
            count += len(subjects)
    if count < LEAST_VARIANTS:
        return {}
    features, group, seen = map(np.concatenate, zip(*parts, strict=True))
    prior = np.array([PRIOR.get(name, 0.0) for name in FEATURES])

    def loss(weights: Array) -> tuple[float, Array]:
        share = shares(features, group, weights).clip(1e-12)
        right = np.bincount(group, share * seen)
        slope = (share - share * seen / right[group]) @ features
        return -np.log(right).sum() + PULL * ((weights - prior) ** 2).sum() / 2, slope + PULL * (weights - prior)

    return dict(zip(FEATURES, minimize(loss, prior, jac=True, method="L-BFGS-B").x.round(3).tolist(), strict=True))
