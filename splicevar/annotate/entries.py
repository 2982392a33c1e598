"""The events that are reported, in their order, with the term that names each."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, sigmoid
from splicevar.core.texts import Texts
from splicevar.genome.annotation import Genes
from splicevar.genome.junctions import exon_side, exonic_base, intron_side
from splicevar.genome.reference import Reference
from splicevar.genome.transcripts import CDS_UNKNOWN, Transcripts
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.curves import HARMFUL
from splicevar.scoring.events import Event, Events
from splicevar.variants.naming import hgvs_names

CONSEQUENCES = (
    "splice_donor_loss",
    "splice_acceptor_loss",
    "splice_donor_gain",
    "splice_acceptor_gain",
    "splice_donor_gain_pseudoexon",
    "splice_acceptor_gain_pseudoexon",
    "splice_region_variant",
    "upstream_gene_variant",
    "downstream_gene_variant",
    "intron_variant",
    "non_coding_transcript_exon_variant",
    "5_prime_UTR_variant",
    "3_prime_UTR_variant",
    "coding_sequence_variant",
)
"""Those that only give a place are terms that `bcftools +split-vep` knows. It ranks any other above a loss."""
LOSS, GAIN, PSEUDOEXON = 0, 2, 4
"""Indices into `CONSEQUENCES`, to which the site's kind is added."""
REGION, UPSTREAM, DOWNSTREAM, INTRON, NONCODING_EXON, UTR5, UTR3, CODING = range(6, 14)


@dataclass(frozen=True)
class Entries:
    events: Events
    record: Array
    score: Array
    gene_score: Array
    assessment: Assessment
    reference: Reference

    @classmethod
    def of(cls, assessment: Assessment, reference: Reference, records: Array | None = None) -> "Entries":
        """Sorted by `records`, which has one for each allele, or else by allele; within that, by falling score."""
        (rows, gene_score), events = assessment.listed, assessment.events
        score, record = assessment.event_scores[rows], events.allele[rows]
        record = record if records is None else records[record]
        order = np.lexsort((rows, -score, record))
        events = events[rows[order]]
        transcript, idle = events.transcript.copy(), events.transcript < 0
        transcript[idle] = reference.annotation.best_transcripts(events.junction[idle], events.gene[idle])
        events = replace(events, transcript=transcript)
        return cls(events, record[order], score[order], gene_score[order], assessment, reference)

    @cached_property
    def genes(self) -> Genes:
        return self.reference.annotation.genes[self.events.gene]

    @cached_property
    def transcripts(self) -> Transcripts:
        return self.reference.annotation.transcripts[self.events.transcript]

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
    def hgvs(self) -> Texts:
        alleles, haplotypes = self.assessment.alleles, self.assessment.haplotypes
        return hgvs_names(alleles, haplotypes, self.events.allele, self.events.transcript, self.reference)

    @property
    def exon_number(self) -> Array:
        """Of the exon that has the site, or that a new one would change; else NaN."""
        events, strand = self.events, self.genes.strand
        edge = self.reference.annotation.chains.around(
            self.transcripts, events.junction, exon_side(events.kind, strand)
        )[2]
        return np.where(
            events.is_loss | (events.event == Event.shift), self.transcripts.exon_number(edge, strand), np.nan
        )

    @property
    def consequence(self) -> Array:
        events = self.events
        into_intron, harmful = events.offset * intron_side(events.kind), ~events.is_loss | (self.score >= HARMFUL)
        harm = np.select([events.is_loss, events.event == Event.pseudoexon], [LOSS, PSEUDOEXON], GAIN) + events.kind
        # The Sequence Ontology's splice region is 3 nt of exon and 8 of intron.
        return np.select([harmful, (into_intron >= -3) & (into_intron <= 8)], [harm, REGION], self._place)

    @property
    def _place(self) -> Array:
        """Of the changed base nearest to the junction. A coding gene without a known CDS is taken to be all CDS."""
        own, forward, steps = self.transcripts, self.genes.strand > 0, self.events.offset * self.genes.strand
        base = self.events.junction + steps - (steps > 0)
        outside, in_exon = (
            (base < own.start) | (base >= own.end),
            self.reference.annotation.chains.edges_before(own, base + 1) % 2 == 1,
        )
        coding = np.where(own.cds_end == CDS_UNKNOWN, self.genes.coding, own.cds_end > 0)
        in_utr = (own.cds_end > 0) & ((base < own.cds_start) | (base >= own.cds_end))
        return np.select(
            [outside, ~in_exon, ~coding, in_utr],
            [
                np.where((base < own.start) == forward, UPSTREAM, DOWNSTREAM),
                INTRON,
                NONCODING_EXON,
                np.where((base < own.cds_start) == forward, UTR5, UTR3),
            ],
            CODING,
        )
