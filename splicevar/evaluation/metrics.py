"""Measures of a binary classifier."""

import numpy as np

from splicevar.core.arrays import Array


class Ranking:
    """Labels in order of falling score. Sorting once makes a thousand bootstrap samples cheap."""

    def __init__(self, labels: Array, scores: Array) -> None:
        self._order = np.argsort(-scores, kind="stable")
        self._labels = labels[self._order].astype(bool)
        ranked = scores[self._order]
        self._steps = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True)[: len(ranked)])

    def counts(self, weights: Array | None = None) -> tuple[Array, Array]:
        """True and false positives at each distinct score."""
        weights = np.ones(len(self._order)) if weights is None else weights[self._order]
        return np.cumsum(weights * self._labels)[self._steps], np.cumsum(weights * ~self._labels)[self._steps]

    def areas(self, weights: Array | None = None) -> tuple[float, float]:
        """Average precision and AUROC; NaN unless there are both classes. Tied scores count as one threshold."""
        true, false = self.counts(weights)
        if not len(true) or not true[-1] or not false[-1]:
            return np.nan, np.nan
        precision = true / np.maximum(true + false, 1e-12)
        roc = np.trapezoid(np.append(0, true), np.append(0, false)) / (true[-1] * false[-1])
        return float(np.diff(true, prepend=0) @ precision / true[-1]), float(roc)


def classifier_metrics(labels: Array, probabilities: Array) -> dict[str, float]:
    """Areas under both curves, and the calls at a probability of 0.5."""
    auprc, auroc = Ranking(labels, probabilities).areas()
    tn, fp, fn, tp = np.bincount(2 * labels.astype(int) + (probabilities > 0.5), minlength=4).astype(float)
    spread = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return {
        "auprc": auprc,
        "auroc": auroc,
        "precision": float(tp / max(tp + fp, 1)),
        "recall": float(tp / max(tp + fn, 1)),
        "mcc": float((tp * tn - fp * fn) / max(spread, 1)),
    }


def mean_metrics(runs: list[dict[str, float]]) -> dict[str, float]:
    """Each metric's mean over cross-validation folds, and its standard error under `name_se`."""
    means = {}
    for name in runs[0]:
        values = np.array([run[name] for run in runs if np.isfinite(run[name])])
        means[name] = float(values.mean()) if len(values) else np.nan
        if len(values) > 1:
            means[f"{name}_se"] = float(values.std(ddof=1) / np.sqrt(len(values)))
    return means
