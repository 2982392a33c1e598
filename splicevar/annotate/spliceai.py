"""Our scores in the layout of SpliceAI's INFO field, for tools that read only that."""

import re

import numpy as np

from splicevar.annotate.columns import Numbers, gene_names
from splicevar.annotate.info import entry_values
from splicevar.core.arrays import best_rows, find_sorted
from splicevar.core.errors import VcfError
from splicevar.genome.junctions import exonic_base
from splicevar.genome.reference import Reference
from splicevar.genome.windows import DONOR
from splicevar.scoring.assessment import Assessment
from splicevar.vcf.fields import Field, Values
from splicevar.vcf.header import Header
from splicevar.vcf.records import Chunk, Records

_MARK = "Scores of splicevar, not of SpliceAI"
SPLICEAI = Field(
    "SpliceAI",
    ".",
    "String",
    f"{_MARK}, in its layout: for acceptor gain, acceptor loss, donor gain and donor loss, the score (DS) and the "
    "site's exonic base counted from POS (DP). Format: ALLELE|SYMBOL|DS_AG|DS_AL|DS_DG|DS_DL|DP_AG|DP_AL|DP_DG|DP_DL",
)


def is_ours(header: Header) -> bool:
    return any(line.startswith(f"##INFO=<ID={SPLICEAI.id},") and _MARK in line for line in header.lines)


def refuse_real_field(header: Header, chunk: Chunk | None = None) -> None:
    """A text record can have a field that its header lacks."""
    if not is_ours(header) and (
        SPLICEAI.id in header.key_numbers or (chunk and re.search(rb"[\t;]SpliceAI=", chunk.data.data))
    ):
        raise VcfError(
            "the input has a SpliceAI field of its own, which is never overwritten; leave out --spliceai-field, or "
            "remove that with 'bcftools annotate -x INFO/SpliceAI'"
        )


def spliceai_values(records: Records, assessment: Assessment, reference: Reference) -> Values:
    """One entry for each scored allele and gene. A kind of event that was not seen has 0 at distance 0."""
    annotation, (allele, gene, _) = reference.annotation, assessment.in_genes(reference.annotation)
    rows = assessment.counted
    events, scores = assessment.events[rows], assessment.event_scores[rows]
    slot = (
        4 * find_sorted(allele << 32 | gene, events.allele << 32 | events.gene)
        + 2 * (events.kind == DONOR)
        + events.is_loss
    )
    best = best_rows(slot, scores, 4 * len(allele)).reshape(-1, 4)
    pos = reference.genome.contigs.start[assessment.alleles.contig] + assessment.alleles.position
    distance = exonic_base(events.junction, events.kind, annotation.genes.strand[events.gene]) - pos[events.allele]

    order = np.lexsort((annotation.genes.order[gene], allele))
    numbers = [
        Numbers(each, digits)
        for values, digits in ((scores, 2), (distance, 0))
        for each in np.append(values, 0)[best[order].T]
    ]
    return entry_values(SPLICEAI, records, allele[order], [gene_names(reference, gene[order]), *numbers])
