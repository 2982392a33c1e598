"""Everything that is shown about one variant, whatever the medium."""

from dataclasses import dataclass

import numpy as np

from splicevar.api import Effect, Result, results_of
from splicevar.arrays import Array, sigmoid
from splicevar.errors import SplicevarError
from splicevar.genome.annotation import IN_USE
from splicevar.genome.windows import ACCEPTOR, DONOR, KINDS, N, decode, has_core
from splicevar.info import worst_first
from splicevar.models.exon_model import CLASSES
from splicevar.scoring.alleles import Alleles, Edits, to_edits
from splicevar.scoring.haplotypes import Haplotypes
from splicevar.scoring.losses import DELETED
from splicevar.scoring.results import Scores
from splicevar.scoring.scorer import Scorer
from splicevar.variants import Variant, as_alleles, every_snv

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
    """Possible sites. Here and in `Explanation`, places are 0-based boundaries on the contig."""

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


def junction_of(effect: Effect) -> int:
    return effect.position - ((effect.site == "donor") != (effect.strand == "+"))


def is_destroyed(effect: Effect) -> bool:
    return effect.p_alt < 0.1 and effect.log_odds_drop > 3


def sentence(result: Result, gene: str = "") -> str:
    worst = result.effects[0] if result.effects else None
    if not worst or not worst.consequence.startswith(("splice_donor", "splice_acceptor")):
        where = worst.gene if worst else gene
        return f"No effect on the splicing of {where} is predicted (score {result.score:.4f})."
    change = f"{worst.site} at {result.chrom}:{worst.position:,} (probability {worst.p_ref:.2f} to {worst.p_alt:.2f})"
    if worst.consequence.endswith("loss"):
        what = f"{'destroys' if is_destroyed(worst) else 'weakens'} the {change}"
        what += f", {abs(worst.offset)} nt away" if abs(worst.offset) > LETTERS_SHOWN else ""
    else:
        what = f"{'creates' if worst.p_ref < 0.1 else 'strengthens'} {'a' if worst.site == 'donor' else 'an'} {change}"
        if size := worst.length_change:
            grows = (
                "add a pseudoexon of"
                if "pseudoexon" in worst.consequence
                else "lengthen the exon by"
                if size > 0
                else "shorten the exon by"
            )
            what += f", which would {grows} {abs(size)} nt, {'a' if size % 3 == 0 else 'not a'} multiple of three"
    return f"In {worst.gene}, the variant {what}; its score is {result.score:.2f}."


def explain(scorer: Scorer, variant: Variant, allele: Alleles | None = None) -> Explanation:
    """`allele` is the variant as a VCF gave it, where that says more, as for a `<DEL>`."""
    reference, annotation, contigs = scorer.reference, scorer.reference.annotation, scorer.reference.genome.contigs
    allele = allele or as_alleles([variant], contigs)
    scores = scorer.score(allele)
    (result,) = results_of([variant], scores, scorer)
    contig, origin = int(allele.contig[0]), int(contigs.start[allele.contig[0]])
    if result.score is None:
        raise SplicevarError(f"{variant} was not assessed: {_why_not(scorer, variant, result, contig)}")
    edits = to_edits(allele, reference, scorer.models.sites.half)[0]
    start, end = int(edits.start[0]), int(edits.end[0])
    worst = result.effects[0] if result.effects else None
    focus = origin + junction_of(worst) if worst else start

    genes = annotation.genes_over(np.array([min(focus, start) - 1]), np.array([max(focus, end) + 1]))[1]
    ids = annotation.names[annotation.genes.id[genes]].tolist()
    gene = genes[ids.index(worst.gene_id) if worst else annotation.genes.coding[genes].argmax()]
    strand = int(annotation.genes.strand[gene])

    new_exon, shown = None, [start, end]
    shown += [origin + junction_of(effect) for effect in result.effects if worst and effect.gene_id == worst.gene_id]
    if worst and worst.length_change:
        inward = (-1 if worst.site == "donor" else 1) * strand
        new_exon = (min(other := focus + inward * worst.length_change, focus) - origin, max(other, focus) - origin)
        shown.append(other)
    low, high = max(min(shown), focus - WIDEST) - MARGIN, min(max(shown), focus + WIDEST) + MARGIN

    haplotypes = Haplotypes.of(edits, reference.genome, WIDEST + MARGIN + 2 * max(scorer.models.sites.half, NEARBY))
    snvs = every_snv(
        reference.genome, contig, (centre := min(max(start, low), high) - origin) - NEARBY, centre + NEARBY + 1
    )
    snv_scores = np.full((4, 2 * NEARBY + 1), np.nan)
    snv_scores[snvs.alt.start, snvs.position - centre + NEARBY] = scorer.score(snvs).score
    return Explanation(
        variant,
        result,
        annotation.names[annotation.genes.name[gene : gene + 1]].tolist()[0],
        strand,
        (start - origin, end - origin),
        (low - origin, high - origin),
        _exons(scorer, gene, origin),
        new_exon,
        *_profiles(scorer, haplotypes, low, high, strand, origin),
        (_letters(scorer, focus, strand, LETTERS_SHOWN), _edited_letters(haplotypes, scores, strand)),
        centre - NEARBY,
        _letters(scorer, origin + centre + 1, 1, NEARBY + 1)[:-1],
        snv_scores,
    )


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
    starts = sites.junction - origin - sites.exon_length * ((sites.kind == DONOR) == (sites.strand > 0))
    return sorted(
        set(zip(starts.tolist(), (starts + sites.exon_length).tolist(), (sites.usage >= IN_USE).tolist(), strict=True))
    )


def _profiles(
    scorer: Scorer, haplotypes: Haplotypes, low: int, high: int, strand: int, origin: int
) -> tuple[Profile, Profile]:
    engine, edits, sites = scorer.models.sites, haplotypes.edits, scorer.reference.annotation.sites

    def profile(places: Array, windows: Array) -> Profile:
        annotated = [
            np.isin(places, sites.junction[(sites.kind == kind) & (sites.strand == strand)])
            for kind in (DONOR, ACCEPTOR)
        ]
        kind, row = np.nonzero([has_core(windows, np.full(len(places), k)) | annotated[k] for k in range(len(KINDS))])
        known = (windows[row, engine.half - NEARBY : engine.half + NEARBY] != N).all(1)
        kind, row = kind[known], row[known]
        return Profile(places[row] - origin, kind, sigmoid(engine.log_odds(kind, windows[row])))

    places, x = np.arange(low, high), _offsets_in_view(edits)
    first = np.zeros(len(x), np.int64)
    moved = haplotypes.position(first, x, np.full(len(x), strand))
    x, moved = x[inside := (moved >= low) & (moved < high)], moved[inside]
    refs = scorer.reference.genome.windows(places, np.full(len(places), strand, np.int8), engine.half)
    return profile(places, refs), profile(
        moved, haplotypes.windows(first[inside], x, np.full(len(x), strand, np.int8), engine.half)
    )


def _offsets_in_view(edits: Edits) -> Array:
    return np.arange(-WIDEST - MARGIN, edits.inserted.lengths[0] + WIDEST + MARGIN)


def _edited_letters(haplotypes: Haplotypes, scores: Scores, strand: int) -> str:
    first = np.zeros(1, np.int64)
    x = worst_first(scores.entries, first).x[:1] if len(scores.entries) else first
    if x[0] == DELETED:
        return "-" * 2 * LETTERS_SHOWN
    return decode(haplotypes.windows(first, x, np.array([strand], np.int8), LETTERS_SHOWN)[0])
