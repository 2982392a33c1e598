"""New sites, and further features of lost ones, by the context model."""

from dataclasses import dataclass, replace

import numpy as np

from splicevar.core.arrays import Array, best_rows, expand, group_numbers, sigmoid, top_rows
from splicevar.genome.annotation import Annotation
from splicevar.models.context import ANY, MAJOR
from splicevar.models.engine import LIMIT
from splicevar.scoring.events import DELETED, feature_table, with_features
from splicevar.scoring.gains import SHORTEST_EXON, Candidates, Gains, Partners, describe, partner_strengths, strengths
from splicevar.scoring.losses import SiteEffects, effect_rows
from splicevar.scoring.models import Models
from splicevar.scoring.view import Changes, View
from splicevar.variants.haplotypes import Sequences

LONGEST_EXON = 500
"""Of a pseudoexon."""
USUAL_EXON, LENGTH_COST = 150, 0.015
"""When a partner is chosen, each base past that length costs these log-odds."""
LENIENCE = 2.5
"""Added to the log-odds when new sites are ranked, since few real pseudoexons reach a probability of a half."""
FAINTEST = 1e-6
FAINTEST_SITE = -9.0
"""Below these log-odds a site takes over from none."""
LONG_INSERTION, DORMANT = 100, -2.0
"""An insertion of this length may hold sites of these log-odds by chance."""


def log_change(before: Array, after: Array) -> Array:
    """The logarithm of a rise in probability."""
    return np.log((sigmoid(after) - sigmoid(before)).clip(FAINTEST))


