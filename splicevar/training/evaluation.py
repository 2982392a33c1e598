"""Accuracy of scores on labelled variants, overall and by distance from the junction."""

from typing import Any

import numpy as np

from splicevar.arrays import Array
from splicevar.errors import VcfError
from splicevar.scoring.score import LOWEST
from splicevar.scoring.scorer import Scorer
from splicevar.training.folds import held_out_contigs
from splicevar.training.labelled import Labelled, distances
from splicevar.training.metrics import Ranking
from splicevar.training.score_data import examples_of, out_of_fold, plain_drop
from splicevar.vcf.fields import SCORE

OURS, PLAIN = "splicevar", "plain drop"
THRESHOLDS = (0.1, 0.2, 0.5, 0.8)


def strata(distance: Array) -> dict[str, Array]:
    return {
        "all": np.ones(len(distance), bool),
        "over 2 nt": abs(distance) > 2,
        "exonic": distance < 0,
        "intronic 1-2": (distance >= 1) & (distance <= 2),
        "intronic 3-20": (distance >= 3) & (distance <= 20),
        "intronic 21-199": (distance >= 21) & (distance <= 199),
        "beyond 199": distance > 199,
    }


def evaluate_sets(
    scorer: Scorer, sets: list[Labelled], contigs: tuple[str, ...] | None, refit: bool, resamples: int, seed: int
) -> tuple[dict[str, Any], dict[str, dict[str, Ranking]]]:
    """Per set, its figures and each tool's ranking: ours as written to a VCF, the plain drop, and the file's others."""
    examples = examples_of(scorer, sets)
    fitted, drop = out_of_fold(examples, sets)[0] if refit else None, plain_drop(examples)
    wanted = [scorer.reference.genome.contigs.find(name) for name in held_out_contigs(scorer.reference, contigs)]
    report, rankings = {}, {}
    for index, each in enumerate(sets):
        own, ours = examples.sets == index, scorer.score(each.alleles).score
        if fitted is not None:
            ours = np.where(np.isnan(ours), np.nan, fitted[own].clip(LOWEST))
        scores = {OURS: ours.round(SCORE.digits), PLAIN: drop[own]} | each.others
        rows = np.isin(each.alleles.contig, wanted) if contigs else np.ones(len(ours), bool)
        if not rows.any():
            raise VcfError(f"{each.name} has no labelled variant on those contigs")
        report[each.name] = _figures(scorer, each, scores, rows, resamples, seed)
        rankings[each.name] = {tool: _ranking(each.labels[rows], values[rows]) for tool, values in scores.items()}
    return report, rankings


def _figures(
    scorer: Scorer, labelled: Labelled, scores: dict[str, Array], rows: Array, resamples: int, seed: int
) -> dict[str, Any]:
    """Intervals are 95%, over resampled variants."""
    report: dict[str, Any] = {"unlabelled": labelled.unlabelled, "strata": {}}
    for name, inside in strata(distances(labelled.alleles, scorer.reference)).items():
        labels = labelled.labels[inside & rows]
        tools = (
            {tool: _measure(labels, values[inside & rows], resamples, seed) for tool, values in scores.items()}
            if len(set(labels)) == 2
            else {}
        )
        report["strata"][name] = {"variants": len(labels), "positives": int(labels.sum()), "scores": tools}
    labels, ours = labelled.labels[rows] == 1, scores[OURS][rows]
    report["thresholds"] = [
        _at_threshold(labels, ours >= threshold) | {"threshold": threshold} for threshold in THRESHOLDS
    ]
    return report


def _ranking(labels: Array, scores: Array) -> Ranking:
    """An unscored allele ranks lowest."""
    return Ranking(labels, np.where(np.isnan(scores), -np.inf, scores))


def _measure(labels: Array, scores: Array, resamples: int, seed: int) -> dict[str, Any]:
    ranking, rng, count = _ranking(labels, scores), np.random.default_rng(seed), len(labels)
    drawn = np.array(
        [ranking.areas(np.bincount(rng.integers(0, count, count), minlength=count)) for _ in range(resamples)]
    )
    drawn = np.vstack([drawn[~np.isnan(drawn[:, 0])], ranking.areas()])
    intervals = np.quantile(drawn, [0.025, 0.975], axis=0).T.tolist()
    ap, auroc = ranking.areas()
    return {
        "ap": ap,
        "ap_interval": intervals[0],
        "auroc": auroc,
        "auroc_interval": intervals[1],
        "coverage": float(np.mean(~np.isnan(scores))),
    }


def _at_threshold(labels: Array, called: Array) -> dict[str, float | None]:
    def ratio(above: float, below: float) -> float | None:
        return float(above / below) if below else None

    sensitivity = (called & labels).sum() / max(labels.sum(), 1)
    specificity = (~called & ~labels).sum() / max((~labels).sum(), 1)
    return {
        "sensitivity": float(sensitivity),
        "specificity": float(specificity),
        "lr_positive": ratio(sensitivity, 1 - specificity),
        "lr_negative": ratio(1 - sensitivity, specificity),
    }
