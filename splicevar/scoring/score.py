"""SPLICEVAR_SCORE: each event's log-odds are a bias plus one monotone curve per feature, and the worst event wins."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from splicevar.arrays import Array, sigmoid
from splicevar.errors import ModelError
from splicevar.files import replacing
from splicevar.models.weights import FORMAT, check_format

EVENTS = ("loss", "shift", "pseudoexon")
LOWEST = 0.0001
"""The score of an allele that was assessed and does nothing; never 0."""
HARMFUL = 0.2
"""From this score on, a detail entry's consequence names a loss or a gain."""
MAJOR = 0.5
BROKEN = 0.6
"""The least score for breaking or deleting a site whose `usage` is at least `MAJOR`, however weak the site looks."""


@dataclass(frozen=True)
class ScoreModel:
    events: dict[str, dict[str, Any]]
    """Per event: `bias`, and `curves`, each a list of [feature value, log-odds] that is flat past its ends."""
    record: dict[str, Any]

    @classmethod
    def load(cls, path: Path) -> "ScoreModel":
        try:
            record = json.loads(path.read_text("utf-8-sig"))
            check_format(path, record)
            events = record.pop("events")
            for event in EVENTS:
                for points in events[event]["curves"].values():
                    x, y = np.array(points, float).T
                    if not (np.diff(x) > 0).all() or not np.isfinite(y + events[event]["bias"]).all():
                        raise ValueError(f"a curve of '{event}' is out of order or not finite")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is not a splicevar score model, or is damaged: {error}") from error
        return cls(events, record)

    def save(self, path: Path) -> None:
        text = json.dumps({"format": FORMAT, **self.record, "events": self.events}, indent=1)
        with replacing(path) as draft:
            draft.write_text(re.sub(r"\[\s+(-?[\d.]+),\s+(-?[\d.]+)\s+\]", r"[\1, \2]", text) + "\n")

    def score(self, event: str, features: dict[str, Array]) -> Array:
        model = self.events[event]
        if unknown := model["curves"].keys() - features.keys():
            raise ModelError(f"the score model uses {', '.join(unknown)}, which this splicevar lacks; upgrade it")
        log_odds = np.full(len(features["alt"]), float(model["bias"]))
        for name, points in model["curves"].items():
            log_odds += np.interp(features[name], *np.transpose(points))
        if not np.isfinite(log_odds).all():
            raise ModelError("the score model gave a number that is not finite; it is damaged")
        scores = sigmoid(log_odds).clip(LOWEST)
        if event == "loss":
            scores = np.where((features["broken"] > 0) & (features["usage"] >= MAJOR), scores.clip(BROKEN), scores)
        return scores
