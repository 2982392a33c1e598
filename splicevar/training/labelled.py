"""Variants with a known effect on splicing, from a VCF or BCF."""

import fnmatch
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cyvcf2
import numpy as np

from splicevar.arrays import Array
from splicevar.errors import VcfError
from splicevar.genome.reference import Reference, disagreement
from splicevar.genome.registry import ReferenceChoice
from splicevar.genome.windows import intron_side
from splicevar.scoring.alleles import Alleles, to_edits
from splicevar.scoring.losses import junction_offsets
from splicevar.summary import check_assembly
from splicevar.texts import Texts
from splicevar.vcf.reader import open_source
from splicevar.vcf.text import TextRecords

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
FAR = 10**9


@dataclass(frozen=True)
class Labelled:
    name: str
    alleles: Alleles
    labels: Array
    others: dict[str, Array]
    """Other tools' scores; NaN where missing."""
    unlabelled: int


def read_sets(
    paths: tuple[Path, ...], choice: ReferenceChoice, label: str | None, others: tuple[str, ...] = ()
) -> tuple[Reference, list[Labelled]]:
    """The reference that fits the first file, and each file's variants."""
    with open_source(paths[0]) as source:
        reference = choice.open(source.header.contigs)
    sets = [read_labelled(path, reference, label, others) for path in paths]
    if len({each.name for each in sets}) < len(sets):
        sets = [replace(each, name=str(path)) for each, path in zip(sets, paths, strict=True)]
    return reference, sets


def read_labelled(path: Path, reference: Reference, label: str | None = None, others: tuple[str, ...] = ()) -> Labelled:
    """`label` is an INFO field of 0 and 1 or of ClinVar's terms, by default LABEL or CLNSIG."""
    with open_source(path) as source:  # Names the line of a fault, which htslib would not.
        for chunk in source.chunks:
            if not source.is_bcf:
                TextRecords(chunk, source.header)
        if reason := disagreement(reference.genome.contigs, source.header.contigs):
            raise VcfError(f"{path}: {reason}")
        declared = list(source.header.key_numbers)
    label = label or ("CLNSIG" if "CLNSIG" in declared and "LABEL" not in declared else "LABEL")
    names = [
        name for pattern in others for name in (fnmatch.filter(declared, pattern) if "*" in pattern else [pattern])
    ]
    rows, unlabelled = [], 0
    for variant in _variants(path):
        labels = _per_allele(variant, label, split=label != "CLNSIG")
        scores = [
            _spliceai(variant)
            if name == "SpliceAI" and "|" in str(variant.INFO.get(name))
            else _per_allele(variant, name)
            for name in names
        ]
        for i, alt in enumerate(variant.ALT):
            if (value := _label(labels[i])) is None:
                unlabelled += 1
                continue
            deleted = variant.end - variant.POS if alt.startswith("<DEL") else 0
            contig = reference.genome.contigs.find(variant.CHROM)
            rows.append(
                (contig, variant.start, variant.REF, alt, deleted, value, [_number(score[i]) for score in scores])
            )
    if len({row[5] for row in rows}) < 2:
        raise VcfError(f"{path} needs both positives and negatives in INFO/{label}: 1 and 0, or ClinVar's terms")
    contig, position, ref, alt, deleted, labels, scores = zip(*rows, strict=True)
    columns = dict(zip(names, np.array(scores).reshape(len(rows), len(names)).T, strict=True))
    if empty := [name for name, column in columns.items() if np.isnan(column).all()]:
        raise VcfError(f"{path} has no INFO/{empty[0]} with one plain number per ALT")
    alleles = Alleles(np.array(contig), np.array(position), Texts.of(ref), Texts.of(alt), np.array(deleted))
    checks = to_edits(alleles, reference, 0)[2]
    check_assembly(checks.mismatched, checks.checked)
    return Labelled(path.name.partition(".")[0], alleles, np.array(labels), columns, unlabelled)


def _variants(path: Path) -> Iterator[Any]:
    cyvcf2.cyvcf2.set_htslib_log_level(0)
    try:
        yield from cyvcf2.VCF(str(path), lazy=True)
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


def _spliceai(variant: Any) -> list[float]:
    """SpliceAI's own field: the largest of the four delta scores, over genes."""
    entries = [entry.split("|") for entry in str(variant.INFO.get("SpliceAI") or "").split(",")]
    deltas = [[_number(text) for entry in entries if entry[0] == alt for text in entry[2:6]] for alt in variant.ALT]
    return [max((delta for delta in own if delta == delta), default=np.nan) for own in deltas]


def _label(value: Any) -> int | None:
    """ClinVar joins agreeing terms with `/` and adds others after `|` or `,`. An uncertain one is None."""
    text = f"{value:g}" if isinstance(value, float) else str(value).lower()
    classes = {_WORDS.get(term) for term in re.split("[|,]", text)[0].split("/")}
    return classes.pop() if len(classes) == 1 else None


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def distances(alleles: Alleles, reference: Reference) -> Array:
    """From each allele to the nearest annotated junction: negative inside its exon, else positive."""
    edits, _, _ = to_edits(alleles, reference, 199)
    sites = reference.annotation.sites
    following = np.searchsorted(sites.junction, edits.start)
    offsets = []
    for site in (sites[(following + step).clip(0, len(sites) - 1)] for step in (0, -1)):
        offset = junction_offsets(edits.start - site.junction, site.junction - edits.end, site.kind, site.strand)
        into_intron = offset * intron_side(site.kind)
        offsets.append(np.where(-into_intron > site.exon_length, -into_intron, into_intron))
    found = np.full(len(alleles), FAR)
    found[edits.allele] = np.where(abs(offsets[0]) <= abs(offsets[1]), *offsets)
    return found
