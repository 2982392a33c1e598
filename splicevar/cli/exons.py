import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from splicevar.cli import options
from splicevar.core.files import writing
from splicevar.core.tables import write_rows

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice


@click.command()
@click.argument("genes", metavar="[GENE]...", nargs=-1)
@click.option("--bed", type=options.INPUT, help="Classify these exons.")
@click.option(
    "--sequence", help="An exon in upper case or [brackets] with 70 nt or more of each intron; - reads standard input."
)
@click.option("--introns", type=(int, int), metavar="BEFORE AFTER", help="With --sequence, the introns' whole lengths.")
@options.text_output
@options.reference
@options.weights
@options.threads
@options.always_quiet
def exons(
    genes: tuple[str, ...],
    bed: Path | None,
    sequence: str | None,
    introns: tuple[int, int] | None,
    output: Path | None,
    choice: "ReferenceChoice",
    weights: Path | None,
    threads: int,
) -> None:
    """Classify internal exons as constitutive, cassette, alt3 or alt5, as a TSV. By default, all of a reference.

    \b
    Examples:
      splicevar exons BRCA1 BRCA2
      splicevar exons --bed exons.bed -o classes.tsv
      splicevar exons --sequence - --introns 1200 860 < exon.fa
    """
    from splicevar.exons import table as exon_table
    from splicevar.exons.model import ExonModel
    from splicevar.models.folder import EXONS_FILE, WeightsFolder
    from splicevar.models.weights import Weights

    if sum(map(bool, (genes, bed, sequence))) > 1:
        raise click.UsageError("give only one of: genes, --bed, --sequence")
    if (sequence is None) != (introns is None):
        raise click.UsageError("--sequence and --introns go together")
    options.protect([output], [bed, choice.fasta, choice.gtf])
    model = ExonModel(Weights.load(WeightsFolder.at(weights).path / EXONS_FILE))
    if sequence is not None and introns:
        text = (
            sys.stdin.buffer.read(exon_table.LONGEST_PASTE + 4).decode("utf-8-sig", "replace")
            if sequence == "-"
            else sequence
        )
        columns, rows = (
            exon_table.CLASS_COLUMNS,
            iter(exon_table.class_rows(exon_table.pasted_exon(text, *introns), model)),
        )
    else:
        reference, names = choice.open(), [name for word in genes for name in word.split(",") if name]
        chosen = exon_table.exons_of_bed(reference, bed) if bed else exon_table.exons_of_genes(reference, names)
        columns = exon_table.PLACE_COLUMNS + exon_table.CLASS_COLUMNS
        rows = exon_table.exon_rows(chosen, reference, model, threads)
    with writing(output) as file:
        write_rows(file, chain([columns], rows))