@dataclass(frozen=True)
class ContextSearch:
    """Of the haplotypes in `view`. To all others the model is taken to see no change."""

    sequences: Sequences
    view: View
    annotation: Annotation
    models: Models

    @property
    def weakest(self) -> float:
        return self.models.score.cascade.context

    def gains(self, effects: SiteEffects) -> Gains:
        gains = describe(self.sequences, self._candidates(), effects, self.annotation)
        ref, alt = self.view.change_at(gains.allele, gains.strand, gains.kind, gains.x)
        ref[gains.is_copy] = -LIMIT
        before, ref = ref[:, ANY], self._baseline(ref, gains)
        features = with_features(
            gains.features,
            context_rise=alt[:, ANY] - ref[:, ANY],
            context_gain=log_change(ref[:, ANY], alt[:, ANY]),
            major_gain=log_change(ref[:, MAJOR], alt[:, MAJOR]),
        )
        return replace(gains, ref=before, alt=alt[:, ANY], features=features)

    def _baseline(self, ref: Array, sites: Gains | Changes) -> Array:
        """What a rise is measured from. Any long stretch holds dormant sites, and to insert one creates none."""
        haplotypes = self.sequences.haplotypes
        places = haplotypes.seen_from(sites.allele, sites.x, sites.strand)
        is_long = np.isin(sites.allele, haplotypes.edits.allele[haplotypes.edits.inserted.lengths >= LONG_INSERTION])
        return np.where((is_long & (np.minimum(places.left, places.right) < 0))[:, None], ref.clip(DORMANT), ref)

    def _candidates(self) -> Candidates:
        """The few of each kind that rise most, once for each gene on their strand that the allele lies in."""
        cascade, changes, edits = self.models.score.cascade, self.view.changes, self.sequences.haplotypes.edits
        ref, alt = changes.ref[:, ANY], changes.alt[:, ANY]
        changes = changes[(alt >= cascade.context) & (alt - ref >= cascade.context_rise)]
        places = self.sequences.haplotypes.seen_from(changes.allele, changes.x, changes.strand)
        changes = changes[np.minimum(places.left, places.right) <= cascade.reach]
        merit = sigmoid(changes.alt[:, ANY] + LENIENCE) - sigmoid(changes.ref[:, ANY] + LENIENCE)
        changes = changes[top_rows(merit, cascade.context_sites, changes.allele, changes.strand, changes.kind)]

        edit, gene = self.annotation.genes_over(edits.start, edits.end + edits.shift)
        pairs = np.unique(edits.allele[edit] << 32 | gene)
        row, pair = expand(*np.searchsorted(pairs >> 32, [changes.allele, changes.allele + 1]))
        changes, gene = changes[row], pairs[pair] % (1 << 32)
        found = Candidates(changes.allele, gene, changes.strand, changes.kind, changes.x)
        return found[self.annotation.genes.strand[gene] == found.strand]

    def shift_features(self, gains: Gains, rivals: Array, effects: SiteEffects) -> Array:
        ref, alt = strengths(self.sequences, gains, self.models.core)
        row = effect_rows(effects, gains.allele, rivals)
        drop = np.zeros(len(gains))
        drop[row >= 0] = self.site_features(effects[row[row >= 0]])["context_drop"]
        return feature_table(core_alt=alt, core_rise=alt - ref, rival_drop=drop)

    def partners(self, gains: Gains, room: Array) -> Partners:
        row, found = self._strongest_partners(gains, np.minimum(room, LONGEST_EXON))
        ref, alt = self._baseline(found.ref, found)[:, ANY], found.alt[:, ANY]
        gains, rise, gain = gains[row], alt - ref, log_change(ref, alt)
        shown, length = _leading_ends(gains, found, rise), abs(found.x - gains.x)

        # CNN_4 takes long over a whole window, so it sees only the partners of each allele's most promising sites.
        promise = gain + gains.features["context_gain"]
        top, strength = top_rows(promise, 2, gains.allele, gains.gene), np.full(len(row), -LIMIT)
        top = top[promise[top] >= self.models.score.cascade.pair]
        strength[top] = partner_strengths(self.sequences, gains[top], length[top], self.models.sites)
        features = feature_table(partner=strength, partner_rise=rise, partner_gain=gain, length=length)
        return Partners(row, row[shown], length[shown], features)

    def _strongest_partners(self, gains: Gains, longest: Array) -> tuple[Array, Changes]:
        rows = np.flatnonzero(longest >= SHORTEST_EXON)
        gains, longest = gains[rows], longest[rows]
        ends = gains.x + gains.exon_side * SHORTEST_EXON, gains.x + gains.exon_side * longest
        row, change = self.view.between(gains.allele, gains.strand, 1 - gains.kind, *ends)
        length = abs(self.view.changes.x[change] - gains.x[row])
        merit = self.view.changes.alt[change, ANY] - LENGTH_COST * (length - USUAL_EXON).clip(0) - 1e-9 * length
        best = best_rows(row, merit, len(gains))
        return rows[best >= 0], self.view.changes[change[best[best >= 0]]]

    def best_sites(self, first: Candidates, length: Array, count: int) -> tuple[Array, Array]:
        changes = self.view.changes
        row, change = self.view.between(
            first.allele, first.strand, first.kind, first.x, first.x + first.strand * length
        )
        strong = np.flatnonzero(changes.alt[change, ANY] >= FAINTEST_SITE)
        row, change = row[strong], change[strong]
        best = top_rows(changes.alt[change, ANY] - 1e-9 * abs(changes.x[change] - first.x[row]), count, row)
        return row[best], changes.x[change[best]]

    def judge(self, sites: Candidates) -> tuple[Array, Array]:
        return self.view.change_at(sites.allele, sites.strand, sites.kind, sites.x)

    def site_features(self, effects: SiteEffects) -> Array:
        """How the annotated sites fare. One that the model does not score, such as an AT, keeps what it had."""
        sites = self.annotation.sites[effects.site]
        ref = self.view.known.at(sites.strand, sites.kind, sites.junction)
        alt = self.view.change_at(effects.allele, sites.strand, sites.kind, effects.x)[1]
        seen = self.view.covers(effects.allele, sites.strand) & ~effects.needless
        seen &= abs(effects.offset) <= self.models.score.cascade.reach
        alt = np.where(seen[:, None], alt, ref)
        # The inside of a deletion is not in view, unless another allele lies there. Its sites are simply lost.
        deleted = (effects.x == DELETED) & ~effects.needless
        ref[deleted], alt[deleted] = LIMIT, -LIMIT
        return feature_table(
            context_drop=(ref - alt)[:, MAJOR],
            major_fall=log_change(alt[:, MAJOR], ref[:, MAJOR]),
            context_fall=log_change(alt[:, ANY], ref[:, ANY]),
        )


def _leading_ends(gains: Gains, partners: Changes, partner_rise: Array) -> Array:
    """The gain that each is reported as. A site that rose less than its partner only bears witness to that one."""
    of_gains, of_partners = (gains.kind, gains.x), (partners.kind, partners.x)
    keys = np.tile(gains.allele, 2), np.tile(gains.gene, 2), *map(np.append, of_gains, of_partners)
    numbers, count = group_numbers(*keys)
    rows = np.full(count, -1)
    rows[numbers[: len(gains)]] = own = np.arange(len(gains))
    other = rows[numbers[len(gains) :]]
    return np.where((other >= 0) & (partner_rise > gains.features["context_rise"]), other, own)
