"""One variant's explanation in a terminal."""

from collections.abc import Iterable

import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text

from splicevar.core.tables import printable
from splicevar.report.explanation import Explanation
from splicevar.report.variant_tables import variant_tables

_SHADES = "_░▒▓█"


def _plain(value: object, style: str = "") -> Text:
    return Text(printable("" if value is None else str(value)), style)


def _table(columns: Iterable[str], rows: list[list[object]]) -> Table:
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(_plain, row))
    return table


def terminal_view(shown: Explanation) -> Group:
    main, snvs = shown.main, shown.snvs
    parts: list[Text | Table] = [
        _plain(f"{shown.variant}  {main.name[:100]}  {shown.assembly}", "bold"),
        _plain(shown.sentence),
    ]
    for columns, rows in variant_tables(shown).values():
        parts += [Text(), _table(columns, rows)]

    parts.append(
        Text(f"\nAlong the transcript ({'plus' if main.strand > 0 else 'minus'} strand), exons in upper case", "bold")
    )
    for side in ("ref", "alt"):
        line, exonic = Text(f"{side.upper()} "), False
        for column in shown.columns:
            letter, exonic = getattr(column, side), exonic if column.base is None else shown.in_exon(column.base)
            line.append(letter if exonic else letter.lower(), "bold reverse" if column.ref != column.alt else "")
        parts.append(line)

    parts.append(Text("\nEvery SNV from {:,} to {:,} ({} is a score of 0 to 1)".format(*snvs.ends, _SHADES), "bold"))
    parts += [Text(f"    {'v':>{len(snvs.letters) // 2 + 1}}"), Text(f"    {snvs.letters}")]
    for base, scores in zip("ACGT", snvs.scores, strict=True):
        parts.append(
            Text(
                f"  {base} " + "".join(" " if np.isnan(score) else _SHADES[min(int(score * 5), 4)] for score in scores)
            )
        )
    if classes := shown.classes:
        shares = ", ".join(f"{name} {share:.2f}" for name, share in classes.items())
        parts.append(Text(f"\nReference exon: {max(classes, key=classes.__getitem__)} ({shares})"))
    return Group(*parts)
