"""From alleles as a VCF spells them to edits of the genome, or to the reason why there are none."""

from dataclasses import replace

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.kernels import kernel
from splicevar.core.texts import Texts, beside
from splicevar.genome.contigs import Contigs
from splicevar.genome.reference import Reference
from splicevar.genome.sequence import Excerpt
from splicevar.genome.windows import N, count_n, encode
from splicevar.variants.alleles import Alleles, RefChecks, Skip
from splicevar.variants.duplications import duplicates_exon
from splicevar.variants.normal_form import FIRST_LOOK, LONGEST_REPEAT, Edits, Replacements, normal_form

LONGEST_INSERTION = 50_000
LONGEST_DELETION = 10_000_000


def to_edits(alleles: Alleles, reference: Reference, half: int) -> tuple[Edits, Array, RefChecks]:
    """The edits of the alleles that come within `half` of a gene, and each allele's `Skip`."""
    genome, annotation = reference.genome, reference.annotation
    start, end, skip, readable = _place(alleles, genome.contigs)
    skip[readable & ~annotation.coverage.listed[alleles.contig]] = Skip.no_genes
    could_slide = np.maximum(alleles.alt.lengths, alleles.ref.lengths) > 1
    wanted = annotation.near_gene(start, end, half + LONGEST_REPEAT * could_slide)

    rows, placeholder = np.flatnonzero(readable), alleles.placeholder
    spelled = Replacements(rows, start[rows], end[rows], _codes(alleles.ref[rows]), _codes(alleles.alt[rows]))
    near, symbolic = spelled.surroundings(genome, FIRST_LOOK + 1), alleles.deleted[rows] > 0
    spelled = _without_placeholders(spelled, np.flatnonzero(placeholder[rows]), alleles.unanchored[rows], near)
    known, differs = _compare(near.codes, near.locate(spelled.start), *spelled.ref.parts, symbolic)
    beyond = int((skip == Skip.ref_mismatch).sum())
    checks = RefChecks(int(known.sum()) + beyond, int(differs.sum()) + beyond)

    rows, differs = rows[wanted[rows]], differs[wanted[rows]]
    whole = _without_anchor(spelled[wanted[spelled.allele]], alleles.deleted[rows] > 0).trimmed()
    problem = np.select(
        [differs, _on_gap(whole, near), whole.alt.lengths > LONGEST_INSERTION],
        [Skip.ref_mismatch, Skip.gap, Skip.too_long],
    )
    refused = (problem != Skip.none) & annotation.near_gene(whole.start, whole.end, half)
    skip[rows[refused]] = problem[refused]

    edits = normal_form(whole[problem == Skip.none], near, genome)
    edits = edits[_any_of_allele(edits, annotation.near_gene(edits.start, edits.end + edits.shift, half), len(skip))]
    skip[edits.allele[duplicates_exon(edits, reference)]] = Skip.duplication
    skip[edits.allele[count_n(*edits.inserted.parts) > 0]] = Skip.ambiguous
    skip[edits.allele[edits.shift > LONGEST_REPEAT]] = Skip.too_long
    return edits[skip[edits.allele] == Skip.none], skip, checks


def changes_nothing(alleles: Alleles) -> Array:
    """Such as `*`, `<NON_REF>`, and an ALT that repeats its REF."""
    return _classify(*alleles.alt.parts)[0] | _repeats(*alleles.ref.parts, *alleles.alt.parts)


def _place(alleles: Alleles, contigs: Contigs) -> tuple[Array, Array, Array, Array]:
    """Each allele's span on the axis, the `Skip` that needs no sequence, and whether to read on."""
    silent, symbolic = _classify(*alleles.alt.parts)
    deletion = alleles.deleted > 0
    start = contigs.start[alleles.contig] + alleles.position
    outside = (alleles.position < 0) | (start + alleles.ref.lengths > contigs.end[alleles.contig])
    end = np.minimum(start + np.where(deletion, alleles.deleted + 1, alleles.ref.lengths), contigs.end[alleles.contig])
    too_long = (alleles.alt.lengths - alleles.ref.lengths > LONGEST_INSERTION) | (end - start > LONGEST_DELETION)
    skip = np.select(
        [silent, alleles.contig < 0, symbolic & ~deletion, outside, too_long],
        [Skip.none, Skip.unknown_contig, Skip.symbolic, Skip.ref_mismatch, Skip.too_long],
    )
    return start, end, skip, ~silent & (skip == Skip.none)


