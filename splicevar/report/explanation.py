"""Everything that is shown about one variant, whatever the medium."""

from dataclasses import dataclass

import numpy as np

from splicevar.annotate.columns import Effect, Result
from splicevar.annotate.entries import Entries
from splicevar.annotate.results import results_of
from splicevar.core.arrays import Array, expand, sigmoid
from splicevar.core.errors import SplicevarError
from splicevar.exons.model import CLASSES
from splicevar.genome.annotation import IN_USE
from splicevar.genome.junctions import exon_side
from splicevar.genome.windows import decode
from splicevar.report.sentence import sentence
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.events import Event, Events
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles, every_snv

MARGIN, WIDEST, NEARBY, LETTERS_SHOWN = 150, 700, 20, 16
COMPLEMENT = str.maketrans("ACGT", "TGCA")
_WHY = {
    "unknown_contig": "its contig is not in the reference",
    "too_long": "it is past the limit on allele length",
    "gap": "the reference has N there",
    "ambiguous": "ALT has a letter other than A, C, G or T",
    "symbolic": "its sequence is not given",
    "duplication": "it duplicates a whole exon",
    None: "it is not in or near a multi-exon gene, or changes nothing",
}


@dataclass(frozen=True)
class Profile:
    """The sites that the score weighed, and the gene's others.

    Here and in `Explanation`, places are 0-based boundaries on the contig.
    """

    place: Array
    kind: Array
    probability: Array


@dataclass(frozen=True)
class Explanation:
    variant: Variant
    result: Result
    gene: str
    strand: int
    changed: tuple[int, int]
    view: tuple[int, int]
    exons: list[tuple[int, int, bool]]
    """Start, end, and whether most transcripts use it."""
    new_exon: tuple[int, int] | None
    junctions: list[int]
    """Of each of the result's effects."""
    ref: Profile
    alt: Profile
    sequences: tuple[str, str]
    """REF and ALT along the transcript, with `LETTERS_SHOWN` on each side of the worst site, or else of the change."""
    snv_start: int
    snv_letters: str
    snv_scores: Array
    """(base, position) on the forward strand; NaN for the reference's base."""

    @property
    def worst(self) -> Effect | None:
        return self.result.effects[0] if self.result.effects else None

    @property
    def classes(self) -> dict[str, float]:
        """Of the first listed site that has an internal exon."""
        for effect in self.result.effects:
            if effect.exon_class:
                return {name: getattr(effect, f"p_{name}") for name in CLASSES}
        return {}

    def snvs_along_transcript(self) -> tuple[str, Array, tuple[int, ...]]:
        """The reference's letters, the scores, and the first and last position. The change is in the middle."""
        letters = self.snv_letters if self.strand > 0 else self.snv_letters.translate(COMPLEMENT)[::-1]
        ends = (self.snv_start + 1, self.snv_start + len(letters))
        return letters, self.snv_scores[:: self.strand, :: self.strand], ends[:: self.strand]

    @property
    def sentence(self) -> str:
        return sentence(self.result, self.gene)


def explain(scorer: Scorer, variant: Variant, assessment: Assessment | None = None) -> Explanation:
    """`assessment` is that of the variant alone, if it has been made."""
    reference, annotation, contigs = scorer.reference, scorer.reference.annotation, scorer.reference.genome.contigs
    assessment = assessment or scorer.assess(as_alleles([variant], contigs))
    (result,) = results_of([variant], assessment, reference)
    contig, origin = int(assessment.alleles.contig[0]), int(contigs.start[assessment.alleles.contig[0]])
    if result.score is None:
        raise SplicevarError(f"{variant} was not assessed: {_why_not(scorer, variant, result, contig)}")

    edits, listed = assessment.haplotypes.edits, Entries.of(assessment, reference).events
    start, end, worst = int(edits.start[0]), int(edits.end[-1]), listed[:1]
    genes = worst.gene if len(worst) else annotation.genes_over(edits.start, edits.end + edits.shift)[1]
    gene, focus = genes[annotation.genes.coding[genes].argmax()], int(worst.junction[0]) if len(worst) else start
    strand = int(annotation.genes.strand[gene])
    changed_rna = _changed_rna(worst, strand)
    shown = [start, end, *listed.junction[listed.gene == gene].tolist(), *(changed_rna or ())]
    low, high = max(min(shown), focus - WIDEST) - MARGIN, min(max(shown), focus + WIDEST) + MARGIN
    centre = min(max(start, low), high) - origin
    counted = assessment.events[assessment.counted]
    return Explanation(
        variant,
        result,
        annotation.names[annotation.genes.name[gene : gene + 1]].tolist()[0],
        strand,
        (start - origin, end - origin),
        (low - origin, high - origin),
        _exons(scorer, gene, origin),
        changed_rna and (changed_rna[0] - origin, changed_rna[1] - origin),
        (listed.junction - origin).tolist(),
        *_profiles(scorer, counted[counted.gene == gene], gene, (low, high), origin),
        (_letters(scorer, focus, strand, LETTERS_SHOWN), _edited_letters(scorer, assessment, worst, strand)),
        centre - NEARBY,
        _letters(scorer, origin + centre + 1, 1, NEARBY + 1)[:-1],
        _snv_scores(scorer, contig, centre),
    )


