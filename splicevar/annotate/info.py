"""An assessment as values of INFO fields."""

import re
from collections.abc import Iterable

import numpy as np

from splicevar.annotate.columns import DETAIL, PER_ALLELE, PER_ENTRY, PER_OUTCOME, RNA, Column, Numbers
from splicevar.annotate.entries import Entries
from splicevar.annotate.predictions import Predictions
from splicevar.core.arrays import Array
from splicevar.core.texts import Texts, beside
from splicevar.genome.reference import Reference
from splicevar.scoring.assessment import Assessment
from splicevar.vcf.fields import Field, Values
from splicevar.vcf.records import Records

_RESERVED = re.compile(r"[\x00-\x20\x7f%,;=|\"]")


def info_values(records: Records, assessment: Assessment, reference: Reference) -> list[Values]:
    owner, found = records.owners(), []
    for field, source in PER_ALLELE.items():
        column = source(assessment)
        present = ~np.isnan(column.values) if isinstance(column, Numbers) else column.index >= 0
        has_field = np.bincount(owner[present], minlength=len(records)) > 0
        counts, rows = records.alt_counts * has_field, has_field[owner]
        if isinstance(column, Numbers):
            found.append(Values(field, column.values[rows], counts, column.digits))
        else:
            found.append(Values(field, Texts.of([*column.words, "."])[column.index[rows]], counts))

    entries, predictions = Entries.of(assessment, reference, owner), Predictions.of(assessment, reference)
    return [
        *found,
        entry_values(DETAIL, records, entries.events.allele, (source(entries) for source in PER_ENTRY.values())),
        entry_values(RNA, records, predictions.allele, (source(predictions) for source in PER_OUTCOME.values())),
    ]


def entry_values(field: Field, records: Records, allele: Array, columns: Iterable[Column]) -> Values:
    """Of a field whose entries are the ALT and further columns, with bars between them. They come sorted by record."""
    entries = beside([records.alt[allele], *map(_texts, columns)], b"|")
    return Values(field, entries, np.bincount(records.owners()[allele], minlength=len(records)))


def _texts(column: Column) -> Texts:
    """A column of `Texts` is our own writing, in which only the semicolon between two changes is reserved."""
    if isinstance(column, Numbers):
        return Texts.of_numbers(column.values, column.digits)
    if isinstance(column, Texts):
        return Texts.of(text.replace(";", "%3B") for text in column.tolist()) if ord(";") in column.data else column
    words = column.words
    if _RESERVED.search("".join(words)):
        words = [_RESERVED.sub(lambda match: f"%{ord(match[0]):02X}", word) for word in words]
    return Texts.of([*words, ""])[column.index]
