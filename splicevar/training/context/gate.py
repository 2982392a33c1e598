"""Fit the gate to the context model: on what the model says of random SNVs in the training genes."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, find_sorted, sigmoid
from splicevar.core.texts import Texts
from splicevar.genome.windows import ACCEPTOR, DONOR, KINDS, N, one_hot
from splicevar.models.context import ANY, MOTIF, MOTIFS, SITE_HIDDEN, SITE_SPAN, STEP, WIDTH, Scored
from splicevar.models.cpu.context import CpuContext
from splicevar.models.cpu.gate import EXON_REACH, Gate, dormant_exons
from splicevar.training.context.data import UNSCORED, Tape

INSIDE, SNVS = 512, 24
"""Each stretch has this many bases to change, and gets this many SNVs anywhere and as many in its best dormant exon."""
DECIDING = -4.0
"""The fit attends to sites from about these log-odds up; the gate turns the others away however wrong it is."""
RIDGE = 3.0


@dataclass(frozen=True)
class ChangedSites(Columns):
    kind: Array
    before: Array
    """The hidden layer of the site's encoder; `after` is that with the SNV."""
    after: Array
    trunk: Array
    """The reference's."""
    new: Array
    log_odds: Array
    rise: Array


@dataclass(frozen=True)
class ChangedExons(Columns):
    motifs: Array
    """The change in the sum of each motif."""
    level: Array
    rise: Array


def fit_gate(engine: CpuContext, tape: Tape, stretches: int, seed: int) -> dict[str, Array]:
    rng, length = np.random.default_rng(seed), INSIDE + 2 * Gate.margin
    starts = rng.integers(0, len(tape.codes) - length, stretches)
    parts = [_sample(engine, tape.codes[start : start + length] % UNSCORED, rng) for start in starts]
    sites, exons = (
        ChangedSites.concatenate([part[0] for part in parts]),
        ChangedExons.concatenate([part[1] for part in parts]),
    )
    levels, rises = np.zeros((len(KINDS), SITE_HIDDEN + WIDTH + 2)), np.zeros((len(KINDS), SITE_HIDDEN))
    for kind in range(len(KINDS)):
        own = sites[sites.kind == kind]
        design = np.column_stack([own.after, own.trunk, own.new, np.ones(len(own), np.float32)])
        levels[kind], weights = _logistic(design, own.log_odds), _attention(own.log_odds)
        rises[kind] = _least_squares(own.after - own.before, own.rise, weights * ~own.new)
    level, nodes, new, bias = np.split(levels, np.cumsum([SITE_HIDDEN, WIDTH, 1]), 1)
    centre = nodes @ sites.trunk.mean(0)  # A track has room only for log-odds near 0.
    biases = bias + centre[:, None] + new * [0, 1]
    words = np.indices([5] * MOTIF).reshape(MOTIF, -1).T
    enhancers = _layer(engine, "motifs", words) @ _least_squares(exons.motifs, exons.rise, _attention(exons.level))
    found = {
        "level": level,
        "biases": biases,
        "rise": rises,
        "nodes/0": nodes.T,
        "nodes/1": -centre,
        "enhancers": enhancers,
    }
    return {f"gate/{name}": array.astype(np.float32) for name, array in found.items()}


def _attention(log_odds: Array) -> Array:
    return sigmoid(1.5 * (log_odds - DECIDING)) * sigmoid(-log_odds) + 1e-4


def _logistic(design: Array, log_odds: Array) -> Array:
    """A fit that is close around `DECIDING`, and only has to be on the right side far from it."""
    from scipy.optimize import minimize

    targets, mean = sigmoid(log_odds - DECIDING), np.append(design[:, :-1].mean(0), 0).astype(np.float32)
    design = design - mean

    def loss(parameters: Array) -> tuple[float, Array]:
        fitted = (design @ parameters.astype(np.float32)).astype(float)
        value = (np.logaddexp(0, fitted) - targets * fitted).sum() + RIDGE * parameters @ parameters / 2
        return value, (sigmoid(fitted) - targets).astype(np.float32) @ design + RIDGE * parameters

    fitted = minimize(loss, np.zeros(len(mean)), jac=True, method="L-BFGS-B", options={"maxiter": 300}).x
    return np.append(fitted[:-1], fitted[-1] - fitted @ mean + DECIDING)


