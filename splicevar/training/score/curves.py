"""Fit SPLICEVAR_SCORE to labelled variants."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from splicevar.core.arrays import Array, group_max, sigmoid
from splicevar.scoring.events import SCORED

EVENTS = [event.name for event in SCORED]
_DROP, _STRENGTH = (-8, -1, 0, 0.5, 1, 2, 4, 8, 30), (-4, -2, 0, 2, 4, 8)
Knots = dict[str, tuple[float, ...]]
KNOTS: dict[str, Knots] = {
    "loss": {
        "drop": _DROP,
        "core_drop": _DROP,
        "exon_drop": _DROP,
        "alt": _STRENGTH[::-1],
        "partner": (8, 4, 2, 0, -2),
        "usage": (0.05, 0.12, 0.25, 0.5, 1),
        "distance": (100, 30, 10, 3, 1),
        "acceptor": (0, 1),
    },
    "shift": {
        "margin": (-12, -8, -4, 0, 4, 10),
        "alt": _STRENGTH,
        "core_alt": _STRENGTH,
        "rise": (0, 1, 2, 4),
        "distance": (1000, 500, 150, 50, 0),
    },
    "pseudoexon": {"alt": _STRENGTH, "core_alt": _STRENGTH, "rise": (0, 1, 2, 4), "partner": (-8, *_STRENGTH)},
}
"""Each curve can only rise from one knot to the next, so one with falling knots falls as its feature grows."""
LEAST_RISES = {"usage": (0.7, 0.7, 0.35, 0), "margin": (1, 1, 1, 0.5, 0), "rise": (1.5, 1, 0.5)}
"""What the fit is told, since labelled sets have few harmless variants to show it: a rarely used site matters less,
and so does a new site that is much weaker than its rival, or hardly stronger than it was."""
SMOOTHING = 3.0
"""The penalty on a curve's bends, in units of one variant's log-likelihood."""
SHRINKAGE = 0.5
OFFSET_PENALTY = 30.0
"""On each set's own intercept, beyond its share of positives. Left free, it makes the scale drift between fits."""
SOFTNESS = 0.3
"""While fitting, the worst event is a soft maximum at this temperature, so that runners-up get a gradient."""
BACKGROUND = -4.0
"""The log-odds of an allele with no event, while fitting: labelled sets hold effects that no feature here explains."""
CAUTION = 1.8
"""The fit gives log-likelihood ratios. This is taken off, as most variants that users score are harmless."""


@dataclass(frozen=True)
class Examples:
    """The events of labelled alleles."""

    labels: Array
    sets: Array
    owners: Array
    """The allele of each event. The next two have the events' rows too."""
    events: Array
    features: Array
    window: int

    @property
    def knots(self) -> dict[str, Knots]:
        """At ±20 the strength of the exon's other end is too noisy to help."""
        return KNOTS | {
            "loss": {name: knots for name, knots in KNOTS["loss"].items() if self.window > 20 or name != "partner"}
        }


