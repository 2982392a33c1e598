"""What haplotypes do to the annotated sites whose windows hold an edit."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, distinct_rows, expand, find_sorted, group_max
from splicevar.exons.model import likeliest
from splicevar.genome.annotation import Annotation, Sites
from splicevar.genome.junctions import intron_side
from splicevar.genome.reference import Reference
from splicevar.genome.windows import DONOR, GAP_MARGIN, N, middle
from splicevar.models.engine import LIMIT, SiteEngine
from splicevar.scoring import rna
from splicevar.scoring.events import DELETED, Event, Events, with_features
from splicevar.scoring.models import Models
from splicevar.scoring.unedited import Unedited
from splicevar.variants.haplotypes import Haplotypes, Places, Sequences
from splicevar.variants.normal_form import Edits


@dataclass(frozen=True)
class SiteEffects(Columns):
    """One row per allele and annotated site, sorted by both. Columns that `Events` has too mean the same."""

    allele: Array
    site: Array
    x: Array
    ref: Array
    alt: Array
    core_drop: Array
    """The drop in log-odds by the ±20 model."""
    offset: Array
    touched: Array
    broken: Array
    """The RNA cannot be spliced as before: the site or its exon is gone, its intron is too short, or it has moved."""
    needless: Array
    """Its intron is gone."""
    length_change: Array
    in_gap: Array
    copy: Array
    """How far into the intron a duplication has put a second, weaker copy of the site; else 0."""

    @property
    def left(self) -> Array:
        """The log-odds that the score goes by. A needless site is no loss."""
        return np.where(self.needless, self.ref, self.alt)


@dataclass(frozen=True)
class Tried(Columns):
    """The models' word on each place that a site may have in a haplotype."""

    places: Places
    alt: Array
    core_window: Array
    intact: Array


def sites_in_reach(edits: Edits, annotation: Annotation, half: int) -> tuple[Array, Array]:
    return annotation.sites_between(edits.start - half, edits.end + edits.shift + half)


def site_effects(sequences: Sequences, reference: Reference, models: Models, unedited: Unedited) -> SiteEffects:
    allele, site, contact = _pairs(sequences.haplotypes, reference.annotation, models.sites.half)
    sites = reference.annotation.sites[site]
    ref, core_refs, in_gap, tried = _try_places(sequences, allele, site, reference, models, unedited)
    best = _best_places(tried, sites, contact)

    def at_best(column: Array, deleted: Array | float) -> Array:
        return np.where(best < 0, deleted, np.append(column, 0)[best])

    x, row = at_best(tried.places.x, DELETED), tried.places.row
    intact = at_best(tried.intact, 0) > 0
    moved = (contact.unmoved - x) * sites.exon_side * (intact & contact.touched)
    needless, depth = contact.intron_deleted, (x[row] - tried.places.x) * sites.exon_side[row] * contact.touched[row]
    alt, core_alts = at_best(tried.alt, -LIMIT), np.concatenate([tried.core_window, core_refs[:1]])[best]
    same_model = models.core is models.sites
    core_drop = ref - alt if same_model else _core_drops(models.core, sites.kind, site, core_refs, core_alts, best < 0)
    return SiteEffects(
        allele,
        site,
        x,
        ref,
        alt,
        core_drop * ~needless,
        at_best(tried.places.offsets(sites.kind[row], sites.strand[row]), intron_side(sites.kind)),
        contact.touched,
        (~intact | (moved != 0) | contact.intron_too_short) & ~needless,
        needless,
        np.select([needless, moved != 0], [0, moved], -contact.exon_lost),
        in_gap,
        group_max(row, depth * tried.intact, len(site), 0).clip(0) * (intact & (moved == 0)),
    )


def _pairs(haplotypes: Haplotypes, annotation: Annotation, half: int) -> tuple[Array, Array, rna.Contacts]:
    """Each allele and site in its reach, with the contact of the edit that matters most there; `unmoved` is an `x`."""
    edits = haplotypes.edits
    edit, site = expand(*sites_in_reach(edits, annotation, half))
    contact = rna.contacts(edits[edit], annotation.sites[site], annotation)
    contact.unmoved[:] += haplotypes.edit_x[edit]
    pairs, pair = np.unique(edits.allele[edit] << 32 | site, return_inverse=True)
    weight = contact.touched * (1.0 + (edits.growth[edit] != 0) + contact.exon_deleted + contact.intron_deleted)
    rows = best_rows(pair, weight, len(pairs))
    return edits.allele[edit[rows]], site[rows], contact[rows]


