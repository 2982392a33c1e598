"""From what people type, HGVS names above all, to variants of one reference."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import SplicevarError
from splicevar.core.texts import Texts
from splicevar.genome.annotation import VERSIONED_ID, Annotation, lookup_key
from splicevar.genome.contigs import some_names
from splicevar.genome.numbering import Layout, Positions
from splicevar.genome.reference import Reference
from splicevar.genome.strands import along
from splicevar.genome.transcripts import CDS_UNKNOWN
from splicevar.genome.windows import decode, encode, reverse_complement
from splicevar.variants.edits import LONGEST_DELETION
from splicevar.variants.hgvs import Change, Name, parse_name, refusal
from splicevar.variants.pasted import Variant, contig_named, tidied
from splicevar.variants.spelling import Changes, as_one


def read_variants(given: Sequence[str | Variant], reference: Reference) -> tuple[list[Variant], Array, list[str]]:
    """Also returns the transcript that each one names, or -1, and what the user should know of those."""
    parsed = [each if isinstance(each, Variant) else _parse(each) for each in given]
    is_name, transcripts = np.array([isinstance(each, Name) for each in parsed], bool), np.full(len(parsed), -1)
    names = [each for each in parsed if isinstance(each, Name)]
    if not names:
        return [each for each in parsed if isinstance(each, Variant)], transcripts, []
    examples = {(name.sequences, name.letter): name for name in names}
    bases = {key: _basis(name, reference) for key, name in examples.items()}
    contig, transcripts[is_name] = np.array([bases[name.sequences, name.letter][:2] for name in names]).T
    resolved = iter(_resolve(names, contig, transcripts[is_name], reference))
    variants = [each if isinstance(each, Variant) else next(resolved) for each in parsed]
    return variants, transcripts, list(dict.fromkeys(note for *_, note in bases.values() if note))


def _parse(text: str) -> Variant | Name:
    text = tidied(text)
    return Variant.parse(text) or parse_name(text)


def _basis(name: Name, reference: Reference) -> tuple[int, int, str]:
    """The contig that a name counts on, its transcript or -1, and a note."""
    contigs, annotation = reference.genome.contigs, reference.annotation
    if name.letter in "gm":
        if (contig := contig_named(name.sequences[0], contigs)) < 0:
            raise refusal(name.text, f"the reference has no contig {name.sequences[0]}")
        return contig, -1, ""
    others = [each for each in name.sequences if not each.upper().startswith("NG_") and contig_named(each, contigs) < 0]
    if not others:
        raise refusal(name.text, f"a {name.letter}. name counts along a transcript; give that or its gene")
    row, note = _transcript(name, others, annotation)
    own = annotation.transcripts[row : row + 1]
    label, coding = annotation.names.text(own.name[0]), own.cds_end[0] > 0
    if own.cds_end[0] == CDS_UNKNOWN and name.letter == "c":
        why = "the reference has no CDS; run 'splicevar index' with a gene file that has CDS rows"
        if (annotation.transcripts.cds_end > 0).any():
            why = f"the CDS of {label} does not fit the genome, so its positions cannot be counted; give the g. name"
        raise refusal(name.text, why)
    if name.letter == "c" and not coding:
        raise refusal(name.text, f"{label} has no CDS, so its positions are n. ones")
    if name.letter == "n" and coding:
        raise refusal(name.text, f"{label} has a CDS, so its positions are c. ones")
    return int(contigs.at(own.start)[0]), row, note


def _transcript(name: Name, words: list[str], annotation: Annotation) -> tuple[int, str]:
    if not (word := next((each for each in words if annotation.transcripts_named(each)), "")):
        if accession := next((each for each in words if re.match(r"[NX][MR]_|ENS[A-Z]*T\d", each.upper())), ""):
            example = annotation.names.text(annotation.transcripts.name[0])
            raise refusal(
                name.text, f"the reference has no multi-exon transcript {accession}; its IDs are like {example}"
            )
        if len(words) > 1:
            raise refusal(name.text, f"neither {words[0]} nor {words[1]} is a multi-exon transcript of the reference")
        return _canonical(name, words[0], annotation), ""
    row, *copies = annotation.transcripts_named(word)
    own, gene = annotation.names.text(annotation.transcripts.name[row]), annotation.transcripts.gene[row]
    notes = []
    if re.match(VERSIONED_ID, word.upper()) and word.upper() != own.upper():
        has = f"has {own}" if "." in own else f"gives {own} no version"
        notes.append(f"{word} was asked for, and the reference {has}; another version may count otherwise")
    if copies:
        notes.append(f"the reference has several copies of {own}, and the first is used")
    symbols = annotation.names[np.array([annotation.genes.name[gene], annotation.genes.id[gene]])].tolist()
    if wrong := [each for each in words if each != word and lookup_key(each) not in map(lookup_key, symbols)]:
        notes.append(f"in the reference {own} belongs to {symbols[0]}, not {wrong[0]}")
    return row, "; ".join(notes)


def _canonical(name: Name, gene: str, annotation: Annotation) -> int:
    """A gene stands for its one best transcript. Its copy on a second contig, such as Y, is the same."""
    transcripts, genes = annotation.transcripts, annotation.genes_named([gene])
    rows = np.concatenate(
        [np.arange(*np.searchsorted(transcripts.gene, np.array([row, row + 1], np.int32))) for row in genes]
    )
    merit = 2 * transcripts.rank[rows] + ((transcripts.cds_end[rows] > 0) == (name.letter == "c"))
    rows = rows[merit == merit.max()]
    if len({lookup_key(each) for each in annotation.names[transcripts.name[rows]].tolist()}) > 1:
        choice = some_names(annotation.names[transcripts.name[rows]].tolist())
        raise refusal(name.text, f"the reference marks no one transcript of {gene} as canonical; name one ({choice})")
    return int(rows[0])


def _resolve(names: list[Name], contig: Array, transcript: Array, reference: Reference) -> list[Variant]:
    genome, changes = reference.genome, [change for name in names for change in name.changes]
    counts = np.array([len(name.changes) for name in names])
    owner = np.repeat(np.arange(len(names)), counts)

    def refuse(rows: Array, why: str) -> None:
        if len(rows):
            raise refusal(names[rows[0]].text, why)

    ends = np.array([(*change.first, *change.last) for change in changes]).T
    (first, known, strand), (last, also, _) = (
        _bases(Positions(number, past_end > 0, steps), contig[owner], transcript[owner], reference)
        for number, past_end, steps in (ends[:3], ends[3:])
    )
    refuse(owner[~(known & also)], "there is no such position; is the transcript, or the assembly, the right one?")
    length, verbs = (last - first) * strand + 1, np.array([change.verb for change in changes])
    refuse(owner[length < 1], "its range runs backwards")
    refuse(owner[length > LONGEST_DELETION], f"it is longer than {LONGEST_DELETION:,} nt, the limit")
    refuse(owner[(verbs == "INS") & (length != 2)], "an insertion lies between two neighbouring positions")

    start, end = np.minimum(first, last), np.maximum(first, last) + 1
    old = along(genome.texts(start, end), strand)
    letters = decode(old.data)
    new = Texts.of(
        _new_bases(names[name], change, letters[low:high])
        for name, change, low, high in zip(owner.tolist(), changes, old.start.tolist(), old.end.tolist(), strict=True)
    )
    start = np.select([verbs == "INS", verbs == "DUP"], [start + 1, end], start)
    found = Changes(
        start, np.where(np.isin(verbs, ["INS", "DUP"]), start, end), along(replace(new, data=encode(new.data)), strand)
    )
    alleles, clash = as_one(found.left_aligned(genome, np.flatnonzero(counts[owner] == 1)), owner, genome)
    refuse(np.flatnonzero(clash), "its changes overlap")
    chroms = [genome.contigs.names[index] for index in contig.tolist()]
    return list(map(Variant, chroms, (alleles.position + 1).tolist(), alleles.ref.tolist(), alleles.alt.tolist()))


def _bases(positions: Positions, contig: Array, transcript: Array, reference: Reference) -> tuple[Array, Array, Array]:
    """Each position on the axis, whether it exists, and the strand that it is counted on."""
    contigs, rows = reference.genome.contigs, np.flatnonzero(transcript >= 0)
    bases, strand = contigs.start[contig] + positions.number - 1, np.ones(len(contig), np.int64)
    known, layout = (
        ~positions.past_end & (positions.into_intron == 0),
        Layout.of(reference.annotation, transcript[rows]),
    )
    (bases[rows], known[rows]), strand[rows] = layout.bases(reference.annotation, positions[rows]), layout.strand
    return bases, known & (contigs.start[contig] <= bases) & (bases < contigs.end[contig]), strand


def _new_bases(name: Name, change: Change, old: str) -> str:
    if "N" in old and (change.verb in ("DUP", "INV") or change.stated.isalpha()):
        raise SplicevarError(f"{name.text[:80]} cannot be placed: the reference has N there")
    if change.stated and change.stated != (old if change.stated.isalpha() else str(len(old))):
        has = old if change.stated.isalpha() and len(old) <= 30 else f"{len(old)} nt"
        raise refusal(
            name.text, f"the reference has {has} there, not {change.stated[:30]}; check the transcript and the assembly"
        )
    return old if change.verb == "DUP" else reverse_complement(old) if change.verb == "INV" else change.new
