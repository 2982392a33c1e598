import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from splicevar.cli import options
from splicevar.cli.display import show_metrics
from splicevar.core.errors import VcfError
from splicevar.core.files import writing

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.scoring.models import Models


@click.command()
@click.argument("vcfs", metavar="[VCF]...", nargs=-1, type=options.INPUT)
@options.label
@options.harmless
@click.option(
    "--compare",
    metavar="FIELDS",
    callback=options.comma_list,
    help="INFO fields with other tools' scores; * matches anything.",
)
@click.option("--contigs", metavar="LIST", callback=options.comma_list, help="Report on these contigs only.")
@click.option(
    "--out-of-fold", is_flag=True, help="Refit the score on the VCFs, scoring each chromosome without its own variants."
)
@click.option(
    "--sites", is_flag=True, help="Measure the site models on the annotation of --contigs, in place of variants."
)
@click.option("--resamples", type=click.IntRange(1, 100_000), default=1000, help="For the 95% intervals.")
@click.option("--json", "json_path", type=options.OUTPUT, help="Also write the figures here.")
@click.option("--plot", type=options.OUTPUT, help="Draw precision against recall, to a .png, .svg or .pdf file.")
@options.scoring
@options.seed
@options.threads
@options.always_quiet
def evaluate(
    vcfs: tuple[Path, ...],
    label: str | None,
    harmless: Path | None,
    compare: tuple[str, ...] | None,
    contigs: tuple[str, ...] | None,
    sites: bool,
    json_path: Path | None,
    choice: "ReferenceChoice",
    models: "Models",
    threads: int,
    **settings: Any,
) -> None:
    """Measure the score on labelled variants, beside other tools' scores.

    \b
    Examples:
      splicevar evaluate assay.vcf.gz --compare 'PEER_*' --plot curves.png
      splicevar evaluate clinical.vcf.gz --harmless common.vcf.gz
      splicevar evaluate --sites --contigs chr20
    """
    from splicevar.evaluation.labelled import read_sets
    from splicevar.scoring.scorer import Scorer
    from splicevar.training.sites.metrics import measure_contigs

    if sites == bool(vcfs) or (sites and not contigs):
        raise click.UsageError("give labelled VCFs, or --sites with --contigs")
    options.protect([json_path, settings["plot"]], [*vcfs, harmless, choice.fasta, choice.gtf])
    report: dict[str, Any]
    if sites:
        report = measure_contigs(models.sites, choice.open(), contigs)
        show_metrics(f"±{models.sites.half} site models", report)
    else:
        reference, sets = read_sets(vcfs, choice, label, compare or (), harmless)
        report = _variants(Scorer(reference, models), sets, contigs, **settings)
    if json_path:
        with writing(json_path) as file:
            file.write(json.dumps(report, indent=1) + "\n")


def _variants(
    scorer: Any,
    sets: list[Any],
    contigs: tuple[str, ...] | None,
    out_of_fold: bool,
    plot: Path | None,
    resamples: int,
    seed: int,
) -> dict[str, Any]:
    from splicevar.cli.evaluation_tables import show_figures
    from splicevar.evaluation.accuracy import Views, evaluate_sets
    from splicevar.training.folds import held_out_contigs
    from splicevar.training.score import examples
    from splicevar.training.score.knots import shape_for

    if plot:  # A missing extra or a bad name fails before the long part.
        from splicevar.report.charts import precision_recall_figure
        from splicevar.report.style import format_of, save

        format_of(plot)
    reference, assessed = scorer.reference, [each.assessed(scorer) for each in sets]
    wanted = [reference.genome.contigs.find(name) for name in held_out_contigs(reference, contigs)] if contigs else None
    if out_of_fold:
        views = examples.out_of_fold(assessed, shape_for(scorer.models), reference.annotation)
    else:
        views = [Views.of(each.assessment) for each in assessed]
    report, rankings = evaluate_sets(reference, assessed, views, wanted, resamples, seed)
    for name, figures in report.items():
        show_figures(name, figures)
    if plot:
        if not rankings:
            raise VcfError("a plot needs a set with both positives and negatives")
        save(precision_recall_figure(rankings, format_of(plot)), plot)
    return report
