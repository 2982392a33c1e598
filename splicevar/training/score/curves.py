"""Fit the curves of SPLICEVAR_SCORE to labelled variants."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from splicevar.core.arrays import Array, group_max, sigmoid
from splicevar.scoring.events import SCORED, Event
from splicevar.training.score.knots import Knots, Shape

SMOOTHING = 6.0
"""The penalty on a curve's bends, in units of one variant's log-likelihood."""
SHRINKAGE = 2.0
OFFSET_PENALTY = 30.0
"""On each set's own intercept, beyond its share of positives. Left free, it makes the scale drift between fits."""
SOFTNESS = 0.3
"""While fitting, the worst event is a soft maximum at this temperature, so that runners-up get a gradient."""
BACKGROUND = -3.0
"""The log-odds of an allele with no event, while fitting: labelled sets hold effects that no feature here explains."""
HARMLESS_WEIGHT = 20_000
"""All the presumed-harmless variants together count as this many labelled ones."""
CAUTION = 1.8
"""The fit gives log-likelihood ratios. This is taken off, as most variants that users score are harmless."""
CAUTION_WITH_HARMLESS = {Event.loss: 1.1, Event.shift: 0.8, Event.pseudoexon: 0.4, Event.latent: -0.7}
"""Presumed-harmless variants have already pressed the scale down, and most where they are commonest: in introns."""


@dataclass(frozen=True)
class Examples:
    """The events of labelled alleles."""

    labels: Array
    sets: Array
    harmless: Array
    """Per set, whether its variants are only presumed harmless."""
    owners: Array
    """The allele of each event. The next two have the events' rows too."""
    events: Array
    features: Array


def fit_score(examples: Examples, shape: Shape, used: Array) -> dict[str, dict[str, Any]]:
    """Each event's curves, from the alleles where `used`."""
    from scipy.optimize import Bounds, minimize

    labels, sets = examples.labels[used], examples.sets[used]
    weights, prevalence, has_intercept = balance(labels, sets, examples.harmless)
    kept = [used[examples.owners] & (examples.events == event) for event in SCORED]
    owner = (np.cumsum(used) - 1)[np.concatenate([examples.owners[rows] for rows in kept])]
    designs = [
        np.hstack([_ramps(shape.knots[event.name], examples.features[rows]), _blindness(event, examples, rows)])
        for event, rows in zip(SCORED, kept, strict=True)
    ]
    splits, penalty = np.cumsum([design.shape[1] for design in designs]), _penalty(shape, len(has_intercept))

    def loss(parameters: Array) -> tuple[float, Array]:
        *rises, intercepts = np.split(parameters, splits)
        events = np.concatenate([design @ rise for design, rise in zip(designs, rises, strict=True)])
        top = group_max(owner, events, len(labels), BACKGROUND).clip(BACKGROUND)
        shares = np.exp((events - top[owner]) / SOFTNESS)
        totals = np.bincount(owner, shares, len(labels)) + np.exp((BACKGROUND - top) / SOFTNESS)
        log_odds = top + SOFTNESS * np.log(totals) + (prevalence + intercepts * has_intercept)[sets]
        errors = weights[sets] * (sigmoid(log_odds) - labels)
        pulls = np.split((errors / totals)[owner] * shares, np.cumsum([len(design) for design in designs])[:-1])
        of_curves = (pull @ design for pull, design in zip(pulls, designs, strict=True))
        gradient = np.concatenate([*of_curves, np.bincount(sets, errors, len(weights)) * has_intercept])
        value = weights[sets] @ (np.logaddexp(0, log_odds) - labels * log_odds)
        return value + parameters @ penalty @ parameters / 2, gradient + penalty @ parameters

    least = [_least(shape, event, len(weights)) for event in SCORED]
    start = np.concatenate([*map(_first_guess, designs, least, [len(weights)] * len(SCORED)), np.zeros(len(weights))])
    bounds = Bounds(np.concatenate([*least, np.full(len(weights), -np.inf)]), np.inf)
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7, "maxcor": 40}).x
    return {
        event.name: _curves(
            shape.knots[event.name], rises, CAUTION_WITH_HARMLESS[event] if examples.harmless.any() else CAUTION
        )
        for event, rises in zip(SCORED, np.split(fitted, splits), strict=False)
    }


