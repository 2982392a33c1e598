"""GTF and GFF3 files, as their publishers write them, to one table of exons."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from splicevar.core.compression import DAMAGED, reading_text
from splicevar.core.errors import GenomeError

_CHUNK = 4 << 20
_COLUMNS = ["contig", "source", "feature", "start", "end", "score", "strand", "phase", "attributes"]
_CODING = {"CDS": 7, "start_codon": 1, "stop_codon": 2}
"""GTF leaves the stop codon out of the CDS, and GFF3 does not. Together they are the same in both.
The two low bits say which of its ends a row tells of, and the third that it tells of the rest.
"""
_NEVER_PARENTS = ["cDNA_match", "match"]
_IS_EXON = pl.col("feature") == "exon"
_IN_EXON = pl.col("feature").is_in(list(_CODING)) | pl.col("feature").str.contains("(?i)utr_?[35]?$")
_LISTS = ["start", "end", "number"]
_PARENT = ["contig", "strand", "parent"]


def read_exons(path: Path) -> pl.DataFrame:
    """One or more rows per transcript, each with some of its exons, 0-based and half-open.

    Columns: contig, strand (1 or -1), start, end and number (lists; the number is -1 if the file gives none),
    whole (one row of the file spans the transcript),
    transcript, gene_id, gene, coding (by the type, else by having a CDS, and true if the file gives neither),
    rank (as in `Transcripts`), and cds_start, cds_end and phase (null without a CDS;
    the phase is -1 where only one end of it is known, or the RNA differs from the genome by an indel).
    """
    gff3, waiting, parts, coding = None, [], [], []
    try:
        for rows in _rows(path):
            attributes = rows.filter(_IS_EXON | _IN_EXON)["attributes"]
            if gff3 is None and len(attributes):
                gff3 = attributes.str.contains(r"(?:^|;)\s*Parent=").any()
            waiting.append(rows)
            if gff3 is not None:
                parts += [_describe(each, gff3) for each in waiting]
                coding += [_coding(each, gff3) for each in waiting]
                waiting = []
    except DAMAGED as error:
        raise GenomeError(f"{path} is truncated or damaged: {error}") from error
    if gff3 is None:
        raise GenomeError(f"{path} has no exon or CDS rows; give a GTF or GFF3 file of transcripts")
    rows = pl.concat(parts)
    _refuse(
        path, rows.filter(pl.col("parent").is_null(), exon=True, real=True), "the exon has no transcript_id or Parent"
    )
    exons = (_link_gff3(rows) if gff3 else _link_gtf(rows)).drop_nulls("parent")
    exons = exons.filter(pl.col("real") == pl.col("real").any().over(_PARENT))
    exons = _with_spans(exons, rows, "id" if gff3 else "parent")
    exons = exons.join(_whole_cds(pl.concat(coding)), on=_PARENT, how="left").with_columns(
        phase=pl.when((pl.col("ends") % 4 < 3) | pl.col("differs") & pl.col("ends").is_not_null())
        .then(-1)
        .otherwise("phase")
    )
    # Start and stop codons alone do not say what lies between them.
    exons = exons.filter(pl.col("real") | (pl.col("ends").fill_null(4) >= 4))
    gene_id = pl.coalesce("gene_id", "gene", "transcript")
    return exons.filter(pl.col("strand") != 0).select(
        "contig",
        "strand",
        "transcript",
        "start",
        "end",
        "number",
        "whole",
        gene_id.alias("gene_id"),
        pl.coalesce("gene", gene_id).alias("gene"),
        pl.col("coding").fill_null(pl.col("cds_end").is_not_null() | pl.col("cds_end").is_null().all()),
        "rank",
        "cds_start",
        "cds_end",
        "phase",
    )


def with_later_columns(exons: pl.DataFrame) -> pl.DataFrame:
    """For a table that was stored without the CDS and the exons' numbers."""
    blanks = {name: pl.lit(None, pl.Int64) for name in ("cds_start", "cds_end", "phase")}
    blanks |= {"number": pl.col("start") * 0 - 1, "whole": pl.lit(True)}
    return exons.with_columns(**{name: blank for name, blank in blanks.items() if name not in exons.columns})


