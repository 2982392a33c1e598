from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from splicevar.cli import options
from splicevar.cli.display import show_table
from splicevar.core.files import writing

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice


@click.command()
@click.option("--model", default="exons", help="A file of the weights folder, such as exons or sites-20.")
@click.option("--logos", type=options.OUTPUT, help="Also draw sequence logos, to a .png, .svg or .pdf file.")
@options.text_output
@options.reference
@options.weights
@options.threads
@options.quiet
def motifs(
    model: str,
    logos: Path | None,
    output: Path | None,
    choice: "ReferenceChoice",
    weights: Path | None,
    threads: int,
    quiet: bool,
) -> None:
    """Export what a model's first layer detects, in MEME format for TOMTOM.

    \b
    Example:
      splicevar motifs -o dsc.meme --logos dsc.png
    """
    from splicevar.evaluation.motifs import learned_motifs, meme_text
    from splicevar.models.folder import WeightsFolder
    from splicevar.models.weights import Weights

    options.protect([output], [choice.fasta, choice.gtf, logos])
    path = WeightsFolder.at(weights).path / f"{model.removesuffix('.safetensors')}.safetensors"
    if not path.exists():
        names = ", ".join(sorted(each.stem for each in path.parent.glob("*.safetensors")))
        raise click.BadParameter(f"the weights folder has: {names}", param_hint="--model")
    found = learned_motifs(Weights.load(path), choice.open())
    if logos:
        from splicevar.report.charts import logo_figure
        from splicevar.report.style import format_of, save

        save(logo_figure(found, format_of(logos)), logos)
    with writing(output) as file:
        file.write(meme_text(found))
    if not quiet:
        show_table(f"{len(found)} motifs", sorted(Counter(motif.likeness or "other" for motif in found).items()))
