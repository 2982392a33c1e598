"""What new sites could do to the RNA: move the end of an exon, or open a pseudoexon."""

from typing import Protocol

import numpy as np

from splicevar.core.arrays import Array, best_rows, expand
from splicevar.genome.annotation import Annotation
from splicevar.scoring.events import Event, Events, overlaid
from splicevar.scoring.gains import Candidates, Gains, Partners
from splicevar.scoring.losses import SiteEffects, effect_rows
from splicevar.scoring.models import Models
from splicevar.scoring.settings import Settings, settings_of
from splicevar.variants.haplotypes import Sequences

LONGEST_EXTENSION = 1000
SHORTEST_INTRON = 60
"""What a pseudoexon must leave between itself and the next exon."""


class Search(Protocol):
    """By the context model, or by motifs where the weights have none."""

    @property
    def sequences(self) -> Sequences: ...
    @property
    def annotation(self) -> Annotation: ...
    @property
    def models(self) -> Models: ...

    @property
    def weakest(self) -> float:
        """Below these log-odds a new site is no event."""

    def gains(self, effects: SiteEffects) -> Gains: ...

    def shift_features(self, gains: Gains, rivals: Array, effects: SiteEffects) -> Array:
        """Of gains that compete with these annotated sites."""

    def partners(self, gains: Gains, room: Array) -> Partners:
        """For pseudoexons of at most `room` bases."""

    def site_features(self, effects: SiteEffects) -> Array:
        """What it adds to the features of annotated sites."""

    def best_sites(self, first: Candidates, length: Array, count: int) -> tuple[Array, Array]:
        """(Row, `x`) of the `count` strongest sites from each junction to `length` bases downstream."""

    def judge(self, sites: Candidates) -> tuple[Array, Array]:
        """Log-odds in the reference and in the haplotype, as (site, `ANY` or `MAJOR`)."""


def gain_events(search: Search, effects: SiteEffects) -> list[Events]:
    """An annotated site is a gain like any other, unless every transcript that matters uses it already."""
    gains = search.gains(effects)
    strong = gains.alt >= search.weakest
    placed = np.flatnonzero(strong | (gains.site >= 0))
    settings = settings_of(gains[placed], search.sequences.haplotypes, search.annotation)
    settings.row[:] = placed[settings.row]
    new = (gains.site < 0) | (np.bincount(settings.row, minlength=len(gains)) > 0)
    settings = settings[strong[settings.row]]
    return [
        _events(Event.idle, gains[new], gains.features[new]),
        _shifts(search, gains, settings, effects),
        _pseudoexons(search, gains, settings),
    ]


def _events(event: Event, gains: Gains, features: Array, **columns: Array) -> Events:
    same = ("allele", "gene", "kind", "junction", "x", "offset", "ref", "alt")
    return Events.of(event, features, **{name: getattr(gains, name) for name in same}, **columns)


def _shifts(search: Search, gains: Gains, settings: Settings, effects: SiteEffects) -> Events:
    settings = settings[settings.has_rival & (settings.exonic | (settings.inward <= LONGEST_EXTENSION))]
    gains = gains[settings.row]
    rival = search.annotation.site_at(settings.rival, gains.gene, gains.kind)
    effect = effect_rows(effects, gains.allele, rival)
    features = overlaid(gains.features, search.shift_features(gains, rival, effects))
    features["distance"] = np.where(settings.exonic, settings.outward, settings.inward)
    length = search.sequences.haplotypes.distance_to(gains.allele, gains.x, settings.far_end, gains.exon_side)
    # Where the rival's intron is gone, the exon has merged with the next, and its length says nothing of the RNA.
    length[np.append(effects.needless, False)[effect]] = np.nan
    change = length - abs(settings.rival - settings.far_end)
    return _events(Event.shift, gains, features, transcript=settings.transcript, length_change=change)


def _pseudoexons(search: Search, gains: Gains, settings: Settings) -> Events:
    """The partner is sought once, in the roomiest intron. The exon is then an event of each setting that it fits."""
    settings = settings[~settings.exonic & (settings.outward >= SHORTEST_INTRON)]
    roomiest = best_rows(settings.row, settings.inward.astype(float), len(gains))
    own = np.flatnonzero(roomiest >= 0)
    partners = search.partners(gains[own], settings.inward[roomiest[own]] - SHORTEST_INTRON)
    shown = own[partners.shown]
    row, setting = expand(*np.searchsorted(settings.row, [shown, shown + 1]))
    fits = settings.inward[setting] - SHORTEST_INTRON >= partners.length[row]
    partners, settings = partners[row[fits]], settings[setting[fits]]
    features = overlaid(gains.features[own[partners.row]], partners.features)
    features["distance"] = np.minimum(settings.inward, settings.outward)
    columns = {"transcript": settings.transcript, "length_change": partners.length.astype(float)}
    return _events(Event.pseudoexon, gains[settings.row], features, **columns)
