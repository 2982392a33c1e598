"""What an edit at the very end of an intron does to the RNA. That a site survives nearby does not make it harmless."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.genome.annotation import Annotation, Sites
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import CORE, DONOR, A, C, G, N, T, cores
from splicevar.variants.normal_form import Edits

SHORTEST_INTRON = 40
"""No intron is spliced once it is cut to less than this, and to less than half its length."""


@dataclass(frozen=True)
class Contacts(Columns):
    """What any spelling of an edit does to a site."""

    touched: Array
    """It changes the first or last two bases of the intron, removes the exon, or leaves too little intron."""
    exon_deleted: Array
    intron_deleted: Array
    """Exactly, so that the RNA needs the site no more."""
    intron_too_short: Array
    exon_lost: Array
    """The bases that the RNA loses if the exon is all that goes; else NaN."""
    unmoved: Array
    """Where the junction would lie in the haplotype, from the edit's start, if the exon kept its length."""


def contacts(edits: Edits, sites: Sites, annotation: Annotation) -> Contacts:
    """Row by row."""
    length, inserted, on_right = edits.end - edits.start, edits.inserted.lengths, sites.exon_side > 0
    # An insertion between the exon and the intron can be read as a change of either.
    core = sites.junction - 2 * on_right
    low, high = core - ((length == 0) & ~on_right), core + 2 + ((length == 0) & on_right)
    touched = (edits.start < high) & (edits.end + edits.shift > low)

    exon_deleted = covers(edits, sites.junction, sites.exon_end) & (edits.growth < 0)
    intron_deleted = covers(edits, sites.junction, sites.intron_end) & (length == sites.intron_length) & (inserted == 0)
    first, last = np.sort([sites.junction, sites.intron_end], 0)
    inside = (first - edits.start).clip(0) <= np.minimum(last - edits.end, edits.shift)
    too_short = (
        inside
        & ~intron_deleted
        & (sites.intron_length + edits.growth < np.minimum(SHORTEST_INTRON, sites.intron_length // 2))
    )
    exon_lost = np.full(len(sites), np.nan)
    if len(rows := np.flatnonzero(exon_deleted & (inserted == 0))):
        exon_lost[rows] = np.where(
            _spares_neighbours(edits[rows], sites[rows], annotation), sites.exon_length[rows], np.nan
        )
    unmoved = sites.junction - np.where(on_right, edits.end - inserted, edits.start)
    return Contacts(touched | exon_deleted | too_short, exon_deleted, intron_deleted, too_short, exon_lost, unmoved)


def covers(edits: Edits, one: Array, other: Array) -> Array:
    """Whether some placement of each edit replaces all that lies between two junctions."""
    least, most = np.maximum(one, other) - edits.end, np.minimum(one, other) - edits.start
    return least.clip(0) <= np.minimum(most, edits.shift)


def _spares_neighbours(edits: Edits, sites: Sites, annotation: Annotation) -> Array:
    """Whether the site's exon is an internal one, and the deletion leaves the sites of the exons on both sides."""
    transcripts, chains = annotation.transcripts[sites.transcript], annotation.chains
    first, last = chains.edges_before(transcripts, np.minimum(sites.junction, sites.exon_end)), transcripts.last_edge
    before, after = (chains.edge(transcripts, (first + step).clip(0, last)) for step in (-1, 2))
    return (first > 0) & (first + 1 < last) & (before + 2 <= edits.start) & (edits.end + edits.shift <= after - 2)


def intact(sites: Sites, refs: Array, alts: Array, genome: Genome) -> Array:
    """Whether each window `alts` has the dinucleotide of `refs`, or a GT or AG that the intron's other end accepts."""
    old, new = cores(refs, sites.kind), cores(alts, sites.kind)
    same = (old == new).all(1)
    mended = np.flatnonzero(~same & (new == CORE[sites.kind]).all(1))
    sites, old = sites[mended], old[mended]
    other = cores(genome.windows(sites.intron_end, sites.strand, 2), 1 - sites.kind)
    donor, acceptor = np.where((sites.kind == DONOR)[:, None], [old, other], [other, old])
    # Where the other end is unknown, an AT or an AC is taken for an end of an AT-AC intron.
    usual = np.where(
        sites.kind == DONOR, (acceptor == [A, G]).all(1), (donor[:, 0] == G) & np.isin(donor[:, 1], [T, C])
    )
    same[mended] = np.where((other == N).any(1), ~((donor == [A, T]).all(1) | (acceptor == [A, C]).all(1)), usual)
    return same