def _codes(letters: Texts) -> Texts:
    packed = beside([letters])
    return Texts(encode(packed.data), packed.start.copy(), packed.end)


def _without_placeholders(spelled: Replacements, rows: Array, unanchored: Array, near: Excerpt) -> Replacements:
    """The N of these rows stands for the base at POS, which the other allele may or may not begin with.

    Some versions of Sniffles give a deletion's REF from the base after POS. The columns are changed in place.
    """
    own, at = spelled[rows], near.locate(spelled.start[rows])
    inserts, plain = own.ref.lengths == 1, np.zeros(len(rows), bool)
    here, after = (_compare(near.codes, at + step, *own.ref.parts, plain)[1] for step in (0, 1))
    first, late = own.alt.data[own.alt.start], ~inserts & here & ~after
    anchored = np.where(
        inserts, (first == N) | (first == near.codes[at]) & ~unanchored[rows], ~unanchored[rows] & ~late
    )
    spelled.start[rows] += inserts | late
    spelled.end[rows] += late
    spelled.ref.start[rows] += inserts
    spelled.alt.start[rows] += inserts & anchored | ~inserts & ~anchored
    spelled.alt.data[own.alt.start[~inserts]] = own.ref.data[own.ref.start[~inserts]]
    return spelled


def _without_anchor(spelled: Replacements, symbolic: Array) -> Replacements:
    """A `<DEL>` removes what follows its first base."""
    return replace(
        spelled, start=spelled.start + symbolic, ref=spelled.ref.where(~symbolic), alt=spelled.alt.where(~symbolic)
    )


def _on_gap(trimmed: Replacements, near: Excerpt) -> Array:
    """Whether the genome has only N where bases are replaced, or on both sides of an insertion."""
    inserts = (trimmed.end == trimmed.start) & (trimmed.alt.lengths > 0)
    first, count = near.locate(trimmed.start) - inserts, trimmed.ref.lengths + 2 * inserts
    return (count > 0) & (count_n(near.codes, first, first + count) == count)


def _any_of_allele(edits: Edits, flags: Array, count: int) -> Array:
    return (np.bincount(edits.allele[flags], minlength=count) > 0)[edits.allele]


@kernel
def _classify(data: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """Which ALTs claim no change of their own, such as `*` and `<NON_REF>`, and which are not plain letters."""
    silent, symbolic = np.zeros(len(start), np.bool_), np.zeros(len(start), np.bool_)
    for row in range(len(start)):
        number = 0
        for i in range(start[row], end[row]):
            symbolic[row] |= not 65 <= data[i] & 0xDF <= 90
            number = number << 7 | data[i]
        symbolic[row] |= end[row] == start[row]
        silent[row] = end[row] - start[row] <= 9 and number in _SILENT
    return silent, symbolic


@kernel
def _repeats(refs: Array, ref_start: Array, ref_end: Array, alts: Array, start: Array, end: Array) -> Array:
    same = ref_end - ref_start == end - start
    for row in range(len(start)):
        for i in range((end[row] - start[row]) * same[row]):
            same[row] &= refs[ref_start[row] + i] & 0xDF == alts[start[row] + i] & 0xDF
    return same


_SILENT = tuple(
    sum(byte << 7 * i for i, byte in enumerate(alt[::-1])) for alt in (b".", b"*", b"<*>", b"<X>", b"<NON_REF>")
)


@kernel
def _compare(genome: Array, at: Array, refs: Array, start: Array, end: Array, symbolic: Array) -> tuple[Array, Array]:
    """Whether the genome knows any base of each REF, and whether one differs. SV callers write N before a `<DEL>`."""
    known, differs = np.zeros(len(at), np.bool_), np.zeros(len(at), np.bool_)
    for row in range(len(at)):
        for i in range(end[row] - start[row]):
            base, written = genome[at[row] + i], refs[start[row] + i]
            known[row] |= base != N
            differs[row] |= base != N and base != written and not (written == N and symbolic[row])
    return known, differs
