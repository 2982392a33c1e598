"""New sites without a context model, by a cascade: the consensus motif, then CNN_4 at ±20 nt, then its full window."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array, best_rows, distinct_rows, integers
from splicevar.core.kernels import kernel
from splicevar.genome.annotation import Annotation
from splicevar.models.motif import SPAN, Searches, best_motifs, core_at, motif_at
from splicevar.scoring.curves import Cascade
from splicevar.scoring.events import feature_table, with_features
from splicevar.scoring.gains import (
    SHORTEST_EXON,
    Candidates,
    Gains,
    Partners,
    before_and_after,
    describe,
    partner_strengths,
    strengths,
)
from splicevar.scoring.losses import SiteEffects, strength_after
from splicevar.scoring.models import Models
from splicevar.scoring.unedited import Unedited
from splicevar.variants.haplotypes import Sequences

LONGEST_EXON = 300
"""Of a pseudoexon."""


@dataclass(frozen=True)
class MotifSearch:
    sequences: Sequences
    annotation: Annotation
    models: Models
    unedited: Unedited

    @property
    def weakest(self) -> float:
        return self.models.score.cascade.full

    def gains(self, effects: SiteEffects) -> Gains:
        """Search around each edit on the strand of each gene that it lies in."""
        cascade = self.models.score.cascade
        found = _by_motif(self.sequences, self.annotation, self.models.core.motifs, cascade)
        ref, alt = before_and_after(self.sequences, found, self.models.core)
        kept = (alt >= cascade.core) & (alt - ref >= cascade.core_rise)
        gains = describe(self.sequences, found[kept], effects, self.annotation)
        core_alt = np.append(alt[kept], strengths(self.sequences, gains[gains.is_copy], self.models.core)[1])
        ref, alt = strengths(self.sequences, gains, self.models.sites)
        return replace(
            gains, ref=ref, alt=alt, features=with_features(gains.features, alt=alt, rise=alt - ref, core_alt=core_alt)
        )

    def shift_features(self, gains: Gains, rivals: Array, effects: SiteEffects) -> Array:
        return feature_table(margin=gains.alt - strength_after(effects, gains.allele, rivals, self.unedited)[1])

    def partners(self, gains: Gains, room: Array) -> Partners:
        cascade, at = self.models.score.cascade, self.sequences.origin[gains.allele] + gains.x
        longest = np.minimum(room, LONGEST_EXON)
        search = Searches(*integers(at, gains.exon_side, gains.strand, 1 - gains.kind, SHORTEST_EXON, longest))
        lengths = best_motifs(
            self.sequences.codes, search, self.models.core.motifs, cascade.partners, cascade.partner_motif
        )
        row, length = np.nonzero(lengths)[0], lengths[lengths > 0]
        strength = partner_strengths(self.sequences, gains[row], length, self.models.sites)
        best = best_rows(row, strength, len(gains))
        best = best[best >= 0]
        return Partners(row[best], row[best], length[best], feature_table(partner=strength[best]))

    def best_sites(self, first: Candidates, length: Array, count: int) -> tuple[Array, Array]:
        at, cascade = self.sequences.origin[first.allele] + first.x - first.strand, self.models.score.cascade
        search = Searches(*integers(at, first.strand, first.strand, first.kind, 1, length + 1))
        steps = best_motifs(self.sequences.codes, search, self.models.core.motifs, count, cascade.partner_motif)
        row = np.nonzero(steps)[0]
        return row, first.x[row] + first.strand[row] * (steps[steps > 0] - 1)

    def judge(self, sites: Candidates) -> tuple[Array, Array]:
        ref, alt = before_and_after(self.sequences, sites, self.models.core)
        return np.stack([ref, ref], 1), np.stack([alt, alt], 1)

    def site_features(self, effects: SiteEffects) -> Array:
        return feature_table(usage=np.full(len(effects), np.nan))


class Scans(NamedTuple):
    """Edits to search around. Places are indices into the codes."""

    edited: Array
    """Where the edit starts."""
    left: Array
    """The same place in the reference, as seen from the left; `right` is as seen from the right."""
    right: Array
    last_left: Array
    """How far from the edit's start the view from the left holds; `first_right` is where the other begins to."""
    first_right: Array
    inserted: Array
    strand: Array


def _by_motif(sequences: Sequences, annotation: Annotation, motifs: Array, cascade: Cascade) -> Candidates:
    haplotypes, reference = sequences.haplotypes, sequences.reference
    edit, gene = annotation.genes_over(haplotypes.edits.start, haplotypes.edits.end + haplotypes.edits.shift)
    edits, start, strands = haplotypes.edits[edit], haplotypes.edit_x[edit], annotation.genes.strand[gene]
    inserted = edits.inserted.lengths
    replaced = edits.replaced
    places = (
        sequences.origin[edits.allele] + start,
        reference.locate(edits.start),
        reference.locate(edits.end) - inserted,
    )
    scans = Scans(*integers(*places, replaced + edits.shift, inserted - replaced, inserted, strands))
    row, kind, x = _scan(sequences.codes, reference.codes, scans, motifs, cascade.motif, cascade.motif_rise)
    found = Candidates(edits.allele[row], gene[row], strands[row], kind, start[row] + x)
    # A motif can read two edits of one haplotype.
    return found[distinct_rows(found.allele, found.gene, found.kind, found.x)]


@kernel
def _scan(
    edited: Array, reference: Array, scans: Scans, motifs: Array, least: float, least_rise: float
) -> tuple[Array, Array, Array]:
    """Each (row, kind, distance from the edit) whose motif reads the edit, is good enough, and has improved."""
    most = scans.inserted.sum() + len(scans.edited) * (SPAN[:, 1] - SPAN[:, 0] + 2).sum() + 1
    rows, kinds, xs = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    count = 0
    for row in range(len(scans.edited)):
        origin, strand, left, right = scans.edited[row], scans.strand[row], scans.left[row], scans.right[row]
        for kind in range(2):
            first, last = (SPAN[kind, 0], SPAN[kind, 1]) if strand > 0 else (-SPAN[kind, 1], -SPAN[kind, 0])
            for x in range(1 - last, scans.inserted[row] - first):
                if not core_at(edited, origin + x, strand, kind):
                    continue
                score = motif_at(edited, origin + x, strand, kind, motifs)
                if score < least:
                    continue
                new = True
                for valid, junction in (
                    (x <= scans.last_left[row], left + x),
                    (x >= scans.first_right[row], right + x),
                ):
                    if valid and core_at(reference, junction, strand, kind):
                        new &= score - motif_at(reference, junction, strand, kind, motifs) >= least_rise
                rows[count], kinds[count], xs[count] = row, kind, x
                count += new
    return rows[:count], kinds[:count], xs[:count]
