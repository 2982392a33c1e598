"""Genes, transcripts, splice sites and internal exons as arrays on a genome's axis."""

import difflib
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, Columns, batches, best_rows, expand, merge_intervals
from splicevar.core.errors import GenomeError
from splicevar.core.kernels import kernel
from splicevar.core.texts import Texts
from splicevar.genome.junctions import exon_side
from splicevar.genome.transcripts import Chains, Transcripts

IN_USE = 0.25
"""A site with at least this `usage` shapes its gene. One with less is dormant in most transcripts."""
VERSIONED_ID = r"^((?:ENS[A-Z]*|[NX][MR]_)\d+)\.[\d_]+$"
_VERSIONED = re.compile(VERSIONED_ID)


def lookup_key(name: str) -> str:
    found = _VERSIONED.match(name := name.upper())
    return found[1] if found else name


def _rows_by_key(*columns: Texts) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for column in columns:
        for row, name in enumerate(column.tolist()):
            rows.setdefault(lookup_key(name), []).append(row)
    return rows


@dataclass(frozen=True)
class Genes(Columns):
    """Stretches covered by a gene's multi-exon transcripts, sorted by start. Texts are rows of `Annotation.names`."""

    start: Array
    end: Array
    strand: Array
    coding: Array
    name: Array
    id: Array
    order: Array
    """Its place by name and ID, which breaks ties alike on both strands."""


@dataclass(frozen=True)
class Sites(Columns):
    """Donors and acceptors, once per gene, sorted by junction."""

    junction: Array
    kind: Array
    strand: Array
    gene: Array
    transcript: Array
    """The row of the best transcript that has the site. The exon and the intron below are that one's."""
    usage: Array
    """The share of the gene's transcripts across this place that splice here; 1 on a canonical transcript."""
    exon_length: Array
    intron_length: Array
    exon: Array
    """The row in `Exons`, or -1 where no internal exon has the site."""

    @property
    def exon_side(self) -> Array:
        return exon_side(self.kind, self.strand)

    @property
    def exon_end(self) -> Array:
        """The junction at the other end of the site's exon; `intron_end` is that of its intron."""
        return self.junction + self.exon_side * self.exon_length

    @property
    def intron_end(self) -> Array:
        return self.junction - self.exon_side * self.intron_length


@dataclass(frozen=True)
class Exons(Columns):
    """Internal exons, once per gene, sorted by start, with the introns before and after them in `transcript`."""

    start: Array
    end: Array
    strand: Array
    gene: Array
    transcript: Array
    intron_before: Array
    intron_after: Array
    skipped: Array
    """Whether an intron of another of the gene's transcripts spans it."""


@dataclass(frozen=True)
class Coverage:
    listed: Array
    """For each contig, whether the gene file has any transcript on it, even one that is left out."""


