"""Sites that edits create or strengthen, found by a cascade: the consensus motif, then ±20 nt, then the full window."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, expand, group_max, integers, kernel
from splicevar.genome.annotation import IN_USE, Annotation
from splicevar.genome.junctions import exon_side
from splicevar.models.engine import LIMIT, SiteEngine
from splicevar.models.motif import SPAN, Searches, best_motifs, core_at, motif_at
from splicevar.scoring.curves import Cascade
from splicevar.scoring.losses import SiteEffects
from splicevar.scoring.models import Models
from splicevar.variants.haplotypes import Sequences, anchor_limits

SHORTEST_EXON, LONGEST_EXON = 30, 300
"""Of a pseudoexon."""


@dataclass(frozen=True)
class Candidates(Columns):
    """Junctions of the edited sequence, once per gene."""

    edit: Array
    gene: Array
    strand: Array
    kind: Array
    x: Array


@dataclass(frozen=True)
class Gains(Candidates):
    junction: Array
    """On the axis."""
    ref: Array
    """Log-odds; the lowest possible where the junction lies in inserted bases."""
    alt: Array
    core_alt: Array
    annotated: Array


def find_gains(
    sequences: Sequences, effects: SiteEffects, annotation: Annotation, models: Models, cascade: Cascade
) -> Gains:
    """Search around each edit on the strand of each gene that it lies in."""
    engine, core_engine = models.sites, models.core
    edits = sequences.edits
    edit, gene = annotation.genes_over(edits.start, edits.end + edits.shift)
    found = _by_motif(sequences, edit, gene, annotation.genes.strand[gene], core_engine.motifs, cascade)
    usage = _usage(sequences, found, effects, annotation)
    found, usage = found[usage < IN_USE], usage[usage < IN_USE]

    core_ref, core_alt = _before_and_after(sequences, found, core_engine)
    kept = (core_alt >= cascade.core) & (core_alt - core_ref >= cascade.core_rise)
    found, core_ref, core_alt = found[kept], core_ref[kept], core_alt[kept]
    ref, alt = (core_ref, core_alt) if engine is core_engine else _before_and_after(sequences, found, engine)
    junction = sequences.position(found.edit, found.x, found.strand)
    return Gains(
        **vars(found),
        junction=junction,
        ref=ref,
        alt=alt,
        core_alt=core_alt,
        annotated=usage[kept] >= 0,
    )


def best_partners(
    sequences: Sequences, gains: Gains, room: Array, models: Models, cascade: Cascade
) -> tuple[Array, Array, Array]:
    """The site that would best close a pseudoexon of at most `room` bases, for the gains that have one.

    Returns the gain's row, the site's log-odds, and the exon's length.
    """
    direction, other = exon_side(gains.kind, gains.strand), 1 - gains.kind
    at = sequences.origin[gains.edit] + gains.x
    search = Searches(*integers(at, direction, gains.strand, other, SHORTEST_EXON, np.minimum(room, LONGEST_EXON)))
    lengths = best_motifs(sequences.codes, search, models.core.motifs, cascade.partners, cascade.partner_motif)
    row, length = np.nonzero(lengths)[0], lengths[lengths > 0]
    x = gains.x[row] + direction[row] * length
    strength = models.sites.log_odds(
        other[row], sequences.windows(gains.edit[row], x, gains.strand[row], models.sites.half)
    )
    best = best_rows(row, strength, len(gains))
    best = best[best >= 0]
    return row[best], strength[best], length[best]


def _by_motif(
    sequences: Sequences, edit: Array, gene: Array, strands: Array, motifs: Array, cascade: Cascade
) -> Candidates:
    edits, reference = sequences.edits[edit], sequences.reference
    inserted = edits.inserted.lengths
    places = sequences.origin[edit], reference.locate(edits.start), reference.locate(edits.end) - inserted
    table = np.stack([*places, *anchor_limits(edits), inserted, strands], 1)
    row, kind, x = _scan(sequences.codes, reference.codes, table, motifs, cascade.motif, cascade.motif_rise)
    return Candidates(edit[row], gene[row], strands[row], kind, x)


def _usage(sequences: Sequences, found: Candidates, effects: SiteEffects, annotation: Annotation) -> Array:
    """That of the annotated site which each candidate is, or -1. A site of an overlapping gene counts too."""
    row, junction, _ = sequences.before_edit(found.edit, found.x)
    which, site = expand(*annotation.sites_between(junction - 1, junction + 1))
    other, effect = expand(*(np.searchsorted(effects.edit, found.edit, side) for side in ("left", "right")))
    moved_here = effects.x[effect] == found.x[other]
    row, sites = (
        np.append(row[which], other[moved_here]),
        annotation.sites[np.append(site, effects.site[effect[moved_here]])],
    )
    same = (sites.kind == found.kind[row]) & (sites.strand == found.strand[row])
    return group_max(row[same], sites.usage[same], len(found), -1)


def _before_and_after(sequences: Sequences, found: Candidates, engine: SiteEngine) -> tuple[Array, Array]:
    row, junction, _ = sequences.before_edit(found.edit, found.x)
    alts = sequences.windows(found.edit, found.x, found.strand, engine.half)
    refs = sequences.reference.windows(junction, found.strand[row], engine.half)
    alt, before = engine.compare(found.kind, alts, refs, row)
    return group_max(row, before, len(found), -LIMIT), alt


@kernel
def _scan(
    edited: Array, reference: Array, table: Array, motifs: Array, least: float, least_rise: float
) -> tuple[Array, Array, Array]:
    """Every (row, kind, x) whose motif reads the edit, is good enough, and is better than it was."""
    most = (table[:, 5].sum() + len(table) * (SPAN[:, 1] - SPAN[:, 0] + 2).sum()) + 1
    rows, kinds, xs = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    count = 0
    for row in range(len(table)):
        origin, left, right, last_left = table[row, 0], table[row, 1], table[row, 2], table[row, 3]
        first_right, inserted, strand = table[row, 4], table[row, 5], table[row, 6]
        for kind in range(2):
            first, last = (SPAN[kind, 0], SPAN[kind, 1]) if strand > 0 else (-SPAN[kind, 1], -SPAN[kind, 0])
            for x in range(1 - last, inserted - first):
                if not core_at(edited, origin + x, strand, kind):
                    continue
                score = motif_at(edited, origin + x, strand, kind, motifs)
                if score < least:
                    continue
                new = True
                for valid, junction in ((x <= last_left, left + x), (x >= first_right, right + x)):
                    if valid and core_at(reference, junction, strand, kind):
                        new &= score - motif_at(reference, junction, strand, kind, motifs) >= least_rise
                rows[count], kinds[count], xs[count] = row, kind, x
                count += new
    return rows[:count], kinds[:count], xs[:count]
