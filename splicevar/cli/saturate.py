from typing import TYPE_CHECKING, Any

import click

from splicevar.cli import options, streaming
from splicevar.cli.display import warn

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.scoring.models import Models


@click.command()
@click.argument("targets", metavar="GENE|REGION...", nargs=-1, required=True)
@streaming.vcf_output
@options.scoring
@options.threads
@options.quiet
def saturate(
    targets: tuple[str, ...], choice: "ReferenceChoice", models: "Models", threads: int, quiet: bool, **output: Any
) -> None:
    """Score every possible SNV of genes or regions, as a sorted VCF.

    \b
    Example:
      splicevar saturate BRCA1 chr20:1000-2000 -o table.vcf.gz -W
    """
    from splicevar.annotate.saturation import saturation_source
    from splicevar.annotate.stream import annotate
    from splicevar.scoring.scorer import Scorer

    target = streaming.chosen_output(**output)
    options.protect([target.path], [choice.fasta, choice.gtf])
    scorer = Scorer(choice.open(), models)
    source = saturation_source(scorer.reference, list(targets))
    with streaming.progress_bar(source, quiet, "nt") as progress:
        summary = annotate(source, target, scorer, threads, options.command_line(), progress)
    if not summary.counts["records"]:
        warn("the reference has only N there")
    streaming.show_summary(summary, quiet)
