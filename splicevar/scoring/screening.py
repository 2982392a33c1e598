"""Which haplotypes the context model looks at, on which strands, and how far. It is too slow for all."""

import numpy as np

from splicevar.core.arrays import Array, group_max
from splicevar.genome.annotation import Annotation
from splicevar.genome.strands import split_keys, strand_keys, stretches
from splicevar.genome.windows import ACCEPTOR, DONOR
from splicevar.models.cpu.gate import FLANK, LONGEST_EDIT, Gate, Guesses
from splicevar.scoring.context_search import LONGEST_EXON
from splicevar.scoring.curves import Cascade
from splicevar.scoring.looking import Looks
from splicevar.scoring.losses import SiteEffects
from splicevar.scoring.tracks import Tracks
from splicevar.variants.haplotypes import Sequences

FAR = LONGEST_EXON + 20
"""Far enough for the other end of a pseudoexon."""
BESIDE = 24
"""Far enough for a site whose own bases the edit changes, on the side where it needs no partner."""
IN_EXON = 0.0
"""Where the best exon around a place has these log-odds, that place needs no new exon."""


def worth_a_look(
    sequences: Sequences, effects: SiteEffects, annotation: Annotation, gate: Gate, tracks: Tracks, cascade: Cascade
) -> tuple[Looks, Array]:
    """Those that CNN_4 sees weaken a site, those that the gate passes, and those that it cannot judge.

    Also returns each allele's `Guesses.awakening`, or NaN.
    """
    weakened = effects[(np.maximum(effects.ref - effects.alt, effects.core_drop) >= cascade.drop) | effects.touched]
    near = np.full(len(weakened), cascade.reach)
    of_losses = Looks(weakened.allele, annotation.sites.strand[weakened.site], near, near)
    beside_site = np.bincount(effects.allele, minlength=sequences.haplotypes.count) > 0
    of_gains, awakening = _for_gains(sequences, beside_site, annotation, gate, tracks, cascade)
    looks = Looks.concatenate([of_losses, of_gains])
    keys, row = np.unique(strand_keys(looks.allele, looks.strand), return_inverse=True)
    reaches = (group_max(row, reach, len(keys), 0) for reach in (looks.upstream, looks.downstream))
    return Looks(*split_keys(keys), *reaches), awakening


def _for_gains(
    sequences: Sequences, beside_site: Array, annotation: Annotation, gate: Gate, tracks: Tracks, cascade: Cascade
) -> tuple[Looks, Array]:
    edits = sequences.haplotypes.edits
    edit, gene = annotation.genes_over(edits.start, edits.end + edits.shift)
    edit, strand = split_keys(np.unique(strand_keys(edit, annotation.genes.strand[gene])))
    short = np.maximum(edits.inserted.lengths, edits.end - edits.start) <= LONGEST_EDIT
    judged = short[edit]
    guesses = guess(sequences, edit[judged], strand[judged], gate, tracks)

    either, far = np.ones((2, len(edit), 2), bool)
    either[judged] = (guesses.sites >= cascade.site_gate) | (guesses.awakening >= cascade.exon_gate)[:, None]
    far[judged] = (guesses.sites >= cascade.far_gate) & (guesses.exon < IN_EXON)[:, None]
    awakening = group_max(edits.allele[edit[judged]], guesses.awakening, sequences.haplotypes.count)
    # A new site's partner lies on its exon's side. Nothing that matters lies on the other, unless an exon does.
    reach = np.select([far, either | beside_site[edits.allele[edit], None]], [FAR, cascade.reach], BESIDE)
    return Looks(edits.allele[edit], strand, reach[:, DONOR], reach[:, ACCEPTOR])[
        either[:, DONOR] | either[:, ACCEPTOR]
    ], awakening


def guess(sequences: Sequences, edit: Array, strand: Array, gate: Gate, tracks: Tracks) -> Guesses:
    edits, reference = sequences.haplotypes.edits[edit], sequences.reference
    removed, inserted, minus = edits.end - edits.start, edits.inserted.lengths, strand < 0
    first = np.where(minus, edits.end + edits.shift + FLANK, edits.start - FLANK)
    in_haplotype = (
        sequences.origin[edits.allele]
        + sequences.haplotypes.edit_x[edit]
        + np.where(minus, inserted + edits.shift + FLANK, -FLANK)
    )
    nodes, phase = tracks.node_at(reference.contigs.at(edits.start), first, strand)
    refs = stretches(reference.codes, reference.locate(first), removed + 2 * FLANK, strand)
    alts = stretches(sequences.codes, in_haplotype, inserted + 2 * FLANK, strand)
    return gate.guess(refs, alts, edits.shift, phase, tracks.at(nodes))
