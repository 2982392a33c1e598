"""What a score is worth as evidence, by region: its bands' likelihood ratios, and its finds at fixed false alarms."""

from itertools import pairwise
from typing import Any

import numpy as np

from splicevar.core.arrays import Array
from splicevar.scoring.assessment import LISTED
from splicevar.scoring.curves import HARMFUL

BANDS = (0.0, 0.1, 0.2, 0.5, 1.0)
FALSE_ALARM_RATES = (0.001, 0.01)
MAJOR_USAGE = 0.5
"""Regions go by the distance to the nearest site that has this usage."""
STRENGTHS = {"strong": 18.7, "moderate": 4.33, "supporting": 2.08}
"""The odds that each strength of ACMG evidence needs."""
_Z = 1.96


def regions(distance: Array) -> dict[str, Array]:
    return {
        "exonic": distance < 0,
        "intronic 1-2": (distance >= 1) & (distance <= 2),
        "intronic 3-20": (distance >= 3) & (distance <= 20),
        "intronic 21-99": (distance >= 21) & (distance <= 99),
        "deep": distance >= 100,
    }


def likelihood_ratios(labels: Array, scores: Array, distance: Array) -> list[dict[str, Any]]:
    """How much likelier a positive is than a negative to score in each band. Unscored alleles are left out."""
    rows = []
    for region, inside in regions(distance).items():
        positives, negatives = (
            np.histogram(scores[inside & (labels == label) & ~np.isnan(scores)], BANDS)[0] for label in (1, 0)
        )
        if positives.sum() and negatives.sum():
            for band, found, alarms in zip(pairwise(BANDS), positives.tolist(), negatives.tolist(), strict=True):
                ratio, interval = _ratio(found, int(positives.sum()), alarms, int(negatives.sum()))
                rows.append(
                    {
                        "region": region,
                        "band": band,
                        "positives": found,
                        "negatives": alarms,
                        "lr": ratio,
                        "lr_interval": interval,
                        "acmg": _strength(band[0], *interval),
                    }
                )
    return rows


def _strength(least: float, low: float, high: float) -> str | None:
    """What the interval's cautious end supports. The band from 0.1 to 0.2 is never evidence."""
    code, odds = ("PP3", low) if least >= HARMFUL else ("BP4", 1 / high if least < LISTED else 0)
    return next((f"{code} {name}" for name, needed in STRENGTHS.items() if odds >= needed), None)


def _ratio(found: float, positives: float, alarms: float, negatives: float) -> tuple[float, list[float]]:
    """With its 95% interval, from the variance of its logarithm. If a count is 0, each count gets a half."""
    if not found or not alarms:
        found, alarms, positives, negatives = found + 0.5, alarms + 0.5, positives + 1, negatives + 1
    ratio = found / positives / (alarms / negatives)
    spread = np.exp(_Z * np.sqrt(1 / found - 1 / positives + 1 / alarms - 1 / negatives))
    return ratio, [float(ratio / spread), float(ratio * spread)]


def false_alarms(labels: Array, scores: Array, distance: Array) -> list[dict[str, Any]]:
    """Per region, the shares of positives and of harmless variants that pass each threshold.

    An unscored positive is a miss. A rate is given only where at least one harmless variant may pass.
    """
    rows = []
    for region, inside in regions(distance).items():
        positives = np.nan_to_num(scores[inside & (labels == 1)])
        harmless = np.sort(scores[inside & (labels == 0) & ~np.isnan(scores)])[::-1]
        if not len(positives) or not len(harmless):
            continue
        fixed = {
            str(rate): float(np.mean(positives > harmless[int(rate * len(harmless))]))
            for rate in FALSE_ALARM_RATES
            if rate * len(harmless) >= 1
        }
        passing = {
            str(least): {
                "sensitivity": float(np.mean(positives >= least)),
                "false_alarms": float(np.mean(harmless >= least)),
            }
            for least in BANDS[1:-1]
        }
        rows.append(
            {
                "region": region,
                "positives": len(positives),
                "harmless": len(harmless),
                "sensitivity_at": fixed,
                "at_or_above": passing,
            }
        )
    return rows
