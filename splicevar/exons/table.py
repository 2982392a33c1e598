"""Exon classes with no VCF involved: of annotated exons, of a BED file, or of a pasted sequence."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import SplicevarError
from splicevar.core.parallel import map_in_order
from splicevar.exons.features import HALF, ExonInputs
from splicevar.exons.model import CLASSES, ExonModel, likeliest
from splicevar.genome.annotation import Exons
from splicevar.genome.reference import Reference
from splicevar.genome.windows import A, C, G, T, cut, encode
from splicevar.vcf.regions import read_table

PLACE_COLUMNS = ("chrom", "start", "end", "strand", "gene", "gene_id", "transcript")
CLASS_COLUMNS = ("intron_before", "length", "intron_after", "class", *(f"p_{name}" for name in CLASSES))
LONGEST_PASTE = 100_000
_BATCH = 2000


def exons_of_genes(reference: Reference, names: list[str]) -> Exons:
    """All internal exons if there are no names."""
    exons = reference.annotation.exons
    return exons[np.isin(exons.gene, reference.annotation.genes_named(names))] if names else exons


def exons_of_bed(reference: Reference, path: Path) -> Exons:
    """A row without a strand takes that of the gene that holds it."""
    contigs, rows = reference.genome.contigs, []
    for number, words in read_table(path):
        if len(words) < 3 or not (words[1].isdecimal() and words[2].isdecimal()):
            raise SplicevarError(f"{path}, line {number}: expected a contig, a start and an end, separated by tabs")
        contig, start, end = contigs.find(words[0]), int(words[1]), int(words[2])
        if contig < 0 or not start < end <= contigs.length[contig]:
            raise SplicevarError(
                f"{path}, line {number}: {words[0]}:{start}-{end} is empty or not in {reference.fasta_name}"
            )
        strand = next((1 if word == "+" else -1 for word in words[3:6] if word in ("+", "-")), 0)
        rows.append((contigs.start[contig] + start, contigs.start[contig] + end, strand))
    if not rows:
        raise SplicevarError(f"{path} holds no exons")
    starts, ends, strands = np.array(rows).T
    annotation = reference.annotation
    if np.isin(starts - 1, annotation.exons.start).sum() > max(
        np.isin(starts, annotation.exons.start).sum(), len(rows) / 2
    ):
        raise SplicevarError(f"the starts in {path} are 1-based; in BED they are 0-based, so subtract 1 from each")
    plus, minus = (annotation.as_exons(starts, ends, np.full(len(rows), strand, np.int8)) for strand in (1, -1))
    likelier = np.where(_fit(plus, reference) >= _fit(minus, reference), 1, -1)
    return annotation.as_exons(starts, ends, np.where(strands, strands, likelier).astype(np.int8))


def _fit(exons: Exons, reference: Reference) -> Array:
    return np.asarray(
        4 * (exons.transcript >= 0) + 2 * _spliced(ExonInputs.of(exons, reference.genome)) + (exons.gene >= 0)
    )


def _spliced(inputs: ExonInputs) -> Array:
    """Whether the introns on both sides end and begin as real ones do. If not, the coordinates are wrong."""
    before, after = inputs.acceptor[:, HALF - 2 : HALF], inputs.donor[:, HALF : HALF + 2]
    return np.isin(before @ [5, 1], [5 * A + G, 5 * A + C]) & np.isin(after @ [5, 1], [5 * G + T, 5 * G + C, 5 * A + T])


def exon_rows(exons: Exons, reference: Reference, model: ExonModel, threads: int = 1) -> Iterator[list[str]]:
    """Rows of `PLACE_COLUMNS` and `CLASS_COLUMNS`, 0-based and half-open as in BED."""
    annotation, contigs = reference.annotation, reference.genome.contigs

    def rows(first: int) -> list[list[str]]:
        some = exons[first : first + _BATCH]
        inputs, contig = ExonInputs.of(some, reference.genome), contigs.at(some.start)
        name, gene_id = (
            np.where(some.gene < 0, -1, ids[some.gene]) for ids in (annotation.genes.name, annotation.genes.id)
        )
        transcript = np.where(some.transcript < 0, -1, annotation.transcripts.name[some.transcript])
        places = [
            [contigs.names[index] for index in contig],
            *((edge - contigs.start[contig]).astype(str).tolist() for edge in (some.start, some.end)),
            np.where(some.strand > 0, "+", "-").tolist(),
            *(
                [re.sub(r"\s", " ", text) or "." for text in annotation.names[ids].where(ids >= 0).tolist()]
                for ids in (name, gene_id, transcript)
            ),
        ]
        classes = class_rows(inputs, model, (some.transcript >= 0) | _spliced(inputs))
        return [[*place, *rest] for place, rest in zip(zip(*places, strict=True), classes, strict=True)]

    for batch in map_in_order(rows, range(0, len(exons), _BATCH), threads):
        yield from batch


def class_rows(inputs: ExonInputs, model: ExonModel, plausible: Array | bool = True) -> list[list[str]]:
    """Rows of `CLASS_COLUMNS`, with `.` for an exon that cannot be classified."""
    known = np.asarray((inputs.lengths > 0).all(1) & plausible)
    probabilities = np.full((len(inputs), len(CLASSES)), np.nan)
    probabilities[known] = model.probabilities(inputs[known])
    return [
        [
            *(str(length or ".") for length in lengths),
            [*CLASSES, "."][call],
            *("." if call < 0 else f"{p:.3f}" for p in row),
        ]
        for lengths, call, row in zip(
            inputs.lengths.tolist(), likeliest(probabilities), probabilities.tolist(), strict=True
        )
    ]


def pasted_exon(text: str, intron_before: int, intron_after: int) -> ExonInputs:
    """The exon is in brackets, or else in upper case between flanks in lower case, as genome browsers write it."""
    if len(text) > LONGEST_PASTE:
        raise SplicevarError(f"the sequence is longer than {LONGEST_PASTE:,} characters, the limit")
    if not 0 < min(intron_before, intron_after) <= max(intron_before, intron_after) < 10**8:
        raise SplicevarError("the intron lengths must be from 1 to 99,999,999")
    letters = re.sub(r"^\s*>.*|[\s\d]", "", text).replace("U", "T").replace("u", "t")
    if stray := re.search(r"[^ACGTNacgtn\[\]]", letters):
        raise SplicevarError(f"'{stray[0]}' is not a base; paste one sequence of A, C, G, T or U")
    parts = re.fullmatch(r"(\w*)\[(\w+)\](\w*)", letters) or re.fullmatch(r"([a-z]+)([A-Z]+)([a-z]+)", letters)
    if not parts:
        raise SplicevarError("mark the exon: put it in [brackets], or in upper case between flanks in lower case")
    before, exon, after = parts.groups()
    if min(len(before), len(after)) < HALF:
        raise SplicevarError(f"each flank needs {HALF} nt; these have {len(before)} and {len(after)}")
    junctions = np.array([len(before), len(before) + len(exon)])
    acceptor, donor = np.split(cut(encode(before + exon + after), junctions, np.ones(2, np.int8), HALF), 2)
    inputs = ExonInputs(acceptor, donor, np.array([[intron_before, len(exon), intron_after]]))
    if not _spliced(inputs)[0]:
        raise SplicevarError(
            "the exon does not lie between AG and GT; check its ends, and paste the transcript's strand"
        )
    return inputs