@dataclass(frozen=True)
class Annotation:
    genes: Genes
    transcripts: Transcripts
    chains: Chains
    sites: Sites
    exons: Exons
    names: Texts
    coverage: Coverage

    @cached_property
    def _reach(self) -> Array:
        return np.maximum.accumulate(self.genes.end)

    @cached_property
    def genic(self) -> tuple[Array, Array]:
        """The starts and ends of the stretches that any gene covers."""
        return merge_intervals(self.genes.start, self.genes.end)

    def near_gene(self, starts: Array, ends: Array, margin: Array | int) -> Array:
        genic_starts, genic_ends = self.genic
        return np.searchsorted(genic_ends, starts - margin, "right") < np.searchsorted(genic_starts, ends + margin)

    def genes_over(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Every (interval, gene) that overlap."""
        interval, gene = expand(np.searchsorted(self._reach, starts, "right"), np.searchsorted(self.genes.start, ends))
        overlap = self.genes.end[gene] > starts[interval]
        return interval[overlap], gene[overlap]

    @cached_property
    def _transcript_rows(self) -> dict[str, list[int]]:
        return _rows_by_key(self.names[self.transcripts.name])

    def transcripts_named(self, name: str) -> list[int]:
        """By ID in any case: those of that version if there are any, and else those of any."""
        rows = self._transcript_rows.get(lookup_key(name), [])
        return [row for row in rows if self.names.text(self.transcripts.name[row]).upper() == name.upper()] or rows

    @cached_property
    def _gene_rows(self) -> dict[str, list[int]]:
        return _rows_by_key(self.names[self.genes.name], self.names[self.genes.id])

    def genes_named(self, names: list[str]) -> Array:
        """The rows of genes given by symbol, or by ID with or without its version, in any case."""
        rows = self._gene_rows
        if unknown := [name for name in names if lookup_key(name) not in rows]:
            close = difflib.get_close_matches(lookup_key(unknown[0]), rows, 3, 0.75)
            hint = f"; did you mean {' or '.join(close)}?" if close else ""
            raise GenomeError(f"the reference has no multi-exon gene named {unknown[0]}{hint}")
        return np.unique([row for name in names for row in rows[lookup_key(name)]])

    def sites_between(self, after: Array, before: Array) -> tuple[Array, Array]:
        """For each open interval, the range of rows of the sites inside it."""
        return np.searchsorted(self.sites.junction, after, "right"), np.searchsorted(self.sites.junction, before)

    def distance_to_site(self, starts: Array, ends: Array) -> Array:
        """From each interval to the nearest site outside it or at its ends."""
        junctions = self.sites.junction
        before, after = (
            junctions[rows.clip(0, len(junctions) - 1)]
            for rows in (np.searchsorted(junctions, starts, "right") - 1, np.searchsorted(junctions, ends))
        )
        return np.minimum(abs(starts - before), abs(after - ends))

    def site_at(self, junctions: Array, genes: Array, kinds: Array) -> Array:
        """The row of each gene's site of that kind at a junction, or -1."""
        row, site = expand(*self.sites_between(junctions - 1, junctions + 1))
        same = (self.sites.gene[site] == genes[row]) & (self.sites.kind[site] == kinds[row])
        found = np.full(len(junctions), -1)
        found[row[same]] = site[same]
        return found

    def in_batches(self, genes: Array) -> list[slice]:
        """So that memory stays bounded where each row is paired with all the transcripts of its gene."""
        genes = genes.astype(self.transcripts.gene.dtype)
        return batches(np.diff(np.searchsorted(self.transcripts.gene, [genes, genes + 1]), axis=0)[0], 200_000)

    def transcripts_across(self, junctions: Array, genes: Array) -> tuple[Array, Array]:
        """Every (junction, transcript of its gene) where the transcript goes on past the junction both ways."""
        transcripts, genes = self.transcripts, genes.astype(self.transcripts.gene.dtype)
        row, transcript = expand(*np.searchsorted(transcripts.gene, [genes, genes + 1]))
        across = (transcripts.start[transcript] < junctions[row]) & (junctions[row] < transcripts.end[transcript])
        return row[across], transcript[across]

    def best_transcripts(self, junctions: Array, genes: Array) -> Array:
        """Each gene's transcript to name a place by: one across it, canonical, coding, and with the most exons."""
        own = self.transcripts
        return _best(
            junctions.astype(np.int64),
            genes.astype(np.int64),
            own.gene,
            own.start,
            own.end,
            own.rank,
            own.cds_end,
            own.exon_count,
        )

    def as_exons(self, starts: Array, ends: Array, strands: Array) -> Exons:
        """Describe any stretches as exons of the annotation.

        An annotated one keeps its introns. For another, each intron runs to the nearest site in use that could end
        it, in a gene that holds the exon. Without such a site the length is 0; without a gene, that is -1.
        """
        sites, count = self.sites, len(starts)
        which, gene = self.genes_over(starts, ends)
        on_strand = self.genes.strand[gene] == strands[which]
        which, gene = which[on_strand], gene[on_strand]
        pair, site = expand(*self.sites_between(self.genes.start[gene], self.genes.end[gene]))
        own = sites.gene[site] == gene[pair]
        pair, site = pair[own], site[own]
        ends_exon = exon_side(sites.kind[site], sites.strand[site]) < 0
        gaps = np.where(ends_exon, starts[which[pair]] - sites.junction[site], sites.junction[site] - ends[which[pair]])
        nearness = np.where(gaps > 0, -gaps - 1e9 * (sites.usage[site] < IN_USE), -np.inf)
        left, right = (
            np.append(gaps[side].clip(0), 0)[best_rows(pair[side], nearness[side], len(gene))]
            for side in (ends_exon, ~ends_exon)
        )
        best = best_rows(which, 2.0 * ((left > 0) & (right > 0)) + self.genes.coding[gene], count)
        left, right = np.append(left, 0)[best], np.append(right, 0)[best]
        before, after = np.where(strands > 0, [left, right], [right, left])
        found = Exons(
            starts, ends, strands, np.append(gene, -1)[best], np.full(count, -1), before, after, np.zeros(count, bool)
        )

        row, exon = expand(
            np.searchsorted(self.exons.start, starts), np.searchsorted(self.exons.start, starts, "right")
        )
        same = (self.exons.end[exon] == ends[row]) & (self.exons.strand[exon] == strands[row])
        for name in ("gene", "transcript", "intron_before", "intron_after", "skipped"):
            getattr(found, name)[row[same]] = getattr(self.exons, name)[exon[same]]
        return found


@kernel
def _best(
    junctions: Array, genes: Array, gene: Array, start: Array, end: Array, rank: Array, cds_end: Array, exons: Array
) -> Array:
    best = np.empty(len(genes), np.int64)
    for row in range(len(genes)):
        each, high, most = 0, len(gene), -1
        while each < high:
            middle = (each + high) >> 1
            each, high = (middle + 1, high) if gene[middle] < genes[row] else (each, middle)
        while each < len(gene) and gene[each] == genes[row]:
            across = start[each] <= junctions[row] <= end[each]
            merit = ((4 * across + rank[each]) * 2 + (cds_end[each] > 0) << 32) + exons[each]
            best[row], most = (each, merit) if merit > most else (best[row], most)
            each += 1
    return best