def fit_score(examples: Examples, used: Array) -> dict[str, dict[str, Any]]:
    """Each event's curves, from the alleles where `used`. Every set counts as much, and has its own intercept."""
    from scipy.optimize import Bounds, minimize

    labels, sets, knots = examples.labels[used], examples.sets[used], examples.knots
    negatives, positives = (np.bincount(sets, labels == label, examples.sets.max() + 1) + 1 for label in (0, 1))
    rarer = np.minimum(negatives, positives)
    weights, prevalence = (rarer.mean() / rarer)[sets], np.log(positives / negatives)[sets]

    kept = [used[examples.owners] & (examples.events == event) for event in SCORED]
    owner = (np.cumsum(used) - 1)[np.concatenate([examples.owners[rows] for rows in kept])]
    designs = [
        np.hstack([_ramps(knots[event], examples.features[rows]), _blindness(event, examples, rows)])
        for event, rows in zip(EVENTS, kept, strict=True)
    ]
    splits = np.cumsum([design.shape[1] for design in designs])
    penalty = _penalty(knots, len(rarer))

    def loss(parameters: Array) -> tuple[float, Array]:
        *rises, intercepts = np.split(parameters, splits)
        events = np.concatenate([design @ rise for design, rise in zip(designs, rises, strict=True)])
        top = group_max(owner, events, len(labels), BACKGROUND).clip(BACKGROUND)
        shares = np.exp((events - top[owner]) / SOFTNESS)
        totals = np.bincount(owner, shares, len(labels)) + np.exp((BACKGROUND - top) / SOFTNESS)
        log_odds = top + SOFTNESS * np.log(totals) + prevalence + intercepts[sets]
        errors = weights * (sigmoid(log_odds) - labels)
        pulls = np.split((errors / totals)[owner] * shares, np.cumsum([len(design) for design in designs])[:-1])
        gradient = np.concatenate(
            [
                *(pull @ design for pull, design in zip(pulls, designs, strict=True)),
                np.bincount(sets, errors, len(rarer)),
            ]
        )
        value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds)
        return value + parameters @ penalty @ parameters / 2, gradient + penalty @ parameters

    least = [_least(knots[event], design.shape[1]) for event, design in zip(EVENTS, designs, strict=True)]
    lower = np.concatenate([*least, np.full(len(rarer), -np.inf)])
    guesses = (_first_guess(event, knots[event], design) for event, design in zip(EVENTS, designs, strict=True))
    start, bounds = np.concatenate([*guesses, np.zeros(len(rarer))]).clip(lower), Bounds(lower, np.inf)
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7, "maxcor": 40}).x
    return {event: _curves(knots[event], rises) for event, rises in zip(EVENTS, np.split(fitted, splits), strict=False)}


def _ramps(curves: Knots, features: Array) -> Array:
    """A column of ones, then for each stretch between two knots how much of it each event has climbed."""
    columns = [np.ones((len(features), 1))]
    for name, knots in curves.items():
        columns.append(((features[name][:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1))
    return np.hstack(columns)


def _least(curves: Knots, columns: int) -> Array:
    rises = [rise for name, knots in curves.items() for rise in LEAST_RISES.get(name, [0] * (len(knots) - 1))]
    return np.array([-np.inf, *rises, *[0] * (columns - 1 - len(rises))])


def _first_guess(event: str, curves: Knots, design: Array) -> Array:
    """High enough that each kind of event wins for some alleles: one that never wins would never be fitted."""
    rises = sum(len(knots) - 1 for knots in curves.values())
    guess = np.zeros(design.shape[1])
    guess[1 : rises + 1] = 0.5
    guess[0] = -0.5 * rises * (0.5 if event == "loss" else 0.4)
    return guess


def _blindness(event: str, examples: Examples, rows: Array) -> Array:
    """A column per set by which it may discount new sites. A reporter of exon inclusion does not see a moved junction,
    and must not teach the score that this is harmless.
    """
    return -np.eye(examples.sets.max() + 1)[examples.sets[examples.owners[rows]]] * (event == "shift")


def _penalty(events: dict[str, Knots], sets: int) -> Array:
    """The matrix of a quadratic penalty on the rises, and on differences between neighbouring ones."""
    from scipy.linalg import block_diag

    blocks = []
    for curves in events.values():
        blocks.append(np.zeros((1, 1)))
        for knots in curves.values():
            bends = np.diff(np.eye(len(knots) - 1), axis=0)
            blocks.append(SMOOTHING * bends.T @ bends + SHRINKAGE * np.eye(len(knots) - 1))
        blocks.append(SHRINKAGE * np.eye(sets))
    return np.asarray(block_diag(*blocks, OFFSET_PENALTY * np.eye(sets)))


def _curves(curves: Knots, parameters: Array) -> dict[str, Any]:
    fitted, at = {}, 1
    for name, knots in curves.items():
        heights = np.cumsum([0, *parameters[at : at + len(knots) - 1]])
        fitted[name] = sorted([knot, round(height, 3)] for knot, height in zip(knots, heights.tolist(), strict=True))
        at += len(knots) - 1
    return {"bias": round(float(parameters[0]) - CAUTION, 3), "curves": fitted}
