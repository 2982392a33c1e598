"""What new sites could do to the RNA: move the end of an exon, or open a pseudoexon."""

import numpy as np

from splicevar.core.arrays import Array, best_rows, group_max
from splicevar.genome.annotation import Annotation
from splicevar.scoring.events import Event, Events
from splicevar.scoring.gains import Gains, best_partners
from splicevar.scoring.losses import SiteEffects, effect_rows, strength_after
from splicevar.scoring.models import Models
from splicevar.scoring.settings import Settings, settings_of
from splicevar.scoring.unedited import Unedited
from splicevar.variants.haplotypes import Sequences

LONGEST_EXTENSION = 1000
SHORTEST_INTRON = 60
"""What a pseudoexon must leave between itself and the next exon."""


def gain_events(
    sequences: Sequences, gains: Gains, effects: SiteEffects, annotation: Annotation, models: Models, unedited: Unedited
) -> list[Events]:
    """An annotated site is a gain like any other, unless every transcript that matters uses it already."""
    strong = gains.alt >= models.score.cascade.full
    placed = np.flatnonzero(strong | (gains.site >= 0))
    settings = settings_of(gains[placed], annotation)
    settings.row[:] = placed[settings.row]
    new = (gains.site < 0) | (np.bincount(settings.row, minlength=len(gains)) > 0)
    settings = settings[strong[settings.row]]
    return [
        _events(Event.idle, gains[new], {}),
        _shifts(sequences, gains, settings, effects, annotation, unedited),
        _pseudoexons(sequences, gains, settings, models),
    ]


def _events(event: Event, gains: Gains, features: dict[str, Array], **columns: Array) -> Events:
    features = features | {"alt": gains.alt, "rise": gains.alt - gains.ref, "core_alt": gains.core_alt}
    same = ("allele", "gene", "kind", "junction", "x", "offset", "ref", "alt")
    return Events.of(event, features, **{name: getattr(gains, name) for name in same}, **columns)


def _shifts(
    sequences: Sequences,
    gains: Gains,
    settings: Settings,
    effects: SiteEffects,
    annotation: Annotation,
    unedited: Unedited,
) -> Events:
    settings = settings[settings.has_rival & (settings.exonic | (settings.inward <= LONGEST_EXTENSION))]
    gains = gains[settings.row]
    rival = annotation.site_at(settings.rival, gains.gene, gains.kind)
    features = {
        "margin": gains.alt - strength_after(effects, gains.allele, rival, unedited)[1],
        "distance": np.where(settings.exonic, settings.outward, settings.inward),
    }
    far = sequences.haplotypes.after_edits(gains.allele, settings.far_end)
    length = group_max(far.row, (far.x - gains.x[far.row]) * gains.exon_side[far.row], len(gains))
    # Where the rival's intron is gone, the exon has merged with the next, and its length says nothing of the RNA.
    length[np.append(effects.needless, False)[effect_rows(effects, gains.allele, rival)]] = np.nan
    change = length - abs(settings.rival - settings.far_end)
    return _events(Event.shift, gains, features, transcript=settings.transcript, length_change=change)


def _pseudoexons(sequences: Sequences, gains: Gains, settings: Settings, models: Models) -> Events:
    settings = settings[~settings.exonic & (settings.outward >= SHORTEST_INTRON)]
    roomiest = best_rows(settings.row, settings.inward.astype(float), len(gains))
    settings = settings[roomiest[roomiest >= 0]]
    paired, partner, length = best_partners(sequences, gains[settings.row], settings.inward - SHORTEST_INTRON, models)
    settings = settings[paired]
    columns = {"transcript": settings.transcript, "length_change": length.astype(float)}
    return _events(Event.pseudoexon, gains[settings.row], {"partner": partner}, **columns)
