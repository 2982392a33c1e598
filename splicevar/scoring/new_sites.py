"""What new sites could do to the RNA."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, expand
from splicevar.genome.annotation import IN_USE, Annotation
from splicevar.genome.junctions import exon_side, offsets
from splicevar.scoring.curves import Cascade
from splicevar.scoring.events import Event, Events
from splicevar.scoring.gains import Gains, best_partners
from splicevar.scoring.losses import SiteEffects, strength_after
from splicevar.scoring.models import Models
from splicevar.scoring.unedited import Unedited
from splicevar.variants.haplotypes import Sequences

FARTHEST_RIVAL = 5000
LONGEST_EXTENSION = 1000
SHORTEST_INTRON = 60
"""What a pseudoexon must leave between itself and the next exon."""


def gain_events(
    sequences: Sequences, gains: Gains, effects: SiteEffects, annotation: Annotation, models: Models, unedited: Unedited
) -> list[Events]:
    around = surroundings(gains, annotation, models.score.cascade)
    return [
        _events(Event.idle, sequences, gains, {}),
        shift_events(sequences, gains, around, effects, annotation, unedited),
        pseudoexon_events(sequences, gains, around, annotation, models),
    ]


def _events(event: Event, sequences: Sequences, gains: Gains, features: dict[str, Array], **columns: Array) -> Events:
    edits = sequences.edits[gains.edit]
    right, left = edits.shift - gains.x, gains.x - edits.inserted.lengths
    offset = offsets(np.where((left >= 0) & (gains.strand < 0), -1, right), left, gains.kind, gains.strand)
    features = features | {"alt": gains.alt, "rise": gains.alt - gains.ref, "core_alt": gains.core_alt}
    return Events.of(
        event,
        features,
        allele=edits.allele,
        gene=gains.gene,
        kind=gains.kind,
        junction=gains.junction,
        x=gains.x,
        offset=offset,
        ref=gains.ref,
        alt=gains.alt,
        novel=~gains.annotated,
        **columns,
    )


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
    inward = exon_side(gains.kind, gains.strand)
    inner, inner_distance = _neighbour(annotation, gains, inward)
    outer, outer_distance = _neighbour(annotation, gains, -inward)
    extends = (inner >= 0) & (sites.kind[inner] == gains.kind)
    shortens = (outer >= 0) & (sites.kind[outer] == gains.kind) & (outer_distance < sites.exon_length[outer])
    exonic = shortens | ((inner >= 0) & ~extends & (inner_distance < sites.exon_length[inner]))
    extends &= inner_distance <= LONGEST_EXTENSION
    return Surroundings(row, inward, inner, inner_distance, outer, outer_distance, extends, shortens, exonic)


def shift_events(
    sequences: Sequences,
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
    features = {
        "margin": gains.alt - strength_after(effects, gains.edit, rival, unedited)[1],
        "distance": np.where(inside, around.inner_distance, around.outer_distance),
    }
    change = _length_change(sequences, gains, annotation.sites.junction[rival], around.inward)
    return _events(
        Event.shift, sequences, gains, features, transcript=annotation.sites.transcript[rival], length_change=change
    )


def pseudoexon_events(
    sequences: Sequences, gains: Gains, around: Surroundings, annotation: Annotation, models: Models
) -> Events:
    around = around[~around.exonic & (around.outer_distance >= SHORTEST_INTRON)]
    room = around.inner_distance - SHORTEST_INTRON
    paired, partner, length = best_partners(sequences, gains[around.row], room, models, models.score.cascade)
    around = around[paired]
    transcript = np.append(annotation.sites.transcript, -1)[np.maximum(around.inner, around.outer)]
    return _events(
        Event.pseudoexon,
        sequences,
        gains[around.row],
        {"partner": partner},
        transcript=transcript,
        length_change=length.astype(float),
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


def _length_change(sequences: Sequences, gains: Gains, rivals: Array, inward: Array) -> Array:
    """The exon's new length less its length in the reference, bases that the edit adds or removes included."""
    edits = sequences.edits[gains.edit]
    exon_end_moved = np.where(inward < 0, edits.start, edits.end - edits.inserted.lengths) + gains.x
    return (-inward * (exon_end_moved - rivals)).astype(float)
