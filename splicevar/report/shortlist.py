"""The alleles of a VCF that reach a threshold, and those that were not assessed, as the rows of a table."""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO
from urllib.parse import unquote

import numpy as np

from splicevar.annotate.stream import each_chunk
from splicevar.annotate.summary import Summary
from splicevar.core.errors import SplicevarError, VcfError
from splicevar.core.tables import write_rows
from splicevar.report.findings import Finding, findings_of
from splicevar.report.sentence import CAVEAT, WHY_NOT_ASSESSED, rna_words, sentence
from splicevar.scoring.assessment import LISTED, Assessment
from splicevar.scoring.curves import DIGITS
from splicevar.scoring.scorer import Scorer
from splicevar.variants.alleles import Skip
from splicevar.variants.pasted import Variant
from splicevar.vcf.header import attributes
from splicevar.vcf.reader import Source
from splicevar.vcf.records import Records

MOST_ROWS = 200_000
OF_FINDING = (
    *("gene", "transcript", "canonical", "hgvs_c", "exon", "score", "band", "outcome", "rna", "length_change", "share"),
    *("protein", "nmd", "first_codon", "protein_lost", "sentence"),
)
COLUMNS = ("chrom", "pos", "ref", "alt", *OF_FINDING, "id", "filter", "carriers", "not_assessed")
_LONGEST_CELL = 30_000
"""A spreadsheet's cell holds a little more."""


def finding_cells(finding: Finding) -> list[object]:
    """As `OF_FINDING`."""
    cells: list[object] = [finding.gene, finding.transcript, "yes" if finding.canonical else "no", finding.hgvs_c]
    cells += [finding.place, finding.score, finding.band]
    for first in finding.outcomes[:1]:
        cells += [first.outcome, rna_words(first), first.length_change, first.share]
        cells += [first.protein, first.nmd, first.codon, first.protein_lost]
    cells += [None] * (len(OF_FINDING) - 1 - len(cells))
    return [*cells, sentence(finding) + f" {CAVEAT}" * (finding.score < LISTED)]


@dataclass(frozen=True)
class Row:
    variant: Variant
    finding: Finding | None
    skip: str | None
    of_record: list[str]
    """ID, FILTER and the carriers."""
    info: list[str | None]
    assessment: tuple[Assessment, int] | None
    """For a picture: one that holds the allele, and its row there."""

    @property
    def score(self) -> float:
        return self.finding.score if self.finding else -1

    def cells(self) -> list[object]:
        told = [None] * (len(OF_FINDING) - 1) + [f"Not assessed: {WHY_NOT_ASSESSED.get(self.skip or '')}."]
        return [
            *self.variant,
            *(finding_cells(self.finding) if self.finding else told),
            *self.of_record,
            self.skip,
            *self.info,
        ]


