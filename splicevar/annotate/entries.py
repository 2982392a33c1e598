"""The events that are reported, in their order, with the term that names each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, sigmoid
from splicevar.genome.annotation import Genes
from splicevar.genome.junctions import exonic_base, intron_side
from splicevar.genome.reference import Reference
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.curves import HARMFUL
from splicevar.scoring.events import Event, Events

CONSEQUENCES = (
    "splice_donor_loss",
    "splice_acceptor_loss",
    "splice_donor_gain",
    "splice_acceptor_gain",
    "splice_donor_gain_pseudoexon",
    "splice_acceptor_gain_pseudoexon",
    "splice_region_variant",
    "intron_variant",
    "exon_variant",
)
LOSS, GAIN, PSEUDOEXON, REGION, INTRON, EXON = 0, 2, 4, 6, 7, 8
"""Indices into `CONSEQUENCES`; add the site's kind to the first three."""


@dataclass(frozen=True)
class Entries:
    events: Events
    record: Array
    score: Array
    gene_score: Array
    reference: Reference

    @classmethod
    def of(cls, assessment: Assessment, reference: Reference, records: Array | None = None) -> "Entries":
        """Sorted by `records`, which has one for each allele, or else by allele; within that, by falling score."""
        (rows, gene_score), events = assessment.listed, assessment.events
        score, record = assessment.event_scores[rows], events.allele[rows]
        record = record if records is None else records[record]
        order = np.lexsort((rows, -score, record))
        return cls(events[rows[order]], record[order], score[order], gene_score[order], reference)

    @cached_property
    def genes(self) -> Genes:
        return self.reference.annotation.genes[self.events.gene]

    @cached_property
    def p_ref(self) -> Array:
        return sigmoid(self.events.ref)

    @cached_property
    def p_alt(self) -> Array:
        return sigmoid(self.events.alt)

    @property
    def position(self) -> Array:
        """Of the exonic base at the junction, 1-based on its contig."""
        contigs, events = self.reference.genome.contigs, self.events
        origin = contigs.start[contigs.at(self.genes.start)]
        return exonic_base(events.junction, events.kind, self.genes.strand) - origin + 1

    @property
    def consequence(self) -> Array:
        """`bcftools +split-vep` does not know `exon_variant` and ranks it above everything, so beside a loss or a
        gain such an entry is a `splice_region_variant`.
        """
        events, sites = self.events, self.reference.annotation.sites
        into_intron = events.offset * intron_side(events.kind)
        exonic = np.where(
            into_intron < 0,
            -into_intron <= sites.exon_length[events.site],
            into_intron > sites.intron_length[events.site],
        )
        harmful = ~events.is_loss | (self.score >= HARMFUL)
        # The Sequence Ontology's splice region is 3 nt of exon and 8 of intron.
        in_region = (into_intron >= -3) & (into_intron <= 8)
        in_region |= exonic & np.isin(self.record, self.record[harmful], kind="table")
        harm = np.select([events.is_loss, events.event == Event.pseudoexon], [LOSS, PSEUDOEXON], GAIN) + events.kind
        return np.select([harmful, in_region, exonic], [harm, REGION, EXON], INTRON)
