"""An assessment as Python objects, which hold the values that a VCF would."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from splicevar.annotate.columns import PER_ALLELE, PER_ENTRY, Effect, Numbers, Result, Words
from splicevar.annotate.entries import Entries
from splicevar.genome.reference import Reference
from splicevar.scoring.assessment import Assessment
from splicevar.variants.pasted import Variant


def results_of(variants: Sequence[Variant], assessment: Assessment, reference: Reference) -> list[Result]:
    effects: list[list[Effect]] = [[] for _ in variants]
    entries = Entries.of(assessment, reference)
    for allele, *values in zip(
        entries.record, *(_plain(source(entries)) for source in PER_ENTRY.values()), strict=True
    ):
        effects[allele].append(Effect(*values))
    columns = (_plain(source(assessment)) for source in PER_ALLELE.values())
    return [Result(*variant, *rest) for variant, *rest in zip(variants, *columns, effects, strict=True)]


def _plain(column: Words | Numbers) -> list[Any]:
    if isinstance(column, Words):
        words = [*column.words, None]
        return [words[index] for index in column.index.tolist()]
    kind = float if column.digits else int
    return [kind(value) if value == value else None for value in (np.round(column.values, column.digits) + 0).tolist()]
