"""A gene's internal exons and their classes, for people to read."""

import numpy as np

from splicevar.core.errors import SplicevarError
from splicevar.exons import table as exon_table
from splicevar.exons.model import CLASSES
from splicevar.report.variant_tables import Table
from splicevar.scoring.scorer import Scorer

_CLASS_HEADINGS = ["Class", *(f"P({name})" for name in CLASSES), "Length", "Intron before", "Intron after"]


def _class_cells(cells: list[str]) -> list[object]:
    """From `exon_table.CLASS_COLUMNS`."""
    before, length, after, *classes = cells
    return [*classes, length, before, after]


def pasted_table(scorer: Scorer, sequence: str, before: int, after: int) -> Table:
    rows = exon_table.class_rows(exon_table.pasted_exon(sequence, before, after), scorer.models.exons)
    return _CLASS_HEADINGS, [_class_cells(row) for row in rows]


def gene_table(scorer: Scorer, gene: str) -> Table:
    """Along the transcript. Exons are numbered in the gene's main transcript, where that has them."""
    reference, annotation = scorer.reference, scorer.reference.annotation
    exons = exon_table.exons_of_genes(reference, [gene])
    if not len(exons):
        raise SplicevarError("that gene has no internal exon, and only those have a class")
    exons = exons[np.lexsort((exons.end * exons.strand, exons.start * exons.strand, exons.gene))]
    main = annotation.transcripts[annotation.best_transcripts(np.full(len(exons), -1), exons.gene)]
    edge = annotation.chains.edges_before(main, exons.start).clip(0, main.last_edge - 1)
    has = (annotation.chains.edge(main, edge) == exons.start) & (annotation.chains.edge(main, edge + 1) == exons.end)
    numbers, names = main.exon_number(edge, exons.strand).tolist(), annotation.names[main.name].tolist()
    rows: list[list[object]] = []
    for index, row in enumerate(exon_table.exon_rows(exons, reference, scorer.models.exons)):
        chrom, start, end, _, _, _, transcript, *classes = row
        number, transcript = (numbers[index], names[index]) if has[index] else ("other", transcript)
        rows.append([number, *_class_cells(classes), f"{chrom}:{int(start) + 1}-{end}", transcript])
    return ["Exon", *_CLASS_HEADINGS, "Position", "Transcript"], rows