def _least_squares(design: Array, targets: Array, weights: Array) -> Array:
    weighted = design.T * weights
    return np.linalg.solve(weighted @ design + RIDGE * np.eye(design.shape[1]), weighted @ targets)


def _layer(engine: CpuContext, name: str, bases: Array) -> Array:
    kernel, bias = (engine.weights.arrays[f"{name}/{i}"] for i in range(2))
    return np.maximum(one_hot(bases).reshape(len(bases), len(kernel)) @ kernel + bias, 0)


def _sample(engine: CpuContext, ref: Array, rng: np.random.Generator) -> tuple[ChangedSites, ChangedExons]:
    trunk, known = engine.whole(ref)
    dormant = dormant_exons(known, len(ref)).repeat(STEP)
    inside_exon = rng.choice(np.flatnonzero(dormant == dormant.max()), SNVS * (dormant.max() > DECIDING - 1))
    at = Gate.margin + np.append(rng.integers(0, INSIDE, SNVS), inside_exon)
    at = at[ref[at] != N]
    alts = np.tile(ref, (len(at), 1))
    alts[np.arange(len(at)), at] = (ref[at] + rng.integers(1, 4, len(at))) % 4
    found = engine.compare(Texts.of_rows(ref[None]), Texts.of_rows(alts), 0 * at, 0 * at)[1]
    origin = find_sorted(
        (known.kind.astype(int) << 32) + known.junction, (found.kind.astype(int) << 32) + found.junction
    )
    rise = found.log_odds[:, ANY] - np.append(known.log_odds[:, ANY], np.nan)[origin]
    offset = at[found.row] - found.junction
    reads = (SITE_SPAN[found.kind, 0] <= offset) & (offset < SITE_SPAN[found.kind, 1])
    sites = [
        _sites(engine, ref, alts, trunk, found[own], rise[own], kind)
        for kind in (DONOR, ACCEPTOR)
        for own in [reads & (found.kind == kind)]
    ]
    return ChangedSites.concatenate(sites), _exons(engine, ref, alts, at, found, rise, reads)


def _sites(
    engine: CpuContext, ref: Array, alts: Array, trunk: Array, found: Scored, rise: Array, kind: int
) -> ChangedSites:
    columns = found.junction[:, None] + np.arange(*SITE_SPAN[kind])
    before, after = (
        _layer(engine, f"{KINDS[kind]}_hidden", bases) for bases in (ref[columns], alts[found.row[:, None], columns])
    )
    node, past = found.junction // STEP, (found.junction % STEP / STEP).astype(np.float32)[:, None]
    between = trunk[node] * (1 - past) + trunk[node + 1] * past
    return ChangedSites(found.kind, before, after, between, np.isnan(rise), found.log_odds[:, ANY], np.nan_to_num(rise))


def _exons(
    engine: CpuContext, ref: Array, alts: Array, at: Array, found: Scored, rise: Array, reads: Array
) -> ChangedExons:
    """Of the SNVs between an acceptor and a donor that read neither."""
    beyond = (found.junction - at[found.row]) * np.where(found.kind == DONOR, 1, -1)
    rows = np.flatnonzero((beyond >= 0) & (beyond < STEP * EXON_REACH) & ~np.isnan(rise))
    before = found.log_odds[:, ANY] - rise
    ends = np.append(rows, -1)[best_rows(2 * found.row[rows] + found.kind[rows], before[rows], 2 * len(at))].reshape(
        -1, 2
    )
    snv = np.flatnonzero((ends >= 0).all(1) & ~np.append(reads, True)[ends].any(1))
    columns = at[snv, None, None] + np.arange(1 - MOTIF, 1)[:, None] + np.arange(MOTIF)
    old, new = (
        _layer(engine, "motifs", bases.reshape(-1, MOTIF))
        for bases in (ref[columns], alts[snv[:, None, None], columns])
    )
    return ChangedExons(
        (new - old).reshape(-1, MOTIF, MOTIFS).sum(1), before[ends[snv]].mean(1), rise[ends[snv]].mean(1)
    )
