"""The pipeline: alleles, to haplotypes, to events, to an assessment."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, batches, group_max
from splicevar.genome.reference import Reference
from splicevar.genome.windows import GAP_MARGIN
from splicevar.scoring.alternatives import Alternatives, alternatives
from splicevar.scoring.assessment import LISTED, Assessment, without_repeats
from splicevar.scoring.context_search import ContextSearch
from splicevar.scoring.curves import DIGITS
from splicevar.scoring.events import Events
from splicevar.scoring.looking import look
from splicevar.scoring.losses import SiteEffects, loss_events, only_deletes_introns, site_effects, sites_in_reach
from splicevar.scoring.models import Models
from splicevar.scoring.motif_search import LONGEST_EXON, MotifSearch
from splicevar.scoring.new_sites import Search, gain_events
from splicevar.scoring.screening import worth_a_look
from splicevar.scoring.unedited import Unedited
from splicevar.variants.alleles import Alleles
from splicevar.variants.edits import to_edits
from splicevar.variants.haplotypes import Haplotypes, Sequences

WINDOWS_PER_STEP = 30_000
"""Bounds memory, however many sites a batch's alleles reach."""


@dataclass
class Scorer:
    """Safe to call from several threads."""

    reference: Reference
    models: Models

    def __post_init__(self) -> None:
        self.unedited = Unedited(self.reference, self.models)

    def assess(self, alleles: Alleles, least: float = LISTED) -> Assessment:
        """Alternative sites are sought for the events that score `least`."""
        annotation, models, count = self.reference.annotation, self.models, len(alleles)
        edits, unread, checks = to_edits(alleles, self.reference, models.sites.half)
        haplotypes, span = Haplotypes(edits, count), (edits.start, edits.end + edits.shift)
        in_gene = np.bincount(edits.allele[annotation.near_gene(*span, 0)], minlength=count) > 0
        distance = -group_max(edits.allele, -annotation.distance_to_site(*span), count)
        beside_gap, promise = np.zeros(count, bool), np.full(count, np.nan)
        events: list[Events] = []
        scores, others = [], []
        for some in self._steps(haplotypes):
            sequences = some.read(self.reference.genome, self._flank)
            beside_gap[sequences.beside_gap()] = True
            effects = site_effects(sequences, self.reference, models, self.unedited)
            search = self._search(sequences, effects, promise)
            found = without_repeats(self._events(some, effects, search), models.score)
            scores.append(models.score.scores(found))
            others.append(alternatives(search, found, np.flatnonzero(scores[-1].round(DIGITS) >= least)))
            others[-1].event[:] += sum(map(len, events))
            events.append(found)
        of_events = Events.concatenate(events), np.concatenate(scores), Alternatives.concatenate(others)
        of_alleles = unread, haplotypes, in_gene, beside_gap, promise, distance
        return Assessment(alleles, checks, *of_alleles, *of_events, models.score)

    @property
    def _flank(self) -> int:
        """Room for the window of a site that has the edit in its window, and for that of a partner found by motif."""
        half = self.models.sites.half
        return half + max(half, 0 if self.models.context else LONGEST_EXON + GAP_MARGIN) + 2

    def _steps(self, haplotypes: Haplotypes) -> Iterator[Haplotypes]:
        edits = haplotypes.edits
        low, high = sites_in_reach(edits, self.reference.annotation, self.models.sites.half)
        cost = np.bincount(edits.allele, 1 + high - low + (edits.inserted.lengths + edits.shift) // 16)[edits.allele]
        steps = batches(cost * (np.diff(edits.allele, prepend=-1) != 0), WINDOWS_PER_STEP)
        return (Haplotypes(edits[rows], haplotypes.count) for rows in steps)

    def _search(self, sequences: Sequences, effects: SiteEffects, promise: Array) -> Search:
        """The gate's guesses go into `promise`."""
        annotation, models, tracks = self.reference.annotation, self.models, self.unedited.tracks
        if not (models.context and tracks):
            return MotifSearch(sequences, annotation, models, self.unedited)
        looks, guessed = worth_a_look(sequences, effects, annotation, models.context.gate, tracks, models.score.cascade)
        np.fmax(promise, guessed, out=promise)
        edits = sequences.haplotypes.edits
        some = Haplotypes(edits[np.isin(edits.allele, looks.allele, kind="table")], sequences.haplotypes.count)
        sequences = some.read(self.reference.genome, looks.flank)
        return ContextSearch(sequences, look(sequences, looks, models.context.engine), annotation, models)

    def _events(self, haplotypes: Haplotypes, effects: SiteEffects, search: Search) -> Events:
        """In an order that does not depend on the strand, since the first of equal events is the one reported."""
        annotation = self.reference.annotation
        losses = loss_events(effects, search.site_features(effects), annotation, self.unedited)
        events = Events.concatenate([losses, *gain_events(search, effects)])
        events.same_rna[:] = only_deletes_introns(events, effects, haplotypes, annotation)
        strand, gene = annotation.genes.strand[events.gene], annotation.genes.order[events.gene]
        along = events.kind, events.x * strand, events.junction * strand
        rank = annotation.transcripts.rank[events.transcript]
        return events[np.lexsort((events.transcript, -rank, *along, events.event, gene, events.allele))]
