"""Which haplotypes the context model looks at, on which strands, and how far. It is too slow for all."""

import numpy as np

from splicevar.core.arrays import Array, group_max
from splicevar.genome.annotation import Annotation
from splicevar.genome.strands import split_keys, strand_keys, stretches
from splicevar.genome.windows import ACCEPTOR, DONOR
from splicevar.models.cpu.gate import OTHERS, Gate
from splicevar.models.cpu.gate_inputs import FLANK, LONGEST_EDIT, Edited
from splicevar.scoring.context_search import LONGEST_EXON
from splicevar.scoring.curves import Cascade
from splicevar.scoring.looking import Looks
from splicevar.scoring.losses import SiteEffects
from splicevar.scoring.tracks import Tracks
from splicevar.variants.haplotypes import Sequences

FAR = LONGEST_EXON + 20
"""Far enough for the other end of a pseudoexon."""
MOST_REMOTE = 20
BESIDE = 24
"""Far enough for a site whose own bases the edit changes, on the side where it needs no partner."""


def worth_a_look(
    sequences: Sequences, effects: SiteEffects, annotation: Annotation, gate: Gate, tracks: Tracks, cascade: Cascade
) -> tuple[Looks, Array]:
    """Those that CNN_4 sees weaken a site, those that the gate passes, and those that it cannot judge.

    Also returns the gate's highest guess for each allele, or NaN.
    """
    weakened = effects[(np.maximum(effects.ref - effects.alt, effects.core_drop) >= cascade.drop) | effects.touched]
    near = np.full(len(weakened), cascade.reach)
    of_losses = Looks(weakened.allele, annotation.sites.strand[weakened.site], near, near)
    beside_site = np.bincount(effects.allele, minlength=sequences.haplotypes.count) > 0
    of_gains, promise = _for_gains(sequences, beside_site, annotation, gate, tracks, cascade)
    looks = Looks.concatenate([of_losses, of_gains])
    keys, row = np.unique(strand_keys(looks.allele, looks.strand), return_inverse=True)
    reaches = (group_max(row, reach, len(keys), 0) for reach in (looks.upstream, looks.downstream))
    return Looks(*split_keys(keys), *reaches), promise


def _for_gains(
    sequences: Sequences, beside_site: Array, annotation: Annotation, gate: Gate, tracks: Tracks, cascade: Cascade
) -> tuple[Looks, Array]:
    edits = sequences.haplotypes.edits
    edit, gene = annotation.genes_over(edits.start, edits.end + edits.shift)
    edit, strand = split_keys(np.unique(strand_keys(edit, annotation.genes.strand[gene])))
    short = np.maximum(edits.inserted.lengths, edits.end - edits.start) <= LONGEST_EDIT
    judged = short[edit]
    edited, first, _ = cut_edits(sequences, edit[judged], strand[judged])
    nodes, phase = tracks.node_at(sequences.reference.contigs.at(edits.start[edit[judged]]), first, strand[judged])
    guesses = np.full((len(edit), OTHERS + 1), np.inf)
    guesses[judged] = gate.guess(edited, phase, tracks.at(nodes))
    highest = np.maximum(np.maximum(guesses[:, DONOR], guesses[:, ACCEPTOR]), guesses[:, OTHERS])
    promise = group_max(edits.allele[edit[judged]], highest[judged], sequences.haplotypes.count)

    rows = np.flatnonzero(highest >= cascade.gate)
    remote = annotation.distance_to_site(edits.start[edit[rows]], (edits.end + edits.shift)[edit[rows]]) / FAR
    lowered = cascade.remoteness * np.log(remote.clip(1, MOST_REMOTE))
    passed = highest[rows] - lowered >= cascade.gate
    rows, guesses = rows[passed], (guesses[rows] - lowered[:, None])[passed]
    allele, sites = edits.allele[edit[rows]], guesses[:, :OTHERS]
    both = beside_site[allele] | (guesses[:, OTHERS] >= cascade.gate)
    # A new site's partner lies on its exon's side. Nothing that matters lies on the other, unless an exon does.
    reach = np.select(
        [sites >= cascade.far_gate, (sites >= cascade.gate) | both[:, None]], [FAR, cascade.reach], BESIDE
    )
    return Looks(allele, strand[rows], reach[:, DONOR], reach[:, ACCEPTOR]), promise


def cut_edits(sequences: Sequences, edit: Array, strand: Array) -> tuple[Edited, Array, Array]:
    """Also returns where each stretch starts, on the axis and as an `x`."""
    edits, reference, minus = sequences.haplotypes.edits[edit], sequences.reference, strand < 0
    removed, inserted = edits.end - edits.start, edits.inserted.lengths
    first = np.where(minus, edits.end + edits.shift + FLANK, edits.start - FLANK)
    x = sequences.haplotypes.edit_x[edit] + np.where(minus, inserted + edits.shift + FLANK, -FLANK)
    refs = stretches(reference.codes, reference.locate(first), removed + 2 * FLANK, strand)
    alts = stretches(sequences.codes, sequences.origin[edits.allele] + x, inserted + 2 * FLANK, strand)
    return Edited(refs, alts, edits.shift), first, x
