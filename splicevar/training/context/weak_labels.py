"""Sites seen in RNA-seq that the annotation lacks. They teach the model what a dormant site looks like."""

from pathlib import Path

import numpy as np
import polars as pl

from splicevar.core.errors import ModelError
from splicevar.genome.junctions import exon_side
from splicevar.genome.reference import Reference
from splicevar.genome.windows import KINDS, N, has_core
from splicevar.training.context.data import Labels
from splicevar.training.tables import contigs_of, read_tsv, strands_of

TARGETS = (0.6, 0.0)
"""Such a site is probably a site, and not a major one."""
_COLUMNS = ["chrom", "pos", "strand", "kind"]


def read_weak_labels(path: Path, reference: Reference) -> Labels:
    """`pos` is the intron's first or last base, 1-based. Sites on contigs that the FASTA lacks are left out."""
    try:
        table = read_tsv(path)
        if missing := [name for name in _COLUMNS if name not in table.columns]:
            raise ModelError(f"{path} needs a tab-separated header with the columns {', '.join(missing)}")
        table = table.select(_COLUMNS).with_columns(pl.col("pos").cast(pl.Int64), pl.col("kind").str.to_lowercase())
    except pl.exceptions.PolarsError as error:
        raise ModelError(f"{path} is not a table of splice sites: {str(error).splitlines()[0]}") from error
    if table.is_empty():
        raise ModelError(f"{path} has no rows below its header; lines must end in LF or CRLF")
    whole = pl.all_horizontal(pl.all().is_not_null(), pl.col("strand").is_in(["+", "-"]), pl.col("kind").is_in(KINDS))
    if len(bad := table.filter(~whole.fill_null(False))):
        raise ModelError(f"{path} has a row that is not a position, + or -, and donor or acceptor: {bad.row(0)}")

    contigs = reference.genome.contigs
    contig, kind, strand = (
        contigs_of(table["chrom"], contigs),
        (table["kind"] == KINDS[1]).to_numpy().astype(np.int8),
        strands_of(table["strand"]),
    )
    junction = contigs.start[contig] + table["pos"].to_numpy() - (exon_side(kind, strand) < 0)
    labels = Labels(junction, kind, strand, np.tile(TARGETS, (len(kind), 1)))
    labels = labels[(contig >= 0) & (contigs.start[contig] < junction) & (junction < contigs.end[contig])]
    windows = reference.genome.windows(labels.junction, labels.strand, 2)
    known = (windows != N).all(1)
    if 2 * has_core(windows[known], labels.kind[known]).sum() <= known.sum():
        raise ModelError(
            f"most sites of {path} do not read GT or AG; pos must be the intron's first or last base, 1-based, in the "
            "reference's assembly"
        )
    return labels
