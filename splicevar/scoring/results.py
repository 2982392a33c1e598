"""From all that was found out about edits to what is reported: values per allele, and entries per allele and gene."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from splicevar.arrays import Array, Columns, best_rows, group_max, sigmoid
from splicevar.genome.annotation import Annotation
from splicevar.genome.windows import ACCEPTOR, DONOR, GAP_MARGIN, intron_side
from splicevar.models.exon_model import CLASSES
from splicevar.scoring.alleles import RefChecks, Skip
from splicevar.scoring.events import Assessment
from splicevar.scoring.losses import junction_offsets
from splicevar.scoring.score import BROKEN, HARMFUL, LOWEST, ScoreModel

CONSEQUENCES = (
    "splice_donor_loss",
    "splice_acceptor_loss",
    "splice_donor_gain",
    "splice_acceptor_gain",
    "splice_donor_gain_pseudoexon",
    "splice_acceptor_gain_pseudoexon",
    "splice_region_variant",
    "intron_variant",
    "exon_variant",
)
LOSS, GAIN, PSEUDOEXON, REGION, INTRON, EXON = 0, 2, 4, 6, 7, 8
"""Indices into `CONSEQUENCES`; add the site's kind to the first three."""
NOTABLE_RISE = 0.2
"""A new site whose probability rises this much gets an entry, whatever its score."""


@dataclass(frozen=True)
class Entries(Columns):
    """Sites worth reporting: per allele and gene, the most affected donor and acceptor, and a notable gain."""

    allele: Array
    gene: Array
    transcript: Array
    """A row of the annotation's names, or -1."""
    consequence: Array
    gene_score: Array
    score: Array
    kind: Array
    junction: Array
    x: Array
    """Its place in the edited sequence."""
    offset: Array
    ref: Array
    """Log-odds."""
    alt: Array
    exon_class: Array
    """An index into `CLASSES`, or -1; `classes` has the probabilities."""
    classes: Array
    usage: Array
    length_change: Array


@dataclass(frozen=True)
class Scores:
    """One element per allele. NaN, and -1 in `exon`, mean not assessed."""

    score: Array
    donor: Array
    acceptor: Array
    gain: Array
    exon: Array
    skip: Array
    entries: Entries
    """In no particular order."""
    checks: RefChecks


def collect(
    parts: Iterable[Assessment], skip: Array, checks: RefChecks, annotation: Annotation, model: ScoreModel
) -> Scores:
    score, donor, acceptor, gain = np.full((4, len(skip)), np.nan)
    exon, skip, entries = np.full(len(skip), -1), skip.copy(), []
    for part in parts:
        count = len(part.edits)
        losses, gains = _loss_entries(part, annotation, model), _gain_entries(part, annotation, model)
        found = Entries.concatenate([losses, gains])
        best = np.fmax(group_max(found.allele, found.score, count), np.where(part.in_gene, LOWEST, np.nan))
        skip[part.edits.allele] = _reason_to_withhold(part, best)
        kept = skip[part.edits.allele] == Skip.none
        alleles = part.edits.allele[kept]

        delta, affected = np.append(sigmoid(losses.ref) - sigmoid(losses.alt), np.nan), _affected(losses)
        of_kind = best_rows(2 * losses.allele + losses.kind, affected, 2 * count).reshape(count, 2)[kept]
        score[alleles], donor[alleles], acceptor[alleles] = (
            best[kept],
            delta[of_kind[:, DONOR]],
            delta[of_kind[:, ACCEPTOR]],
        )
        exon[alleles] = np.append(losses.exon_class, -1)[best_rows(losses.allele, affected, count)[kept]]
        rise = np.where(part.gains.annotated, 0, sigmoid(gains.alt) - sigmoid(gains.ref)).clip(0)
        gain[alleles] = np.where(part.in_gene, group_max(gains.allele, rise, count, 0), np.nan)[kept]

        shown = _worth_showing(found, len(losses))
        shown = shown[kept[shown.allele]]
        entries.append(replace(shown, allele=part.edits.allele[shown.allele]))
    return Scores(score, donor, acceptor, gain, exon, skip, Entries.concatenate(entries), checks)


def _affected(entries: Entries) -> Array:
    """Ranks annotated sites by their change in log-odds. No harmless change, however large, hides a harmful one."""
    return np.asarray(abs(entries.ref - entries.alt) + 1000 * (entries.score >= HARMFUL) + 1e-9 * entries.score)


