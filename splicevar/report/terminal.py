"""One variant's explanation in a terminal."""

import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text

from splicevar.report.explanation import LETTERS_SHOWN, Explanation

_SHADES = "_░▒▓█"


def terminal_view(shown: Explanation) -> Group:
    parts: list[Text | Table] = [Text(f"{shown.variant}  {shown.gene}", "bold"), Text(f"{shown.sentence}\n")]
    if shown.result.effects:
        table = Table(
            "gene", "consequence", "site", "position", "offset", "P(ref)", "P(alt)", "score", box=None, pad_edge=False
        )
        for e in shown.result.effects:
            cells = (
                e.gene,
                e.consequence,
                e.site,
                f"{e.position:,}",
                f"{e.offset:+d}",
                f"{e.p_ref:.3f}",
                f"{e.p_alt:.3f}",
                f"{e.site_score:.4f}",
            )
            table.add_row(*map(Text, cells))
        parts += [table, Text()]

    ref, alt = shown.sequences
    parts.append(Text(f"Along the transcript ({'plus' if shown.strand > 0 else 'minus'} strand)", "bold"))
    if shown.worst:
        left, right = ("exon", "intron") if shown.worst.site == "donor" else ("intron", "exon")
        parts.append(Text(f"    {left:>{LETTERS_SHOWN}}|{right}", "dim"))
    for label, letters in (("REF", ref), ("ALT", alt)):
        marked = [
            Text(letter, "bold reverse" if letter != old else "") for letter, old in zip(letters, ref, strict=True)
        ]
        parts.append(Text.assemble(f"{label} ", *marked[:LETTERS_SHOWN], "|", *marked[LETTERS_SHOWN:]))

    letters, snv_scores, (first, last) = shown.snvs_along_transcript()
    parts.append(Text(f"\nEvery SNV from {first:,} to {last:,} ({_SHADES} is a score of 0 to 1)", "bold"))
    parts += [Text(f"    {'v':>{len(letters) // 2 + 1}}"), Text(f"    {letters}")]
    for base, scores in zip("ACGT", snv_scores, strict=True):
        parts.append(
            Text(
                f"  {base} " + "".join(" " if np.isnan(score) else _SHADES[min(int(score * 5), 4)] for score in scores)
            )
        )
    if shown.classes:
        shares = ", ".join(f"{name} {share:.2f}" for name, share in shown.classes.items())
        parts.append(Text(f"\nReference exon: {shown.result.exon or 'no class'} ({shares})"))
    return Group(*parts)
