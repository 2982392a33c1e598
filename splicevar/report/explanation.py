"""Everything that is shown about one variant, whatever the medium."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import SplicevarError
from splicevar.exons.model import CLASSES
from splicevar.genome.reference import Reference
from splicevar.genome.windows import decode, reverse_complement
from splicevar.report.alignment import Column, aligned
from splicevar.report.findings import Finding, findings_of
from splicevar.report.sentence import WHY_NOT_ASSESSED, summary
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.scorer import Scorer
from splicevar.variants.alleles import Alleles, Skip
from splicevar.variants.pasted import Variant, as_alleles, every_snv
from splicevar.variants.resolving import read_variants

NEARBY = 20


@dataclass(frozen=True)
class Snvs:
    """Every SNV around the change, which is in the middle, along the transcript."""

    letters: str
    scores: Array
    """(base, position); NaN for the reference's base."""
    ends: tuple[int, int]
    """The first and the last position, 1-based."""


@dataclass(frozen=True)
class Explanation:
    """Places are on the axis."""

    variant: Variant
    findings: list[Finding]
    main: Finding
    """The one that is drawn."""
    assembly: str
    changed: tuple[int, int]
    origin: int
    """Of the contig."""
    exons: list[tuple[int, int]]
    """Of the main finding's transcript, in its order."""
    columns: list[Column]
    snvs: Snvs
    notes: list[str]

    @property
    def classes(self) -> dict[str, float]:
        """Of the first listed site that has an internal exon."""
        for hit in self.main.hits:
            if hit.effect.exon_class:
                return {name: getattr(hit.effect, f"p_{name}") for name in CLASSES}
        return {}

    @property
    def sentence(self) -> str:
        return summary(self.findings)

    def in_exon(self, base: int | None) -> bool:
        return base is not None and any(start <= base < end for start, end in self.exons)


def explain(scorer: Scorer, text: str) -> Explanation:
    reference = scorer.reference
    (variant,), (named,), notes = read_variants([text], reference)
    assessment = scorer.assess(as_alleles([variant], reference.genome.contigs))
    if np.isnan(assessment.score[0]):
        raise SplicevarError(f"{variant} was not assessed: {_why_not(scorer, variant, assessment)}")
    (shown,) = explain_all(scorer, [(variant, assessment, None)])
    if named >= 0 and named not in [finding.transcript_row for finding in shown.findings]:
        name = reference.annotation.names.text(reference.annotation.transcripts.name[named])
        notes.append(f"the result is told on {shown.main.transcript}; --transcripts {name} tells it on that one")
    shown.notes.extend(notes)
    return shown


def explain_all(scorer: Scorer, variants: list[tuple[Variant, Assessment, int | None]]) -> list[Explanation]:
    """Each comes with the assessment of it alone, and perhaps with the transcript to draw."""
    reference, genome, drafts, batches = scorer.reference, scorer.reference.genome, [], []
    for variant, assessment, transcript in variants:
        (findings,), edits = findings_of(assessment, reference), assessment.haplotypes.edits
        main = next((each for each in findings if each.transcript_row == transcript), findings[0])
        contig, alone = int(assessment.alleles.contig[0]), np.zeros(1, np.int64)
        start, end = assessment.haplotypes.downstream(alone, alone + main.strand)
        origin, changed = int(genome.contigs.start[contig]), (int(start[0]), int(end[0]))
        centre = changed[0] if main.strand > 0 else changed[1] - 1
        batches.append(every_snv(genome, contig, centre - origin - NEARBY, centre - origin + NEARBY + 1))
        parts = _exons(reference, main), aligned(edits, main.strand, reference)
        drafts.append(
            ((variant, findings, main, reference.assembly, changed, origin, *parts), centre, origin, main.strand)
        )
    scores = scorer.assess(Alleles.concatenate(batches), least=2).score if batches else np.empty(0)
    return [
        Explanation(*columns, _snvs(reference, snvs, own, *where), [])
        for (columns, *where), snvs, own in zip(
            drafts, batches, np.split(scores, np.cumsum([len(each) for each in batches])), strict=False
        )
    ]


def _exons(reference: Reference, finding: Finding) -> list[tuple[int, int]]:
    own = reference.annotation.transcripts[np.full(2 * finding.exon_count, finding.transcript_row)]
    edges = reference.annotation.chains.edge(own, np.arange(len(own))).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))[:: finding.strand]


def _snvs(reference: Reference, snvs: Alleles, scores: Array, centre: int, origin: int, strand: int) -> Snvs:
    table, letters = np.full((4, 2 * NEARBY + 1), np.nan), _letters(reference, centre - NEARBY, 2 * NEARBY + 1)
    table[snvs.alt.start, snvs.position + origin - centre + NEARBY] = scores
    first, last = (centre - origin + 1 + way * strand * NEARBY for way in (-1, 1))
    return Snvs(letters if strand > 0 else reverse_complement(letters), table[::strand, ::strand], (first, last))


def _letters(reference: Reference, start: int, count: int) -> str:
    return decode(reference.genome.between(start, start + count))


def _why_not(scorer: Scorer, variant: Variant, assessment: Assessment) -> str:
    reference, skip, contig = scorer.reference, Skip(assessment.skip[0]), assessment.alleles.contig[0]
    if skip not in (Skip.none, Skip.ref_mismatch):
        return WHY_NOT_ASSESSED[skip.name]
    contigs = reference.genome.contigs
    if not 0 < variant.pos <= contigs.length[contig]:
        return f"that contig has {contigs.length[contig]:,} bases"
    if skip or assessment.checks.mismatched:
        found = _letters(reference, int(contigs.start[contig]) + variant.pos - 1, min(len(variant.ref), 20))
        return f"{reference.fasta_name} has {found} there; check the assembly, and give the forward strand's bases"
    if variant.ref == variant.alt:
        return "its ALT is the same as its REF"
    return (
        f"it lies outside every gene in use: those of {reference.gtf_name} that have an intron, less any that "
        "--transcripts leaves out"
    )
