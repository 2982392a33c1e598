"""From a table of transcripts' exons to genes, transcripts, splice sites and internal exons."""

from dataclasses import fields
from typing import Literal, TypeVar

import numpy as np
import polars as pl

from splicevar.core.arrays import Array, merge_intervals
from splicevar.core.errors import GenomeError
from splicevar.core.texts import Texts
from splicevar.genome.annotation import VERSIONED_ID, Annotation, Coverage, Exons, Genes, Sites, lookup_key
from splicevar.genome.cds import in_whole_codons, with_stop_codons
from splicevar.genome.contigs import Contigs, some_names
from splicevar.genome.copies import opens_copy
from splicevar.genome.sequence import Genome
from splicevar.genome.transcripts import CDS_UNKNOWN, NONCODING, Chains, Transcripts
from splicevar.genome.windows import ACCEPTOR, DONOR

SHORTEST_INTRON = 15
"""Annotations bridge frameshifts and assembly errors with shorter gaps, which no spliceosome removes."""

_AXIS_BITS = 38
"""A position on the axis fits in these, which leaves room for a row number in the same integer."""
Table = TypeVar("Table", Genes, Transcripts, Sites, Exons)


def _canonical(exons: pl.DataFrame) -> pl.DataFrame:
    """The marked transcripts. A gene with none keeps the one with an intron, the widest CDS and the most exons."""
    gene = ["contig", "strand", "gene_id", "gene"]
    count = pl.col("start").list.len().sum().over(*gene, "transcript")
    merit = [count > 1, (pl.col("cds_end") - pl.col("cds_start")).fill_null(0), count]
    ranked = exons.sort(*merit, "transcript", descending=[True, True, True, False])
    best = pl.col("rank").max().over(gene)
    return ranked.filter(
        pl.col("rank") == best, (best > 0) | (pl.col("transcript") == pl.col("transcript").first().over(gene))
    )


def _named(exons: pl.DataFrame) -> pl.DataFrame:
    """A transcript without a gene's name takes that of its locus, if the locus has just one."""
    name = pl.when(pl.col("gene") != pl.col("gene_id")).then("gene")
    locus = ["contig", "strand", "gene_id"]
    return exons.with_columns(
        gene=pl.when(name.min().over(locus) == name.max().over(locus)).then(name.max().over(locus)).otherwise("gene")
    )


def _select(exons: pl.DataFrame, wanted: list[str]) -> pl.DataFrame:
    """Keep the transcripts, or whole genes, named by ID or symbol. `canonical` keeps each gene's best."""
    among = "canonical transcripts" if "canonical" in wanted else "reference"
    if "canonical" in wanted:
        if not exons["rank"].max():
            raise GenomeError("the gene file marks no transcript as MANE or canonical; give a list of IDs instead")
        exons = _canonical(exons)
        wanted = [name for name in wanted if name != "canonical"]
        if not wanted:
            return exons

    keys = [lookup_key(name) for name in wanted]
    names = exons.select(pl.col("transcript", "gene_id", "gene").str.to_uppercase().str.replace(VERSIONED_ID, "$1"))
    known = set(pl.concat(column.unique() for column in names.iter_columns()))
    if unknown := [name for name, key in zip(wanted, keys, strict=True) if key not in known]:
        raise GenomeError(f"no such gene or transcript in the {among}: {some_names(unknown)}")
    return exons.filter(names.select(pl.any_horizontal(pl.all().is_in(keys))).to_series())


