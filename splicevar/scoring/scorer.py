"""Scores batches of alleles against one reference with one set of models."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from splicevar.arrays import Array
from splicevar.genome.reference import Reference
from splicevar.genome.windows import GAP_MARGIN, N
from splicevar.models.exon_model import CLASSES, ExonInputs
from splicevar.scoring.alleles import Alleles, Edits, to_edits
from splicevar.scoring.events import Assessment, gain_events, loss_events
from splicevar.scoring.gains import LONGEST_EXON, Cascade, find_gains
from splicevar.scoring.haplotypes import Haplotypes
from splicevar.scoring.losses import site_effects, sites_in_reach
from splicevar.scoring.models import Models
from splicevar.scoring.results import Scores, collect

WINDOWS_PER_STEP = 30_000
"""Bounds memory, however many sites a batch's alleles reach."""


@dataclass
class Scorer:
    """Safe to call from several threads."""

    reference: Reference
    models: Models
    cascade: Cascade = field(default_factory=Cascade)

    def __post_init__(self) -> None:
        self._exon_classes = np.zeros((len(self.reference.annotation.exons) + 1, len(CLASSES)))
        self._classified = np.zeros(len(self._exon_classes), bool)
        self._exon_classes[-1], self._classified[-1] = np.nan, True

    def score(self, alleles: Alleles) -> Scores:
        edits, skip, checks = to_edits(alleles, self.reference, self.models.sites.half)
        return collect(self.assess(edits), skip, checks, self.reference.annotation, self.models.score)

    def assess(self, edits: Edits) -> Iterator[Assessment]:
        low, high = sites_in_reach(edits, self.reference, self.models.sites.half)
        cost = np.cumsum(1 + high - low + (edits.inserted.lengths + edits.shift) // 16)
        for rows in np.split(np.arange(len(edits)), np.flatnonzero(np.diff(cost // WINDOWS_PER_STEP)) + 1):
            yield self._assess(edits[rows])

    def exon_classes(self, exons: Array) -> Array:
        """Class probabilities of the annotation's exons; NaN for -1. Each is computed when first asked for."""
        new = np.unique(exons[~self._classified[exons]])
        inputs = ExonInputs.of(self.reference.annotation.exons[new], self.reference.genome)
        self._exon_classes[new] = self.models.exons.probabilities(inputs)
        self._classified[new] = True
        return np.asarray(self._exon_classes[exons])

    def _assess(self, edits: Edits) -> Assessment:
        reference, annotation, engines = (
            self.reference,
            self.reference.annotation,
            (self.models.sites, self.models.core),
        )
        half = self.models.sites.half
        haplotypes = Haplotypes.of(edits, reference.genome, max(2 * half, LONGEST_EXON + GAP_MARGIN + half) + 2)
        effects = site_effects(haplotypes, reference, *engines)
        classes = self.exon_classes(annotation.sites.exon[effects.site])

        edit, gene = annotation.genes_over(edits.start, edits.end + edits.shift)
        around = haplotypes.reference.windows(edits.start, np.ones(len(edits), np.int8), GAP_MARGIN)
        gains = find_gains(haplotypes, edit, gene, annotation, engines, self.cascade)
        shifts, pseudoexons = gain_events(haplotypes, gains, effects, reference, engines, self.cascade)
        events = {
            "loss": loss_events(effects, reference, self.models.sites, classes),
            "shift": shifts,
            "pseudoexon": pseudoexons,
        }
        return Assessment(
            edits,
            np.bincount(edit, minlength=len(edits)) > 0,
            (around == N).any(1),
            effects,
            self.models.exons.calls(classes),
            classes,
            gains,
            events,
        )
