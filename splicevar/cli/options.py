"""Options that several commands share, each declared once."""

import functools
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from splicevar.cli.display import warn
from splicevar.core.errors import SplicevarError
from splicevar.genome.transcript_lists import transcript_list

Command = Callable[..., Any]
DEVICES = ["auto", "cpu", "gpu"]
INPUT = click.Path(exists=False, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def command_line() -> str:
    """As typed, for the record."""
    return shlex.join(click.get_current_context().find_root().obj)


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def comma_list(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...] | None:
    return tuple(text.replace(",", " ").split()) if text else None


def dash(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """`-` is standard input or output."""
    return None if str(path) == "-" else path


def protect(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    if both := {path.resolve() for path in outputs if path} & {path.resolve() for path in inputs if path}:
        raise click.UsageError(f"writing {both.pop()} would destroy what it holds; choose another name")


def _limit_threads(_: click.Context, __: click.Parameter, count: int) -> int:
    """Libraries size their pools when imported, which is after this. BLAS gets one: our own threads call it."""
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")
    for name in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"):
        os.environ[name] = str(count)
    return count


def _transcripts(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    try:
        return None if text is None else transcript_list(text)
    except SplicevarError as error:
        raise click.BadParameter(str(error)) from error


fasta = click.option("-f", "--fasta", type=INPUT, help="Genome sequence.")
gtf = click.option("-g", "--gtf", type=INPUT, help="Genes, as GTF or GFF3.")
text_output = click.option("-o", "--output", type=OUTPUT, callback=dash, help="[default: standard output]")
label = click.option(
    "--label", metavar="FIELD", help="The INFO field with 1 and 0, or ClinVar's terms.  [default: LABEL, or CLNSIG]"
)
harmless = click.option(
    "--harmless", metavar="VCF", type=INPUT, help="Variants to presume harmless, such as common ones of a population."
)
quiet = click.option("-q", "--quiet", is_flag=True, help="No progress bar or summary.")
always_quiet = click.option("-q", "--quiet", is_flag=True, expose_value=False, hidden=True)
"""So that scripts can pass -q to every command."""
threads = click.option(
    "--threads", type=click.IntRange(1, 512), default=1, callback=_limit_threads, is_eager=True, help="CPUs to use."
)
weights = click.option(
    "--weights", type=FOLDER, help="A folder from 'splicevar train'.  [default: the shipped weights]"
)
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For every random choice.")
window = click.option(
    "--window", type=click.Choice([20, 199]), default=199, help="Bases read on each side of a junction."
)
device = click.option("--device", type=click.Choice(DEVICES), default="auto", help="Where site models run.")


def reference(command: Command) -> Command:
    """Passes `choice`, a `ReferenceChoice`."""

    @fasta
    @gtf
    @click.option(
        "--reference", metavar="NAME", help="A reference from 'splicevar index'.  [default: the one that fits]"
    )
    @click.option(
        "--transcripts",
        metavar="LIST",
        callback=_transcripts,
        help="Use only these: 'canonical' (or 'mane'), or IDs and gene names, with commas or in a file.",
    )
    @functools.wraps(command)
    def choosing(
        fasta: Path | None, gtf: Path | None, reference: str | None, transcripts: list[str] | None, **rest: Any
    ) -> Any:
        from splicevar.genome.store.registry import ReferenceChoice

        if bool(fasta) != bool(gtf) or (fasta and reference):
            raise click.UsageError("give -f and -g together, or --reference, or neither")
        return command(choice=ReferenceChoice(fasta, gtf, reference, transcripts), **rest)

    return choosing


def scoring(command: Command) -> Command:
    """Passes `choice`, and `models`, a `Models`."""

    @reference
    @together(weights, window, device)
    @functools.wraps(command)
    def loading(weights: Path | None, window: int, device: str, **rest: Any) -> Any:
        from splicevar.scoring.models import Models

        models = Models.load(weights, window, device)
        for warning in models.warnings:
            warn(warning)
        return command(models=models, **rest)

    return loading