def _rows(path: Path) -> Iterator[pl.DataFrame]:
    first_line = 1
    with reading_text(path) as file:
        while text := file.read(_CHUNK) + file.readline(_CHUNK):
            if first_line == 1 and text.startswith(">"):
                raise GenomeError(f"{path} is a FASTA file, not genes; are -f and -g swapped?")
            text, *sequences = (
                re.split(r"^##FASTA", text, maxsplit=1, flags=re.MULTILINE) if "##FASTA" in text else [text]
            )
            lines = pl.DataFrame({"text": text.removesuffix("\n").split("\n")}).with_row_index("line", first_line)
            first_line += len(lines)
            rows = (
                lines.filter(~pl.col("text").str.contains(r"^(?:\s*$|#|track |browser )"))
                .select("line", pl.col("text").str.splitn("\t", 9).struct.rename_fields(_COLUMNS))
                .unnest("text")
                .with_columns(
                    pl.col("contig", "feature").str.strip_chars(),
                    pl.col("start", "end").str.strip_chars().cast(pl.Int64, strict=False),
                    pl.col("strand").str.strip_chars().replace_strict({"+": 1, "-": -1, ".": 0, "?": 0}, default=None),
                )
            )
            _refuse(path, rows.filter(pl.col("attributes").is_null()), "expected 9 columns separated by tabs")
            rows = rows.filter(~pl.col("feature").is_in(_NEVER_PARENTS))
            placed = pl.col("start").is_between(1, "end") & (pl.col("end") < 1 << 40) & pl.col("strand").is_not_null()
            used = _IS_EXON | _IN_EXON
            _refuse(path, rows.filter(~placed.fill_null(False), used), "bad start, end or strand")
            yield rows
            if sequences:
                return


def _refuse(path: Path, bad_rows: pl.DataFrame, reason: str) -> None:
    if len(bad_rows):
        raise GenomeError(f"{path}, line {bad_rows['line'][0]}: {reason}")


def _value(gff3: bool, *keys: str) -> pl.Expr:
    """That of the first of these attributes that a row has."""
    pattern = r"=([^;]*)" if gff3 else r' +("+[^"]*|[^;]*)'
    found = (pl.col("attributes").str.extract(rf'(?:^"?|;) *{key}{pattern}').str.strip_chars('" \t') for key in keys)
    return pl.coalesce(column.replace("", None) for column in found)


def _coding(rows: pl.DataFrame, gff3: bool) -> pl.DataFrame:
    """As `_whole_cds`, for the rows of one chunk."""
    parents = _value(gff3, "Parent").str.split(",") if gff3 else pl.concat_list(_value(gff3, "transcript_id"))
    rows = rows.filter(pl.col("feature").is_in(list(_CODING))).select(
        "contig",
        pl.col("strand").cast(pl.Int8),
        parent=parents,
        cds_start=pl.col("start") - 1,
        cds_end="end",
        phase=pl.col("phase").str.strip_chars().replace_strict({"1": 1, "2": 2}, default=0, return_dtype=pl.Int8),
        ends=pl.col("feature").replace_strict(_CODING, return_dtype=pl.Int8),
    )
    return _whole_cds(rows.explode("parent"))


def _whole_cds(pieces: pl.DataFrame) -> pl.DataFrame:
    """Each transcript's coding stretch, with the phase of the piece that it starts with."""
    along = pl.when(pl.col("strand") > 0).then("cds_start").otherwise(-pl.col("cds_end"))
    return (
        pieces.sort(along)
        .group_by(_PARENT)
        .agg(pl.col("cds_start").min(), pl.col("cds_end").max(), pl.col("phase").first(), pl.col("ends").bitwise_or())
    )


def _describe(rows: pl.DataFrame, gff3: bool) -> pl.DataFrame:
    """Replace the attribute text, which is most of a file, with the few values in it that matter.

    Rows that then differ only in their coordinates become one. The CDS and UTR rows of a transcript that has no exon
    rows here stand in for them, and are not `real`.
    """
    text, value = pl.col("attributes"), partial(_value, gff3)

    def tagged(pattern: str) -> pl.Expr:
        return text.str.contains(rf'tag[ =]"*[^;"]*(?:{pattern})').cast(pl.Int8)

    exon, kind = _IS_EXON | _IN_EXON, value("(?:transcript_biotype|transcript_type)").is_in(["mRNA", "protein_coding"])
    ids: dict[str, pl.Expr] = {
        key: pl.when(~exon).then(value(name)) for key, name in (("id", "ID"), ("name", "Name")) if gff3
    }
    ids |= {"label": value("transcript_id")} if gff3 else {}
    rows = rows.filter(exon | pl.col("feature").is_in(["transcript", "gene"]) | gff3)
    rows = rows.with_columns(
        parent=value("Parent") if gff3 else pl.when(pl.col("feature") != "gene").then(value("transcript_id"))
    )
    rows = rows.filter(~_IN_EXON | ~pl.col("parent").is_in(pl.col("parent").filter(_IS_EXON).implode())).select(
        "line",
        "contig",
        pl.col("strand").cast(pl.Int8),
        pl.col("start") - 1,
        "end",
        "parent",
        exon=exon,
        real=_IS_EXON,
        number=pl.when(_IS_EXON).then(value("exon_number").cast(pl.Int32, strict=False)).fill_null(-1),
        gene_id=value("gene_id"),
        gene=value("gene_name", "(?:ref_gene_name|gene_symbol|gene)"),
        coding=pl.coalesce(value("(?:gene_type|gene_biotype|biotype)") == "protein_coding", kind),
        rank=pl.max_horizontal(
            2 * tagged("MANE[_ ]Select"), tagged("MANE[_ ]Plus[_ ]Clinical|Ensembl_canonical|RefSeq[_ ]Select")
        ),
        differs=text.str.contains("RefSeq transcript has [^;]*(?:indel|frameshift)"),
        **ids,
    )
    return rows.group_by(pl.exclude("line", *_LISTS), maintain_order=True).agg(*_LISTS, pl.col("line").min())


