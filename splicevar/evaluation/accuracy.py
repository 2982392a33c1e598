"""Accuracy of scores on labelled variants, overall and by distance from the junction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, group_max
from splicevar.core.errors import VcfError
from splicevar.evaluation import evidence
from splicevar.evaluation.labelled import Assessed
from splicevar.evaluation.metrics import Ranking
from splicevar.evaluation.outcomes import agreement, observed_ranks
from splicevar.genome.annotation import Sites
from splicevar.genome.junctions import intron_side, offsets
from splicevar.genome.reference import Reference
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.curves import DIGITS

FAR = 10**9
OURS, PLAIN, POOLED = "splicevar", "plain drop", "all labelled sets"
THRESHOLDS = (0.1, 0.2, 0.5, 0.8)


@dataclass(frozen=True)
class Views:
    """A set as several fits of the score see it, and the one that counts for each allele."""

    assessments: list[Assessment]
    fold: Array

    @classmethod
    def of(cls, assessment: Assessment) -> "Views":
        return cls([assessment], np.zeros(len(assessment.alleles), np.int64))

    def each(self, values: Callable[[Assessment], Array]) -> Array:
        return np.choose(self.fold, [values(assessment) for assessment in self.assessments])

    @property
    def score(self) -> Array:
        return self.each(lambda assessment: assessment.score)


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


def distances(assessment: Assessment, sites: Sites) -> Array:
    """From each allele to the nearest of these junctions: negative inside its exon, else positive."""
    edits = assessment.haplotypes.edits
    following, sides = np.searchsorted(sites.junction, edits.start), []
    for site in (sites[(following + step).clip(0, len(sites) - 1)] for step in (0, -1)):
        offset = offsets(edits.start - site.junction, site.junction - edits.end, site.kind, site.strand)
        into_intron = offset * intron_side(site.kind)
        sides.append(np.where(-into_intron > site.exon_length, -into_intron, into_intron))
    allele, found = np.tile(edits.allele, 2), np.concatenate(sides)
    return np.append(found, FAR)[best_rows(allele, -abs(found).astype(float), len(assessment.alleles))]


def plain_drop(assessment: Assessment) -> Array:
    """The baseline that nothing was fitted for: the largest drop in log-odds at an annotated site, or NaN."""
    events = assessment.events[assessment.events.is_loss & ~assessment.events.in_gap]
    return group_max(events.allele, events.ref - events.alt, len(assessment.alleles))


def evaluate_sets(
    reference: Reference, sets: list[Assessed], ours: list[Views], contigs: list[int] | None, resamples: int, seed: int
) -> tuple[dict[str, Any], dict[str, dict[str, Ranking]]]:
    """Per set, its figures and each tool's ranking: ours as written to a VCF, the plain drop, and the file's others.

    The figures of a presumed-harmless set, which comes last, set it against the positives of all the others.
    """
    report, rankings, sites = {}, {}, reference.annotation.sites
    pool: list[Scored] = []
    for each, views in zip(sets, ours, strict=True):
        score = views.score
        scores = {OURS: score.round(DIGITS), PLAIN: plain_drop(each.assessment)} | each.others
        rows = np.isin(each.alleles.contig, contigs) if contigs and not each.harmless else np.ones(len(score), bool)
        if not rows.any():
            raise VcfError(f"{each.name} has no labelled variant on those contigs")
        major = sites[sites.usage >= min(evidence.MAJOR_USAGE, sites.usage.max())]
        found = Scored(each.labels, scores[OURS], distances(each.assessment, major), _identities(each))[rows]
        if each.harmless:
            report[each.name] = _against_harmless(_once(pool), found)
            continue
        pool.append(found)
        report[each.name] = _figures(reference, each, scores, rows, resamples, seed)
        report[each.name]["bands"] = evidence.likelihood_ratios(found.labels, found.scores, found.distance)
        if len(each.observed):
            ranks = views.each(partial(observed_ranks, each.observed, annotation=reference.annotation))
            report[each.name]["outcomes"] = agreement(each.observed[rows[each.observed.allele]], ranks)
        if len(set(found.labels)) == 2:
            rankings[each.name] = {tool: ranking(found.labels, values[rows]) for tool, values in scores.items()}
    if len(pool) > 1:
        every = _once(pool)
        report[POOLED] = {"bands": evidence.likelihood_ratios(every.labels, every.scores, every.distance)}
    return report, rankings


@dataclass(frozen=True)
class Scored(Columns):
    labels: Array
    scores: Array
    distance: Array
    identity: Array


def _identities(labelled: Assessed) -> Array:
    """A text for each allele, the same in all its spellings."""
    alleles, edits = labelled.alleles, labelled.assessment.haplotypes.edits
    found = np.array(list(map(str, zip(alleles.contig, alleles.position, alleles.alt.tolist(), strict=True))), object)
    found[edits.allele] = ""
    np.add.at(
        found,
        edits.allele,
        np.array(list(map(str, zip(edits.start, edits.end, edits.inserted.tolist(), strict=True))), object),
    )
    return found


def _once(sets: list[Scored]) -> Scored:
    """A variant that is in several sets counts once, as a positive if it is one in any."""
    every = Scored.concatenate(sets)
    every = every[np.argsort(-every.labels, kind="stable")]
    return every[np.unique(every.identity, return_index=True)[1]]


def _against_harmless(labelled: Scored, harmless: Scored) -> dict[str, Any]:
    both = Scored.concatenate([labelled[labelled.labels == 1], harmless])
    columns = both.labels, both.scores, both.distance
    return {"false_alarms": evidence.false_alarms(*columns), "bands": evidence.likelihood_ratios(*columns)}


def _figures(
    reference: Reference, labelled: Assessed, scores: dict[str, Array], rows: Array, resamples: int, seed: int
) -> dict[str, Any]:
    """Intervals are 95%, over resampled variants."""
    report: dict[str, Any] = {"unlabelled": labelled.unlabelled, "strata": {}}
    for name, inside in strata(distances(labelled.assessment, reference.annotation.sites)).items():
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


def ranking(labels: Array, scores: Array) -> Ranking:
    """An unscored allele ranks lowest."""
    return Ranking(labels, np.where(np.isnan(scores), -np.inf, scores))


def _measure(labels: Array, scores: Array, resamples: int, seed: int) -> dict[str, Any]:
    ranked, rng, count = ranking(labels, scores), np.random.default_rng(seed), len(labels)
    drawn = np.array(
        [ranked.areas(np.bincount(rng.integers(0, count, count), minlength=count)) for _ in range(resamples)]
    )
    drawn = np.vstack([drawn[~np.isnan(drawn[:, 0])], ranked.areas()])
    intervals = np.quantile(drawn, [0.025, 0.975], axis=0).T.tolist()
    ap, auroc = ranked.areas()
    return {
        "ap": ap,
        "ap_interval": intervals[0],
        "auroc": auroc,
        "auroc_interval": intervals[1],
        "coverage": float(np.mean(~np.isnan(scores))),
    }


def _at_threshold(labels: Array, called: Array) -> dict[str, float | None]:
    """None where a class is missing, or a ratio has no value."""

    def ratio(above: float | None, below: float | None) -> float | None:
        return float(above / below) if above is not None and below else None

    found, missed, alarms, passed = (
        ratio((rows & calls).sum(), rows.sum()) for rows in (labels, ~labels) for calls in (called, ~called)
    )
    return {
        "sensitivity": found,
        "specificity": passed,
        "lr_positive": ratio(found, alarms),
        "lr_negative": ratio(missed, passed),
    }
