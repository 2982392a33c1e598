import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from splicevar.cli import options
from splicevar.cli.display import show_metrics

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice

output = click.option("-o", "--output", type=options.FOLDER, default="splicevar-weights", help="The weights folder.")
held_out = click.option(
    "--held-out",
    metavar="CONTIGS",
    callback=options.comma_list,
    help="Contigs to test on and not train on, or 'none'.  [default: chr20, or about 3% of the sites]",
)
folds = click.option(
    "--folds", type=click.IntRange(2), help="Cross-validate by contig instead; no weights are written."
)
examples = click.option(
    "--examples",
    type=click.IntRange(1),
    help="Windows to train on.  [default: 6,000,000 for sites, 320,000 for context, or 30 epochs if fewer]",
)
exon_labels = click.option(
    "--exon-labels", type=options.INPUT, help="A HEXEvent table.  [default: classes from the isoforms]"
)
rna_sites = click.option(
    "--rna-sites", type=options.INPUT, help="Unannotated sites seen in RNA-seq, as weak labels for the context model."
)
epochs = click.option(
    "--epochs", type=click.IntRange(1), default=40, help="Of the exon model, at most; it stops early."
)


def _choose_device(_: click.Context, __: click.Parameter, device: str) -> None:
    if device == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    elif device == "gpu":
        from splicevar.models.backend import require_gpu

        require_gpu()


device = click.option(
    "--device",
    type=click.Choice(options.DEVICES),
    default="auto",
    expose_value=False,
    callback=_choose_device,
    help="'auto' takes a GPU if there is one.",
)
common = options.together(options.reference, output, options.seed, device, options.threads, options.quiet)


@click.group(invoke_without_command=True, subcommand_metavar="[sites|context|exons|score ...]")
@common
@rna_sites
@exon_labels
@click.option(
    "--variants", type=options.INPUT, multiple=True, help="A labelled VCF to refit the score on; may be repeated."
)
@options.label
@options.harmless
@examples
@epochs
@held_out
@click.pass_context
def train(context: click.Context, /, choice: "ReferenceChoice", threads: int, **settings: Any) -> None:
    """Build a complete weights folder from a reference. Run it again to resume.

    \b
    Example:
      splicevar train -f genome.fa -g genes.gtf -o my-weights --threads 8
      splicevar annotate --weights my-weights ...
    """
    if context.invoked_subcommand:
        if any(
            context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE
            for name in [*context.params, "device"]
        ):
            raise click.UsageError(f"put the options after '{context.invoked_subcommand}'")
        return
    from splicevar.training.everything import train_everything

    for title, metrics in train_everything(choice, options.command_line(), **settings):
        show_metrics(title, metrics)


@train.command()
@common
@click.option("--window", type=click.IntRange(20, 199), default=199, help="Bases on each side of the junction.")
@click.option(
    "--model",
    type=click.Choice(["CNN_4", "CNN_3", "CNN_LSTM", "SVM", "RF"], case_sensitive=False),
    default="CNN_4",
    help="SVM and RF are measured but not stored.",
)
@examples
@click.option("--ratio", type=click.FloatRange(0.1, 100), default=3, help="Negatives per real site.")
@click.option(
    "--negatives",
    type=click.Choice(["hard", "plain"]),
    default="hard",
    help="'plain' is the paper's: blind to a broken GT or AG.",
)
@click.option(
    "--optimizer", type=click.Choice(["adam", "paper"]), default="adam", help="'paper' is SGD with its schedule."
)
@click.option(
    "--rank", type=click.IntRange(0, 512), default=32, help="Of CNN_4's dense kernel; 0 trains it as published."
)
@held_out
@folds
@click.option(
    "--test-sites", type=click.IntRange(1), help="With --folds, test on at most this many sites of each kind."
)
def sites(
    choice: "ReferenceChoice",
    output: Path,
    held_out: tuple[str, ...] | None,
    folds: int | None,
    test_sites: int | None,
    threads: int,
    quiet: bool,
    **recipe: Any,
) -> None:
    """Train the donor and acceptor models of one window. Run it again to resume.

    \b
    Example:
      splicevar train sites -f genome.fa -g genes.gtf --window 20 -o my-weights
    """
    from splicevar.training.sites.train import SiteRecipe, cross_validate_sites, train_sites

    if folds:
        metrics = cross_validate_sites(choice.open(), SiteRecipe(**recipe), folds, test_sites, quiet)
    else:
        metrics = train_sites(choice.open(), SiteRecipe(**recipe), held_out, output, options.command_line(), quiet)
    show_metrics(f"{recipe['model']} ±{recipe['window']}", metrics)


