"""The HGVS names of alleles in transcripts, such as `c.212+3A>G`, a column at a time."""

from dataclasses import replace

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.texts import Texts, beside
from splicevar.genome.numbering import Layout, Positions
from splicevar.genome.reference import Reference
from splicevar.genome.strands import along
from splicevar.genome.transcripts import CDS_UNKNOWN
from splicevar.genome.windows import encode, spell
from splicevar.variants.alleles import Alleles
from splicevar.variants.haplotypes import Haplotypes
from splicevar.variants.normal_form import Edits

_CHANGES = (">", "del", "dup", "ins", "inv", "delins")
_SUBSTITUTION, _DELETION, _DUPLICATION, _INSERTION, _INVERSION, _REPLACEMENT = range(6)


def hgvs_names(
    alleles: Alleles, haplotypes: Haplotypes, allele: Array, transcript: Array, reference: Reference
) -> Texts:
    """Empty for a coding gene whose CDS is not known, since its numbering is not."""
    annotation, transcripts = reference.annotation, reference.annotation.transcripts
    known = (transcripts.cds_end[transcript] != CDS_UNKNOWN) | ~annotation.genes.coding[transcripts.gene[transcript]]
    pairs, which = np.unique((allele << 32 | transcript)[known], return_inverse=True)
    row, edit = haplotypes.edits_of(pairs >> 32)
    edits, layout = haplotypes.edits[edit], Layout.of(annotation, pairs[row] % (1 << 32))
    counts, ref = np.bincount(row, minlength=len(pairs)), _replaced(alleles, edits, reference)
    changes = _changes(edits, ref, layout, reference)[np.lexsort((edit * layout.strand, row))].join(counts, b";")
    letter = Texts.of(["n.", "c."])[(transcripts.cds_end[pairs % (1 << 32)] > 0).astype(int)]
    names = beside([letter, Texts.repeated("[", counts > 1), changes, Texts.repeated("]", counts > 1)])
    start, end = np.zeros((2, len(allele)), np.int64)
    start[known], end[known] = names.start[which], names.end[which]
    return Texts(names.data, start, end)


def _replaced(alleles: Alleles, edits: Edits, reference: Reference) -> Texts:
    """The codes that an edit replaces with as many. It cannot slide, so they lie in its REF."""
    first = reference.genome.contigs.start[alleles.contig[edits.allele]] + alleles.position[edits.allele]
    start = alleles.ref.start[edits.allele] + edits.start - first
    letters = beside([Texts(alleles.ref.data, start, start + edits.replaced * (edits.growth == 0))])
    return replace(letters, data=encode(letters.data))


def _changes(edits: Edits, ref: Texts, layout: Layout, reference: Reference) -> Texts:
    """An indel lies as far downstream as it goes, and an insertion of the bases before it is a duplication."""
    forward, new, removed = layout.strand > 0, edits.inserted, edits.end - edits.start
    slide = edits.shift * forward
    turn = new.start + slide % np.maximum(new.lengths, 1)
    inserted = along(beside([Texts(new.data, turn, new.end), Texts(new.data, new.start, turn)]), layout.strand)
    change = np.select(
        [
            new.lengths == 0,
            (removed == 0) & (edits.shift >= new.lengths),
            removed == 0,
            ref.lengths == 1,
            _inverts(ref, new),
        ],
        [_DELETION, _DUPLICATION, _INSERTION, _SUBSTITUTION, _INVERSION],
        _REPLACEMENT,
    )
    copied, between = new.lengths * (change == _DUPLICATION), change == _INSERTION
    left, right = edits.start + slide - copied * forward - between, edits.end + slide + copied * ~forward + between - 1
    first, last = np.where(forward, [left, right], [right, left])
    ranged, last_place = np.flatnonzero(first != last), Texts.repeated("", first != last)
    places = _printed(layout[ranged].positions(reference.annotation, last[ranged]))
    last_place.start[ranged], last_place.end[ranged] = places.start, places.end
    old = along(ref.where(change == _SUBSTITUTION), layout.strand)
    return beside(
        [
            _printed(layout.positions(reference.annotation, first)),
            Texts.repeated("_", first != last),
            replace(last_place, data=places.data),
            replace(old, data=spell(old.data)),
            Texts.of(_CHANGES)[change],
            replace(inserted, data=spell(inserted.data)).where((change != _DUPLICATION) & (change != _INVERSION)),
        ]
    )


def _inverts(ref: Texts, new: Texts) -> Array:
    rows, found = np.flatnonzero(ref.lengths > 1), np.zeros(len(ref), bool)
    turned, new = along(ref[rows], np.full(len(rows), -1)), beside([new[rows]])
    differences = np.append(0, np.cumsum(turned.data != new.data))
    found[rows] = differences[new.end] == differences[new.start]
    return found


def _printed(positions: Positions) -> Texts:
    steps = positions.into_intron
    return beside(
        [
            Texts.repeated("*", positions.past_end),
            Texts.of_numbers(positions.number),
            Texts.repeated("+", steps > 0),
            Texts.of_numbers(np.where(steps == 0, np.nan, steps)),
        ]
    )
