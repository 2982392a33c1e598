"""The splice-CNN paper's classical models, with scikit-learn's defaults. They are for comparison and are not stored."""

from typing import Any

import numpy as np

from splicevar.core.arrays import Array
from splicevar.genome.windows import KINDS, one_hot
from splicevar.training.sites.data import SiteData
from splicevar.training.sites.metrics import LogOdds

BASELINES = ("SVM", "RF")
DEFAULT_EXAMPLES = 20_000
"""An SVM's training time grows with the square of this."""


def fit_baseline(name: str, data: SiteData, folds: list[int], ratio: float, examples: int | None, seed: int) -> LogOdds:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.svm import SVC

    def flat(windows: Array) -> Array:
        return one_hot(windows).reshape(len(windows), -1)

    models: list[Any] = []
    for kind in range(len(KINDS)):
        drawn = data.plain_examples(kind, folds, ratio, seed, int((examples or DEFAULT_EXAMPLES) / 2 / (1 + ratio)))
        model = SVC() if name == "SVM" else RandomForestClassifier(random_state=seed)
        models.append(model.fit(flat(drawn.windows), drawn.labels))

    def log_odds(kinds: Array, windows: Array) -> Array:
        model = models[kinds[0]]
        if name == "SVM":
            return np.asarray(model.decision_function(flat(windows)))
        probability = model.predict_proba(flat(windows))[:, 1].clip(1e-3, 1 - 1e-3)
        return np.log(probability / (1 - probability))

    return log_odds
