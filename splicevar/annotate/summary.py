"""Counts of what a run did, and the warnings and refusals that follow from them."""

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from splicevar.genome.contigs import some_names
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.curves import HIGH
from splicevar.variants.alleles import RefChecks, Skip
from splicevar.variants.edits import changes_nothing
from splicevar.vcf.records import Records


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    unknown_contigs: dict[str, None] = field(default_factory=dict)
    bare_contigs: dict[str, None] = field(default_factory=dict)
    """Those without genes."""
    notes: list[str] = field(default_factory=list)
    """Warnings that were given before the records were counted."""
    cautions: list[str] = field(default_factory=list)
    """Further ones, to give at the end."""
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @classmethod
    def of(cls, records: Records, assessment: Assessment) -> "Summary":
        unremarked = np.isnan(assessment.score) & (assessment.skip == Skip.none)
        counts = {
            "records": len(records),
            "alleles": len(assessment.score),
            "scored": int((assessment.score >= 0).sum()),
            "high": int((assessment.score > HIGH).sum()),
            "no_change": (no_change := int(changes_nothing(assessment.alleles[unremarked]).sum())),
            "outside_genes": int(unremarked.sum()) - no_change,
            **vars(assessment.checks),
        }
        skipped = {
            reason.name: count for reason in Skip if reason and (count := int((assessment.skip == reason).sum()))
        }
        unknown, bare = (
            dict.fromkeys(
                records.contig_names[i]
                for i in np.unique(records.contig[records.owners()[assessment.skip == why]])[:10]
            )
            for why in (Skip.unknown_contig, Skip.no_genes)
        )
        return cls(Counter(counts), Counter(skipped), unknown, bare)

    def add(self, batch: "Summary") -> None:
        self.counts.update(batch.counts)
        self.skipped.update(batch.skipped)
        if len(self.unknown_contigs) < 10:
            self.unknown_contigs |= batch.unknown_contigs
        if len(self.bare_contigs) < 10:
            self.bare_contigs |= batch.bare_contigs
        # A large batch is judged alone too, so that a file that changes assembly halfway is caught.
        for counts in (self.counts, batch.counts) if batch.counts["checked"] >= 200 else (self.counts,):
            RefChecks(counts["checked"], counts["mismatched"]).refuse_other_assembly(whole=False)

    def finish(self) -> None:
        RefChecks(self.counts["checked"], self.counts["mismatched"]).refuse_other_assembly()

    def warnings(self) -> list[str]:
        found = list(self.cautions)
        if count := self.skipped[Skip.unknown_contig.name]:
            found.append(
                f"the FASTA lacks contig {some_names(self.unknown_contigs)}; alleles not assessed there: {count:,}"
            )
        if count := self.skipped[Skip.no_genes.name]:
            found.append(
                f"the gene file has nothing on {some_names(self.bare_contigs)}; alleles not assessed there: {count:,}"
            )
        if count := self.counts["mismatched"]:
            found.append(
                f"REF differs from the FASTA in {count:,} of {self.counts['checked']:,} alleles checked; is the "
                f"assembly right?"
            )
        return found

    def why_nothing_scored(self) -> str | None:
        if self.counts["scored"]:
            return None
        if not self.counts["records"]:
            return "the input has no records"
        return (
            "every allele was skipped or lies outside the multi-exon genes in use"
            if self.skipped
            else "no allele lies in or near a multi-exon gene in use"
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            **{name: self.counts[name] for name in ("records", "alleles", "scored", "outside_genes", "no_change")},
            f"above_{HIGH}": self.counts["high"],
            "skipped": dict(self.skipped),
            "nothing_scored_because": self.why_nothing_scored(),
            "warnings": self.notes + self.warnings(),
            "seconds": round(self.seconds, 2),
        }
