"""The shape of the score: which features each kind of event has, and where their curves may bend."""

from dataclasses import dataclass

from splicevar.scoring.models import CORE_WINDOW, Models

Knots = dict[str, tuple[float, ...]]
"""Each curve can only rise from one knot to the next, so one with falling knots falls as its feature grows."""


@dataclass(frozen=True)
class Shape:
    knots: dict[str, Knots]
    least_rises: dict[str, tuple[float, ...]]
    """What the fit is told, since labelled sets have few harmless variants to show it."""


_DROP, _STRENGTH = (-8, -1, 0, 0.5, 1, 2, 4, 8, 30), (-4, -2, 0, 2, 4, 8)
_LOSS: Knots = {
    "drop": _DROP,
    "core_drop": _DROP,
    "exon_drop": _DROP,
    "alt": _STRENGTH[::-1],
    "partner": (8, 4, 2, 0, -2),
    "usage": (0.05, 0.12, 0.25, 0.5, 1),
    "distance": (100, 30, 10, 3, 1),
    "acceptor": (0, 1),
}
_USAGE_RISES = (0.7, 0.7, 0.35, 0)
_BY_MOTIF: Knots = {"alt": _STRENGTH, "core_alt": _STRENGTH, "rise": (0, 1, 2, 4)}
WITHOUT_CONTEXT = Shape(
    {
        "loss": _LOSS,
        "shift": {"margin": (-12, -8, -4, 0, 4, 10), **_BY_MOTIF, "distance": (1000, 500, 150, 50, 0)},
        "pseudoexon": {**_BY_MOTIF, "partner": (-8, *_STRENGTH)},
    },
    # A rarely used site matters less, and so does a new one that is much weaker than its rival, or hardly rose.
    {"usage": _USAGE_RISES, "margin": (1, 1, 1, 0.5, 0), "rise": (1.5, 1, 0.5)},
)

_LOG_CHANGE, _RISE, _SMALL_RISE = (-9, -6, -4.5, -3, -2, -1, 0), (0, 1, 2, 4, 8), (0, 0.3, 0.7, 1.5, 3)
_BY_CONTEXT: Knots = {"context_gain": _LOG_CHANGE, "context_rise": (0, 0.5, 1, 2, 4, 8)}
WITH_CONTEXT = Shape(
    {
        "loss": {
            **_LOSS,
            "context_drop": (-2, *_SMALL_RISE, 6),
            "context_exon_drop": (-2, 0, 0.5, 1, 2, 4, 8),
            "major_fall": _LOG_CHANGE,
            "context_fall": _LOG_CHANGE,
        },
        "shift": {
            **_BY_CONTEXT,
            "major_gain": _LOG_CHANGE,
            "core_alt": _STRENGTH,
            "core_rise": _RISE,
            "rival_drop": _SMALL_RISE,
        },
        "pseudoexon": {
            **_BY_CONTEXT,
            "partner": (-8, *_STRENGTH),
            "partner_gain": _LOG_CHANGE,
            "partner_rise": _SMALL_RISE,
            "length": (500, 250, 150),
            "distance": (10_000, 3000, 500),
            "acceptor": (1, 0),
        },
    },
    # A new site matters less if its probability hardly rises, whatever its partner does.
    {"usage": _USAGE_RISES, "context_gain": (0.6, 0.3, 0.2, 0, 0, 0)},
)


LATENT: Knots = {"promise": (-9, -7, -6, -5, -4, -3), "distance": (20_000, 5000, 1500, 500, 200)}


def shape_for(models: Models) -> Shape:
    if models.context:
        return WITH_CONTEXT
    if models.sites.half > CORE_WINDOW:
        return WITHOUT_CONTEXT
    # At ±20 the strength of the exon's other end is too noisy to help.
    loss = {name: knots for name, knots in _LOSS.items() if name != "partner"}
    return Shape(WITHOUT_CONTEXT.knots | {"loss": loss}, WITHOUT_CONTEXT.least_rises)
