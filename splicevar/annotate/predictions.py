"""The outcomes that are reported, in their order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, find_sorted
from splicevar.genome.annotation import Genes
from splicevar.genome.reference import Reference
from splicevar.outcomes.protein import Translations, translate
from splicevar.outcomes.ranking import Outcomes, likeliest
from splicevar.outcomes.rnas import Splicer
from splicevar.scoring.assessment import Assessment


@dataclass(frozen=True)
class Predictions:
    outcomes: Outcomes
    rank: Array
    share: Array
    translations: Translations
    reference: Reference

    @classmethod
    def of(cls, assessment: Assessment, reference: Reference) -> "Predictions":
        """Sorted by allele, then by the gene's falling score, then by rank."""
        splicer, annotation = Splicer(assessment, reference.annotation), reference.annotation
        outcomes, rank, share = likeliest(splicer)
        allele, gene = outcomes.splicings.allele, annotation.transcripts.gene[outcomes.splicings.transcript]
        keys, scores = assessment.gene_scores
        order = np.lexsort(
            (rank, annotation.genes.order[gene], -scores[find_sorted(keys, allele << 32 | gene)], allele)
        )
        outcomes = outcomes[order]
        return cls(
            outcomes, rank[order], share[order], translate(splicer, outcomes.splicings, reference.genome), reference
        )

    @property
    def allele(self) -> Array:
        return self.outcomes.splicings.allele

    @property
    def transcript(self) -> Array:
        return self.outcomes.splicings.transcript

    @cached_property
    def genes(self) -> Genes:
        return self.reference.annotation.genes[self.reference.annotation.transcripts.gene[self.transcript]]

    @property
    def origin(self) -> Array:
        """Of each one's contig, on the axis."""
        contigs = self.reference.genome.contigs
        return contigs.start[contigs.at(self.genes.start)]
