"""Where a new site lies in its gene's transcripts: in which exon or intron, and beside which annotated site."""

from dataclasses import dataclass, replace

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, group_max, group_numbers
from splicevar.genome.annotation import IN_USE, Annotation
from splicevar.scoring.gains import Gains
from splicevar.variants.haplotypes import Haplotypes


@dataclass(frozen=True)
class Settings(Columns):
    """One row for each gain and each way in which transcripts that matter, and do not use it, lie around it.

    Inward is where the new site's exon would lie: upstream of a donor, downstream of an acceptor.
    """

    row: Array
    transcript: Array
    exonic: Array
    inward: Array
    """The distance in the haplotype to the nearest end of an exon that way; `outward` is that the other way."""
    outward: Array
    rival: Array
    """The junction of the site that it would replace: its exon's own, or that of the exon that it would extend."""
    has_rival: Array
    """A transcript's end is none."""
    far_end: Array
    """The other end of the rival's exon."""


def settings_of(gains: Gains, haplotypes: Haplotypes, annotation: Annotation) -> Settings:
    """A setting matters if a canonical transcript has it, or a share of `IN_USE` of them, or more than have any other.

    Each is judged alone, so further transcripts add settings and leave those of the canonical ones as they are. A
    site that a canonical transcript uses is a gain only to another canonical one.
    """
    parts = [(rows.start, _settings(gains[rows], haplotypes, annotation)) for rows in annotation.in_batches(gains.gene)]
    return Settings.concatenate([replace(part, row=part.row + first) for first, part in parts])


def _settings(gains: Gains, haplotypes: Haplotypes, annotation: Annotation) -> Settings:
    known = gains.site >= 0
    junction = np.where(known, annotation.sites.junction[gains.site], gains.junction)
    every = _in_each_transcript(gains, junction, annotation)
    transcripts = annotation.transcripts[every.transcript]

    group, count = group_numbers(every.row, every.exonic, every.rival * every.has_rival)
    best = best_rows(group, transcripts.rank * 1e6 + transcripts.exon_count, count)
    found, weight = every[best], np.bincount(group, transcripts.exon_count - 1.0, count)
    total, most = np.bincount(found.row, weight, len(gains)), group_max(found.row, weight, len(gains))
    common = (weight >= IN_USE * total[found.row]) | (weight == most[found.row])
    main = known & (annotation.sites.usage[gains.site] == 1)
    uses_it = found.exonic & (found.outward == 0) & found.has_rival & known[found.row]
    found = found[((transcripts.rank[best] > 0) | common & ~main[found.row]) & ~uses_it]
    gains, junction = gains[found.row], junction[found.row]
    inward, outward = (
        _in_haplotype(haplotypes, gains, junction, way * gains.exon_side, distance)
        for way, distance in ((1, found.inward), (-1, found.outward))
    )
    return replace(found, inward=inward, outward=outward)


def _in_haplotype(haplotypes: Haplotypes, gains: Gains, junction: Array, side: Array, distance: Array) -> Array:
    """A distance to one side, with the bases that edits add or remove on the way; as it was if its end is deleted."""
    found = haplotypes.distance_to(gains.allele, gains.x, junction + side * distance, side)
    return np.where(found >= 0, found, distance).astype(np.int64)


def _in_each_transcript(gains: Gains, junction: Array, annotation: Annotation) -> Settings:
    row, transcript = annotation.transcripts_across(junction, gains.gene)
    transcripts, chains = annotation.transcripts[transcript], annotation.chains
    junction, side, last = junction[row], gains.exon_side[row], transcripts.last_edge
    exonic, inner, rival = chains.around(transcripts, junction, side)
    inward, outward = (abs(chains.edge(transcripts, edge) - junction) for edge in (inner, inner - side))
    ends = chains.edge(transcripts, rival), (rival > 0) & (rival < last), chains.edge(transcripts, rival + side)
    return Settings(row, transcript, exonic, inward, outward, *ends)
