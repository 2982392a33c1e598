"""All that is known of a batch of alleles. Every output reads this, and none runs a model again."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from splicevar.core.arrays import Array, best_rows, find_sorted, group_max, sigmoid
from splicevar.genome.annotation import Annotation
from splicevar.genome.windows import GAP_MARGIN
from splicevar.scoring.alternatives import Alternatives
from splicevar.scoring.curves import BROKEN, DIGITS, LOWEST, ScoreModel
from splicevar.scoring.events import Event, Events, with_features
from splicevar.variants.alleles import Alleles, RefChecks, Skip
from splicevar.variants.haplotypes import Haplotypes

LISTED = 0.1
"""The event behind a score of this or more is always listed."""
REMOTE = 100
"""From this distance to the nearest annotated site on, what was not found says little."""
NOTABLE_RISE = 0.2
"""A new site whose probability rises this much is listed, whatever its score."""


@dataclass(frozen=True)
class Assessment:
    """What follows from the events is worked out when first read, so `scored_by` another model costs little.

    Properties have one element per allele unless they say otherwise. NaN, or -1, means not assessed.
    """

    alleles: Alleles
    checks: RefChecks
    unread: Array
    """The `Skip` of each allele that gave no haplotype."""
    haplotypes: Haplotypes
    in_gene: Array
    beside_gap: Array
    """Whether the reference has N close to the change."""
    promise: Array
    """The gate's highest guess; NaN without a context model."""
    distance: Array
    """To the nearest annotated site."""
    events: Events
    event_scores: Array
    alternatives: Alternatives
    model: ScoreModel

    def scored_by(self, model: ScoreModel) -> "Assessment":
        return replace(self, model=model, event_scores=model.scores(self.events))

    def only(self, rows: Array) -> "Assessment":
        """Of some alleles, in rising order. It keeps nothing of the others alive."""
        kept = np.isin(self.events.allele, rows)
        events, others = self.events[kept], self.alternatives[kept[self.alternatives.event]]
        return replace(
            self,
            alleles=self.alleles[rows].packed(),
            unread=self.unread[rows],
            haplotypes=self.haplotypes.only(rows),
            in_gene=self.in_gene[rows],
            beside_gap=self.beside_gap[rows],
            promise=self.promise[rows],
            distance=self.distance[rows],
            events=replace(events, allele=np.searchsorted(rows, events.allele)),
            event_scores=self.event_scores[kept],
            alternatives=replace(others, event=(np.cumsum(kept) - 1)[others.event]),
        )

    @cached_property
    def _highest(self) -> Array:
        usable = ~self.events.in_gap
        worst = group_max(self.events.allele[usable], self.event_scores[usable], len(self.alleles))
        return np.fmax(worst, self._least)

    @cached_property
    def _least(self) -> Array:
        """The score without any event."""
        least, (rows, features) = np.where(self.in_gene, LOWEST, np.nan), self.latent
        least[rows] = self.model.latent_scores(features)
        return least

    @cached_property
    def latent(self) -> tuple[Array, Array]:
        """The alleles of genes that are `REMOTE`, and the features of what could have been missed there."""
        rows = np.flatnonzero(~np.isnan(self.promise) & self.in_gene & (self.distance >= REMOTE))
        table = np.empty(len(rows), [("promise", float), ("distance", float)])
        return rows, with_features(table, promise=self.promise[rows], distance=self.distance[rows])

    @cached_property
    def skip(self) -> Array:
        """`unread`, and the reason to withhold each score that would be falsely reassuring."""
        events = self.events
        beside_unscored = self._having(events.in_gap & (abs(events.offset) <= GAP_MARGIN))
        no_site_scored = ~self._having(events.is_loss & ~events.in_gap)
        unseen = beside_unscored | no_site_scored & (self._having(events.in_gap) | self.in_gene & self.beside_gap)
        # The ends of a symbolic deletion are often guesses, so it is scored only if it reaches a site.
        vague = self.haplotypes.exist & (self.alleles.deleted > 0) & ~self._having(events.touched)
        return np.select([vague, unseen & ~(self._highest >= BROKEN)], [Skip.symbolic, Skip.gap], self.unread)

    def _having(self, events: Array) -> Array:
        return np.bincount(self.events.allele[events], minlength=len(self.alleles)) > 0

    @cached_property
    def score(self) -> Array:
        return np.where(self.skip == Skip.none, self._highest, np.nan)

    @cached_property
    def counted(self) -> Array:
        """The rows of the events that the alleles' scores rest on."""
        return np.flatnonzero(~self.events.in_gap & (self.skip == Skip.none)[self.events.allele])

    @cached_property
    def _weight(self) -> Array:
        return importance(self.events, self.event_scores)

    def most_affected(self, kind: int | None = None) -> Array:
        """The row of the event at the most affected annotated site, of one kind or of either."""
        rows = self.counted[self.events.is_loss[self.counted]]
        rows = rows if kind is None else rows[self.events.kind[rows] == kind]
        return np.append(rows, -1)[best_rows(self.events.allele[rows], self._weight[rows], len(self.alleles))]

    def delta(self, kind: int) -> Array:
        """The fall in probability at the most affected donor or acceptor."""
        return np.append(self._falls, np.nan)[self.most_affected(kind)]

    @cached_property
    def _falls(self) -> Array:
        return sigmoid(self.events.ref) - sigmoid(self.events.alt)

    @property
    def gain(self) -> Array:
        """The largest rise in probability at a new site."""
        rows = self.counted[~self.events.is_loss[self.counted]]
        rise = group_max(self.events.allele[rows], -self._falls[rows].clip(None, 0), len(self.alleles), 0)
        return np.where(self.in_gene & (self.skip == Skip.none), rise, np.nan)

    @property
    def exon_class(self) -> Array:
        return np.append(self.events.exon_class, -1)[self.most_affected()]

    @cached_property
    def _pairs(self) -> tuple[Array, Array]:
        events, rows = self.events, self.counted
        return np.unique(events.allele[rows] << 32 | events.gene[rows], return_inverse=True)

    @cached_property
    def gene_scores(self) -> tuple[Array, Array]:
        """Sorted keys, `allele << 32 | gene`, where an allele has events in a gene, and its score there."""
        pairs, pair = self._pairs
        return pairs, np.fmax(group_max(pair, self.event_scores[self.counted], len(pairs)), self._least[pairs >> 32])

    def in_genes(self, annotation: Annotation) -> tuple[Array, Array, Array]:
        """Every scored allele with each gene that it lies in or reaches, sorted, and its score there."""
        edits, (keys, scores) = self.haplotypes.edits, self.gene_scores
        edit, gene = annotation.genes_over(edits.start, edits.end + edits.shift)
        pairs = np.union1d(keys, (edits.allele[edit] << 32 | gene)[self.score[edits.allele[edit]] > 0])
        own = np.append(scores, LOWEST)[find_sorted(keys, pairs)]
        return pairs >> 32, pairs % (1 << 32), np.fmax(own, self._least[pairs >> 32])

    @cached_property
    def listed(self) -> tuple[Array, Array]:
        """The rows of the events worth reporting, and the score of each one's gene.

        Per allele and gene, these are the most affected donor and acceptor, and a notable gain.
        """
        rows, events, (pairs, pair) = self.counted, self.events, self._pairs
        scores, is_loss = self.event_scores[rows], events.is_loss[rows]
        notable = (scores.round(DIGITS) >= LISTED) | (-self._falls[rows] >= NOTABLE_RISE)
        slot = 3 * pair + np.where(is_loss, events.kind[rows], 2)
        best = best_rows(slot, np.where(is_loss, self._weight[rows], scores + notable), 3 * len(pairs))
        best = best[best >= 0]
        best = best[is_loss[best] | notable[best]]
        return rows[best], self.gene_scores[1][pair[best]]


def importance(events: Events, scores: Array) -> Array:
    """Ranks annotated sites: by their score where that is `LISTED`, and otherwise by their change in log-odds."""
    return abs(events.ref - events.alt) + 1e12 * scores * (scores.round(DIGITS) >= LISTED) + 1e-9 * scores


def without_repeats(events: Events, model: ScoreModel) -> Events:
    """Of the sites that a deletion removes from one gene, keep those that could be reported. There may be thousands."""
    deleted = np.flatnonzero((events.event == Event.loss) & events.deleted & ~events.in_gap)
    if not len(deleted):
        return events
    gone, kept = events[deleted], np.ones(len(events), bool)
    groups, group = np.unique((gone.allele << 32 | gone.gene) << 1 | gone.kind, return_inverse=True)
    scores, kept[deleted] = model.scores(gone), False
    for rank in (scores, importance(gone, scores)):
        kept[deleted[best_rows(group, rank, len(groups))]] = True
    return events[kept]
