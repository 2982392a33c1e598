"""What edits do to the annotated sites whose windows hold them."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, expand
from splicevar.genome.annotation import Annotation
from splicevar.genome.junctions import offsets
from splicevar.genome.reference import Reference
from splicevar.genome.windows import DONOR, GAP_MARGIN, N, core_columns, cut, has_core, middle
from splicevar.models.engine import LIMIT
from splicevar.scoring.events import DELETED, Event, Events
from splicevar.scoring.models import Models
from splicevar.scoring.unedited import Unedited
from splicevar.variants.edits import Edits
from splicevar.variants.haplotypes import Sequences

OWN_BASES = 5
"""On each side of a junction, by which it is recognised inside a replacement."""


@dataclass(frozen=True)
class SiteEffects(Columns):
    """One row per edit and annotated site, sorted by both."""

    edit: Array
    site: Array
    x: Array
    """Its place in the edited sequence, or `DELETED`."""
    ref: Array
    """Log-odds; `alt` is the lowest possible for a deleted site."""
    alt: Array
    core_drop: Array
    """The drop in log-odds by the ±20 model."""
    offset: Array
    """From the junction to the nearest changed base, along the transcript; never 0."""
    broken: Array
    """The site is deleted, or its GT or AG is."""
    in_gap: Array

    @property
    def drop(self) -> Array:
        return self.ref - self.alt


def sites_in_reach(edits: Edits, reference: Reference, half: int) -> tuple[Array, Array]:
    return reference.annotation.sites_between(edits.start - half, edits.end + edits.shift + half)


def site_effects(sequences: Sequences, reference: Reference, models: Models, unedited: Unedited) -> SiteEffects:
    engine, core_engine = models.sites, models.core
    edit, site = expand(*sites_in_reach(sequences.edits, reference, engine.half))
    distinct, which = np.unique(site, return_inverse=True)
    sites = reference.annotation.sites[distinct]
    refs, states = unedited.sites(distinct)

    row, x, from_left = sequences.after_edit(edit, sites.junction[which])
    # Cutting a minus-strand window on the minus strand again gives its forward bases.
    around = cut(refs.ravel(), (2 * np.arange(len(refs)) + 1) * engine.half, sites.strand, OWN_BASES)
    carried, carried_x = sequences.carried_over(edit, sites.junction[which], around[which])
    row, x, from_left = (
        np.append(row, carried),
        np.append(x, carried_x),
        np.append(from_left, np.zeros(len(carried), bool)),
    )
    parents = which[row]
    alts = sequences.windows(edit[row], x, sites.strand[parents], engine.half)
    ref, placed = engine.compare(sites.kind, refs, alts, parents, states)
    core_ref, core_placed = ref, placed
    if core_engine is not engine:
        core_ref, core_placed = core_engine.compare(
            sites.kind, middle(refs, core_engine.half), middle(alts, core_engine.half), parents
        )

    kinds = sites.kind[parents]
    columns = core_columns(kinds, engine.half)
    intact = has_core(alts, kinds) | (np.take_along_axis(alts, columns, 1) == refs[parents[:, None], columns]).all(1)
    # Of a junction's possible places the better one counts. Row -1, appended, is a deleted site.
    best = best_rows(row, placed + 2 * LIMIT * intact, len(edit))
    # An indel in a repeat counts from where the sequence, read outward from the junction, first differs.
    edits, junctions, kept_left = sequences.edits[edit], sites.junction[which], np.append(from_left, False)[best]
    slide = edits.shift * kept_left
    right, left = edits.start + slide - junctions, junctions - edits.end - slide
    right[~kept_left & (left >= 0)] = -1
    return SiteEffects(
        edit,
        site,
        np.append(x, DELETED)[best],
        ref[which],
        np.append(placed, -LIMIT)[best],
        core_ref[which] - np.append(core_placed, -LIMIT)[best],
        offsets(right, left, sites.kind[which], sites.strand[which]),
        ~np.append(intact, False)[best],
        (middle(refs, GAP_MARGIN) == N).any(1)[which],
    )


def strength_after(effects: SiteEffects, edit: Array, site: Array, unedited: Unedited) -> tuple[Array, Array]:
    """Any sites' log-odds before and after any edits. Those out of an edit's reach are as in the reference."""
    keys, wanted = np.append(effects.edit << 32 | effects.site, -1), edit << 32 | site
    row = np.searchsorted(keys[:-1], wanted)
    ref, alt = np.append(effects.ref, 0)[row], np.append(effects.alt, 0)[row]
    untouched = keys[row] != wanted
    ref[untouched] = alt[untouched] = unedited.strengths(site[untouched])
    return ref, alt


def loss_events(
    effects: SiteEffects, sequences: Sequences, annotation: Annotation, models: Models, unedited: Unedited
) -> Events:
    """An exon is recognised by both its ends, so the other end counts too."""
    sites = annotation.sites[effects.site]
    across = sites.exon_end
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
    classes = unedited.exon_classes(sites.exon)
    return Events.of(
        Event.loss,
        features,
        allele=sequences.edits.allele[effects.edit],
        gene=sites.gene,
        transcript=sites.transcript,
        kind=sites.kind,
        junction=sites.junction,
        x=effects.x,
        offset=effects.offset,
        ref=effects.ref,
        alt=effects.alt,
        site=effects.site,
        in_gap=effects.in_gap,
        exon_class=models.exons.calls(classes),
        classes=classes,
    )
