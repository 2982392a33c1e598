"""Checks and mends the CDS that gene files give."""

from dataclasses import replace

import numpy as np

from splicevar.core.arrays import Array
from splicevar.genome.annotation import Annotation
from splicevar.genome.numbering import Layout
from splicevar.genome.sequence import Genome
from splicevar.genome.transcripts import CDS_UNKNOWN
from splicevar.genome.windows import decode

CHECKED = 100
STOPS = ("TAA", "TAG", "TGA")


def in_whole_codons(annotation: Annotation) -> Annotation:
    """A CDS between two UTRs that is not whole codons is of an RNA that differs from the genome by an indel. Every
    name and frame past that would be wrong, so it counts as unknown.
    """
    transcripts = annotation.transcripts
    own = Layout.of(annotation, np.arange(len(transcripts)))
    broken = (
        (own.cds_start > 0) & (own.cds_end < own.length) & ((own.cds_end - own.cds_start - transcripts.phase) % 3 != 0)
    )
    start, end = (np.where(broken, CDS_UNKNOWN, each) for each in (transcripts.cds_start, transcripts.cds_end))
    return replace(annotation, transcripts=replace(transcripts, cds_start=start, cds_end=end))


def with_stop_codons(annotation: Annotation, genome: Genome) -> Annotation:
    """A GTF that was cut down to its exon and CDS rows has lost its stop codons, and only the sequence can tell.

    If they follow the CDS more often than they end it, each CDS takes the three bases after it.
    """
    transcripts = annotation.transcripts
    rows = np.flatnonzero(transcripts.cds_end > 0)
    sample = Layout.of(annotation, rows[:: len(rows) // CHECKED + 1])

    def stops(offset: Array) -> int:
        bases = [
            genome.windows(sample.base(annotation, offset + i) + (sample.strand < 0), sample.strand, 1)
            for i in range(3)
        ]
        return sum(decode(codon) in STOPS for codon in np.stack(bases, 2)[:, 1])

    if stops(sample.cds_end) <= stops(sample.cds_end - 3):
        return annotation
    every = Layout.of(annotation, rows)
    rows, every = rows[every.cds_end + 3 <= every.length], every[every.cds_end + 3 <= every.length]
    last, forward = every.base(annotation, every.cds_end + 2), every.strand > 0
    start, end = transcripts.cds_start.copy(), transcripts.cds_end.copy()
    start[rows[~forward]], end[rows[forward]] = last[~forward], last[forward] + 1
    return replace(annotation, transcripts=replace(transcripts, cds_start=start, cds_end=end))
