"""The pipeline: alleles, to haplotypes, to events, to an assessment."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from splicevar.core.arrays import Array, distinct_rows
from splicevar.genome.annotation import Annotation
from splicevar.genome.reference import Reference
from splicevar.genome.windows import GAP_MARGIN
from splicevar.scoring.assessment import Assessment, without_repeats
from splicevar.scoring.events import Events
from splicevar.scoring.gains import LONGEST_EXON, find_gains
from splicevar.scoring.losses import SiteEffects, loss_events, site_effects, sites_in_reach
from splicevar.scoring.models import Models
from splicevar.scoring.new_sites import gain_events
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

    def assess(self, alleles: Alleles) -> Assessment:
        half = self.models.sites.half
        edits, unread, checks = to_edits(alleles, self.reference, half)
        haplotypes = Haplotypes(edits, len(alleles))
        in_gene, beside_gap, events = np.zeros(len(alleles), bool), np.zeros(len(alleles), bool), []
        in_gene[edits.allele[self.reference.annotation.near_gene(edits.start, edits.end + edits.shift, 0)]] = True
        for some in self._steps(haplotypes):
            sequences = some.read(self.reference.genome, half + max(half, LONGEST_EXON + GAP_MARGIN) + 2)
            beside_gap[sequences.beside_gap()] = True
            events.append(without_repeats(self._events(sequences), self.models.score))
        return Assessment(
            alleles, checks, unread, haplotypes, in_gene, beside_gap, Events.concatenate(events), self.models.score
        )

    def _steps(self, haplotypes: Haplotypes) -> Iterator[Haplotypes]:
        edits = haplotypes.edits
        low, high = sites_in_reach(edits, self.reference.annotation, self.models.sites.half)
        cost = np.cumsum(np.bincount(edits.allele, 1 + high - low + (edits.inserted.lengths + edits.shift) // 16))
        bounds = [0, *np.flatnonzero(np.diff(cost[edits.allele] // WINDOWS_PER_STEP)) + 1, len(edits)]
        return (Haplotypes(edits[first:last], haplotypes.count) for first, last in pairwise(bounds))

    def _events(self, sequences: Sequences) -> Events:
        """In an order that does not depend on the strand, since the first of equal events is the one reported."""
        annotation, models, unedited = self.reference.annotation, self.models, self.unedited
        effects = site_effects(sequences, self.reference, models, unedited)
        gains = find_gains(sequences, effects, annotation, models)
        events = Events.concatenate(
            [
                loss_events(effects, annotation, models, unedited),
                *gain_events(sequences, gains, effects, annotation, models, unedited),
            ]
        )
        events.same_rna[:] = _only_deletes_introns(events, effects, sequences.haplotypes, annotation)
        strand, gene = annotation.genes.strand[events.gene], annotation.genes.order[events.gene]
        along = events.kind, events.x * strand, events.junction * strand
        return events[np.lexsort((events.transcript, *along, events.event, gene, events.allele))]


def _only_deletes_introns(
    events: Events, effects: SiteEffects, haplotypes: Haplotypes, annotation: Annotation
) -> Array:
    """For each event, whether every edit of its allele removes one intron of its gene."""
    gone = effects[effects.needless]
    sites = annotation.sites[gone.site]
    starts = distinct_rows(gone.allele, sites.gene, np.minimum(sites.junction, sites.intron_end))
    pairs, introns = np.unique(gone.allele[starts] << 32 | sites.gene[starts], return_counts=True)
    edits = np.bincount(haplotypes.edits.allele, minlength=haplotypes.count)
    return np.isin(events.allele << 32 | events.gene, pairs[introns >= edits[pairs >> 32]])
