"""Scores batches of alleles against one reference with one set of models."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from splicevar.genome.reference import Reference
from splicevar.genome.windows import GAP_MARGIN, N
from splicevar.scoring.alleles import Alleles, Edits, to_edits
from splicevar.scoring.events import Assessment, loss_events, pseudoexon_events, shift_events, surroundings
from splicevar.scoring.gains import LONGEST_EXON, Cascade, find_gains
from splicevar.scoring.haplotypes import Haplotypes
from splicevar.scoring.losses import site_effects, sites_in_reach
from splicevar.scoring.models import Models
from splicevar.scoring.results import Scores, collect
from splicevar.scoring.unedited import Unedited

WINDOWS_PER_STEP = 30_000
"""Bounds memory, however many sites a batch's alleles reach."""


@dataclass
class Scorer:
    """Safe to call from several threads."""

    reference: Reference
    models: Models
    cascade: Cascade = field(default_factory=Cascade)

    def __post_init__(self) -> None:
        self.unedited = Unedited(self.reference, self.models)

    def score(self, alleles: Alleles) -> Scores:
        edits, skip, checks = to_edits(alleles, self.reference, self.models.sites.half)
        return collect(self.assess(edits), skip, checks, self.reference.annotation, self.models.score)

    def assess(self, edits: Edits) -> Iterator[Assessment]:
        low, high = sites_in_reach(edits, self.reference, self.models.sites.half)
        cost = np.cumsum(1 + high - low + (edits.inserted.lengths + edits.shift) // 16)
        for rows in np.split(np.arange(len(edits)), np.flatnonzero(np.diff(cost // WINDOWS_PER_STEP)) + 1):
            yield self._assess(edits[rows])

    def _assess(self, edits: Edits) -> Assessment:
        annotation, models, unedited = self.reference.annotation, self.models, self.unedited
        flank = models.sites.half + max(models.sites.half, LONGEST_EXON + GAP_MARGIN) + 2
        haplotypes = Haplotypes.of(edits, self.reference.genome, flank)
        effects = site_effects(haplotypes, self.reference, models, unedited)
        classes = unedited.exon_classes(annotation.sites.exon[effects.site])

        gains = find_gains(haplotypes, effects, annotation, models, self.cascade)
        around = surroundings(gains, annotation, self.cascade)
        events = {
            "loss": loss_events(effects, annotation, unedited),
            "shift": shift_events(haplotypes, gains, around, effects, annotation, unedited),
            "pseudoexon": pseudoexon_events(haplotypes, gains, around, models, self.cascade),
        }
        in_gene = annotation.near_gene(edits.start, edits.end + edits.shift, 0)
        beside_gap = (haplotypes.reference.windows(edits.start, np.ones(len(edits), np.int8), GAP_MARGIN) == N).any(1)
        return Assessment(edits, in_gene, beside_gap, effects, models.exons.calls(classes), classes, gains, events)
