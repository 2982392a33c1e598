import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from splicevar.cli import options
from splicevar.cli.display import show_metrics, show_table
from splicevar.core.files import writing

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.scoring.models import Models


@click.command()
@click.argument("vcfs", metavar="[VCF]...", nargs=-1, type=options.INPUT)
@options.label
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
      splicevar evaluate --sites --contigs chr20
    """
    from splicevar.evaluation.labelled import read_sets
    from splicevar.scoring.scorer import Scorer
    from splicevar.training.sites.metrics import measure_contigs

    if sites == bool(vcfs) or (sites and not contigs):
        raise click.UsageError("give labelled VCFs, or --sites with --contigs")
    options.protect([json_path, settings["plot"]], [*vcfs, choice.fasta, choice.gtf])
    report: dict[str, Any]
    if sites:
        report = measure_contigs(models.sites, choice.open(), contigs)
        show_metrics(f"±{models.sites.half} site models", report)
    else:
        reference, sets = read_sets(vcfs, choice, label, compare or ())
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
    from splicevar.evaluation.accuracy import evaluate_sets
    from splicevar.training.folds import held_out_contigs
    from splicevar.training.score import examples

    if plot:  # A missing extra or a bad name fails before the long part.
        from splicevar.report.charts import precision_recall_figure
        from splicevar.report.style import format_of, save

        format_of(plot)
    reference, assessed = scorer.reference, [each.assessed(scorer) for each in sets]
    wanted = [reference.genome.contigs.find(name) for name in held_out_contigs(reference, contigs)] if contigs else None
    if out_of_fold:
        scores = examples.out_of_fold(assessed, scorer.models.sites.half)
    else:
        scores = [each.assessment.score for each in assessed]
    report, rankings = evaluate_sets(reference, assessed, scores, wanted, resamples, seed)
    for name, figures in report.items():
        _show(name, figures)
    if plot:
        save(precision_recall_figure(rankings, format_of(plot)), plot)
    return report


def _show(name: str, figures: dict[str, Any]) -> None:

    def with_interval(found: dict[str, Any], metric: str) -> str:
        return "{:.3f} ({:.3f}-{:.3f})".format(found[metric], *found[f"{metric}_interval"])

    rows = []
    for stratum, part in figures["strata"].items():
        lead = [stratum, f"{part['positives']:,} / {part['variants']:,}"]
        for tool, found in part["scores"].items():
            rows.append(
                [*lead, tool, with_interval(found, "ap"), with_interval(found, "auroc"), f"{found['coverage']:.0%}"]
            )
            lead = ["", ""]
        if part["variants"] and not part["scores"]:
            rows.append([*lead, "one class only"])
    title = (
        f"{name} ({figures['unlabelled']:,} alleles without a usable label left out)" if figures["unlabelled"] else name
    )
    show_table(title, rows, ("variants", "positive", "score", "average precision", "AUROC", "scored"), stderr=False)
    columns = ("threshold", "sensitivity", "specificity", "lr_positive", "lr_negative")
    rows = [
        ["undefined" if row[column] is None else f"{row[column]:.3f}" for column in columns]
        for row in figures["thresholds"]
    ]
    show_table("splicevar at or above", rows, columns, stderr=False)
