"""The likeliest outcomes of each allele in each gene, named and placed on the genome."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from splicevar.core.arrays import Array, Columns, group_max
from splicevar.core.errors import ModelError
from splicevar.outcomes.candidates import FEATURES, Candidates, Form, candidates
from splicevar.outcomes.rnas import Splicer

MOST = 3
LEAST_SHARE = 0.01


class Kind(IntEnum):
    exon_skipping = 0
    exon_truncation = 1
    exon_extension = 2
    pseudoexon = 3
    intron_retention = 4
    exon_deletion = 5


@dataclass(frozen=True)
class Outcomes(Columns):
    splicings: Candidates
    kind: Array
    length_change: Array
    start: Array
    """With `end`, the stretch of the axis that the RNA gains or loses."""
    end: Array
    first: Array
    """With `last`, the exons concerned, or the intron, numbered along the transcript."""
    last: Array


def possible(splicer: Splicer) -> Outcomes:
    """Every candidate that changes the RNA's length, in no order."""
    found = candidates(splicer)
    change = splicer.splice(found)[0].growth
    found, change = found[change != 0], change[change != 0]
    own, count = splicer.annotation.transcripts[found.transcript], found.high - found.low
    strand = splicer.annotation.genes.strand[own.gene]
    kind = np.select(
        [found.form == form for form in (Form.skipping, Form.pseudoexon, Form.retention)] + [change < 0],
        [Kind.exon_skipping, Kind.pseudoexon, Kind.intron_retention, Kind.exon_truncation],
        Kind.exon_extension,
    )
    start, end = _stretch(splicer, found, kind, change)
    low, high = found.low.copy(), found.high - 1

    deletes = (found.form == Form.deletion) | (found.form != Form.skipping) & (
        count > 1 + (found.form == Form.retention)
    )
    rows = np.flatnonzero(deletes)
    lost = _lost(splicer, found[rows])
    # Where no exon loses a base, what is left of the intron stays.
    kind[rows], some = np.where(lost[2] <= lost[3], Kind.exon_deletion, Kind.intron_retention), lost[2] <= lost[3]
    start[rows[some]], end[rows[some]], low[rows[some]], high[rows[some]] = (each[some] for each in lost)

    # An intron has the number of the exon upstream.
    left, right = own.exon_number(low, strand), own.exon_number(high, strand)
    first, of_intron = np.minimum(left, right), np.isin(kind, [Kind.pseudoexon, Kind.intron_retention])
    return Outcomes(found, kind, change, start, end, first, first + abs(left - right) * ~of_intron)


def _stretch(splicer: Splicer, found: Candidates, kind: Array, change: Array) -> tuple[Array, Array]:
    annotation, haplotypes = splicer.annotation, splicer.haplotypes
    own = annotation.transcripts[found.transcript]
    start, end = annotation.chains.edge(own, found.low), annotation.chains.edge(own, found.high - 1)
    first, last = haplotypes.downstream(found.allele, annotation.genes.strand[own.gene])
    side = 1 - 2 * (found.low % 2)
    left = haplotypes.seen_from(found.allele, found.first_x, side).junction
    right = haplotypes.seen_from(found.allele, found.last_x, -side).junction
    # Where an indel moves the junction, the reference has no other place for it than the one that the length implies.
    moved = np.sort([start, np.where((start - left) * side * change > 0, left, start - side * change)], 0)
    # A pseudoexon of inserted bases is given the place of the edit.
    opened = np.where(left < right, [left, right], [first - (first == last), last + (first == last)])
    is_site, is_new = found.form == Form.site, kind == Kind.pseudoexon
    (start[is_site], end[is_site]), (start[is_new], end[is_new]) = moved[:, is_site], opened[:, is_new]
    return start, end


def _lost(splicer: Splicer, found: Candidates) -> tuple[Array, Array, Array, Array]:
    """From the first to the last base that exons lose to a deletion, and an edge of the exon of each."""
    chains, own = splicer.annotation.chains, splicer.annotation.transcripts[found.transcript]
    first, last = splicer.haplotypes.downstream(found.allele, splicer.annotation.genes.strand[own.gene])
    cut_left, cut_right, is_site = found.low % 2 == 1, found.high % 2 == 1, found.form == Form.site
    site = splicer.haplotypes.seen_from(found.allele, found.first_x, np.where(cut_left, -1, 1)).junction
    first, last = np.where(is_site, np.minimum(site, first), first), np.where(is_site, np.maximum(site, last), last)
    in_left, in_right = (
        cut_left & (first < chains.edge(own, found.low)),
        cut_right & (last > chains.edge(own, found.high - 1)),
    )
    low, high = found.low + (cut_left & ~in_left), found.high - 1 - (cut_right & ~in_right)
    start, end = np.where(in_left, first, chains.edge(own, low)), np.where(in_right, last, chains.edge(own, high))
    return start, end, low, high


def shares(features: Array, groups: Array, weights: Array) -> Array:
    """The softmax within each group."""
    merit = (features * weights).sum(1)
    odds = np.exp(merit - group_max(groups, merit, groups.max(initial=-1) + 1)[groups])
    return odds / np.bincount(groups, odds)[groups]


def likeliest(splicer: Splicer) -> tuple[Outcomes, Array, Array]:
    """Sorted by allele, gene and rank. Also returns the rank, from 1, and the share among those returned."""
    outcomes, named = possible(splicer), splicer.assessment.model.outcomes
    if unknown := named.keys() - set(FEATURES):
        raise ModelError(f"the ranking of outcomes uses {', '.join(unknown)}, which this splicevar lacks; upgrade it")
    subject = outcomes.splicings.subject
    share = shares(outcomes.splicings.features, subject, np.array([named.get(name, 0.0) for name in FEATURES]))
    order = np.lexsort((outcomes.length_change, outcomes.kind, -share.round(9), subject))
    rank = np.arange(len(order)) - np.searchsorted(subject[order], subject[order]) + 1
    kept = (rank == 1) | (rank <= MOST) & (share[order] >= LEAST_SHARE)
    subject, share = subject[order[kept]], share[order[kept]]
    return outcomes[order[kept]], rank[kept], share / np.bincount(subject, share)[subject]