def _link_gtf(rows: pl.DataFrame) -> pl.DataFrame:
    """Some GTFs put names and tags on the transcript's row alone, and the type on the gene's."""
    transcripts = rows.group_by(_PARENT).agg(pl.col("gene_id", "gene", "coding", "rank", "differs").max())
    genes = rows.filter(pl.col("parent").is_null()).group_by("contig", "gene_id").agg(of_gene=pl.col("coding").max())
    return (
        rows.filter("exon")
        .select(*_PARENT, *_LISTS, "real", own_id="gene_id", own="gene", transcript="parent")
        .join(transcripts, on=_PARENT)
        .with_columns(gene_id=pl.coalesce("own_id", "gene_id"), gene=pl.coalesce("own", "gene"))
        .join(genes, on=["contig", "gene_id"], how="left")
        .with_columns(coding=pl.coalesce("of_gene", "coding"))
    )


def _with_spans(exons: pl.DataFrame, rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Adds `whole`. Where a transcript has several rows that lie apart, its exons are numbered anew in each."""
    own = ["contig", "parent"]
    spans = (
        rows.filter(~pl.col("exon")).select("contig", "start", "end", parent=key).drop_nulls().explode("start", "end")
    )
    apart = (pl.col("start") >= pl.col("end").cum_max().shift()).fill_null(True)
    spans = spans.sort("start").group_by(own).agg(opens=pl.col("start").filter(apart), closes=pl.col("end").max())
    inside = (pl.col("start").list.min() >= pl.col("opens").list.min()) & (pl.col("end").list.max() <= pl.col("closes"))
    count = pl.col("opens").list.len().fill_null(0)
    exons = exons.join(spans, on=own, how="left").with_columns(whole=((count == 1) & inside).all().over(own))
    if not len(copies := exons.filter(count > 1).explode(_LISTS)):
        return exons
    numbers = [
        start - max((each for each in opens if each <= start), default=start)
        for start, opens in copies.select("start", "opens").iter_rows()
    ]
    copies = copies.with_columns(number=pl.Series(numbers, dtype=pl.Int32))
    return pl.concat([exons.filter(count <= 1), copies.with_columns(pl.concat_list(name) for name in _LISTS)])


def _link_gff3(rows: pl.DataFrame) -> pl.DataFrame:
    """Follow Parent from exon to transcript to gene. An exon can have several parents."""
    parents = rows.filter(~pl.col("exon")).unique(["contig", "id"], keep="first")
    exons = (
        rows.filter("exon")
        .with_columns(pl.col("parent").str.split(","))
        .explode("parent")
        .join(parents, left_on=["contig", "parent"], right_on=["contig", "id"], how="left", suffix="_rna")
        .join(parents, left_on=["contig", "parent_rna"], right_on=["contig", "id"], how="left", suffix="_gene")
        .with_columns(
            label=pl.coalesce("label_rna", "label", "parent"),
            gene_id=pl.coalesce("gene_id_gene", "gene_id_rna", "gene_id", "parent_rna"),
            gene=pl.coalesce("gene_gene", "name_gene", "gene_rna", "gene"),
            coding=pl.coalesce("coding_gene", "coding_rna", "coding"),
            rank=pl.max_horizontal("rank", "rank_rna"),
            differs=pl.any_horizontal("differs", pl.col("differs_rna").fill_null(False)),
        )
    )
    # CDS rows may name the gene, though its transcripts have exons.
    exons = exons.filter(pl.col("real") | ~pl.col("parent").is_in(pl.col("parent_rna").filter("real").implode()))
    # RefSeq gives one accession to a transcript's several placements; only their IDs tell them apart.
    placements = pl.col("parent").n_unique().over("contig", "label")
    exons = exons.with_columns(transcript=pl.when(placements > 1).then("parent").otherwise("label"))
    for column in ("contig", "transcript", "gene_id", "gene"):
        escaped = exons[column].filter(exons[column].str.contains("%", literal=True)).unique()
        exons = exons.with_columns(pl.col(column).replace({text: unquote(text) for text in escaped}))
    return exons
