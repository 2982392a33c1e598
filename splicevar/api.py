"""splicevar from Python."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from splicevar.annotate import annotate
from splicevar.errors import SplicevarError
from splicevar.genome.registry import ReferenceChoice
from splicevar.info import Numbers, Words, detail_columns, numeric_fields, worst_first
from splicevar.models.exon_model import CLASSES
from splicevar.scoring.alleles import Skip
from splicevar.scoring.models import Models
from splicevar.scoring.results import Scores
from splicevar.scoring.scorer import Scorer
from splicevar.summary import check_assembly
from splicevar.variants import Variant, as_alleles
from splicevar.vcf.reader import ALLELES_PER_CHUNK, open_source
from splicevar.vcf.writer import Output

File = str | PathLike[str]


@dataclass(frozen=True)
class Effect:
    """One entry of the SPLICEVAR field."""

    consequence: str
    gene: str
    gene_id: str
    transcript: str | None
    strand: str
    score: float
    site: str
    position: int
    offset: int
    p_ref: float
    p_alt: float
    delta: float
    log_odds_drop: float
    exon_class: str | None
    p_constitutive: float | None
    p_cassette: float | None
    p_alt3: float | None
    p_alt5: float | None
    site_score: float
    usage: float | None
    length_change: int | None
    in_frame: str | None


@dataclass(frozen=True)
class Result:
    """One allele's INFO fields. None means not assessed."""

    chrom: str
    pos: int
    ref: str
    alt: str
    score: float | None
    donor: float | None
    acceptor: float | None
    gain: float | None
    exon: str | None
    skip: str | None
    effects: list[Effect]


class Annotator:
    """Scores variants against one reference. The arguments are the command line's options."""

    def __init__(
        self,
        fasta: File | None = None,
        gtf: File | None = None,
        *,
        reference: str | None = None,
        transcripts: Iterable[str] | None = None,
        weights: File | None = None,
        window: int = 199,
        device: str = "auto",
    ) -> None:
        wanted = [transcripts] if isinstance(transcripts, str) else list(transcripts or ())
        choice = ReferenceChoice(Path(fasta) if fasta else None, Path(gtf) if gtf else None, reference, wanted)
        models = Models.load(Path(weights) if weights else None, window, device)
        self._scorer = Scorer(choice.open(), models)

    def score(self, variants: Iterable[str | tuple[str, int, str, str]]) -> list[Result]:
        """One result per variant: a text such as `chr20:123456:G:A`, or (chrom, 1-based pos, ref, alt)."""
        parsed = map(_variant, [variants] if isinstance(variants, str) else variants)
        found: list[Result] = []
        while batch := list(islice(parsed, ALLELES_PER_CHUNK)):
            scores = self._scorer.score(as_alleles(batch, self._scorer.reference.genome.contigs))
            check_assembly(scores.checks.mismatched, scores.checks.checked)
            found += results_of(batch, scores, self._scorer)
        return found

    def annotate(self, source: File, target: File, threads: int = 1) -> dict[str, Any]:
        """Do what `splicevar annotate SOURCE -o TARGET` does, and return its summary."""
        with open_source(Path(source)) as opened:
            return annotate(opened, Output(Path(target)), self._scorer, threads).as_dict()


def _variant(given: str | tuple[str, int, str, str]) -> Variant:
    if isinstance(given, str):
        return Variant.parse(given)
    try:
        chrom, pos, ref, alt = given
        if (
            int(pos) == float(pos)
            and abs(int(pos)) < 1 << 48
            and ref.isalpha()
            and alt.strip() == alt
            and "," not in alt
        ):
            return Variant(str(chrom), int(pos), ref, alt)
    except (TypeError, ValueError, AttributeError, OverflowError):
        pass
    raise SplicevarError(f"{given!r} is not (chrom, pos, ref, alt) with a whole position and one ALT")


def results_of(variants: list[Variant], scores: Scores, scorer: Scorer) -> list[Result]:
    effects: list[list[Effect]] = [[] for _ in variants]
    entries = worst_first(scores.entries, np.arange(len(variants)))
    for allele, *values in zip(
        entries.allele, *map(_plain, detail_columns(entries, scorer.reference).values()), strict=True
    ):
        effects[allele].append(Effect(*values))
    columns: list[Numbers | Words] = [Numbers(values, field.digits) for field, values in numeric_fields(scores).items()]
    columns += [Words(CLASSES, scores.exon), Words([reason.name for reason in Skip if reason], scores.skip - 1)]
    return [Result(*variant, *rest) for variant, *rest in zip(variants, *map(_plain, columns), effects, strict=True)]


def _plain(column: Words | Numbers) -> list[Any]:
    if isinstance(column, Words):
        words = [*column.words, None]
        return [words[index] for index in column.index.tolist()]
    kind = float if column.digits else int
    return [kind(value) if value == value else None for value in (np.round(column.values, column.digits) + 0).tolist()]
