"""From alleles as a VCF spells them to edits of the genome, which have one spelling each."""

from dataclasses import dataclass, replace

import numpy as np

from splicevar.core.arrays import Array, Columns, expand, kernel
from splicevar.core.texts import Texts, beside
from splicevar.genome.annotation import Annotation
from splicevar.genome.reference import Reference
from splicevar.genome.sequence import Excerpt, Genome
from splicevar.genome.windows import N, encode
from splicevar.variants.alleles import Alleles, RefChecks, Skip

LONGEST_INSERTION = 50_000
LONGEST_DELETION = 10_000_000
LONGEST_REPEAT = 5_000
"""How far an indel may slide either way."""
INTERGENIC_CHECKS = 100
"""Alleles per batch whose REF is checked wherever they lie, so that a small file of the wrong assembly is noticed."""


@dataclass(frozen=True)
class Edits(Columns):
    """`[start, end)` on the axis becomes `inserted` (codes). It is trimmed and as far left as it goes."""

    allele: Array
    start: Array
    end: Array
    inserted: Texts
    shift: Array
    """How far right it could slide and give the same sequence."""
    symbolic: Array


def to_edits(alleles: Alleles, reference: Reference, half: int) -> tuple[Edits, Array, RefChecks]:
    """The edits within `half` of a gene, and each allele's `Skip`."""
    genome, annotation, contigs = reference.genome, reference.annotation, reference.genome.contigs
    silent, symbolic = _classify(alleles.alt.data, alleles.alt.start, alleles.alt.end)
    deletion = alleles.deleted > 0
    start = contigs.start[alleles.contig] + alleles.position
    end = start + np.where(deletion, alleles.deleted + 1, alleles.ref.lengths)
    outside = (alleles.position < 0) | (start + alleles.ref.lengths > contigs.end[alleles.contig])
    end = np.minimum(end, contigs.end[alleles.contig])
    too_long = (alleles.alt.lengths - alleles.ref.lengths > LONGEST_INSERTION) | (end - start > LONGEST_DELETION)
    skip = np.select(
        [silent, alleles.contig < 0, symbolic & ~deletion, outside, too_long],
        [Skip.none, Skip.unknown_contig, Skip.symbolic, Skip.ref_mismatch, Skip.too_long],
    )
    usable = ~silent & (skip == Skip.none)
    margin = half + LONGEST_REPEAT * (alleles.alt.lengths != alleles.ref.lengths)
    wanted = annotation.near_gene(start, end, margin) | (np.cumsum(usable) <= INTERGENIC_CHECKS)
    rows = np.flatnonzero(usable & wanted)

    ref, alt = (_codes(texts[rows]) for texts in (alleles.ref, alleles.alt.where(~deletion)))
    excerpt = genome.fetch(*_both_ends(start[rows], end[rows], ref.lengths, 128))
    problem, before, after = _trim(excerpt.codes, excerpt.locate(start[rows]), *_parts(ref), *_parts(alt))
    before, after = np.where(deletion[rows], 1, before), np.where(deletion[rows], 0, after)
    inserted = Texts(alt.data, np.minimum(alt.start + before, alt.end), alt.end - after)
    edits = Edits(
        rows, start[rows] + before, end[rows] - after, inserted, np.zeros(len(rows), np.int64), deletion[rows]
    )
    problem[(problem == Skip.none) & (inserted.lengths > LONGEST_INSERTION)] = Skip.too_long
    edits, endless = _left_align(edits, excerpt, genome, problem == Skip.none)
    problem[endless] = Skip.too_long

    near = annotation.near_gene(edits.start, edits.end + edits.shift, half)
    skip[rows[near]] = problem[near]
    skip[rows[(problem == Skip.none) & _duplicates_exon(edits, annotation)]] = Skip.duplication
    changes = (edits.end > edits.start) | (edits.inserted.lengths > 0)
    beyond = int((outside & (skip == Skip.ref_mismatch)).sum())
    checks = RefChecks(int((problem != Skip.gap).sum()) + beyond, int((problem == Skip.ref_mismatch).sum()) + beyond)
    return edits[near & changes & (skip[rows] == Skip.none)], skip, checks


def _duplicates_exon(edits: Edits, annotation: Annotation) -> Array:
    """Each copy of such an exon has intact sites, so it would look harmless, though the RNA may get both."""
    exons, inserted = annotation.exons, edits.inserted.lengths
    repeat_end = edits.start + edits.shift * (inserted > 0)
    edit, exon = expand(np.searchsorted(exons.start, edits.start + 2), np.searchsorted(exons.start, repeat_end))
    whole = (exons.end[exon] + 2 <= repeat_end[edit]) & (exons.end[exon] - exons.start[exon] < inserted[edit])
    return np.bincount(edit[whole], minlength=len(edits)) > 0


