import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from splicevar.cli import options, streaming
from splicevar.cli.display import console
from splicevar.core.files import writing

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.scoring.models import Models


@click.command()
@click.argument("words", metavar="VARIANT|VCF", nargs=-1, required=True)
@click.option("-o", "--output", type=options.OUTPUT, help="A .png, .svg, .pdf or .html file.  [default: the terminal]")
@click.option("--threshold", type=click.FloatRange(0, 1), default=0.5, help="For a VCF: the least score to report.")
@click.option("--pictures", type=click.IntRange(0), default=100, help="For a VCF: how many of the worst get a picture.")
@options.scoring
@options.threads
@options.quiet
def explain(
    words: tuple[str, ...],
    output: Path | None,
    threshold: float,
    pictures: int,
    choice: "ReferenceChoice",
    models: "Models",
    threads: int,
    quiet: bool,
) -> None:
    """Show what one variant does, or write an HTML report of a VCF's high scores.

    \b
    Examples:
      splicevar explain chr20:123456:G:A -o variant.png
      splicevar explain 'chr20:g.123456G>A'
      splicevar explain sample.vcf.gz -o report.html
    """
    from splicevar.report import explanation
    from splicevar.scoring.scorer import Scorer
    from splicevar.variants.pasted import Variant

    text, html = " ".join(words), bool(output and output.suffix.lower() in (".html", ".htm"))
    if text == "-" or os.path.exists(text) or text.lower().endswith((".vcf", ".gz", ".bgz", ".bcf")):  # noqa: PTH110
        if not html:
            raise click.UsageError("a VCF's report needs -o NAME.html")
        from splicevar.report.pages import vcf_page
        from splicevar.vcf.reader import open_source

        with open_source(None if text == "-" else Path(text)) as source, writing(output) as file:
            scorer = Scorer(choice.open(source.header.contigs), models)
            page, summary = vcf_page(scorer, source, Path(text).name, threshold, pictures, threads)
            file.write(page)
        streaming.show_summary(summary, quiet)
        return

    if output and not html and output.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.UsageError("-o must end in .png, .svg, .pdf or .html")
    variant, scorer = Variant.parse(text), Scorer(choice.open(), models)
    shown = explanation.explain(scorer, variant)
    if html:
        from splicevar.report.pages import variant_page

        with writing(output) as file:
            file.write(variant_page(scorer, shown))
    elif output:
        from splicevar.report.style import format_of, save
        from splicevar.report.variant_figure import variant_figure

        save(variant_figure(shown, format_of(output)), output)
    else:
        from splicevar.report.terminal import terminal_view

        console(stderr=False).print(terminal_view(shown))
