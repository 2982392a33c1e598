"""Variants with a known effect on splicing, from a VCF or BCF."""

import fnmatch
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cyvcf2
import numpy as np

from splicevar.annotate.stream import parser
from splicevar.core.arrays import Array
from splicevar.core.errors import VcfError
from splicevar.core.files import is_stream
from splicevar.evaluation.outcomes import Observed
from splicevar.genome.reference import Reference, disagreement
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.scorer import Scorer
from splicevar.variants.alleles import Alleles
from splicevar.variants.edits import to_edits
from splicevar.vcf.reader import open_source

_WORDS = {
    "1": 1,
    "true": 1,
    "yes": 1,
    "pathogenic": 1,
    "likely_pathogenic": 1,
    "0": 0,
    "false": 0,
    "no": 0,
    "benign": 0,
    "likely_benign": 0,
}


@dataclass(frozen=True)
class Labelled:
    name: str
    alleles: Alleles
    labels: Array
    others: dict[str, Array]
    """Other tools' scores; NaN where missing."""
    unlabelled: int
    harmless: bool
    """Its variants have no labels, and are presumed harmless."""
    observed: Observed

    def assessed(self, scorer: Scorer) -> "Assessed":
        """With outcomes for any event, since another fit of the score may list it."""
        return Assessed(**vars(self), assessment=scorer.assess(self.alleles, 0 if len(self.observed) else 2))


@dataclass(frozen=True)
class Assessed(Labelled):
    assessment: Assessment


def read_sets(
    paths: tuple[Path, ...],
    choice: ReferenceChoice,
    label: str | None,
    others: tuple[str, ...] = (),
    harmless: Path | None = None,
) -> tuple[Reference, list[Labelled]]:
    """The reference that fits the first file, and each file's variants. The `harmless` ones come last."""
    if pipe := next(filter(is_stream, paths), None):
        raise VcfError(f"{pipe} is a pipe, and labelled variants are read more than once; give a file")
    with open_source(paths[0]) as source:
        reference = choice.open(source.header.contigs)
    sets = [read_labelled(path, reference, label, others) for path in paths]
    if len({each.name for each in sets}) < len(sets):
        sets = [replace(each, name=str(path)) for each, path in zip(sets, paths, strict=True)]
    labels = {label for each in sets for label in each.labels.tolist()} | ({0} if harmless else set())
    if len(labels) < 2 and not any(len(each.observed) for each in sets):
        raise VcfError("the variants need both positives and negatives among them")
    if harmless:
        alleles = _read_alleles(harmless, reference)[0]
        sets.append(Labelled(harmless.name, alleles, np.zeros(len(alleles), int), {}, 0, True, Observed.parse([])))
    return reference, sets


def read_labelled(path: Path, reference: Reference, label: str | None = None, others: tuple[str, ...] = ()) -> Labelled:
    """`label` is an INFO field of 0 and 1 or of ClinVar's terms, by default LABEL or CLNSIG."""
    alleles, alt_counts, declared = _read_alleles(path, reference)
    label = label or ("CLNSIG" if "CLNSIG" in declared and "LABEL" not in declared else "LABEL")
    names = [
        name for pattern in others for name in (fnmatch.filter(declared, pattern) if "*" in pattern else [pattern])
    ]
    rows: list[list[float]] = []
    seen: list[str] = []
    for variant, count in zip(_variants(path), alt_counts.tolist(), strict=True):
        labels = map(_label, _per_allele(variant, label, split=label != "CLNSIG"))
        scores = [map(_number, _other_scores(variant, name)) for name in names]
        rows += map(list, zip(labels, *scores, strict=True)) if variant.ALT else [[np.nan] * (1 + len(names))] * count
        seen += [str(variant.INFO.get("OUTCOME") or "") if count == 1 else ""] * count
    table = np.array(rows, float).reshape(len(alleles), 1 + len(names))
    known = ~np.isnan(table[:, 0])
    if not known.any():
        raise VcfError(f"{path} has no label in INFO/{label}, which must hold 1 and 0, or ClinVar's terms")
    columns = dict(zip(names, table[known, 1:].T, strict=True))
    if empty := [name for name, column in columns.items() if np.isnan(column).all()]:
        raise VcfError(f"{path} has no INFO/{empty[0]} with one plain number per ALT")
    name, observed = path.name.partition(".")[0], Observed.parse([seen[row] for row in np.flatnonzero(known)])
    return Labelled(name, alleles[known], table[known, 0].astype(int), columns, int((~known).sum()), False, observed)


def _read_alleles(path: Path, reference: Reference) -> tuple[Alleles, Array, list[str]]:
    """As `annotate` reads them. Also returns how many each record has, and the keys that the header declares."""
    contigs, parts, counts = reference.genome.contigs, [], []
    with open_source(path) as source:
        if reason := disagreement(contigs, source.header.contigs):
            raise VcfError(f"{path}: {reason}")
        for records in map(parser(source), source.chunks):
            parts.append(Alleles.of(records, contigs).packed())
            counts.append(records.alt_counts)
    if not parts:
        raise VcfError(f"{path} has no records")
    alleles = Alleles.concatenate(parts)
    to_edits(alleles, reference, 0)[2].refuse_other_assembly()  # Now, and not after an hour of training.
    return alleles, np.concatenate(counts), list(source.header.key_numbers)


def _variants(path: Path) -> Iterator[Any]:
    cyvcf2.cyvcf2.set_htslib_log_level(0)
    try:
        with path.open("rb") as file:  # cyvcf2 takes only names that are UTF-8.
            yield from cyvcf2.VCF(f"/dev/fd/{file.fileno()}", lazy=True)
    except Exception as error:  # cyvcf2 raises the base class.
        raise VcfError(f"htslib cannot read {path}: {error}") from error


def _per_allele(variant: Any, key: str, split: bool = True) -> list[Any]:
    value = variant.INFO.get(key)
    values = (
        list(value) if isinstance(value, tuple) else value.split(",") if split and isinstance(value, str) else [value]
    )
    count = len(variant.ALT)
    if len(values) not in (1, count) and count:
        raise VcfError(f"{variant.CHROM}:{variant.POS} has {len(values)} values of {key} for {count} ALTs")
    return values * count if len(values) == 1 else values


def _other_scores(variant: Any, key: str) -> list[Any]:
    return _spliceai(variant) if key == "SpliceAI" and "|" in str(variant.INFO.get(key)) else _per_allele(variant, key)


def _spliceai(variant: Any) -> list[float]:
    """SpliceAI's own field: the largest of the four delta scores, over genes."""
    entries = [entry.split("|") for entry in str(variant.INFO.get("SpliceAI") or "").split(",")]
    deltas = [[_number(text) for entry in entries if entry[0] == alt for text in entry[2:6]] for alt in variant.ALT]
    return [max((delta for delta in own if delta == delta), default=np.nan) for own in deltas]


def _label(value: Any) -> float:
    """ClinVar joins agreeing terms with `/` and adds others after `|` or `,`. An uncertain one is NaN."""
    text = f"{value:g}" if isinstance(value, float) else str(value).lower()
    classes = {_WORDS.get(term, np.nan) for term in re.split("[|,]", text)[0].split("/")}
    return classes.pop() if len(classes) == 1 else np.nan


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan
