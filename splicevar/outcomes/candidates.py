"""Every RNA that an allele might give, with the numbers that rank them."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, distinct_rows, expand, find_sorted, group_max
from splicevar.genome.junctions import exon_side
from splicevar.outcomes.rnas import Splicer, Splicings
from splicevar.scoring.alternatives import SHORTEST_REMNANT, Alternatives
from splicevar.scoring.assessment import LISTED
from splicevar.scoring.curves import DIGITS
from splicevar.scoring.events import Event, Events
from splicevar.scoring.new_sites import LONGEST_EXTENSION
from splicevar.scoring.rna import SHORTEST_INTRON, covers

FEATURES = (
    *("skip_score", "skip_acceptor", "skip_length", "skip_partner"),
    *("retention", "retention_length"),
    *("site", "site_strength", "site_major", "site_core", "site_rise", "site_distance", "site_exonic"),
    *("site_loss", "site_gain", "site_moved"),
    *("pseudoexon", "pseudoexon_score", "pseudoexon_strength", "pseudoexon_core", "pseudoexon_length"),
)
"""Each is 0 for outcomes of another form, except that a retained intron has those of skipping too."""
_NO_SCORE = 0.005


class Form(IntEnum):
    skipping = 0
    site = 1
    pseudoexon = 2
    retention = 3
    deletion = 4


@dataclass(frozen=True)
class Subjects(Columns):
    """Each allele and gene that has outcomes, sorted, with the one transcript that they are told on."""

    allele: Array
    gene: Array
    transcript: Array


@dataclass(frozen=True)
class Candidates(Splicings):
    subject: Array
    form: Array
    features: Array
    """(candidate, `FEATURES`)."""


@dataclass(frozen=True)
class Damage(Columns):
    """Per subject, the edges that are lost, and the event that tells of it or -1."""

    low: Array
    high: Array
    event: Array
    score: Array
    settled: Array
    """A deletion leaves only one way to splice."""


def candidates(splicer: Splicer) -> Candidates:
    assessment, annotation = splicer.assessment, splicer.annotation
    subjects = _subjects(splicer)
    rows, keys = assessment.counted, subjects.allele << 32 | subjects.gene
    owner = np.full(len(assessment.events), -1)
    owner[rows] = find_sorted(keys, assessment.events.allele[rows] << 32 | assessment.events.gene[rows])
    damage = _damage(splicer, subjects, owner)

    others = assessment.alternatives[owner[assessment.alternatives.event] >= 0]
    subject, events = owner[others.event], assessment.events[others.event]
    is_new = ~events.is_loss & (assessment.event_scores[others.event].round(DIGITS) >= LISTED)
    is_new &= (damage.high - damage.low)[subject] <= 1
    used = np.flatnonzero((is_new | (others.event == damage.event[subject])) & ~damage.settled[subject])
    others, subject, events = others[used], subject[used], events[used]
    sides = exon_side(events.kind, annotation.genes.strand[events.gene])
    exonic, inner, rival = annotation.chains.around(
        annotation.transcripts[subjects.transcript[subject]], events.junction, sides
    )
    closes = events.event == Event.pseudoexon
    shifts, opens = ~closes, closes & ~exonic
    return Candidates.concatenate(
        [
            *_without_site(splicer, subjects, damage),
            _other_sites(splicer, subjects, damage, subject[shifts], others[shifts], rival[shifts]),
            _pseudoexons(splicer, subjects, subject[opens], others[opens], (inner + (sides < 0))[opens]),
        ]
    )


def _subjects(splicer: Splicer) -> Subjects:
    """The transcript is that of the worst event, or a canonical one where it scores at least half as much."""
    assessment, events = splicer.assessment, splicer.assessment.events
    rows = assessment.counted[assessment.event_scores[assessment.counted].round(DIGITS) >= LISTED]
    pairs, pair = np.unique(events.allele[rows] << 32 | events.gene[rows], return_inverse=True)
    rank = splicer.annotation.transcripts.rank[events.transcript[rows]]
    lead = rows[best_rows(pair, assessment.event_scores[rows] * (1.0 + (rank > 0)), len(pairs))]
    return Subjects(events.allele[lead], events.gene[lead], events.transcript[lead])


def _deleted_edges(splicer: Splicer, subjects: Subjects) -> tuple[Array, Array, Array]:
    """The range of each transcript's edges that the allele deletes, and how many of them it does delete."""
    chains, (row, edit) = splicer.annotation.chains, splicer.haplotypes.edits_of(subjects.allele)
    shrinks = splicer.haplotypes.edits.growth[edit] < 0
    row, edits = row[shrinks], splicer.haplotypes.edits[edit[shrinks]]
    own = splicer.annotation.transcripts[subjects.transcript[row]]
    pair, edge = expand(chains.edges_before(own, edits.start), chains.edges_before(own, edits.end + edits.shift + 1))
    row, edits, own = row[pair], edits[pair], own[pair]
    junction, is_site = chains.edge(own, edge), (edge > 0) & (edge < own.last_edge)
    intron_end = chains.edge(own, (edge - 1 + 2 * (edge % 2)).clip(0, own.last_edge))
    gone = covers(edits, junction, chains.edge(own, edge ^ 1))
    gone |= is_site & (covers(edits, junction, intron_end) | ~splicer.haplotypes.as_seen(edits.allele, junction)[2])
    row, edge, count = row[gone], edge[gone], len(subjects)
    low, high = -group_max(row, -edge, count, 0), group_max(row, edge + 1, count, 0)
    return low.astype(np.int64), high.astype(np.int64), np.bincount(row, minlength=count)


