"""An assessment as Python objects, which hold the values that a VCF would."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from splicevar.annotate.columns import (
    OF_OUTCOME,
    PER_ALLELE,
    PER_ENTRY,
    Column,
    Effect,
    Outcome,
    Result,
    Words,
)
from splicevar.annotate.entries import Entries
from splicevar.annotate.predictions import Predictions
from splicevar.core.arrays import Array
from splicevar.core.errors import SplicevarError
from splicevar.core.texts import Texts
from splicevar.genome.reference import Reference
from splicevar.scoring.assessment import Assessment
from splicevar.variants.pasted import Variant

if TYPE_CHECKING:
    import polars as pl

Rows = Literal["variants", "effects", "outcomes"]


def effects_of(entries: Entries) -> list[Effect]:
    return list(map(Effect, *(plain(source(entries)) for source in PER_ENTRY.values())))


def outcomes_of(predictions: Predictions) -> list[Outcome]:
    return list(map(Outcome, *(plain(source(predictions)) for source in OF_OUTCOME)))


def results_of(variants: Sequence[Variant], assessment: Assessment, reference: Reference) -> list[Result]:
    def per_allele(items: list[Any], allele: Array) -> list[list[Any]]:
        return [
            items[first:last] for first, last in pairwise(np.searchsorted(allele, range(len(variants) + 1)).tolist())
        ]

    entries, predictions = Entries.of(assessment, reference), Predictions.of(assessment, reference)
    parts = per_allele(effects_of(entries), entries.record), per_allele(outcomes_of(predictions), predictions.allele)
    columns = (plain(source(assessment)) for source in PER_ALLELE.values())
    return [Result(*variant, *rest) for variant, *rest in zip(variants, *columns, *parts, strict=True)]


def plain(column: Column) -> list[Any]:
    if isinstance(column, Texts):
        return [text or None for text in column.tolist()]
    if isinstance(column, Words):
        return np.array([*column.words, None], object)[column.index].tolist()
    values = (
        (np.round(np.nan_to_num(column.values), column.digits) + 0)
        .astype(float if column.digits else np.int64)
        .astype(object)
    )
    values[np.isnan(column.values)] = None
    return values.tolist()


class Results(list[Result]):
    """A list of results that also converts to flat tables."""

    def to_polars(self, rows: Rows = "variants") -> "pl.DataFrame":
        """One row per variant, with its worst effect and that gene's first outcome; or one per effect or outcome."""
        import polars as pl

        types = {"str": pl.String, "int": pl.Int64, "float": pl.Float64}
        return pl.DataFrame([pl.Series(name, values, types[type_]) for name, type_, values in self._columns(rows)])

    def to_pandas(self, rows: Rows = "variants") -> Any:
        """As `to_polars`."""
        import pandas as pd

        types = {"str": "string", "int": "Int64", "float": "float64"}
        return pd.DataFrame(
            {name: pd.Series(values, dtype=types[type_]) for name, type_, values in self._columns(rows)}
        )

    def _columns(self, rows: Rows) -> list[tuple[str, str, list[Any]]]:
        if rows == "variants":
            worst = [result.effects[0] if result.effects else None for result in self]
            first = [
                next((outcome for outcome in result.outcomes if effect and outcome.gene == effect.gene), None)
                for result, effect in zip(self, worst, strict=True)
            ]
            of_outcome = [
                column for column in _flat(Outcome, first, "rna_") if column[0] not in ("rna_gene", "rna_rank")
            ]
            return [*_flat(Result, self), *_flat(Effect, worst), *of_outcome]
        if rows not in ("effects", "outcomes"):
            raise SplicevarError(f"rows must be 'variants', 'effects' or 'outcomes', not {rows!r}")
        owners = [result for result in self for _ in getattr(result, rows)]
        parts = [part for result in self for part in getattr(result, rows)]
        return [*_flat(Result, owners), *_flat(Effect if rows == "effects" else Outcome, parts)]


_RENAMED = {(Effect, "score"): "gene_score", (Result, "exon"): "reference_exon"}
"""Names that two of the records have."""


def _flat(record: Any, items: Sequence[Any], prefix: str = "") -> list[tuple[str, str, list[Any]]]:
    """The name, the type and the values of each field that holds no list."""
    return [
        (
            prefix + _RENAMED.get((record, each.name), each.name),
            getattr(each.type, "__args__", [each.type])[0].__name__,
            [item and getattr(item, each.name) for item in items],
        )
        for each in fields(record)
        if getattr(each.type, "__origin__", None) is not list
    ]
