"""The three ways an edit can disrupt splicing, each described by a few numbers for the score to weigh.

loss         an annotated site weakens
shift        a new site competes with an annotated one, and the exon grows or shrinks
pseudoexon   a new site in an intron finds a partner
"""

from dataclasses import dataclass

import numpy as np

from splicevar.arrays import Array, best_rows, expand
from splicevar.genome.annotation import IN_USE, Annotation
from splicevar.genome.reference import Reference
from splicevar.genome.windows import DONOR
from splicevar.models.engine import SiteEngine
from splicevar.scoring.alleles import Edits
from splicevar.scoring.gains import Cascade, Gains, best_partners
from splicevar.scoring.haplotypes import Haplotypes
from splicevar.scoring.losses import SiteEffects, strength_after

FARTHEST_RIVAL = 5000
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


def loss_events(effects: SiteEffects, reference: Reference, engine: SiteEngine, exon_classes: Array) -> Events:
    """An exon is recognised by both its ends, so the other end counts too."""
    annotation = reference.annotation
    sites = annotation.sites[effects.site]
    across = sites.junction + np.where(sites.kind == DONOR, -1, 1) * sites.strand * sites.exon_length
    row, site = expand(*annotation.sites_between(across - 1, across + 1))
    is_partner = (annotation.sites.gene[site] == sites.gene[row]) & (annotation.sites.kind[site] != sites.kind[row])
    row, site = row[is_partner], site[is_partner]
    partner_ref, partner_alt = effects.ref.copy(), effects.ref.copy()
    partner_ref[row], partner_alt[row] = strength_after(effects, effects.edit[row], site, reference, engine)
    features = {
        "drop": effects.drop,
        "core_drop": effects.core_drop,
        "exon_drop": effects.drop + partner_ref - partner_alt,
        "alt": effects.alt,
        "ref": effects.ref,
        "partner": partner_alt,
        "usage": sites.usage,
        "constitutive": exon_classes[:, 0],
        "distance": abs(effects.offset),
        "exonic": (effects.offset * np.where(sites.kind == DONOR, -1, 1) > 0),
        "exon_length": sites.exon_length,
        "kind": sites.kind,
        "broken": effects.broken,
        "intron": sites.intron_length,
    }
    return Events(np.arange(len(effects)), effects.site, features, np.full(len(effects), np.nan))


def gain_events(
    haplotypes: Haplotypes,
    gains: Gains,
    effects: SiteEffects,
    reference: Reference,
    engines: tuple[SiteEngine, SiteEngine],
    cascade: Cascade,
) -> tuple[Events, Events]:
    """Shifts and pseudoexons."""
    sites = reference.annotation.sites
    # "Inward" is the side on which the new site's exon would lie: upstream of a donor, downstream of an acceptor.
    inward = np.where(gains.kind == DONOR, -1, 1) * gains.strand
    inner, inner_distance = _neighbour(reference.annotation, gains, inward)
    outer, outer_distance = _neighbour(reference.annotation, gains, -inward)
    extends = (inner >= 0) & (sites.kind[inner] == gains.kind)
    shortens = (outer >= 0) & (sites.kind[outer] == gains.kind) & (outer_distance < sites.exon_length[outer])
    exonic = shortens | ((inner >= 0) & ~extends & (inner_distance < sites.exon_length[inner]))
    shared = {
        "alt": gains.alt,
        "rise": gains.alt - gains.ref,
        "core_alt": gains.core_alt,
        "core_rise": gains.core_rise,
        "kind": gains.kind,
        "annotated": gains.annotated,
    }

    row = np.flatnonzero(extends | shortens)
    nearer_inside = extends & (~shortens | (inner_distance < outer_distance))
    rival = np.where(nearer_inside, inner, outer)[row]
    _, rival_alt = strength_after(effects, gains.edit[row], rival, reference, engines[0])
    change = _length_change(haplotypes, gains[row], sites.junction[rival], inward[row])
    distance = np.where(nearer_inside, inner_distance, outer_distance)[row]
    features = {
        "margin": gains.alt[row] - rival_alt,
        "distance": distance,
        "usage": sites.usage[rival],
        "exonic": shortens[row],
        "rival": rival_alt,
    }
    shifts = Events(row, rival, {name: column[row] for name, column in shared.items()} | features, change)

    row = np.flatnonzero(~exonic & (outer_distance >= SHORTEST_INTRON))
    partner, core_partner, length = best_partners(
        haplotypes, gains[row], inner_distance[row] - SHORTEST_INTRON, engines, cascade
    )
    features = {"partner": partner, "core_partner": core_partner, "length": length, "pair": partner + gains.alt[row]}
    features = {name: column[row] for name, column in shared.items()} | features
    found = length > 0
    return shifts, Events(
        row[found],
        np.maximum(inner, outer)[row[found]],
        {name: column[found] for name, column in features.items()},
        length[found].astype(float),
    )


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
