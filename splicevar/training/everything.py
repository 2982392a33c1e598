"""A complete weights folder."""

from collections.abc import Iterator
from pathlib import Path

from splicevar.core.errors import ModelError
from splicevar.evaluation.labelled import read_sets
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.models.folder import WeightsFolder, score_file
from splicevar.scoring.models import WINDOWS
from splicevar.training.context.train import ContextRecipe, train_context
from splicevar.training.exons.data import labelled_exons
from splicevar.training.exons.train import ExonRecipe, train_exons
from splicevar.training.score.train import train_score
from splicevar.training.sites.train import SiteRecipe, train_sites


def train_everything(
    choice: ReferenceChoice,
    command: str,
    *,
    output: Path,
    rna_sites: Path | None,
    exon_labels: Path | None,
    variants: tuple[Path, ...],
    label: str | None,
    harmless: Path | None,
    held_out: tuple[str, ...] | None,
    examples: int | None,
    epochs: int,
    seed: int,
    quiet: bool,
) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield each model's name and metrics as it is finished. Without `variants` the score keeps its shipped form."""
    if harmless and not variants:
        raise ModelError("--harmless is for refitting the score, which needs labelled --variants too")
    reference, sets = read_sets(variants, choice, label, harmless=harmless) if variants else (choice.open(), [])
    labelled_exons(reference, exon_labels)  # A bad table fails now, not after the long part.
    context = ContextRecipe(examples, seed)
    yield "context", train_context(reference, rna_sites, context, held_out, output, command, quiet)
    for window in WINDOWS:
        recipe = SiteRecipe(window, examples=examples, seed=seed)
        yield f"sites ±{window}", train_sites(reference, recipe, held_out, output, command, quiet)
    yield (
        "exons",
        train_exons(reference, exon_labels, ExonRecipe(epochs=epochs, seed=seed), held_out, output, command, quiet),
    )
    for window in WINDOWS:
        if sets:
            yield f"score ±{window}", train_score(reference, sets, output, window, command)
        else:
            WeightsFolder(output).adopt(score_file(window))