@dataclass
class Shortlist:
    source: Source
    scorer: Scorer
    threshold: float
    info: tuple[str, ...] = ()
    keeps_assessments: bool = False
    summary: Summary = field(default_factory=Summary)
    counts: Counter[str] = field(default_factory=Counter)
    """Of the alleles that reach the threshold or were not assessed: `listed`, `not_assessed` and `not_carried`."""

    def __post_init__(self) -> None:
        declared = map(attributes, (line for line in self.source.header.lines if line.startswith("##INFO=<")))
        self._numbers = {each.get("ID"): each.get("Number") for each in declared}
        if self._numbers and (unknown := [key for key in self.info if key not in self._numbers]):
            raise VcfError(
                f"the header declares no INFO field {unknown[0]}; it has {', '.join(map(str, self._numbers))[:300]}"
            )
        if self.info and not self._numbers:
            self.summary.cautions.append(
                f"the header declares no INFO field at all; a blank under {', '.join(self.info)} may only mean that "
                "the file was never annotated with it"
            )

    @property
    def columns(self) -> tuple[str, ...]:
        return COLUMNS + self.info

    def rows(self, threads: int) -> Iterator[Row]:
        """In the order of the input."""
        for rows, counts in each_chunk(self.source, self.scorer, self._of_chunk, self.summary, threads):
            self.counts.update(counts)
            yield from rows

    def write(self, file: TextIO, threads: int) -> None:
        """The highest score first, and last those not assessed, of which there may be any number."""
        hits: list[tuple[float, list[object]]] = []
        with tempfile.TemporaryFile("w+", encoding="utf-8") as rest:
            for row in self.rows(threads):
                if row.finding:
                    hits.append((row.score, row.cells()))
                    refuse_more_than(MOST_ROWS, len(hits))
                else:
                    write_rows(rest, [row.cells()])
            write_rows(file, [self.columns, *(cells for _, cells in sorted(hits, key=lambda hit: -hit[0]))])
            rest.seek(0)
            shutil.copyfileobj(rest, file)

    def _of_chunk(self, records: Records, assessment: Assessment) -> tuple[list[Row], Counter[str]]:
        owner, samples = records.owners(), self.source.header.samples
        wanted = np.flatnonzero((assessment.score.round(DIGITS) >= self.threshold) | (assessment.skip != Skip.none))
        distinct, which = np.unique(owner[wanted], return_inverse=True)
        lines, calls = records.lines(distinct), records.calls(distinct)
        calls = calls[np.argsort(calls.allele, kind="stable")]
        bounds = np.searchsorted(calls.allele, [wanted, wanted + 1]).T.tolist()
        numbers = (wanted - np.searchsorted(owner, owner[wanted]) + 1).tolist()
        some = assessment.only(wanted)
        findings, rows, counts = findings_of(some, self.scorer.reference), [], Counter[str]()
        for row, (line, number, (first, last)) in enumerate(zip(which.tolist(), numbers, bounds, strict=True)):
            columns = lines[line].split("\t")
            carriers = _carriers(columns, samples, np.unique(calls.sample[first:last]).tolist())
            if carriers is None:
                counts["not_carried"] += 1
                continue
            skip = Skip(some.skip[row]).name if some.skip[row] else None
            counts["not_assessed" if skip else "listed"] += 1
            variant = Variant(columns[0].strip(), int(columns[1]), columns[3], columns[4].split(",")[number - 1])
            own = [columns[2], columns[6], carriers], [self._info(columns[7], key, number) for key in self.info]
            kept = (some, row) if self.keeps_assessments and not skip else None
            passing = [each for each in findings[row] if each.score >= self.threshold]
            rows += [Row(variant, finding, skip, *own, kept) for finding in passing or [None]]  # type: ignore[list-item]
        return rows, counts

    def _info(self, info: str, key: str, number: int) -> str | None:
        """This ALT's own value, where the header says that each has one."""
        if not (found := re.search(rf"(?:^|;){re.escape(key)}(?:=([^;]*))?(?:;|$)", info)):
            return None
        if found[1] is None:
            return "yes"
        values, index = found[1].split(","), {"A": number - 1, "R": number}.get(self._numbers.get(key) or "")
        return unquote(values[index] if index is not None and index < len(values) else found[1])


def _carriers(columns: list[str], samples: list[str], carrying: list[int]) -> str | None:
    """None if there are genotypes and none has the allele. Some somatic callers write none, and a no-call is none."""
    keys = columns[8].split(":") if samples and len(columns) > 8 else []
    if "GT" not in keys:
        return ""
    text = "; ".join(f"{samples[each]} {columns[9 + each].split(':')[keys.index('GT')]}" for each in carrying)
    if len(text) > _LONGEST_CELL:
        return f"{text[:_LONGEST_CELL].rpartition(';')[0]}; ... ({len(carrying)} in all)"
    called = (re.search(r"\d", "".join(column.split(":")[keys.index("GT") :][:1])) for column in columns[9:])
    return text or (None if any(called) else "no call")


def refuse_more_than(most: int, count: int) -> None:
    if count > most:
        raise SplicevarError(f"over {most:,} rows pass, which is the limit for this kind of report; raise --threshold")
