"""A result in words."""

from splicevar.annotate.columns import Effect, Result

NEAR = 16
"""Farther from a site than this, the distance is said."""


def is_destroyed(effect: Effect) -> bool:
    return effect.p_alt < 0.1 and effect.log_odds_drop > 3


def _frame(size: int) -> str:
    return f"{'a' if size % 3 == 0 else 'not a'} multiple of three"


def sentence(result: Result, gene: str = "") -> str:
    worst = result.effects[0] if result.effects else None
    if not worst or not worst.consequence.startswith(("splice_donor", "splice_acceptor")):
        where = worst.gene if worst else gene
        return f"No effect on the splicing of {where} is predicted (score {result.score:.4f})."
    change = f"{worst.site} at {result.chrom}:{worst.position:,} (probability {worst.p_ref:.2f} to {worst.p_alt:.2f})"
    if worst.consequence.endswith("loss") and (size := worst.length_change):
        fate = "removes the exon of" if size < 0 and not worst.p_alt else "moves"
        what = f"{fate} the {change}, so the RNA would {'gain' if size > 0 else 'lose'} {abs(size)} nt, {_frame(size)}"
    elif worst.consequence.endswith("loss"):
        what = f"{'destroys' if is_destroyed(worst) else 'weakens'} the {change}"
        what += f", {abs(worst.offset)} nt away" if abs(worst.offset) > NEAR else ""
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
            what += f", which would {grows} {abs(size)} nt, {_frame(size)}"
    return f"In {worst.gene}, the variant {what}; its score is {result.score:.2f}."