def fit_latent(labels: Array, features: Array, weights: Array, knots: Knots) -> dict[str, Any]:
    """Curves for the alleles in which no event was found: a logistic regression whose curves can only rise."""
    from scipy.optimize import Bounds, minimize

    design = _ramps(knots, features)
    penalty = _curve_penalty(knots)

    def loss(parameters: Array) -> tuple[float, Array]:
        log_odds = design @ parameters
        value = weights @ (np.logaddexp(0, log_odds) - labels * log_odds) + parameters @ penalty @ parameters / 2
        return value, weights * (sigmoid(log_odds) - labels) @ design + penalty @ parameters

    least = np.append(-20, np.zeros(design.shape[1] - 1))
    fitted = minimize(loss, least / 4, jac=True, method="L-BFGS-B", bounds=Bounds(least, np.inf)).x
    return _curves(knots, fitted, CAUTION_WITH_HARMLESS[Event.latent])


def balance(labels: Array, sets: Array, harmless: Array) -> tuple[Array, Array, Array]:
    """Per set: a variant's weight, the log-odds of being positive, and whether it has an intercept of its own.

    Every set with both classes counts as much, whatever its size. One of a single class has no prevalence to go by.
    """
    negatives, positives = (np.bincount(sets, labels == label, len(harmless)) for label in (0, 1))
    rarer, mixed = np.minimum(negatives, positives) + 1, (negatives > 0) & (positives > 0)
    presumed = HARMLESS_WEIGHT / max(negatives[harmless].sum(), HARMLESS_WEIGHT)
    weights = np.select([harmless, mixed], [presumed, rarer[mixed].sum() / max(mixed.sum(), 1) / rarer], 1)
    return weights, np.log((positives + 1) / (negatives + 1)) * mixed, ~harmless


def _ramps(curves: Knots, features: Array) -> Array:
    """A column of ones, then for each stretch between two knots how much of it each event has climbed."""
    columns = [np.ones((len(features), 1))]
    for name, knots in curves.items():
        columns.append(((features[name][:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1))
    return np.hstack(columns)


def _least(shape: Shape, event: Event, sets: int) -> Array:
    curves = shape.knots[event.name].items()
    rises = [rise for name, knots in curves for rise in shape.least_rises.get(name, [0] * (len(knots) - 1))]
    return np.array([-np.inf, *rises, *[0] * sets])


def _first_guess(design: Array, least: Array, sets: int) -> Array:
    """High enough that each kind of event wins for some alleles: one that never wins would never be fitted."""
    guess = np.concatenate([[0], least[1:-sets].clip(0.3), np.zeros(sets)])
    guess[0] = -np.quantile(design @ guess, 0.97) if len(design) else -guess.sum() / 2
    return guess


def _blindness(event: Event, examples: Examples, rows: Array) -> Array:
    """A column per labelled set by which it may discount new sites. A reporter of exon inclusion does not see a moved
    junction, and must not teach the score that this is harmless.
    """
    return -np.diag(~examples.harmless * 1.0)[examples.sets[examples.owners[rows]]] * (event == Event.shift)


def _penalty(shape: Shape, sets: int) -> Array:
    """The matrix of a quadratic penalty on the rises, and on differences between neighbouring ones."""
    from scipy.linalg import block_diag

    blocks = [
        block for event in SCORED for block in (_curve_penalty(shape.knots[event.name]), SHRINKAGE * np.eye(sets))
    ]
    return np.asarray(block_diag(*blocks, OFFSET_PENALTY * np.eye(sets)))


def _curve_penalty(curves: Knots) -> Array:
    from scipy.linalg import block_diag

    bends = [np.diff(np.eye(len(knots) - 1), axis=0) for knots in curves.values()]
    return np.asarray(block_diag(0, *(SMOOTHING * each.T @ each + SHRINKAGE * np.eye(each.shape[1]) for each in bends)))


def _curves(curves: Knots, parameters: Array, caution: float) -> dict[str, Any]:
    fitted, at = {}, 1
    for name, knots in curves.items():
        heights = np.cumsum([0, *parameters[at : at + len(knots) - 1]])
        fitted[name] = sorted([knot, round(height, 3)] for knot, height in zip(knots, heights.tolist(), strict=True))
        at += len(knots) - 1
    return {"bias": round(float(parameters[0]) - caution, 3), "curves": fitted}
