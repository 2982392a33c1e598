"""The three ways an edit can disrupt splicing, each described by a few numbers for the score to weigh.

loss         an annotated site weakens
shift        a new site competes with an annotated one, and the exon grows or shrinks
pseudoexon   a new site in an intron finds a partner
"""

from dataclasses import dataclass

import numpy as np

from splicevar.arrays import Array, Columns, best_rows, expand
from splicevar.genome.annotation import IN_USE, Annotation
from splicevar.genome.windows import DONOR, intron_side
from splicevar.scoring.alleles import Edits
from splicevar.scoring.gains import Cascade, Gains, best_partners
from splicevar.scoring.haplotypes import Haplotypes
from splicevar.scoring.losses import SiteEffects, strength_after
from splicevar.scoring.models import Models
from splicevar.scoring.unedited import Unedited

FARTHEST_RIVAL = 5000
LONGEST_EXTENSION = 1000
SHORTEST_INTRON = 60
"""What a pseudoexon must leave between itself and the next exon."""


@dataclass(frozen=True)
class Events:
    row: Array
    """Into the `SiteEffects` (losses) or the `Gains` (the others)."""
    site: Array
    """The annotated site that is lost, rivalled or next door; -1 if there is none."""
    features: dict[str, Array]
    length_change: Array
    """Bases that the spliced RNA gains; NaN where that is not known."""


@dataclass(frozen=True)
class Assessment:
    """All that the models say of a batch of edits."""

    edits: Edits
    in_gene: Array
    beside_gap: Array
    effects: SiteEffects
    exon_calls: Array
    exon_classes: Array
    """Of each row of `effects`."""
    gains: Gains
    events: dict[str, Events]


def loss_events(effects: SiteEffects, annotation: Annotation, unedited: Unedited) -> Events:
    """An exon is recognised by both its ends, so the other end counts too."""
    sites = annotation.sites[effects.site]
    across = sites.junction - intron_side(sites.kind) * sites.strand * sites.exon_length
    row, site = expand(*annotation.sites_between(across - 1, across + 1))
    is_partner = (annotation.sites.gene[site] == sites.gene[row]) & (annotation.sites.kind[site] != sites.kind[row])
    row, site = row[is_partner], site[is_partner]
    partner_ref, partner_alt = effects.ref.copy(), effects.ref.copy()
    partner_ref[row], partner_alt[row] = strength_after(effects, effects.edit[row], site, unedited)
    # The end that suffers less is not blamed for the other: an intact acceptor is not lost with its donor.
    partner_alt = np.maximum(partner_alt, partner_ref - effects.drop.clip(0))
    features = {
        "drop": effects.drop,
        "core_drop": effects.core_drop,
        "exon_drop": effects.drop + partner_ref - partner_alt,
        "alt": effects.alt,
        "partner": partner_alt,
        "usage": sites.usage,
        "distance": abs(effects.offset),
        "acceptor": sites.kind != DONOR,
        "broken": effects.broken,
    }
    return Events(np.arange(len(effects)), effects.site, features, np.full(len(effects), np.nan))


@dataclass(frozen=True)
class Surroundings(Columns):
    """The gene's nearest sites in use on both sides of strong gains, or -1.

    The inner side is where the new site's exon would lie: upstream of a donor, downstream of an acceptor.
    """

    row: Array
    inward: Array
    inner: Array
    inner_distance: Array
    outer: Array
    outer_distance: Array
    extends: Array
    """It lies in the intron next to a site of its kind."""
    shortens: Array
    """It lies in the exon of a site of its kind."""
    exonic: Array


def surroundings(gains: Gains, annotation: Annotation, cascade: Cascade) -> Surroundings:
    row = np.flatnonzero(gains.alt >= cascade.full)
    sites, gains = annotation.sites, gains[row]
    inward = -intron_side(gains.kind) * gains.strand
    inner, inner_distance = _neighbour(annotation, gains, inward)
    outer, outer_distance = _neighbour(annotation, gains, -inward)
    extends = (inner >= 0) & (sites.kind[inner] == gains.kind)
    shortens = (outer >= 0) & (sites.kind[outer] == gains.kind) & (outer_distance < sites.exon_length[outer])
    exonic = shortens | ((inner >= 0) & ~extends & (inner_distance < sites.exon_length[inner]))
    extends &= inner_distance <= LONGEST_EXTENSION
    return Surroundings(row, inward, inner, inner_distance, outer, outer_distance, extends, shortens, exonic)


def shift_events(
    haplotypes: Haplotypes,
    gains: Gains,
    around: Surroundings,
    effects: SiteEffects,
    annotation: Annotation,
    unedited: Unedited,
) -> Events:
    around = around[around.extends | around.shortens]
    gains, inside = (
        gains[around.row],
        around.extends & (~around.shortens | (around.inner_distance < around.outer_distance)),
    )
    rival = np.where(inside, around.inner, around.outer)
    features = _gain_features(gains) | {
        "margin": gains.alt - strength_after(effects, gains.edit, rival, unedited)[1],
        "distance": np.where(inside, around.inner_distance, around.outer_distance),
    }
    return Events(
        around.row, rival, features, _length_change(haplotypes, gains, annotation.sites.junction[rival], around.inward)
    )


def pseudoexon_events(
    haplotypes: Haplotypes, gains: Gains, around: Surroundings, models: Models, cascade: Cascade
) -> Events:
    around = around[~around.exonic & (around.outer_distance >= SHORTEST_INTRON)]
    room = around.inner_distance - SHORTEST_INTRON
    paired, partner, length = best_partners(haplotypes, gains[around.row], room, models, cascade)
    around = around[paired]
    features = _gain_features(gains[around.row]) | {"partner": partner}
    return Events(around.row, np.maximum(around.inner, around.outer), features, length.astype(float))


def _gain_features(gains: Gains) -> dict[str, Array]:
    return {"alt": gains.alt, "rise": gains.alt - gains.ref, "core_alt": gains.core_alt}


def _neighbour(annotation: Annotation, gains: Gains, direction: Array) -> tuple[Array, Array]:
    """The gene's nearest site in use on one side of each gain, or -1, and how far it is."""
    far = gains.junction + direction * FARTHEST_RIVAL
    row, site = expand(
        *annotation.sites_between(np.minimum(gains.junction, far) - 1, np.maximum(gains.junction, far) + 1)
    )
    own = (annotation.sites.gene[site] == gains.gene[row]) & (annotation.sites.usage[site] >= IN_USE)
    row, site = row[own], site[own]
    distance = abs(annotation.sites.junction[site] - gains.junction[row])
    best = best_rows(row, -distance.astype(np.float64), len(gains))
    return np.append(site, -1)[best], np.append(distance, FARTHEST_RIVAL)[best]


def _length_change(haplotypes: Haplotypes, gains: Gains, rivals: Array, inward: Array) -> Array:
    """The exon's new length less its length in the reference, bases that the edit adds or removes included."""
    edits = haplotypes.edits[gains.edit]
    exon_end_moved = np.where(inward < 0, edits.start, edits.end - edits.inserted.lengths) + gains.x
    return (-inward * (exon_end_moved - rivals)).astype(float)
