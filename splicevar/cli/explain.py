import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from splicevar.cli import options, streaming
from splicevar.cli.display import console, warn
from splicevar.core.files import replacing, writing

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.scoring.models import Models

_PICTURES, _PAGES = (".png", ".svg", ".pdf"), (".html", ".htm")


@click.command()
@click.argument("words", metavar="VARIANT|VCF", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT,
    callback=options.dash,
    help="For a variant a .png, .svg, .pdf or .html file; for a VCF a .tsv or .html file.  [default: standard output]",
)
@click.option("--threshold", type=click.FloatRange(0, 1), default=0.5, help="For a VCF: the least score to report.")
@click.option("--info", metavar="FIELDS", callback=options.comma_list, help="For a VCF: INFO fields to add as columns.")
@click.option("--pictures", type=click.IntRange(0), default=100, help="For a VCF: how many of the worst get a picture.")
@options.scoring
@options.threads
@options.quiet
def explain(
    words: tuple[str, ...],
    output: Path | None,
    threshold: float,
    info: tuple[str, ...] | None,
    pictures: int,
    choice: "ReferenceChoice",
    models: "Models",
    threads: int,
    quiet: bool,
) -> None:
    """Show what one variant does, or write a shortlist of a VCF's high scores.

    \b
    Examples:
      splicevar explain 'NM_007294.4:c.212+3A>G'
      splicevar explain chr20:123456:G:A -o variant.png
      splicevar explain sample.vcf.gz -o hits.tsv --info AF,CLNSIG
      splicevar explain sample.vcf.gz -o report.html
    """
    from splicevar.report.shortlist import Shortlist
    from splicevar.scoring.scorer import Scorer
    from splicevar.vcf.reader import open_source

    text, suffix = " ".join(words), output.suffix.lower() if output else ""
    if not (text == "-" or os.path.exists(text) or text.lower().endswith((".vcf", ".gz", ".bgz", ".bcf"))):  # noqa: PTH110
        _one_variant(text, output, choice, models)
        return
    if output and suffix not in (*_PAGES, ".tsv", ".txt"):
        raise click.UsageError("for a VCF, -o must end in .tsv or .html")
    options.protect([output], [Path(text), choice.fasta, choice.gtf])
    with open_source(None if text == "-" else Path(text)) as source, writing(output) as file:
        scorer = Scorer(choice.open(source.header.contigs), models)
        shortlist = Shortlist(source, scorer, threshold, info or (), suffix in _PAGES)
        if suffix in _PAGES:
            from splicevar.report.pages import vcf_page

            file.write(vcf_page(shortlist, Path(text).name, pictures, threads))
        else:
            shortlist.write(file, threads)
    streaming.show_summary(
        shortlist.summary, quiet, {"left out, since no sample carries them": shortlist.counts["not_carried"]}
    )


def _one_variant(text: str, output: Path | None, choice: "ReferenceChoice", models: "Models") -> None:
    from splicevar.report import explanation
    from splicevar.scoring.scorer import Scorer

    suffix = output.suffix.lower() if output else ""
    if output and suffix not in (*_PAGES, *_PICTURES):
        raise click.UsageError("for one variant, -o must end in .png, .svg, .pdf or .html")
    scorer = Scorer(choice.open(), models)
    shown = explanation.explain(scorer, text)
    for note in shown.notes:
        warn(note)
    if suffix in _PAGES:
        from splicevar.report.pages import variant_page

        with writing(output) as file:
            file.write(variant_page(scorer, shown))
    elif output:
        from splicevar.report.variant_figure import variant_figure

        with replacing(output) as draft:
            draft.write_bytes(variant_figure(shown, suffix[1:]))
    else:
        from splicevar.report.terminal import terminal_view

        console(stderr=False).print(terminal_view(shown))