def build_annotation(exons: pl.DataFrame, genome: Genome, wanted: list[str] | None = None) -> Annotation:
    """Of all transcripts, or the `wanted` ones. The result does not depend on the order of the rows."""
    absent = NONCODING if exons["cds_end"].is_not_null().any() else CDS_UNKNOWN
    contigs = genome.contigs
    listed = np.isin(np.arange(len(contigs.names)), [contigs.find(name) for name in exons["contig"].unique()])
    exons = _named(exons)
    exons, described = _number_transcripts(_place(_select(exons, wanted) if wanted else exons, contigs), genome)
    exons, bridged = _join_across_gaps(exons)
    described = described.with_columns(
        phase=pl.when(pl.col("key").is_in(bridged), pl.col("phase") >= 0).then(-1).otherwise("phase")
    )
    transcripts = _group_into_genes(exons, described)
    genes = (
        transcripts.group_by("locus")
        .agg(pl.col("start").min(), pl.col("end", "strand", "coding", "gene", "gene_id").max())
        .sort("locus")
    )
    names = pl.concat([genes["gene"], genes["gene_id"], transcripts["transcript"]])
    genes = genes.with_columns(
        name=pl.col("locus"), id=pl.col("locus") + len(genes), order=pl.struct("gene", "gene_id").rank("dense")
    )
    numbered = transcripts.with_row_index("row").select(
        "key", "strand", "rank", "introns", gene="locus", transcript="row"
    )
    chains = _chains(exons, numbered)
    exons = _distinct_exons(exons, numbered)
    internal = (
        _prefer(exons.filter("internal"), ["start", "end", "gene"], ["rank", "copies"])
        .sort("start", "end", "gene")
        .with_row_index("exon")
    )
    annotation = Annotation(
        _arrays(Genes, genes),
        _transcripts(transcripts, 2 * len(genes), absent),
        chains,
        _arrays(Sites, _sites(exons, internal, transcripts)),
        _arrays(Exons, internal.with_columns(skipped=_skipped(internal, exons))),
        Texts.of(names),
        Coverage(listed),
    )
    return with_stop_codons(in_whole_codons(annotation), genome)


def _place(exons: pl.DataFrame, contigs: Contigs) -> pl.DataFrame:
    """Add each contig's origin on the axis, leaving out the contigs that the FASTA lacks.

    A transcript may run past the end of its contig, as it does across the origin of a circular one. It is cut there.
    """
    names = exons["contig"].unique().sort().to_list()
    found = {name: index for name in names if (index := contigs.find(name)) >= 0}
    if not found:
        raise GenomeError(
            f"the FASTA ({some_names(contigs.names)}) and the genes ({some_names(names)}) have no contig in common"
        )
    indices = list(found.values())
    places = pl.DataFrame({"contig": list(found), "origin": contigs.start[indices], "size": contigs.length[indices]})
    exons = exons.join(places, on="contig")
    begins = pl.col("start").list.min().min().over("contig", "transcript")
    if len(outside := exons.filter((begins >= pl.col("size")) | (pl.col("end").list.max() > 2 * pl.col("size")))):
        exon = outside.row(0, named=True)
        raise GenomeError(
            f"{exon['transcript']} reaches {exon['contig']}:{max(exon['end'])}, but that contig has "
            f"{exon['size']} bases "
            "in the FASTA; are the FASTA and the genes from the same assembly?"
        )
    return exons


def _number_transcripts(exons: pl.DataFrame, genome: Genome) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Exons as (key, start, end) on the axis, and each key's description. Each copy of a transcript gets a key."""
    identity = ["origin", "strand", "gene_id", "transcript"]
    exons = exons.sort(identity).with_columns(one=pl.struct(identity).rle_id())
    described = exons.group_by("one").agg(
        pl.col("strand", "gene_id", "transcript", "gene", "coding", "rank", "phase").max(),
        (pl.col("cds_start", "cds_end") + pl.col("origin")).max(),
        wraps=(pl.col("end").list.max() > pl.col("size")).any(),
    )
    exons = exons.select("one", "origin", "size", "strand", "whole", "start", "end", "number").explode(
        "start", "end", "number"
    )
    exons = exons.filter(pl.col("start") < pl.col("size")).with_columns(end=pl.min_horizontal("end", "size"))
    exons = exons.select("one", "number", "strand", "whole", pl.col("start", "end") + pl.col("origin")).sort(
        "one", "start", "end"
    )
    key, start, end, number, strand = (
        exons[name].to_numpy().astype(np.int64) for name in ("one", "start", "end", "number", "strand")
    )
    opens = opens_copy(key, start, end, number, strand, exons["whole"].to_numpy(), genome)
    exons = exons.with_columns(key=(np.cumsum(opens) - 1).astype(np.uint32))
    described = exons.filter(opens).select("one", "key").join(described, on="one")
    # The file gives all the copies one stretch of CDS.
    unknown = (pl.len().over("one") > 1) | pl.col("wraps")
    described = described.with_columns(phase=pl.when(unknown, pl.col("phase") >= 0).then(-1).otherwise("phase"))
    return exons.select("key", "start", "end"), described


