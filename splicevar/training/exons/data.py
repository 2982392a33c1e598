"""Internal exons labelled with their kind of alternative splicing, from HEXEvent or from the annotation."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from splicevar.core.arrays import Array, Columns
from splicevar.core.errors import ModelError
from splicevar.exons.features import ExonInputs
from splicevar.exons.model import CLASSES
from splicevar.genome.annotation import Annotation, Exons
from splicevar.genome.contigs import some_names
from splicevar.genome.reference import Reference
from splicevar.genome.windows import DONOR, N, has_core
from splicevar.training.tables import contigs_of, read_tsv, strands_of

CONSTITUTIVE, CASSETTE, ALT3, ALT5 = range(4)
# The paper's filters.
LEAST_ESTS, LEAST_ALTERNATIVE_ESTS, SHORTEST_EXON, SHORTEST_INTRON = 20, 4, 25, 80
_COUNTS = ("count", "alt3", "alt5", "alt3+5", "skip")


@dataclass(frozen=True)
class LabelledExons(Columns):
    inputs: ExonInputs
    label: Array
    level: Array
    """Inclusion, or use of the exon's own site, from 0 to 1; NaN where unknown."""
    contig: Array


def labelled_exons(reference: Reference, table: Path | None) -> tuple[LabelledExons, dict[str, float]]:
    """Intron lengths always come from the annotation: the distance between a table's rows would leak the class.

    Also returns how many of a table's rows were left out, and why.
    """
    exons, label, level, counts = (
        _from_table(reference, table) if table else (*_from_isoforms(reference.annotation), {})
    )
    inputs = ExonInputs.of(exons, reference.genome)
    usable = (inputs.lengths >= [SHORTEST_INTRON, SHORTEST_EXON, SHORTEST_INTRON]).all(1)
    usable &= (inputs.acceptor != N).all(1) & (inputs.donor != N).all(1) & (label >= 0)
    if not usable.any():
        raise ModelError("no internal exon passes the filters; are the labels from the reference's assembly?")
    counts |= {"rows_filtered": counts["rows_filtered"] + int((~usable).sum())} if table else {}
    return LabelledExons(inputs, label, level, reference.genome.contigs.at(exons.start))[usable], counts


def _from_isoforms(annotation: Annotation) -> tuple[Exons, Array, Array]:
    """An exon is alternative if another of its gene shares just one end, or if an intron of its gene spans it."""
    exons = annotation.exons
    frame = pl.DataFrame({"gene": exons.gene, "start": exons.start, "end": exons.end})
    other_end, other_start = (
        frame.select(pl.len().over("gene", edge).alias(edge) > 1 for edge in ("start", "end")).to_numpy().T
    )
    alt3, alt5 = np.where(exons.strand > 0, [other_start, other_end], [other_end, other_start])
    return exons, _single_kind(exons.skipped, alt3, alt5), np.full(len(exons), np.nan)


def _single_kind(cassette: Array, alt3: Array, alt5: Array) -> Array:
    """-1 for an exon of several kinds, which the paper leaves out."""
    kinds = np.stack([cassette, alt3, alt5]).astype(int)
    return np.where(kinds.sum(0) > 1, -1, np.array([CASSETTE, ALT3, ALT5]) @ kinds)


def _from_table(reference: Reference, path: Path) -> tuple[Exons, Array, Array, dict[str, float]]:
    table = _read_table(path)
    count, alt3, alt5, both, skip = (table[name].to_numpy() for name in _COUNTS)
    if "class" in table.columns:
        label = table["class"].replace_strict(dict(zip(CLASSES, range(4), strict=True)), default=-1).to_numpy()
    else:
        label = _single_kind(skip > 0, alt3 + both > 0, alt5 + both > 0)
    with np.errstate(invalid="ignore"):
        alternative = np.choose(label.clip(0), [0 * count, skip, alt3, alt5])
        level = count / (count + alternative)
    # Rows without counts are NaN here, and pass.
    too_few = np.where(label >= ALT3, alternative < LEAST_ALTERNATIVE_ESTS, count + alternative < LEAST_ESTS)

    contigs = reference.genome.contigs
    contig = contigs_of(table["chrom"], contigs)
    start, end = (table[edge].to_numpy() + contigs.start[contig] for edge in ("start", "end"))
    on_contig = (contig >= 0) & (contigs.start[contig] <= start) & (start < end) & (end <= contigs.end[contig])
    rows = np.flatnonzero(on_contig & ~too_few)
    if not on_contig.any():
        names = f"are on {some_names(table['chrom'].unique().sort())}" if len(table) else "are missing"
        raise ModelError(
            f"no exon of {path} lies in the FASTA, which has {some_names(contigs.names)}; its rows {names}"
        )
    if not len(rows):
        raise ModelError(f"no exon of {path} has enough ESTs")
    counts: dict[str, float] = {
        "rows_not_in_fasta": int((~on_contig).sum()),
        "rows_filtered": int((on_contig & too_few).sum()),
    }
    strand = strands_of(table["strand"])
    exons = reference.annotation.as_exons(start[rows], end[rows], strand[rows])
    inputs = ExonInputs.of(exons[:2000], reference.genome)
    known = (inputs.donor != N).all(1)
    if known.any() and has_core(inputs.donor[known], np.full(known.sum(), DONOR)).mean() < 0.5:
        raise ModelError(f"the exons of {path} do not end at GT; it must be 0-based and of the reference's assembly")
    return exons, label[rows], level[rows], counts


def _read_table(path: Path) -> pl.DataFrame:
    try:
        table = read_tsv(path).rename({"chromo": "chrom"}, strict=False)
        needed = ["chrom", "start", "end", "strand", *(() if "class" in table.columns else _COUNTS)]
        if missing := [name for name in needed if name not in table.columns]:
            raise ModelError(f"{path} needs a tab-separated header with the columns {', '.join(missing)}")
        table = table.with_columns(pl.lit(None).alias(name) for name in _COUNTS if name not in table.columns)
        table = table.with_columns(
            pl.col("start", "end").cast(pl.Int64),
            pl.col(_COUNTS).cast(pl.Float64),
            pl.col("^class$").str.to_lowercase(),
        )
    except pl.exceptions.PolarsError as error:
        raise ModelError(f"{path} is not a table of exons: {str(error).splitlines()[0]}") from error
    if len(bad := table.filter(pl.any_horizontal(pl.col(needed[:4]).is_null(), ~pl.col("strand").is_in(["+", "-"])))):
        raise ModelError(f"{path} has a row without a position or a strand of + or -: {bad.row(0)[:4]}")
    return table
