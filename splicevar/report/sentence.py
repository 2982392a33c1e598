"""Findings in words. What is said follows from the fields, and says no more than the score's band allows."""

import math

from splicevar.annotate.columns import Effect, Outcome
from splicevar.report.findings import Finding, Hit, is_minor
from splicevar.scoring.assessment import LISTED

LONGEST_NAME = 70
CAVEAT = (
    "splicevar looked for lost sites, new sites and pseudoexons. It can miss changes to enhancers, branch points and "
    "dormant exons, and does not judge a change of the protein by the variant itself."
)
WHY_NOT_ASSESSED = {
    "ref_mismatch": "its REF differs from the reference",
    "symbolic": "its sequence is not given",
    "unknown_contig": "its contig is not in the reference",
    "no_genes": "the gene file has nothing on its contig",
    "too_long": "it is past the limit on allele length",
    "gap": "the reference has N there",
    "ambiguous": "ALT has a letter other than A, C, G or T",
    "duplication": "it duplicates a whole exon",
}
_PROTEIN = {
    "frameshift": "a frameshift",
    "stop_gained": "a premature stop codon",
    "inframe_deletion": "an in-frame deletion",
    "inframe_insertion": "an in-frame insertion",
    "start_lost": "loss of the start codon",
    "stop_lost": "loss of the stop codon",
    "utr": "a change outside the coding sequence",
    "noncoding": "a change in a non-coding RNA",
}


def summary(findings: list[Finding]) -> str:
    """Of one allele, in all its genes."""
    whole = [each for each in findings if _deletes_gene(each)]
    harmless = [each for each in findings if each.score < LISTED and not told_hits(each)]
    parts = [sentence(each) for each in findings if each not in whole and each not in harmless]
    if whole:
        parts.insert(
            0, f"The variant deletes every exon of {_listing([each.gene for each in whole])}. {_verdict(whole[0])}"
        )
    if harmless:
        parts.append(_no_effect(harmless))
    return " ".join([*parts, CAVEAT] if findings[0].score < LISTED else parts)


def sentence(finding: Finding) -> str:
    """Of one gene."""
    if not (told := told_hits(finding)) and finding.score < LISTED:
        return _no_effect([finding])
    if _deletes_gene(finding):
        return f"The variant deletes every exon of {finding.gene}. {_verdict(finding)}"
    sure, first = finding.band in ("likely", "possible"), next(iter(finding.outcomes), None)
    if first and first.outcome == "exon_deletion":
        what = f"deletes {'all or part of ' * _ends_in_exon(finding)}{_exons(first)}"
    else:
        what = ", and ".join(_hit(hit, finding, sure) for hit in told)
    return " ".join(filter(None, [f"{_subject(finding)} {what}.", _rna(finding, sure), _verdict(finding)]))


def _no_effect(findings: list[Finding]) -> str:
    each = [f"{_name(finding)} ({finding.place}; score {_score(finding.score)})" for finding in findings]
    return f"No effect on splicing is predicted for {_listing(each)}."