def _codes(letters: Texts) -> Texts:
    packed = beside([letters])
    return replace(packed, data=encode(packed.data))


def _parts(texts: Texts) -> tuple[Array, Array, Array]:
    return texts.data, texts.start, texts.end


def _both_ends(starts: Array, ends: Array, lengths: Array | int, flank: int) -> tuple[Array, Array]:
    """Intervals around both ends of each edit, leaving out the middle of a long deletion past `lengths`."""
    apart = ends > starts + lengths
    return np.append(starts, ends[apart]) - flank, np.append(starts + lengths, ends[apart]) + flank


def _left_align(edits: Edits, excerpt: Excerpt, genome: Genome, valid: Array) -> tuple[Edits, Array]:
    """Also returns the rows that lie in a repeat too long to follow. Rotates the inserted bases in place."""
    left, right = np.zeros((2, len(edits)), np.int64)
    rows = np.flatnonzero(valid & ((edits.end > edits.start) != (edits.inserted.lengths > 0)))
    for flank in (128, LONGEST_REPEAT):
        some = edits[rows]
        if flank == LONGEST_REPEAT:
            excerpt = genome.fetch(*_both_ends(some.start, some.end, 0, flank))
        ends = excerpt.locate(some.start), excerpt.locate(some.end)
        left[rows], right[rows] = _slide(excerpt.codes, *ends, *_parts(some.inserted), flank)
        rows = rows[np.maximum(left[rows], right[rows]) == flank]
    _rotate(*_parts(edits.inserted), left)
    return replace(edits, start=edits.start - left, end=edits.end - left, shift=left + right), rows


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


_SILENT = tuple(
    sum(byte << 7 * i for i, byte in enumerate(alt[::-1])) for alt in (b".", b"*", b"<*>", b"<X>", b"<NON_REF>")
)
_MISMATCH, _GAP, _AMBIGUOUS = int(Skip.ref_mismatch), int(Skip.gap), int(Skip.ambiguous)


@kernel
def _trim(
    genome: Array,
    at: Array,
    refs: Array,
    ref_start: Array,
    ref_end: Array,
    alts: Array,
    alt_start: Array,
    alt_end: Array,
) -> tuple[Array, Array, Array]:
    """Each allele's problem, and how many bases REF and ALT share at their start and at their end."""
    problem, before, after = np.zeros(len(at), np.int64), np.zeros(len(at), np.int64), np.zeros(len(at), np.int64)
    for row in range(len(at)):
        ref, alt = refs[ref_start[row] : ref_end[row]], alts[alt_start[row] : alt_end[row]]
        shared, first, last = min(len(ref), len(alt)), 0, 0
        while last < shared and ref[len(ref) - 1 - last] == alt[len(alt) - 1 - last]:
            last += 1
        while first + last < shared and ref[first] == alt[first]:
            first += 1
        before[row], after[row] = first, last
        for i in range(first, len(alt) - last):
            if alt[i] == N:
                problem[row] = _AMBIGUOUS
        for i in range(len(ref)):
            base = genome[at[row] + i]
            if base == N:
                if len(ref) - first - last <= 1 or (i == 0 and ref[i] != N):
                    problem[row] = _GAP
            elif base != ref[i] and (ref[i] != N or len(alt)):  # SV callers write N before a <DEL>.
                problem[row] = _MISMATCH
                break
    return problem, before, after


@kernel
def _slide(
    genome: Array, start: Array, end: Array, data: Array, first: Array, last: Array, most: int
) -> tuple[Array, Array]:
    """How far each insertion or deletion can move left and right, up to `most`."""
    left, right = np.zeros(len(start), np.int64), np.zeros(len(start), np.int64)
    for row in range(len(start)):
        unit = data[first[row] : last[row]]
        for step in range(most):
            base = genome[start[row] - 1 - step]
            if base == N or base != (unit[(-1 - step) % len(unit)] if len(unit) else genome[end[row] - 1 - step]):
                break
            left[row] += 1
        for step in range(most):
            base = genome[end[row] + step]
            if base == N or base != (unit[step % len(unit)] if len(unit) else genome[start[row] + step]):
                break
            right[row] += 1
    return left, right


@kernel
def _rotate(data: Array, start: Array, end: Array, steps: Array) -> None:
    for row in range(len(start)):
        if steps[row] and end[row] > start[row]:
            unit = data[start[row] : end[row]].copy()
            for i in range(len(unit)):
                data[start[row] + (i + steps[row]) % len(unit)] = unit[i]
