"""Random edits in the training genes, and what the context model says of them."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, group_max, sigmoid
from splicevar.core.texts import Texts
from splicevar.genome.reference import Reference
from splicevar.genome.strands import stretches
from splicevar.genome.windows import N, spell
from splicevar.models.context import ANY, HALO, STEP
from splicevar.models.cpu.context import CpuContext
from splicevar.models.cpu.gate_inputs import FLANK, LONGEST_EDIT, MARGIN, Edited, node_inputs
from splicevar.scoring.curves import Cascade
from splicevar.scoring.looking import Looks, Spans, look
from splicevar.scoring.screening import cut_edits
from splicevar.training.context.data import Pieces
from splicevar.variants.alleles import Alleles
from splicevar.variants.edits import to_edits
from splicevar.variants.haplotypes import Haplotypes

CLUSTER, EDITS = 256, 64
"""So many edits lie within so many bases, and share the work on the reference."""
AROUND = FLANK + 2 * LONGEST_EDIT
NODES = (CLUSTER + 2 * AROUND) // STEP
INDELS, LONGER = 0.25, 0.05
"""The shares of insertions and deletions, and of replacements of several bases."""
DULL, DULL_KEPT = 0.002, 0.15
"""Most edits have less merit than the first number. Only this share of them is kept, with a weight to make up."""
FULL_RISE, PARTNER_WEIGHT = 8, 2
AT_ONCE = 100


@dataclass(frozen=True)
class Examples(Columns):
    edited: Edited
    place: Array
    """Of the flank's start, in bases along the table of nodes."""
    weight: Array
    merit: Array
    """That of its best site, and more if one of the other kind rises too, as both ends of a new exon do."""
    own_merits: Array
    """(edit, kind, junction of the edited stretch)."""


def gate_examples(
    reference: Reference, engine: CpuContext, pieces: Pieces, clusters: int, seed: int
) -> tuple[Examples, Array]:
    """Also returns the table of the inputs of their nodes."""
    rng, lengths = np.random.default_rng(seed), pieces.end - pieces.start
    chosen = pieces[np.sort(rng.choice(len(pieces), clusters, p=lengths / lengths.sum()))]
    starts = rng.integers(chosen.start, np.maximum(chosen.end - CLUSTER, chosen.start + 1))
    parts, tables = [], []
    for first in range(0, clusters, AT_ONCE):
        examples, nodes = _clusters(reference, engine, starts[first:][:AT_ONCE], chosen.strand[first:][:AT_ONCE], rng)
        examples.place[:] += first * NODES * STEP
        parts.append(Examples.concatenate([examples]))  # This frees the bases of those left out.
        tables.append(nodes)
    return Examples.concatenate(parts), np.concatenate(tables)


def _clusters(
    reference: Reference, engine: CpuContext, starts: Array, strands: Array, rng: np.random.Generator
) -> tuple[Examples, Array]:
    genome, wider = reference.genome, AROUND + MARGIN - HALO
    spans = Spans.scoring(starts - wider, starts + CLUSTER + wider, strands, genome.contigs.at(starts), genome.contigs)
    around = genome.fetch(spans.first - spans.length, spans.first + spans.length)
    bases = stretches(around.codes, around.locate(spans.first), spans.length, strands)
    nodes = np.concatenate([node_inputs(engine, bases.row(i))[:NODES].astype(np.float16) for i in range(len(spans))])

    alleles = _random_alleles(reference, starts.repeat(EDITS) + rng.integers(0, CLUSTER, len(starts) * EDITS), rng)
    edits = to_edits(alleles, reference, 0)[0]
    start = starts[edits.allele // EDITS] - LONGEST_EDIT
    inside = (edits.start >= start) & (edits.end + edits.shift <= start + CLUSTER + LONGEST_EDIT)
    edits = edits[inside & (np.bincount(edits.allele)[edits.allele] == 1)]
    cluster, reach = edits.allele // EDITS, np.full(len(edits), Cascade.reach)
    looks = Looks(edits.allele, strands[cluster], reach, reach)
    sequences = Haplotypes(edits, len(alleles)).read(genome, looks.flank)
    changes = look(sequences, looks, engine).changes
    merits, edit = _merits(changes.ref[:, ANY], changes.alt[:, ANY]), np.searchsorted(edits.allele, changes.allele)

    edited, first, x = cut_edits(sequences, np.arange(len(edits)), looks.strand)
    own, at = np.zeros((len(edits), 2, 2 * FLANK), np.float16), (changes.x - x[edit]) * changes.strand
    near = (at >= 0) & (at < 2 * FLANK)
    own[edit[near], changes.kind[near], at[near]] = merits[near]
    best = group_max(2 * edit + changes.kind, merits, 2 * len(edits), 0).reshape(-1, 2)
    merit = best.max(1) + PARTNER_WEIGHT * best.min(1)
    place = cluster * NODES * STEP + (first - spans.first[cluster]) * looks.strand - MARGIN
    share = np.where(merit < DULL, DULL_KEPT, 1)
    return Examples(edited, place, 1 / share, merit, own)[rng.random(len(edits)) < share], nodes


def _merits(ref: Array, alt: Array) -> Array:
    """The rise in probability. As in the score, it counts for less where the log-odds rise little."""
    rise = (alt - ref).clip(0, FULL_RISE)
    return (sigmoid(alt) - sigmoid(ref)) * (rise / FULL_RISE) ** 0.7 * (rise >= Cascade.context_rise)


def _random_alleles(reference: Reference, places: Array, rng: np.random.Generator) -> Alleles:
    """Half of the insertions repeat the bases that follow them, as real ones do."""
    count, contigs = len(places), reference.genome.contigs
    kinds = rng.choice(4, count, p=[1 - INDELS - LONGER, INDELS / 2, INDELS / 2, LONGER])
    sizes = rng.geometric(0.3, (2, count)).clip(1, LONGEST_EDIT - 1)
    removed, inserted = 1 + sizes[0] * np.isin(kinds, (1, 3)), 1 + sizes[1] * np.isin(kinds, (2, 3))
    refs = reference.genome.windows(places, np.ones(count, np.int64), LONGEST_EDIT)[:, LONGEST_EDIT:]
    changed = rng.integers(0, N, refs.shape, np.uint8)
    changed[:, 0] = (refs[:, 0] + rng.integers(1, N, count) * np.isin(kinds, (0, 3))) % N
    alts = np.where(((kinds == 2) & (rng.random(count) < 0.5))[:, None], refs, changed)
    starts, contig = np.arange(count) * LONGEST_EDIT, contigs.at(places)
    ref, alt = (
        Texts(spell(bases).ravel(), starts, starts + size) for bases, size in ((refs, removed), (alts, inserted))
    )
    return Alleles.plain(contig, places - contigs.start[contig], ref, alt)