def _listing(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _name(finding: Finding) -> str:
    return finding.name if len(finding.name) <= LONGEST_NAME else f"{finding.name[:LONGEST_NAME]}..."


def _subject(finding: Finding) -> str:
    return (
        f"{_name(finding)} ({finding.place})" if finding.hgvs_c else f"In {finding.name}, the variant ({finding.place})"
    )


def told_hits(finding: Finding) -> list[Hit]:
    """A site that is destroyed comes first, and is told whatever its score. Of an exon's two ends, the worse is."""
    told = sorted(
        (hit for hit in finding.hits if hit.broken or hit.effect.site_score >= LISTED),
        key=lambda hit: not hit.broken or is_minor(hit),
    )
    exons = [hit.effect.exon_number if hit.is_loss else None for hit in told]
    return [hit for index, hit in enumerate(told) if hit.broken or not hit.is_loss or exons[index] not in exons[:index]]


def _deletes_gene(finding: Finding) -> bool:
    return any(
        each.outcome == "exon_deletion" and each.exon == f"1-{finding.exon_count}" for each in finding.outcomes
    ) and not _ends_in_exon(finding)


def _ends_in_exon(finding: Finding) -> bool:
    return "exon" in finding.place


def _score(score: float) -> str:
    """Never rounded up into the next band."""
    return f"{math.floor(round(score * 100, 6)) / 100:.2f}" if score >= 0.01 else "under 0.01"


def _verdict(finding: Finding) -> str:
    if finding.band == "uninformative":
        return f"The score, {_score(finding.score)}, is uninformative: it speaks neither for an effect nor against one."
    return f"An effect on splicing is {finding.band} (score {_score(finding.score)})."


def _hit(hit: Hit, finding: Finding, sure: bool) -> str:
    effect, article = hit.effect, "a" if hit.effect.site == "donor" else "an"
    sure, exon = sure and effect.site_score >= 2 * LISTED, (effect.exon_number or "").partition("/")[0]
    if not hit.is_loss:
        verb = "creates" if hit.is_new else "strengthens" if sure else "may strengthen"
        role = ", which could open a pseudoexon" if "pseudoexon" in effect.consequence else ""
        return f"{verb} {article} {effect.site} at {effect.position:,}{_numbers(effect, -1)}{role}"
    site = f"the {effect.site} of exon {exon}" + f" in {effect.transcript}" * (effect.transcript != finding.transcript)
    site += ", which few transcripts use" * is_minor(hit)
    if hit.deleted:
        return f"deletes {site}"
    if hit.broken and effect.length_change:
        return f"moves {site} by {abs(effect.length_change)} nt"
    cause = f" by changing {hit.element}" if hit.element else ""
    if hit.broken:
        return f"destroys {site}{cause}"
    verb = "may disturb" if effect.log_odds_drop <= 0 else "weakens" if sure else "may weaken"
    return f"{verb} {site}{cause}{_numbers(effect, 1)}"


def _numbers(effect: Effect, fall: int) -> str:
    """Only where they show the change that the words name. A strong site's probability hides it."""
    if (round(effect.p_ref, 2) - round(effect.p_alt, 2)) * fall > 0:
        return f" (probability from {effect.p_ref:.2f} to {effect.p_alt:.2f})"
    return f" (log-odds down by {effect.log_odds_drop:.1f})" if fall > 0 and effect.log_odds_drop >= 0.1 else ""


def _rna(finding: Finding, sure: bool) -> str:
    if not finding.outcomes:
        return ""
    first, *others = finding.outcomes
    lead = "The likeliest outcome" if others else "The predicted outcome"
    lead = f"{lead} is" if sure else f"If it has an effect, {lead.lower()} is"
    rest = "; or ".join(f"{rna_words(each)}{_brackets(protein_words(each, brief=True))}" for each in others)
    protein = protein_words(first)
    return f"{lead} {rna_words(first)}{': ' * bool(protein)}{protein}." + f" Less likely: {rest}." * bool(others)


def _brackets(text: str) -> str:
    return f" ({text})" if text else ""


def _exons(outcome: Outcome) -> str:
    return f"exons {outcome.exon.replace('-', ' to ')}" if "-" in outcome.exon else f"exon {outcome.exon}"


def rna_words(outcome: Outcome) -> str:
    size = f"{abs(outcome.length_change):,} nt"
    return {
        "exon_skipping": f"skipping of {_exons(outcome)}",
        "exon_truncation": f"loss of {size} of {_exons(outcome)}",
        "exon_extension": f"extension of {_exons(outcome)} by {size}",
        "pseudoexon": f"a pseudoexon of {size} in intron {outcome.exon}",
        "intron_retention": f"retention of intron {outcome.exon}",
        "exon_deletion": f"loss of {size} with {_exons(outcome)}"
        if outcome.length_change < 0
        else f"a net gain of {size} of intron in place of {_exons(outcome)}",
    }[outcome.outcome]


def protein_words(outcome: Outcome, brief: bool = False) -> str:
    """Empty where the protein is not known."""
    words = _PROTEIN.get(outcome.protein or "", "")
    if brief:
        return words * (outcome.protein != "noncoding") + {"yes": ", NMD", "no": ", no NMD", None: ""}[outcome.nmd]
    if outcome.codon:
        words += (
            f" after codon {outcome.codon - 1:,}"
            if outcome.protein == "stop_gained"
            else f" at codon {outcome.codon:,}"
        )
    results = []
    if outcome.protein_lost:
        results.append(
            f"costs {f'{outcome.protein_lost:.0%}' if outcome.protein_lost >= 0.01 else 'under 1%'} of the protein"
        )
    if outcome.nmd:
        results.append(f"should {'trigger' if outcome.nmd == 'yes' else 'escape'} nonsense-mediated decay (NMD)")
    return f"{words}, which {' and '.join(results)}" if results else words
