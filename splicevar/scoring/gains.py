"""Sites that edits create or strengthen, found by a cascade: the consensus motif, then ±20 nt, then the full window."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, distinct_rows, group_max, integers, kernel
from splicevar.genome.annotation import Annotation
from splicevar.genome.junctions import exon_side
from splicevar.genome.windows import middle
from splicevar.models.engine import LIMIT, SiteEngine
from splicevar.models.motif import SPAN, Searches, best_motifs, core_at, motif_at
from splicevar.scoring.curves import Cascade
from splicevar.scoring.losses import SiteEffects
from splicevar.scoring.models import Models
from splicevar.variants.haplotypes import Sequences

SHORTEST_EXON, LONGEST_EXON = 30, 300
"""Of a pseudoexon."""


@dataclass(frozen=True)
class Candidates(Columns):
    """Junctions of haplotypes, once per gene."""

    allele: Array
    gene: Array
    strand: Array
    kind: Array
    x: Array

    @property
    def exon_side(self) -> Array:
        return exon_side(self.kind, self.strand)


@dataclass(frozen=True)
class Gains(Candidates):
    junction: Array
    """On the axis, as seen from its exon."""
    offset: Array
    site: Array
    """The gene's annotated site that it is, or -1."""
    ref: Array
    """Log-odds; the lowest possible where the junction lies in inserted bases."""
    alt: Array
    core_alt: Array


def find_gains(sequences: Sequences, effects: SiteEffects, annotation: Annotation, models: Models) -> Gains:
    """Search around each edit on the strand of each gene that it lies in."""
    cascade = models.score.cascade
    found = _by_motif(sequences, annotation, models.core.motifs, cascade)
    ref, alt = _before_and_after(sequences, found, models.core)
    kept = (alt >= cascade.core) & (alt - ref >= cascade.core_rise)
    found, ref, alt, core_alt = found[kept], ref[kept], alt[kept], alt[kept]
    if models.sites is not models.core:
        ref, alt = _before_and_after(sequences, found, models.sites)
    places = sequences.haplotypes.seen_from(found.allele, found.x, found.exon_side)
    gains = Gains(
        **vars(found),
        junction=places.junction,
        offset=places.offsets(found.kind, found.strand),
        site=_annotated(sequences, found, annotation),
        ref=ref,
        alt=alt,
        core_alt=core_alt,
    )
    return Gains.concatenate([gains, _copies(sequences, effects[effects.copy > 0], annotation, models)])


def _copies(sequences: Sequences, effects: SiteEffects, annotation: Annotation, models: Models) -> Gains:
    """The second copy of a duplicated site is new, though the reference has its like."""
    sites = annotation.sites[effects.site]
    x, side = effects.x - sites.exon_side * effects.copy, sites.exon_side
    windows = sequences.windows(effects.allele, x, sites.strand, models.sites.half)
    return Gains(
        **vars(Candidates(effects.allele, sites.gene, sites.strand, sites.kind, x)),
        junction=sites.junction - side * np.minimum(effects.copy, sites.intron_length - 1),
        offset=sequences.haplotypes.seen_from(effects.allele, x, side).offsets(sites.kind, sites.strand),
        site=np.full(len(x), -1),
        ref=np.full(len(x), -LIMIT),
        alt=models.sites.log_odds(sites.kind, windows),
        core_alt=models.core.log_odds(sites.kind, middle(windows, models.core.half)),
    )


def best_partners(sequences: Sequences, gains: Gains, room: Array, models: Models) -> tuple[Array, Array, Array]:
    """The site that would best close a pseudoexon of at most `room` bases, for the gains that have one.

    Returns the gain's row, the site's log-odds, and the exon's length.
    """
    side, other, cascade = gains.exon_side, 1 - gains.kind, models.score.cascade
    at = sequences.origin[gains.allele] + gains.x
    search = Searches(*integers(at, side, gains.strand, other, SHORTEST_EXON, np.minimum(room, LONGEST_EXON)))
    lengths = best_motifs(sequences.codes, search, models.core.motifs, cascade.partners, cascade.partner_motif)
    row, length = np.nonzero(lengths)[0], lengths[lengths > 0]
    windows = sequences.windows(
        gains.allele[row], gains.x[row] + side[row] * length, gains.strand[row], models.sites.half
    )
    strength = models.sites.log_odds(other[row], windows)
    best = best_rows(row, strength, len(gains))
    best = best[best >= 0]
    return row[best], strength[best], length[best]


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
    replaced = np.minimum(inserted, edits.end - edits.start)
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


def _annotated(sequences: Sequences, found: Candidates, annotation: Annotation) -> Array:
    places = sequences.haplotypes.before_edits(found.allele, found.x)
    site = annotation.site_at(places.junction, found.gene[places.row], found.kind[places.row])
    row, site = places.row[site >= 0], site[site >= 0]
    return np.append(site, -1)[best_rows(row, annotation.sites.usage[site].astype(float), len(found))]


def _before_and_after(sequences: Sequences, found: Candidates, engine: SiteEngine) -> tuple[Array, Array]:
    places = sequences.haplotypes.before_edits(found.allele, found.x)
    alts = sequences.windows(found.allele, found.x, found.strand, engine.half)
    refs = sequences.reference.windows(places.junction, found.strand[places.row], engine.half)
    alt, before = engine.compare(found.kind, alts, refs, places.row)
    return group_max(places.row, before, len(found), -LIMIT), alt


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