def _damage(splicer: Splicer, subjects: Subjects, owner: Array) -> Damage:
    """The deleted edges, or else the one site of the transcript that suffers most."""
    annotation, assessment = splicer.annotation, splicer.assessment
    low, high, deleted = _deleted_edges(splicer, subjects)
    rows = np.flatnonzero((owner >= 0) & assessment.events.is_loss)
    subject, events = owner[rows], assessment.events[rows]
    own = annotation.transcripts[subjects.transcript[subject]]
    edge = annotation.chains.edges_before(own, events.junction).clip(1, own.last_edge - 1)
    ends_exon = exon_side(events.kind, annotation.genes.strand[events.gene]) < 0
    has = (annotation.chains.edge(own, edge) == events.junction) & (edge % 2 == ends_exon)
    # An odd number of deleted edges leaves one exon without an end, which any deleted site of that kind stands for.
    dangles = (events.deleted | has & (low[subject] <= edge) & (edge < high[subject])) & (low[subject] % 2 == ends_exon)
    fits = np.flatnonzero(np.where(deleted[subject] > 0, dangles, has))
    best = np.append(fits, -1)[best_rows(subject[fits], assessment.event_scores[rows[fits]], len(subjects))]
    event, edge = np.append(rows, -1)[best], np.append(edge, 0)[best]

    own = annotation.transcripts[subjects.transcript]
    at_end = (low == 0) | (high > own.last_edge)
    # A deletion that stops at the far end of an exon leaves that one's GT or AG to serve the cut one.
    far = annotation.chains.edge(own, np.where(low % 2, high - 1, low))
    (first, _), (_, last) = (splicer.haplotypes.downstream(subjects.allele, np.array(way)) for way in (1, -1))
    lent = (deleted > 1) & np.where(low % 2, far >= last, far <= first)
    settled = (deleted > 0) & ((deleted % 2 == 0) | at_end | lent | (deleted < high - low))
    # Separate deletions of several exons are no single change of the RNA.
    high = np.where(deleted < high - low, low, high)
    low, high = np.where(deleted > 0, [low, high], [edge, edge + (best >= 0)])
    score = np.where(deleted > 0, 1, np.append(assessment.event_scores, _NO_SCORE)[event])
    return Damage(low, high, event, score, settled)


def _of(subjects: Subjects, subject: Array, form: Form, edges: tuple[Any, ...], **features: Any) -> Candidates:
    """`edges` are the columns of `Splicings` from `low` on."""
    table = np.zeros((len(subject), len(FEATURES)))
    for name, values in features.items():
        table[:, FEATURES.index(name)] = values
    *columns, forms, _ = (np.array(each, np.int64) for each in np.broadcast_arrays(*edges, form, subject))
    return Candidates(subjects.allele[subject], subjects.transcript[subject], *columns, subject, forms, table)  # type: ignore[call-arg]


def _log_odds(scores: Array) -> Array:
    scores = scores.clip(_NO_SCORE, 0.9)
    return np.log(scores / (1 - scores))


