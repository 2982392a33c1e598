from pathlib import Path

import click

from splicevar.cli import options
from splicevar.cli.display import show_table


@click.command()
@click.argument(
    "assembly", required=False, type=click.Choice(["GRCh38", "GRCh37"], case_sensitive=False), metavar="[GRCh38|GRCh37]"
)
@options.fasta
@options.gtf
@click.option("--name", help="What to call it.  [default: the assembly, or the FASTA's name]")
@click.option("--list", "listing", is_flag=True, help="Show the registered references.")
@click.option("--remove", metavar="NAME", help="Delete a registered reference.")
@click.option("--mirror", metavar="URL", help="A copy of GENCODE's Gencode_human folder to download from.")
@options.weights
@options.threads
@options.quiet
def index(
    assembly: str | None,
    fasta: Path | None,
    gtf: Path | None,
    name: str | None,
    listing: bool,
    remove: str | None,
    mirror: str | None,
    weights: Path | None,
    threads: int,
    quiet: bool,
) -> None:
    """Prepare and register a reference, so that other commands need no -f and -g.

    \b
    Examples:
      splicevar index GRCh38
      splicevar index -f genome.fa.gz -g genes.gtf.gz --name mine
    """
    if bool(fasta) != bool(gtf) or sum(map(bool, (assembly, fasta, listing, remove))) != 1:
        raise click.UsageError("give one of: GRCh38 or GRCh37; -f with -g; --list; --remove NAME")
    from splicevar.genome.store import registry

    if remove:
        registry.remove(remove)
        return
    if listing:
        shown = registry.registered()
    elif fasta and gtf:
        from splicevar.genome.store.indexing import prepare

        shown = [prepare(fasta, gtf, registry.folder_for(name, fasta), quiet)]
    else:
        from splicevar.genome.store.download import download_and_prepare

        shown = [download_and_prepare(str(assembly), registry.folder_of(name or str(assembly)), mirror, quiet)]
    if not listing:
        from splicevar.annotate.preparing import precompute
        from splicevar.scoring.models import Models
        from splicevar.scoring.scorer import Scorer

        precompute(Scorer(shown[0].open(), Models.load(weights)), threads, quiet)
    if listing or not quiet:
        rows = [
            (
                each.folder.name,
                len(each.contigs.names),
                Path(each.fasta.path).name,
                Path(each.gtf.path).name,
                each.state(),
            )
            for each in shown
        ]
        title = f"References in {registry.references_folder()}"
        show_table(title, rows, ("name", "contigs", "FASTA", "genes", "state"), stderr=not listing)
