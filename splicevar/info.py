"""Between records and scores: the alleles of a batch, and its scores as values of INFO fields."""

import re
from dataclasses import dataclass, replace

import numpy as np

from splicevar.arrays import Array, sigmoid
from splicevar.genome.contigs import Contigs
from splicevar.genome.reference import Reference
from splicevar.genome.windows import DONOR, KINDS
from splicevar.models.exon_model import CLASSES
from splicevar.scoring.alleles import Alleles, Skip
from splicevar.scoring.results import CONSEQUENCES, EXON, REGION, Entries, Scores
from splicevar.texts import Texts, beside
from splicevar.vcf import fields
from splicevar.vcf.fields import Values
from splicevar.vcf.records import Records

_RESERVED = re.compile(r"[\x00-\x20\x7f%,;=|\"]")


def alleles_of(records: Records, contigs: Contigs) -> Alleles:
    owner = records.owners()
    contig = np.array([contigs.find(name) for name in records.contig_names], np.int64)[records.contig]
    return Alleles(
        contig[owner], records.position[owner], records.ref[owner], records.alt, records.symbolic_deletions()
    )


@dataclass(frozen=True)
class Words:
    """A column that takes few values: indices into `words`, where -1 is nothing."""

    words: tuple[str, ...] | list[str]
    index: Array


@dataclass(frozen=True)
class Numbers:
    values: Array
    digits: int = 0


def worst_first(entries: Entries, record: Array) -> Entries:
    """Sorted by `record`, which has a value per allele, and within it by falling score.

    `bcftools +split-vep` does not know `exon_variant` and ranks it above everything, so beside a loss or a gain such
    an entry is a `splice_region_variant`.
    """
    owner = record[entries.allele]
    outranks = (entries.consequence == EXON) & np.isin(owner, owner[entries.consequence < REGION], kind="table")
    entries = replace(entries, consequence=np.where(outranks, REGION, entries.consequence))
    return entries[np.lexsort((entries.junction, entries.gene, -entries.score, owner))]


def detail_columns(entries: Entries, reference: Reference) -> dict[str, Words | Numbers]:
    """All of `fields.DETAIL_COLUMNS` after the allele."""
    annotation, contigs = reference.annotation, reference.genome.contigs
    strand = annotation.genes.strand[entries.gene]

    def names(rows: Array) -> Words:
        distinct, index = np.unique(rows, return_inverse=True)
        return Words(annotation.names[distinct].tolist(), np.where(rows < 0, -1, index))

    exon_on_right = (entries.kind == DONOR) != (strand > 0)
    ref, alt = sigmoid(entries.ref), sigmoid(entries.alt)
    change = entries.length_change
    columns: list[Words | Numbers] = [
        Words(CONSEQUENCES, entries.consequence),
        names(annotation.genes.name[entries.gene]),
        names(annotation.genes.id[entries.gene]),
        names(entries.transcript),
        Words(("+", "-"), (strand < 0).astype(int)),
        Numbers(entries.gene_score, fields.SCORE.digits),
        Words(KINDS, entries.kind),
        Numbers(entries.junction - contigs.start[contigs.at(annotation.genes.start[entries.gene])] + exon_on_right),
        Numbers(entries.offset),
        *(Numbers(values, 3) for values in (ref, alt, ref - alt)),
        Numbers(entries.ref - entries.alt, 2),
        Words(CLASSES, entries.exon_class),
        *(Numbers(column, 2) for column in entries.classes.T),
        Numbers(entries.score, fields.SCORE.digits),
        Numbers(entries.usage, 2),
        Numbers(change),
        Words(("no", "yes"), np.where(np.isnan(change), -1, change % 3 == 0)),
    ]
    return dict(zip(fields.DETAIL_COLUMNS[1:], columns, strict=True))


def numeric_fields(scores: Scores) -> dict[fields.Field, Array]:
    return {
        fields.SCORE: scores.score,
        fields.DONOR: scores.donor,
        fields.ACCEPTOR: scores.acceptor,
        fields.GAIN: scores.gain,
    }


def info_values(records: Records, scores: Scores, reference: Reference) -> list[Values]:
    owner = records.owners()

    def per_allele(field: fields.Field, items: Array | Texts, present: Array) -> Values:
        has_field = np.bincount(owner[present], minlength=len(records)) > 0
        return Values(field, items[has_field[owner]], records.alt_counts * has_field)

    entries = worst_first(scores.entries, owner)
    details = [records.alt[entries.allele], *map(_texts, detail_columns(entries, reference).values())]
    return [
        *(per_allele(field, values, ~np.isnan(values)) for field, values in numeric_fields(scores).items()),
        per_allele(fields.EXON, Texts.of([*CLASSES, "."])[scores.exon], scores.exon >= 0),
        per_allele(
            fields.SKIP, Texts.of([".", *(reason.name for reason in Skip if reason)])[scores.skip], scores.skip > 0
        ),
        Values(fields.DETAIL, beside(details, b"|"), np.bincount(owner[entries.allele], minlength=len(records))),
    ]


def _texts(column: Words | Numbers) -> Texts:
    if isinstance(column, Numbers):
        return Texts.of_numbers(column.values, column.digits)
    words = column.words
    if _RESERVED.search("".join(words)):
        words = [_RESERVED.sub(lambda match: f"%{ord(match[0]):02X}", word) for word in words]
    return Texts.of([*words, ""])[column.index]