def _without_site(splicer: Splicer, subjects: Subjects, damage: Damage) -> list[Candidates]:
    """The exons are deleted, the exon is skipped, or the intron stays."""
    subject = np.flatnonzero(damage.high > damage.low)
    damage, own, chains = (
        damage[subject],
        splicer.annotation.transcripts[subjects.transcript[subject]],
        splicer.annotation.chains,
    )
    odd, count = damage.low % 2, damage.high - damage.low
    lent = (damage.low > 0) & (damage.high <= own.last_edge)
    edge = np.where(np.where(lent, odd, damage.low == 0), damage.high - 1, damage.low)
    left, right, _ = splicer.haplotypes.as_seen(subjects.allele[subject], chains.edge(own, edge))
    stump = np.where(np.where(lent, odd, damage.low == 0), right, left)
    deletion = _of(subjects, subject, Form.deletion, (damage.low, damage.high, count % 2, stump, stump))

    exon, intron = (damage.low - odd, damage.high + 1 - odd), (damage.low - 1 + odd, damage.high + odd)
    exon_length, intron_length = (
        chains.edge(own, (high - 1).clip(0, own.last_edge)) - chains.edge(own, low.clip(0))
        for low, high in (exon, intron)
    )
    partner = np.append(splicer.assessment.events.features["partner"], 0)[damage.event]
    of_loss = {
        "skip_score": _log_odds(damage.score),
        "skip_acceptor": (odd == 0) == (splicer.annotation.genes.strand[own.gene] > 0),
        "skip_length": np.log(exon_length.clip(30, 1000) / 130),
        "skip_partner": partner.clip(-4, 8) / 4,
    }
    skipping = _of(subjects, subject, Form.skipping, (*exon, 0, 0, 0), **of_loss)
    length = np.log(intron_length.clip(100, 10_000) / 1000)
    retention = _of(
        subjects, subject, Form.retention, (*intron, 0, 0, 0), retention=1, retention_length=length, **of_loss
    )
    internal = (exon[0] > 0) & (exon[1] <= own.last_edge)
    retained = ((count == 1) | ~internal) & ~damage.settled
    return [deletion[damage.settled], skipping[internal & ~damage.settled], retention[retained]]


def _other_sites(
    splicer: Splicer, subjects: Subjects, damage: Damage, subject: Array, others: Alternatives, rival: Array
) -> Candidates:
    """A cryptic site takes over from the lost one, or a new site from its rival. One that does both is listed once."""
    events: Events = splicer.assessment.events[others.event]
    damage, last = damage[subject], splicer.annotation.transcripts[subjects.transcript[subject]].last_edge
    low, high = np.where(events.is_loss, [damage.low, damage.high], [rival, rival + 1])
    is_site = (low > 0) & (high <= last)
    old = splicer.edge_x(
        subjects.allele[subject], subjects.transcript[subject], np.where(low % 2, low, high - 1).clip(0, last)
    )
    into_exon, moved = (others.x - old) * (1 - 2 * (low % 2)), others.own & events.is_loss
    gain = np.where(events.is_loss, _NO_SCORE, splicer.assessment.event_scores[others.event])
    found = _of(
        subjects,
        subject,
        Form.site,
        (low, high, 1, others.x, others.x),
        site=1,
        site_strength=others.strength.clip(-9, 2),
        site_major=others.major.clip(-9, 2),
        site_core=others.core.clip(-6, 4),
        site_rise=others.rise.clip(0, 4),
        site_distance=np.log(abs(into_exon).clip(5, 250) / 30),
        site_exonic=into_exon > 0,
        site_loss=_log_odds(np.where(low == damage.low, damage.score, _NO_SCORE)),
        site_gain=_log_odds(gain) - _log_odds(np.array(_NO_SCORE)),
        site_moved=moved,
    )
    rows = np.flatnonzero(is_site & (into_exon >= -LONGEST_EXTENSION) & (events.is_loss | (into_exon != 0)))
    return _fitting(splicer, found[rows[np.argsort(-(gain + moved)[rows], kind="stable")]])


def _pseudoexons(splicer: Splicer, subjects: Subjects, subject: Array, others: Alternatives, edge: Array) -> Candidates:
    """`edge` follows the intron."""
    ends = np.sort([splicer.assessment.events.x[others.event], others.x], 0)
    scores = splicer.assessment.event_scores[others.event]
    found = _of(
        subjects,
        subject,
        Form.pseudoexon,
        (edge, edge, 2, *ends),
        pseudoexon=1,
        pseudoexon_score=_log_odds(scores),
        pseudoexon_strength=others.strength.clip(-9, 2),
        pseudoexon_core=others.core.clip(-6, 4),
        pseudoexon_length=np.log((ends[1] - ends[0]).clip(130) / 130),
    )
    rows = np.flatnonzero((edge > 0) & (edge < splicer.annotation.transcripts[found.transcript].last_edge))
    return _fitting(splicer, found[rows[np.argsort(-scores[rows], kind="stable")]])


def _fitting(splicer: Splicer, found: Candidates) -> Candidates:
    """The first of each that is the same, if its new edges leave room for the exons and introns beside them."""
    found = found[distinct_rows(found.subject, found.low, found.first_x, found.last_x)]
    before, after = (splicer.edge_x(found.allele, found.transcript, edge) for edge in (found.low - 1, found.high))
    left = np.where(found.low % 2, SHORTEST_REMNANT, SHORTEST_INTRON)
    right = np.where(found.high % 2, SHORTEST_REMNANT, SHORTEST_INTRON)
    moved = found.features[:, FEATURES.index("site_moved")] > 0
    return found[moved | (found.first_x - before >= left) & (after - found.last_x >= right)]
