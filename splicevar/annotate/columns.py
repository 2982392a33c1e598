"""What is reported of an assessment. Each INFO field and each detail column is declared here, once: its name in a
VCF, its name in Python, its digits, and where its values come from.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from splicevar.annotate.entries import CONSEQUENCES, Entries
from splicevar.annotate.predictions import Predictions
from splicevar.core.arrays import Array
from splicevar.core.texts import Texts, beside
from splicevar.exons.model import CLASSES
from splicevar.genome.reference import Reference
from splicevar.genome.windows import ACCEPTOR, DONOR, KINDS
from splicevar.outcomes.protein import Protein
from splicevar.outcomes.ranking import Kind
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.curves import DIGITS
from splicevar.variants.alleles import Skip
from splicevar.vcf.fields import Field


@dataclass(frozen=True)
class Words:
    """A column that takes few values: indices into `words`, where -1 is nothing."""

    words: tuple[str, ...] | list[str]
    index: Array


@dataclass(frozen=True)
class Numbers:
    """NaN is nothing."""

    values: Array
    digits: int = 0


Column = Words | Numbers | Texts
_YES_NO = ("no", "yes")


def _detail(name: str, source: Callable[[Entries], Column]) -> Any:
    return field(metadata={"name": name, "source": source})


def _rna(name: str, source: Callable[[Predictions], Column]) -> Any:
    """One without a name is not in the INFO field."""
    return field(metadata={"name": name, "source": source})


def _info(name: str, type_: str, source: Callable[[Assessment], Words | Numbers], description: str) -> Any:
    return field(metadata={"name": Field(name, "A", type_, description), "source": source})


def _names(reference: Reference, rows: Array) -> Words:
    distinct, index = np.unique(rows, return_inverse=True)
    return Words(reference.annotation.names[distinct].tolist(), index)


def gene_names(reference: Reference, genes: Array) -> Words:
    return _names(reference, reference.annotation.genes.name[genes])


def _two_numbers(first: Array, mark: str, second: Array, both: Array) -> Texts:
    return beside([Texts.of_numbers(first), Texts.repeated(mark, both), Texts.of_numbers(second).where(both)])


def _exon_number(entries: Entries) -> Texts:
    number = entries.exon_number
    return _two_numbers(number, "/", entries.transcripts.exon_count, ~np.isnan(number))


def _class_share(name: str) -> Callable[[Entries], Numbers]:
    return lambda e: Numbers(e.events.classes[:, CLASSES.index(name)], 2)


def _in_frame(entries: Entries) -> Words:
    change = entries.events.length_change
    return Words(_YES_NO, np.where(np.isnan(change), -1, change % 3 == 0))


@dataclass(frozen=True)
class Effect:
    """One entry of the SPLICEVAR field."""

    consequence: str = _detail("Consequence", lambda e: Words(CONSEQUENCES, e.consequence))
    gene: str = _detail("Gene", lambda e: _names(e.reference, e.genes.name))
    gene_id: str = _detail("GeneID", lambda e: _names(e.reference, e.genes.id))
    transcript: str = _detail("Transcript", lambda e: _names(e.reference, e.transcripts.name))
    strand: str = _detail("Strand", lambda e: Words(("+", "-"), (e.genes.strand < 0).astype(int)))
    score: float = _detail("Score", lambda e: Numbers(e.gene_score, DIGITS))
    site: str = _detail("Site", lambda e: Words(KINDS, e.events.kind))
    position: int = _detail("Position", lambda e: Numbers(e.position))
    offset: int = _detail("Offset", lambda e: Numbers(e.events.offset))
    p_ref: float = _detail("PRef", lambda e: Numbers(e.p_ref, 3))
    p_alt: float = _detail("PAlt", lambda e: Numbers(e.p_alt, 3))
    delta: float = _detail("Delta", lambda e: Numbers(e.p_ref - e.p_alt, 3))
    log_odds_drop: float = _detail("LogOddsDrop", lambda e: Numbers(e.events.ref - e.events.alt, 2))
    exon_class: str | None = _detail("ExonClass", lambda e: Words(CLASSES, e.events.exon_class))
    p_constitutive: float | None = _detail("PConstitutive", _class_share("constitutive"))
    p_cassette: float | None = _detail("PCassette", _class_share("cassette"))
    p_alt3: float | None = _detail("PAlt3", _class_share("alt3"))
    p_alt5: float | None = _detail("PAlt5", _class_share("alt5"))
    site_score: float = _detail("SiteScore", lambda e: Numbers(e.score, DIGITS))
    usage: float | None = _detail("Usage", lambda e: Numbers(e.events.features["usage"], 2))
    length_change: int | None = _detail("LengthChange", lambda e: Numbers(e.events.length_change))
    in_frame: str | None = _detail("InFrame", _in_frame)
    hgvs_c: str | None = _detail("HGVSc", lambda e: e.hgvs)
    exon_number: str | None = _detail("ExonNumber", _exon_number)
    canonical: str = _detail("Canonical", lambda e: Words(_YES_NO, (e.transcripts.rank > 0).astype(int)))


@dataclass(frozen=True)
class Outcome:
    """One entry of the SPLICEVAR_RNA field, and two more things about its protein."""

    gene: str = _rna("Gene", lambda p: _names(p.reference, p.genes.name))
    transcript: str = _rna(
        "Transcript", lambda p: _names(p.reference, p.reference.annotation.transcripts.name[p.transcript])
    )
    rank: int = _rna("Rank", lambda p: Numbers(p.rank))
    outcome: str = _rna("Outcome", lambda p: Words([kind.name for kind in Kind], p.outcomes.kind))
    exon: str = _rna(
        "Exon", lambda p: _two_numbers(p.outcomes.first, "-", p.outcomes.last, p.outcomes.first < p.outcomes.last)
    )
    start: int = _rna("Start", lambda p: Numbers(p.outcomes.start - p.origin + 1))
    end: int = _rna("End", lambda p: Numbers(p.outcomes.end - p.origin))
    length_change: int = _rna("LengthChange", lambda p: Numbers(p.outcomes.length_change))
    protein: str | None = _rna("Protein", lambda p: Words([each.name for each in Protein], p.translations.protein))
    nmd: str | None = _rna("NMD", lambda p: Words(_YES_NO, p.translations.nmd))
    share: float = _rna("Share", lambda p: Numbers(p.share, 2))
    codon: int | None = _rna("", lambda p: Numbers(p.translations.codon))
    protein_lost: float | None = _rna("", lambda p: Numbers(p.translations.lost, 3))


@dataclass(frozen=True)
class Result:
    """One allele's INFO fields. None means not assessed."""

    chrom: str
    pos: int
    ref: str
    alt: str
    score: float | None = _info(
        "SPLICEVAR_SCORE",
        "Float",
        lambda a: Numbers(a.score, DIGITS),
        "0 to 1, higher where splicing is more likely disrupted; the maximum over genes. It ranks; it is not a "
        "probability",
    )
    donor: float | None = _info(
        "SPLICEVAR_DONOR",
        "Float",
        lambda a: Numbers(a.delta(DONOR), 3),
        "P(ref) - P(alt) at the most affected annotated donor; positive is a loss",
    )
    acceptor: float | None = _info(
        "SPLICEVAR_ACCEPTOR",
        "Float",
        lambda a: Numbers(a.delta(ACCEPTOR), 3),
        "P(ref) - P(alt) at the most affected annotated acceptor; positive is a loss",
    )
    gain: float | None = _info(
        "SPLICEVAR_GAIN",
        "Float",
        lambda a: Numbers(a.gain, 3),
        "The largest P(alt) - P(ref) at a new splice site, or at one that only other isoforms use",
    )
    exon: str | None = _info(
        "SPLICEVAR_EXON",
        "String",
        lambda a: Words(CLASSES, a.exon_class),
        "Predicted class of the reference exon at the most affected site (constitutive, cassette, alt3 or alt5); not "
        "the variant's effect",
    )
    skip: str | None = _info(
        "SPLICEVAR_SKIP",
        "String",
        lambda a: Words([reason.name for reason in Skip if reason], a.skip - 1),
        "Why an allele that might matter has no score",
    )
    effects: list[Effect] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)


def _declared(record: type[Effect | Outcome | Result]) -> dict[Any, Any]:
    return {each.metadata["name"]: each.metadata["source"] for each in fields(record) if each.metadata.get("name")}


PER_ALLELE: dict[Field, Callable[[Assessment], Words | Numbers]] = _declared(Result)
PER_ENTRY: dict[str, Callable[[Entries], Column]] = _declared(Effect)
PER_OUTCOME: dict[str, Callable[[Predictions], Column]] = _declared(Outcome)
OF_OUTCOME: list[Callable[[Predictions], Column]] = [each.metadata["source"] for each in fields(Outcome)]
DETAIL_COLUMNS = ("Allele", *PER_ENTRY)
DETAIL = Field(
    "SPLICEVAR",
    ".",
    "String",
    "Per allele and gene: the most affected donor and acceptor, and any notable gain; worst first. Format: "
    + "|".join(DETAIL_COLUMNS),
)
RNA = Field(
    "SPLICEVAR_RNA",
    ".",
    "String",
    "Per allele and gene that scores 0.1 or more: up to three predicted RNAs, likeliest first. Format: "
    + "|".join(("Allele", *PER_OUTCOME)),
)
FIELDS = (*PER_ALLELE, DETAIL, RNA)
