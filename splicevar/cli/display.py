"""Tables and warnings for people. Users' text is never read as markup."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from splicevar.core.tables import printable

if TYPE_CHECKING:
    from rich.console import Console


def console(stderr: bool = True) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    return Console(file=stream, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else 200)


def show_table(title: str, rows: Iterable[Sequence[object]], header: Sequence[str] = (), stderr: bool = True) -> None:
    from rich.table import Table

    table = Table(*header, box=None, show_header=bool(header))
    for row in rows:
        table.add_row(*map(_cell, row))
    out = console(stderr)
    out.print(printable(title), style="bold")
    out.print(table)


def show_metrics(title: str, metrics: Mapping[str, float]) -> None:
    show_table(title, metrics.items() or [("nothing was held out, so nothing was measured",)], stderr=False)


def warn(message: str) -> None:
    console().print(f"splicevar: warning: {printable(message)}", style="yellow", soft_wrap=True)


def _cell(value: object) -> str:
    return (
        f"{value:.4f}"
        if isinstance(value, float)
        else f"{value:,}"
        if isinstance(value, int)
        else printable(str(value))
    )