def _changed_rna(worst: Events, strand: int) -> tuple[int, int] | None:
    """The stretch that the RNA gains or loses at a new site."""
    if not len(worst) or worst.is_loss[0] or not np.nan_to_num(worst.length_change[0]):
        return None
    junction = int(worst.junction[0])
    other = junction + int(exon_side(worst.kind, np.array(strand))[0] * worst.length_change[0])
    return min(junction, other), max(junction, other)


def _snv_scores(scorer: Scorer, contig: int, centre: int) -> Array:
    snvs = every_snv(scorer.reference.genome, contig, centre - NEARBY, centre + NEARBY + 1)
    scores = np.full((4, 2 * NEARBY + 1), np.nan)
    scores[snvs.alt.start, snvs.position - centre + NEARBY] = scorer.assess(snvs).score
    return scores


def _why_not(scorer: Scorer, variant: Variant, result: Result, contig: int) -> str:
    if result.skip != "ref_mismatch":
        return _WHY[result.skip]
    contigs = scorer.reference.genome.contigs
    if not 0 < variant.pos <= contigs.length[contig]:
        return f"that contig has {contigs.length[contig]:,} bases"
    count = min(len(variant.ref), 20)
    found = _letters(scorer, int(contigs.start[contig]) + variant.pos - 1, 1, count)[count:]
    return f"{scorer.reference.fasta_name} has {found} there; check the assembly, and give the forward strand's bases"


def _letters(scorer: Scorer, junction: int, strand: int, half: int) -> str:
    return decode(scorer.reference.genome.windows(np.array([junction]), np.array([strand], np.int8), half)[0])


def _exons(scorer: Scorer, gene: int, origin: int) -> list[tuple[int, int, bool]]:
    sites = scorer.reference.annotation.sites[scorer.reference.annotation.sites.gene == gene]
    starts = np.minimum(sites.junction, sites.exon_end) - origin
    return sorted(
        set(zip(starts.tolist(), (starts + sites.exon_length).tolist(), (sites.usage >= IN_USE).tolist(), strict=True))
    )


def _profiles(scorer: Scorer, events: Events, gene: int, view: tuple[int, int], origin: int) -> tuple[Profile, Profile]:
    """Before and after. Annotated sites that the allele does not reach are the same in both."""
    sites = scorer.reference.annotation.sites
    rows = expand(*scorer.reference.annotation.sites_between(*np.array(view)[:, None]))[1]
    rows = rows[(sites.gene[rows] == gene) & ~np.isin(rows, events.site)]
    events = events[events.is_loss | (events.event == Event.idle)]
    places, kinds = np.append(sites.junction[rows], events.junction), np.append(sites.kind[rows], events.kind)
    ref, alt = (
        Profile(places - origin, kinds, sigmoid(np.append(scorer.unedited.strengths(rows), log_odds)))
        for log_odds in (events.ref, events.alt)
    )
    return ref, alt


def _edited_letters(scorer: Scorer, assessment: Assessment, worst: Events, strand: int) -> str:
    if worst.deleted.any():
        return "-" * 2 * LETTERS_SHOWN
    first = np.zeros(1, np.int64)
    sequences = assessment.haplotypes.read(scorer.reference.genome, WIDEST)
    return decode(sequences.windows(first, worst.x if len(worst) else first, np.array([strand]), LETTERS_SHOWN)[0])
