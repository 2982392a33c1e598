"""What the commands that write VCF share: output options, the progress bar and the summary."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from splicevar.cli import options
from splicevar.cli.display import show_table, warn
from splicevar.core.files import is_stream
from splicevar.vcf.writer import INDEX_KINDS, Output

if TYPE_CHECKING:
    from splicevar.annotate.summary import Summary
    from splicevar.vcf.reader import Source

vcf_output = options.together(
    options.text_output,
    click.option(
        "-O",
        "--output-type",
        metavar="v|z|b|u[0-9]",
        default="",
        show_default=False,
        help="VCF, compressed VCF, BCF or uncompressed BCF.  [default: by the name]",
    ),
    click.option("-W", "--write-index", is_flag=True, help="Also write a .csi index; -W=tbi writes a .tbi."),
    click.option("--index-type", type=click.Choice(INDEX_KINDS), hidden=True),
)


def chosen_output(output: Path | None, output_type: str, write_index: bool, index_type: str | None) -> Output:
    if not re.fullmatch(r"[vu]?|[zb]\d?", output_type):
        raise click.BadParameter("must be v, z, b or u; z and b may take a level, as in z6", param_hint="-O")
    chosen = Output(output, output_type, index_type or ("csi" if write_index else None))
    if chosen.index and (
        not output or is_stream(output) or not chosen.compressed or (chosen.is_bcf and chosen.index == "tbi")
    ):
        raise click.UsageError("-W needs a compressed output file, -o NAME.vcf.gz or -o NAME.bcf; BCF takes only .csi")
    return chosen


@contextmanager
def progress_bar(source: "Source", quiet: bool, unit: str = "B") -> Iterator[Callable[[], object]]:
    if quiet or not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(total=source.size, unit=unit, unit_scale=True, leave=False) as bar:
        yield lambda: bar.update(source.progress() - bar.n)


def show_summary(summary: "Summary", quiet: bool, more: dict[str, int] | None = None) -> None:
    """Warnings are shown even with --quiet."""
    from splicevar.scoring.curves import HIGH

    labels = {
        "records": "records read",
        "alleles": "alleles",
        "scored": "alleles scored",
        "high": f"of those, above {HIGH}",
        "outside_genes": "outside the multi-exon genes in use",
        "no_change": "no change, such as * and <NON_REF>",
    }
    rows: list[tuple[str, object]] = [
        (label, summary.counts[name])
        for name, label in labels.items()
        if summary.counts[name] or name not in ("outside_genes", "no_change")
    ]
    rows += [(f"skipped: {reason}", count) for reason, count in summary.skipped.items()]
    rows += [row for row in (more or {}).items() if row[1]]
    if reason := summary.why_nothing_scored():
        rows.append(("nothing was scored", reason))
    if not quiet:
        show_table(f"splicevar finished in {summary.seconds:.1f} s", rows)
    for warning in summary.warnings():
        warn(warning)
