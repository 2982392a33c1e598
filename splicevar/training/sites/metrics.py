"""How well site models find real sites, and whether they notice a broken GT or AG."""

from collections.abc import Callable
from itertools import product

import numpy as np

from splicevar.core.arrays import Array, sigmoid
from splicevar.evaluation.metrics import classifier_metrics
from splicevar.genome.reference import Reference
from splicevar.genome.windows import CORE, DONOR, KINDS, A, C, core_columns, has_core
from splicevar.models.engine import SiteEngine
from splicevar.training.folds import HELD_OUT, held_out_contigs, hold_out
from splicevar.training.sites.data import SiteData

LogOdds = Callable[[Array, Array], Array]
"""(kinds, windows) to log-odds."""
TEST_SEED = 0


def measure_contigs(engine: SiteEngine, reference: Reference, names: tuple[str, ...] | None) -> dict[str, float]:
    folds = hold_out(reference.genome.contigs, held_out_contigs(reference, names))
    return measure_sites(
        engine.log_odds, SiteData(reference.genome, reference.annotation, engine.half, folds, TEST_SEED), HELD_OUT
    )


def measure_sites(
    log_odds: LogOdds, data: SiteData, fold: int, ratio: float = 7, most: int | None = None
) -> dict[str, float]:
    """On the fold's sites, at most `most` of each kind, against `ratio` random GT or AG decoys each."""
    metrics: dict[str, float] = {}
    for kind, name in enumerate(KINDS):
        examples = data.plain_examples(kind, [fold], ratio, TEST_SEED, most)
        sites = examples.windows[examples.labels == 1]
        if not len(sites):
            continue

        def probability(windows: Array, kind: int = kind) -> Array:
            return sigmoid(log_odds(np.full(len(windows), kind), windows))

        found = classifier_metrics(examples.labels, probability(examples.windows)) | {"sites": len(sites)}
        found |= _broken_cores(probability, sites[has_core(sites, np.full(len(sites), kind))], kind)
        metrics |= {f"{name}_{metric}": value for metric, value in found.items()}
    return metrics


def _broken_cores(probability: Callable[[Array], Array], sites: Array, kind: int) -> dict[str, float]:
    """The share of SNVs in the core that leave P(alt) below 0.1. +2T>C is left out: GC is a working donor."""
    columns = core_columns(np.array([kind]), sites.shape[1] // 2)[0]
    broken = {}
    for place, base in product(range(2), range(4)):
        if base != CORE[kind, place] and (kind, place, base) != (DONOR, 1, C):
            mutated = sites.copy()
            mutated[:, columns[place]] = base
            broken[place, base] = probability(mutated)
    metrics = {"core_snvs_below_0.1": float(np.mean(np.concatenate(list(broken.values())) < 0.1))}
    if kind == DONOR:
        metrics["+1G>A_below_0.1"] = float(np.mean(broken[0, A] < 0.1))
        metrics["+1G>A_median_delta"] = float(np.median(probability(sites) - broken[0, A]))
    return metrics
