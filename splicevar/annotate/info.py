"""An assessment as values of INFO fields."""

import re

import numpy as np

from splicevar.annotate.columns import DETAIL, PER_ALLELE, PER_ENTRY, Numbers, Words
from splicevar.annotate.entries import Entries
from splicevar.core.texts import Texts, beside
from splicevar.genome.reference import Reference
from splicevar.scoring.assessment import Assessment
from splicevar.vcf.fields import Values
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

    entries = Entries.of(assessment, reference, owner)
    details = [records.alt[entries.events.allele], *(_texts(source(entries)) for source in PER_ENTRY.values())]
    return [*found, Values(DETAIL, beside(details, b"|"), np.bincount(entries.record, minlength=len(records)))]


def _texts(column: Words | Numbers) -> Texts:
    if isinstance(column, Numbers):
        return Texts.of_numbers(column.values, column.digits)
    words = column.words
    if _RESERVED.search("".join(words)):
        words = [_RESERVED.sub(lambda match: f"%{ord(match[0]):02X}", word) for word in words]
    return Texts.of([*words, ""])[column.index]
