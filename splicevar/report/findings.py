"""What an allele does in each of its genes, as the reports tell it."""

from dataclasses import dataclass

import numpy as np

from splicevar.annotate.columns import Effect, Outcome
from splicevar.annotate.entries import Entries
from splicevar.annotate.predictions import Predictions
from splicevar.annotate.results import effects_of, outcomes_of, plain
from splicevar.core.arrays import Array, find_sorted
from splicevar.genome.annotation import IN_USE, Annotation
from splicevar.genome.junctions import intron_side
from splicevar.genome.reference import Reference
from splicevar.genome.windows import ACCEPTOR, A, T, cores, decode
from splicevar.models.engine import LIMIT
from splicevar.scoring.assessment import LISTED, Assessment
from splicevar.scoring.curves import DIGITS, HARMFUL, HIGH
from splicevar.variants.naming import hgvs_names

BANDS = {"likely": HIGH, "possible": HARMFUL, "uninformative": LISTED, "unlikely": 0.0}
"""How an effect on splicing is spoken of, from each score on."""
BRANCH_POINTS, TRACT = range(-44, -17), range(-20, -3)
"""Offsets from an acceptor."""


def band(score: float) -> str:
    return next(name for name, least in BANDS.items() if score >= least)


@dataclass(frozen=True)
class Hit:
    """An effect, with what its words need besides."""

    effect: Effect
    junction: int
    """On the axis."""
    is_loss: bool
    broken: bool
    deleted: bool
    is_new: bool
    """The reference has no such GT or AG."""
    element: str
    """The part of an annotated site that is changed, where that can be told."""


@dataclass(frozen=True)
class Finding:
    gene: str
    coding: bool
    strand: int
    score: float
    transcript: str
    transcript_row: int
    canonical: bool
    exon_count: int
    hgvs_c: str | None
    place: str
    """Such as `intron 4 of 22`."""
    hits: list[Hit]
    outcomes: list[Outcome]
    stops: list[int]
    """For each outcome, where its RNA has a new stop codon, or -1."""

    @property
    def band(self) -> str:
        return band(self.score)

    @property
    def name(self) -> str:
        return f"{self.transcript}({self.gene}):{self.hgvs_c}" if self.hgvs_c else f"{self.gene} ({self.transcript})"


def findings_of(assessment: Assessment, reference: Reference) -> list[list[Finding]]:
    """Per allele, worst first. A gene is told on the transcript of its outcomes, or else on its canonical one."""
    annotation, (allele, gene, score) = reference.annotation, assessment.in_genes(reference.annotation)
    entries, predictions = Entries.of(assessment, reference), Predictions.of(assessment, reference)
    of_entry = find_sorted(allele << 32 | gene, entries.events.allele << 32 | entries.events.gene)
    of_outcome = find_sorted(
        allele << 32 | gene, predictions.allele << 32 | annotation.transcripts.gene[predictions.transcript]
    )
    transcript = annotation.best_transcripts(assessment.haplotypes.origin[allele], gene)
    transcript[of_outcome] = predictions.transcript
    genes, own = annotation.genes[gene], annotation.transcripts[transcript]
    columns = (
        annotation.names[genes.name].tolist(),
        *(each.tolist() for each in (genes.coding, genes.strand, score.round(DIGITS))),
        annotation.names[own.name].tolist(),
        *(each.tolist() for each in (transcript, own.rank > 0, own.exon_count)),
        plain(hgvs_names(assessment.alleles, assessment.haplotypes, allele, transcript, reference)),
        _places(assessment, annotation, allele, transcript),
    )
    found = [Finding(*row, [], [], []) for row in zip(*columns, strict=True)]  # type: ignore[call-arg]
    for row, hit in zip(of_entry.tolist(), _hits(entries), strict=True):
        found[row].hits.append(hit)
    for row, outcome, stop in zip(
        of_outcome.tolist(), outcomes_of(predictions), predictions.translations.stop.tolist(), strict=True
    ):
        found[row].outcomes.append(outcome)
        found[row].stops.append(stop)
    bounds = np.searchsorted(allele, np.arange(len(assessment.alleles) + 1)).tolist()
    return [_in_order(found[bounds[row] : bounds[row + 1]]) for row in range(len(assessment.alleles))]