@train.command()
@common
@rna_sites
@examples
@click.option(
    "--teachers",
    type=click.IntRange(0, 20),
    help="Networks to train first, whose mean it learns.  [default: 3, or 0 under 100,000 windows]",
)
@held_out
def context(
    choice: "ReferenceChoice",
    rna_sites: Path | None,
    output: Path,
    held_out: tuple[str, ...] | None,
    threads: int,
    quiet: bool,
    **recipe: Any,
) -> None:
    """Train the context model, which finds new sites and pseudoexons. Run it again to resume.

    \b
    Example:
      splicevar train context -f genome.fa -g genes.gtf -o my-weights
    """
    from splicevar.training.context.train import ContextRecipe, train_context

    command = options.command_line()
    show_metrics(
        "context", train_context(choice.open(), rna_sites, ContextRecipe(**recipe), held_out, output, command, quiet)
    )


@train.command()
@common
@exon_labels
@click.option(
    "--model",
    type=click.Choice(["DSC", "CON-ES", "CON-ALT3", "CON-ALT5"], case_sensitive=False),
    default="DSC",
    help="Four classes, or constitutive against one other.",
)
@click.option("--lengths", type=click.Choice(["log", "raw", "none"]), default="log", help="'raw' is the paper's.")
@click.option("--strengths/--no-strengths", default=True, help="Whether it gets site strengths; the paper's does not.")
@click.option("--examples", type=click.IntRange(10), help="Train on at most this many exons of each class.")
@click.option("--sequence/--no-sequence", default=True, help="Whether the model sees the sequence.")
@epochs
@held_out
@folds
def exons(
    choice: "ReferenceChoice",
    exon_labels: Path | None,
    output: Path,
    held_out: tuple[str, ...] | None,
    folds: int | None,
    threads: int,
    quiet: bool,
    **recipe: Any,
) -> None:
    """Train the exon classifier.

    \b
    Example:
      splicevar train exons -f genome.fa -g genes.gtf --exon-labels hexevent.tsv -o my-weights
    """
    from splicevar.training.exons.train import ExonRecipe, cross_validate_exons, train_exons

    if folds:
        metrics = cross_validate_exons(choice.open(), exon_labels, ExonRecipe(**recipe), folds, output, quiet)
    else:
        metrics = train_exons(
            choice.open(), exon_labels, ExonRecipe(**recipe), held_out, output, options.command_line(), quiet
        )
    show_metrics(recipe["model"], metrics)


@train.command()
@click.argument("vcfs", metavar="VCF...", nargs=-1, required=True, type=options.INPUT)
@options.reference
@output
@options.label
@options.harmless
@options.window
@options.threads
@options.always_quiet
def score(
    vcfs: tuple[Path, ...],
    choice: "ReferenceChoice",
    output: Path,
    label: str | None,
    harmless: Path | None,
    window: int,
    threads: int,
) -> None:
    """Fit SPLICEVAR_SCORE to labelled variants, for the site models in the weights folder or else the shipped ones.

    \b
    Example:
      splicevar train score assay.vcf.gz clinical.vcf.gz -o my-weights
    """
    from splicevar.evaluation.labelled import read_sets
    from splicevar.training.score.train import train_score

    reference, sets = read_sets(vcfs, choice, label, harmless=harmless)
    show_metrics(f"score ±{window}", train_score(reference, sets, output, window, options.command_line()))
