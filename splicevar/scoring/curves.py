"""SPLICEVAR_SCORE: each event's log-odds are a bias plus one monotone curve per feature, and the worst event wins."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from splicevar.core.arrays import Array, sigmoid
from splicevar.core.errors import ModelError
from splicevar.core.files import replacing
from splicevar.genome.annotation import IN_USE
from splicevar.models.weights import FORMAT, check_format
from splicevar.scoring.events import CONTEXT_FEATURES, SCORED, Event, Events

DIGITS = 4
LOWEST = 0.0001
"""The score of an allele that was assessed and does nothing; never 0."""
MOST_LATENT = 0.05
"""The most that an allele scores with no event to show for it."""
HARMFUL = 0.2
"""From this score on, a detail entry's consequence names a loss or a gain."""
HIGH = 0.5
BROKEN = 0.6
"""The least score where the RNA cannot be spliced as before at a site in use, however weak the site looks."""
MINOR = (0.4, 0.499)
"""Scores from the first of these to 1 are squeezed to below the second, for the loss of a site that is not in use, and
where an intron is deleted exactly: the models then miss it beside the neighbouring sites, but the RNA is the same."""


@dataclass(frozen=True)
class Cascade:
    """What an allele or a candidate needs to go on from each stage of the search for new sites; mostly log-odds."""

    drop: float = 0.7
    """The context model looks at an allele that CNN_4 sees weaken a site by this, or whose guess passes the gate."""
    gate: float = -4.5
    remoteness: float = 0.3
    """A guess is lowered by this times the logarithm of how many times `FAR` the nearest annotated site lies away."""
    far_gate: float = -3.5
    """From this guess on, it looks for the site's partner as far as a pseudoexon can be long."""
    reach: int = 160
    """How many bases from an edit it may find a new site."""
    context: float = -7.0
    context_rise: float = 0.2
    context_sites: int = 2
    """How many new sites of each kind it keeps."""
    pair: float = -7.0
    """CNN_4 judges a partner if the logarithms of both sites' rises in probability add up to this."""

    motif: float = -1.5
    """From here on, the stages of the search without a context model."""
    motif_rise: float = 0.5
    core: float = -4.0
    core_rise: float = 0.5
    full: float = -3.0
    """Below this a new site is reported in SPLICEVAR_GAIN, but is no event."""
    partner_motif: float = -4.0
    partners: int = 4
    """How many of the best motifs are tried as a pseudoexon's other end."""


@dataclass(frozen=True)
class ScoreModel:
    events: dict[str, dict[str, Any]]
    """Per event: `bias`, and `curves`, each a list of [feature value, log-odds] that is flat past its ends."""
    cascade: Cascade
    record: dict[str, Any]
    outcomes: dict[str, float] = field(default_factory=dict)
    """The weights that rank outcomes; empty in a file that has none."""

    @classmethod
    def load(cls, path: Path) -> "ScoreModel":
        try:
            record = json.loads(path.read_text("utf-8-sig"))
            check_format(path, record)
            events, cascade = record.pop("events"), Cascade(**record.pop("cascade", {}))
            outcomes = {name: float(weight) for name, weight in record.pop("outcomes", {}).items()}
            if not np.isfinite(sum(outcomes.values())):
                raise ValueError("a weight of the outcomes is not finite")
            for event in {*(kind.name for kind in SCORED), *events}:
                for points in events[event]["curves"].values():
                    x, y = np.array(points, float).T
                    if not (np.diff(x) > 0).all() or not np.isfinite(y + events[event]["bias"]).all():
                        raise ValueError(f"a curve of '{event}' is out of order or not finite")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is not a splicevar score model, or is damaged: {error}") from error
        return cls(events, cascade, record, outcomes)

    @property
    def uses_context(self) -> bool:
        return any(CONTEXT_FEATURES & event["curves"].keys() for event in self.events.values())

    def save(self, path: Path) -> None:
        parts = {"cascade": vars(self.cascade), "events": self.events, "outcomes": self.outcomes}
        text = json.dumps({"format": FORMAT, **self.record, **parts}, indent=1)
        with replacing(path) as draft:
            draft.write_text(re.sub(r"\[\s+(-?[\d.]+),\s+(-?[\d.]+)\s+\]", r"[\1, \2]", text) + "\n")

    def scores(self, events: Events) -> Array:
        scores = np.full(len(events), LOWEST)
        for event in SCORED:
            rows = events.event == event
            scores[rows] = sigmoid(self._log_odds(event, events.features.compress(rows))).clip(LOWEST)
        usage, broken = events.features["usage"], events.features["broken"] > 0
        minor = np.minimum(scores, np.interp(scores, [MINOR[0], 1], MINOR))
        return np.select([usage < IN_USE, broken, events.same_rna], [minor, scores.clip(BROKEN), minor], scores)

    def latent_scores(self, features: Array) -> Array:
        if Event.latent.name not in self.events:
            return np.full(len(features), LOWEST)
        return sigmoid(self._log_odds(Event.latent, features)).clip(LOWEST, MOST_LATENT)

    def _log_odds(self, event: Event, features: Array) -> Array:
        model = self.events[event.name]
        if unknown := model["curves"].keys() - set(features.dtype.names or ()):
            raise ModelError(f"the score model uses {', '.join(unknown)}, which this splicevar lacks; upgrade it")
        log_odds = np.full(len(features), float(model["bias"]))
        for name, points in model["curves"].items():
            log_odds += np.interp(features[name], *np.transpose(points))
        if not np.isfinite(log_odds).all():
            raise ModelError("the score model gave a number that is not finite; it is damaged")
        return log_odds