def _in_order(findings: list[Finding]) -> list[Finding]:
    """Within a band, coding genes come first. A read-through is named after the genes that it joins."""
    names = {finding.gene for finding in findings}

    def key(finding: Finding) -> tuple[float, bool, bool, float, str]:
        joins = "-" in finding.gene and not names.isdisjoint(finding.gene.split("-"))
        return -BANDS[finding.band], not finding.coding, joins, -finding.score, finding.gene

    return sorted(findings, key=key)


def _places(assessment: Assessment, annotation: Annotation, allele: Array, transcript: Array) -> list[str]:
    own = annotation.transcripts[transcript]
    strand = annotation.genes.strand[own.gene]
    (start, end), forward = assessment.haplotypes.downstream(allele, strand), strand > 0
    start, end = start - (start == end) * forward, end + (start == end) * ~forward
    edges = np.array([annotation.chains.edges_before(own, each) for each in (start + 1, end)])
    steps = np.where(forward, edges, 2 * own.exon_count - edges[::-1])
    return list(map(_place, *steps.tolist(), own.exon_count.tolist()))


def _place(first: int, last: int, exons: int) -> str:
    """Exon `n` is step `2n - 1` along the transcript, and the intron after it `2n`."""

    def named(step: int) -> str:
        return (
            "upstream"
            if not step
            else "downstream"
            if step == 2 * exons
            else f"{'exon' if step % 2 else 'intron'} {(step + 1) // 2}"
        )

    if first != last:
        return f"{named(first)} to {named(last)}"
    return named(first) + (f" of {exons - 1 + first % 2}" if 0 < first < 2 * exons else "")


def _hits(entries: Entries) -> list[Hit]:
    events, genome, strand = entries.events, entries.reference.genome, entries.genes.strand
    steps = events.offset * strand
    around = genome.windows(events.junction + steps - (steps > 0) + (strand < 0), strand, 3)
    # A branch point is the A of T-N-A, and that T matters as much.
    branches = (around[:, 3] == A) & (around[:, 1] == T) | (around[:, 3] == T) & (around[:, 5] == A)
    letters = decode(cores(genome.windows(events.junction, strand, 2), events.kind))
    into_intron, sites = events.offset * intron_side(events.kind), entries.reference.annotation.sites[events.site]
    own = np.where(into_intron < 0, -into_intron <= sites.exon_length, into_intron <= sites.intron_length)
    elements = [
        _element(acceptor, offset, letters[2 * row : 2 * row + 2], branch) if known else ""
        for row, (acceptor, offset, branch, known) in enumerate(
            zip(
                (events.kind == ACCEPTOR).tolist(),
                events.offset.tolist(),
                branches.tolist(),
                (own & events.is_loss).tolist(),
                strict=True,
            )
        )
    ]
    flags = events.junction, events.is_loss, events.features["broken"] > 0, events.deleted, events.ref <= -LIMIT
    return list(map(Hit, effects_of(entries), *(each.tolist() for each in flags), elements))


def _element(acceptor: bool, offset: int, core: str, branches: bool) -> str:
    into_intron = -offset if acceptor else offset
    if into_intron in (1, 2):
        return f"its {core}"
    if -3 + acceptor <= into_intron <= (3 if acceptor else 6):
        return f"its consensus at {offset:+d}"
    if acceptor and offset in BRANCH_POINTS and branches:
        return f"a likely branch point at {offset:+d}"
    if acceptor and offset in TRACT:
        return f"its polypyrimidine tract at {offset:+d}"
    return f"an exonic element {abs(offset)} nt away" if into_intron < 0 else f"the intron {abs(offset)} nt away"


def is_minor(hit: Hit) -> bool:
    return hit.effect.usage is not None and hit.effect.usage < IN_USE