def _try_places(
    sequences: Sequences, allele: Array, site: Array, reference: Reference, models: Models, unedited: Unedited
) -> tuple[Array, Array, Array, Tried]:
    """Also returns each site's log-odds and narrow window in the reference, and whether it lies beside N."""
    engine, core = models.sites, models.core
    distinct, which = np.unique(site, return_inverse=True)
    sites, (refs, states) = reference.annotation.sites[distinct], unedited.sites(distinct)
    places = sequences.haplotypes.after_edits(allele, sites.junction[which])
    parents = which[places.row]
    alts = sequences.windows(allele[places.row], places.x, sites.strand[parents], engine.half)
    ref, alt = engine.compare(sites.kind, refs, alts, parents, states)
    intact = rna.intact(sites[parents], middle(refs, 2)[parents], middle(alts, 2), reference.genome)
    in_gap = (middle(refs, GAP_MARGIN) == N).any(1)
    return (
        ref[which],
        middle(refs, core.half)[which],
        in_gap[which],
        Tried(places, alt, middle(alts, core.half), intact),
    )


def _core_drops(core: SiteEngine, kinds: Array, site: Array, refs: Array, alts: Array, gone: Array) -> Array:
    """Most changes lie outside the narrow window, and cost nothing here."""
    drops, rows = np.zeros(len(site)), np.flatnonzero(gone | (refs != alts).any(1))
    _, first, parents = np.unique(site[rows], return_index=True, return_inverse=True)
    ref, alt = core.compare(kinds[rows[first]], refs[rows[first]], alts[rows], parents)
    drops[rows] = ref[parents] - np.where(gone[rows], -LIMIT, alt)
    return drops


def _best_places(tried: Tried, sites: Sites, contact: rna.Contacts) -> Array:
    """The row where each site is spliced, or -1: an intact place, then the stronger, then one that keeps the RNA."""
    row = tried.places.row
    merit = tried.alt + 2 * LIMIT * tried.intact + 1e-9 * (tried.places.x == contact.unmoved[row])
    return np.where(contact.exon_deleted, -1, best_rows(row, merit, len(sites)))


def strength_after(effects: SiteEffects, allele: Array, site: Array, unedited: Unedited) -> tuple[Array, Array]:
    """Any sites' log-odds in the reference and in any haplotypes. Those out of reach are the same in both."""
    row = effect_rows(effects, allele, site)
    ref, alt = np.append(effects.ref, 0)[row], np.append(effects.left, 0)[row]
    ref[row < 0] = alt[row < 0] = unedited.strengths(site[row < 0])
    return ref, alt


def effect_rows(effects: SiteEffects, allele: Array, site: Array) -> Array:
    """-1 for a site out of the allele's reach."""
    return find_sorted(effects.allele << 32 | effects.site, allele << 32 | site)


def loss_events(effects: SiteEffects, others: Array, annotation: Annotation, unedited: Unedited) -> Events:
    """An exon is recognised by both its ends, so the other end counts too. `others` are further features."""
    sites, drop = annotation.sites[effects.site], effects.ref - effects.left
    partner = annotation.site_at(sites.exon_end, sites.gene, 1 - sites.kind)
    partner_ref, partner_alt, row = effects.ref.copy(), effects.ref.copy(), partner >= 0
    partner_ref[row], partner_alt[row] = strength_after(effects, effects.allele[row], partner[row], unedited)
    # The end that suffers less is not blamed for the other: an intact acceptor is not lost with its donor.
    partner_alt = np.maximum(partner_alt, partner_ref - drop.clip(0))
    features = with_features(
        others,
        drop=drop,
        core_drop=effects.core_drop,
        exon_drop=drop + partner_ref - partner_alt,
        alt=effects.left,
        partner=partner_alt,
        usage=sites.usage,
        distance=abs(effects.offset),
        acceptor=sites.kind != DONOR,
        broken=effects.broken,
    )
    # Its drop by the context model is likewise counted up to the site's own.
    other_drop = np.append(others["context_drop"], 0)[effect_rows(effects, effects.allele, partner)]
    features["context_exon_drop"] = others["context_drop"] + np.minimum(other_drop, others["context_drop"].clip(0))
    same = ("allele", "site", "x", "offset", "ref", "alt", "touched", "length_change", "in_gap")
    classes = unedited.exon_classes(sites.exon)
    return Events.of(
        Event.loss,
        features,
        gene=sites.gene,
        transcript=sites.transcript,
        kind=sites.kind,
        junction=sites.junction,
        exon_class=likeliest(classes),
        classes=classes,
        **{name: getattr(effects, name) for name in same},
    )


def only_deletes_introns(events: Events, effects: SiteEffects, haplotypes: Haplotypes, annotation: Annotation) -> Array:
    """For each event, whether every edit of its allele removes one intron of the event's own transcript."""
    gone = effects[effects.needless]
    sites = annotation.sites[gone.site]
    start = np.minimum(sites.junction, sites.intron_end)
    introns = distinct_rows(gone.allele, start, sites.intron_length)
    row, intron = expand(*np.searchsorted(gone.allele[introns], [events.allele, events.allele + 1]))
    intron, transcripts = introns[intron], annotation.transcripts[events.transcript[row]]
    has = annotation.chains.has_intron(transcripts, start[intron], start[intron] + sites.intron_length[intron])
    edits = np.bincount(haplotypes.edits.allele, minlength=haplotypes.count)
    return np.bincount(row[has & (events.transcript[row] >= 0)], minlength=len(events)) >= edits[events.allele]