def _reason_to_withhold(part: Assessment, scores: Array) -> Array:
    """A `Skip` for each edit whose score would be falsely reassuring."""
    effects = part.effects

    def having(rows: Array) -> Array:
        return np.bincount(effects.edit[rows], minlength=len(part.edits)) > 0

    beside_unscored = having(effects.in_gap & (abs(effects.offset) <= GAP_MARGIN))
    nothing_scored = ~having(~effects.in_gap) & (having(effects.in_gap) | (part.in_gene & part.beside_gap))
    # The ends of a symbolic deletion are often guesses, so it is scored only if it removes a site.
    vague = part.edits.symbolic & ~having(effects.broken)
    return np.select([vague, (beside_unscored | nothing_scored) & ~(scores >= BROKEN)], [Skip.symbolic, Skip.gap])


def _loss_entries(part: Assessment, annotation: Annotation, model: ScoreModel) -> Entries:
    """Here and below, `allele` is still the row of the edit."""
    effects, sites = part.effects, annotation.sites[part.effects.site]
    score = model.score("loss", part.events["loss"].features)
    into_intron = effects.offset * intron_side(sites.kind)
    exonic = np.where(into_intron < 0, -into_intron <= sites.exon_length, into_intron > sites.intron_length)
    # The Sequence Ontology's splice region is 3 nt of exon and 8 of intron.
    consequence = np.select(
        [score >= HARMFUL, (into_intron >= -3) & (into_intron <= 8), exonic], [LOSS + sites.kind, REGION, EXON], INTRON
    )
    entries = Entries(
        allele=effects.edit,
        gene=sites.gene,
        transcript=sites.transcript,
        consequence=consequence,
        gene_score=score,
        score=score,
        kind=sites.kind,
        junction=sites.junction,
        x=effects.x,
        offset=effects.offset,
        ref=effects.ref,
        alt=effects.alt,
        exon_class=part.exon_calls,
        classes=part.exon_classes,
        usage=sites.usage,
        length_change=np.full(len(effects), np.nan),
    )
    return entries[~effects.in_gap]


def _gain_entries(part: Assessment, annotation: Annotation, model: ScoreModel) -> Entries:
    """Each new site, as the event that scores it highest."""
    gains, count = part.gains, len(part.gains)
    score, consequence = np.full(count, LOWEST), GAIN + gains.kind
    transcript, length_change = np.full(count, -1), np.full(count, np.nan)
    for name, first in (("shift", GAIN), ("pseudoexon", PSEUDOEXON)):
        events = part.events[name]
        scores = model.score(name, events.features)
        better = scores > score[events.row]
        row, site = events.row[better], events.site[better]
        score[row], consequence[row], length_change[row] = (
            scores[better],
            first + gains.kind[row],
            events.length_change[better],
        )
        transcript[row] = np.where(site < 0, -1, annotation.sites.transcript[site])
    edits = part.edits[gains.edit]
    right, left = edits.shift - gains.x, gains.x - edits.inserted.lengths
    offset = junction_offsets(np.where((left >= 0) & (gains.strand < 0), -1, right), left, gains.kind, gains.strand)
    return Entries(
        allele=gains.edit,
        gene=gains.gene,
        transcript=transcript,
        consequence=consequence,
        gene_score=score,
        score=score,
        kind=gains.kind,
        junction=gains.junction,
        x=gains.x,
        offset=offset,
        ref=gains.ref,
        alt=gains.alt,
        exon_class=np.full(count, -1),
        classes=np.full((count, len(CLASSES)), np.nan),
        usage=np.full(count, np.nan),
        length_change=length_change,
    )


def _worth_showing(entries: Entries, losses: int) -> Entries:
    """The first `losses` entries are of annotated sites."""
    pairs, pair = np.unique(entries.allele << 32 | entries.gene, return_inverse=True)
    is_gain = np.arange(len(entries)) >= losses
    notable = (entries.score >= HARMFUL) | (sigmoid(entries.alt) - sigmoid(entries.ref) >= NOTABLE_RISE)
    rank = np.where(is_gain, entries.score + notable, _affected(entries))
    rows = best_rows(3 * pair + np.where(is_gain, 2, entries.kind), rank, 3 * len(pairs))
    rows = rows[rows >= 0]
    return replace(entries, gene_score=group_max(pair, entries.score, len(pairs))[pair])[
        rows[notable[rows] | ~is_gain[rows]]
    ]