def _join_across_gaps(exons: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
    """Also sorts them, and drops transcripts without an intron. Those that had a gap are returned too."""
    key = exons["key"].to_numpy().astype(np.int64) << _AXIS_BITS
    start, end = merge_intervals(key + exons["start"].to_numpy(), key + exons["end"].to_numpy())
    bridged = start[1:][start[1:] - end[:-1] < SHORTEST_INTRON] >> _AXIS_BITS
    start, end = merge_intervals(start, end, SHORTEST_INTRON - 1)
    key = start >> _AXIS_BITS
    joined = pl.DataFrame(
        {"key": key.astype(np.uint32), "start": start - (key << _AXIS_BITS), "end": end - (key << _AXIS_BITS)}
    )
    return joined.filter(np.bincount(key)[key] > 1), bridged.tolist()


def _group_into_genes(exons: pl.DataFrame, described: pl.DataFrame) -> pl.DataFrame:
    """One row per transcript. `locus` numbers each run of overlapping transcripts of one gene, by position."""
    gene = ["strand", "gene_id", "gene"]
    spans = exons.group_by("key").agg(pl.col("start").min(), pl.col("end").max(), introns=pl.len() - 1)
    transcripts = spans.join(described, on="key").sort(*gene, "start", "key")
    opens = (pl.col("start") >= pl.col("end").cum_max().shift().over(gene)).fill_null(True)
    return (
        transcripts.with_columns(run=opens.cum_sum())
        .with_columns(first=pl.col("start").min().over("run"))
        .sort("first", "run", "transcript")
        .with_columns(locus=pl.col("run").rle_id())
    )


def _transcripts(transcripts: pl.DataFrame, first_name: int, absent: int) -> Transcripts:
    count = pl.col("introns").cast(pl.Int64) + 1
    return _arrays(
        Transcripts,
        transcripts.with_columns(
            *(
                pl.when(phase=-1).then(CDS_UNKNOWN).otherwise(end).fill_null(absent).alias(end)
                for end in ("cds_start", "cds_end")
            ),
            pl.col("phase").fill_null(0).clip(0),
            gene="locus",
            name=pl.int_range(pl.len()) + first_name,
            first_edge=2 * (count.cum_sum() - count),
            exon_count=count,
        ),
    )


def _chains(exons: pl.DataFrame, transcripts: pl.DataFrame) -> Chains:
    ordered = exons.join(transcripts.select("key", "transcript"), on="key").sort("transcript", "start")
    edges = ordered.select(pl.col("start", "end") - pl.col("start").min().over("transcript"))
    return Chains(edges.to_numpy().astype(np.int32).ravel())


def _distinct_exons(exons: pl.DataFrame, transcripts: pl.DataFrame) -> pl.DataFrame:
    """Each gene's exons, once per pair of flanking introns, with the best of the transcripts that have them so."""
    key, start, end = pl.col("key"), pl.col("start"), pl.col("end")
    left, right = (
        pl.when(key == key.shift()).then(start - end.shift()),
        pl.when(key == key.shift(-1)).then(start.shift(-1) - end),
    )
    forward = pl.col("strand") > 0
    return (
        exons.with_columns(left=left.cast(pl.Int32), right=right.cast(pl.Int32))
        .join(transcripts, on="key")
        .sort("rank", "transcript", descending=[True, False])
        .group_by("gene", "start", "end", "left", "right")
        .agg(pl.col("strand", "rank", "transcript").first(), pl.col("introns").sum(), copies=pl.len())
        .with_columns(
            intron_before=pl.when(forward).then("left").otherwise("right"),
            intron_after=pl.when(forward).then("right").otherwise("left"),
            internal=pl.col("left").is_not_null() & pl.col("right").is_not_null(),
        )
    )


def _prefer(rows: pl.DataFrame, group: list[str], by: list[str]) -> pl.DataFrame:
    """The row of each group that is highest in `by`; the transcript's name breaks ties."""
    return rows.sort(*by, "transcript", descending=[True] * len(by) + [False]).unique(group, keep="first")


def _sites(exons: pl.DataFrame, internal: pl.DataFrame, transcripts: pl.DataFrame) -> pl.DataFrame:
    exons = exons.join(internal.select("start", "end", "gene", "exon"), on=["start", "end", "gene"], how="left")
    uses = pl.concat(
        exons.with_columns(
            kind=kind,
            junction=pl.when(pl.col("strand") == strand).then("end").otherwise("start"),
            intron_length=pl.col(intron),
        ).drop_nulls(intron)
        for kind, strand, intron in ((DONOR, 1, "intron_after"), (ACCEPTOR, -1, "intron_before"))
    )
    site = ["junction", "gene", "kind"]
    with_exon = _prefer(uses.filter("internal"), site, ["rank", "copies"]).select(*site, "exon")
    sites = (
        _prefer(uses.drop("exon"), site, ["rank", "internal", "copies"])
        .join(uses.group_by(site).agg(used=pl.col("introns").sum()), on=site)
        .join(with_exon, on=site, how="left")
        .sort(site)
    )
    across = _weight_across(transcripts, sites["gene"].to_numpy(), sites["junction"].to_numpy())
    return sites.with_columns(
        usage=pl.when(pl.col("rank") > 0).then(1.0).otherwise(pl.col("used") / pl.Series(across)),
        exon=pl.col("exon").cast(pl.Int64).fill_null(-1),
        exon_length=pl.col("end") - pl.col("start"),
    )


def _skipped(internal: pl.DataFrame, exons: pl.DataFrame) -> Array:
    """Whether, of the gene's introns that start before each exon, the one that reaches farthest ends past it."""
    introns = exons.select("gene", start="end", end=pl.col("end") + pl.col("right")).drop_nulls().sort("gene", "start")

    def keys(rows: pl.DataFrame, edge: str) -> Array:
        return (rows["gene"].to_numpy().astype(np.int64) << _AXIS_BITS) + rows[edge].to_numpy()

    reach = np.append(-1, np.maximum.accumulate(keys(introns, "end")))
    return reach[np.searchsorted(keys(introns, "start"), keys(internal, "start"))] > keys(internal, "end")


def _weight_across(transcripts: pl.DataFrame, genes: Array, positions: Array) -> Array:
    """The transcripts of each gene that go on past a position both ways, weighted by their introns so that fragments
    count little.
    """

    def before(edge: str, side: Literal["left", "right"]) -> Array:
        rows = transcripts.sort("locus", edge)
        keys = (rows["locus"].to_numpy().astype(np.int64) << _AXIS_BITS) + rows[edge].to_numpy()
        total = np.concatenate([[0], np.cumsum(rows["introns"].to_numpy(), dtype=np.int64)])
        return total[np.searchsorted(keys, (genes.astype(np.int64) << _AXIS_BITS) + positions, side)]

    return before("start", "left") - before("end", "right")


def _arrays(table: type[Table], rows: pl.DataFrame) -> Table:
    types = {
        "strand": np.int8,
        "kind": np.int8,
        "rank": np.int8,
        "phase": np.int8,
        "coding": bool,
        "skipped": bool,
        "usage": np.float32,
    }
    types |= dict.fromkeys(("start", "end", "junction", "cds_start", "cds_end"), np.int64)
    return table(**{f.name: rows[f.name].to_numpy().astype(types.get(f.name, np.int32)) for f in fields(table)})
