import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from splicevar.cli import options, streaming
from splicevar.cli.display import warn
from splicevar.core.files import is_stream, writing

if TYPE_CHECKING:
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.scoring.models import Models

_OVERLAPS = {"0": "pos", "1": "record", "2": "variant"}


@click.command()
@click.argument("vcf", metavar="[IN]", required=False, type=options.INPUT, callback=options.dash)
@streaming.vcf_output
@click.option("-r", "--regions", metavar="LIST", help="Only these, such as chr1:100-200,chr2. Needs an indexed input.")
@click.option("-R", "--regions-file", type=options.INPUT, help="Only those in a BED file, or in 1-based columns.")
@click.option(
    "--regions-overlap",
    type=click.Choice(["pos", "record", "variant", "0", "1", "2"]),
    default="record",
    help="What must lie in a region, as in bcftools: POS, any of the record, or any changed base.",
)
@options.scoring
@click.option(
    "--phased", is_flag=True, help="Also score the nearby variants that a sample has in cis. Needs sorted input."
)
@click.option(
    "--spliceai-field", is_flag=True, help="Also write our scores as INFO/SpliceAI, for tools that read only that."
)
@click.option("--summary", type=options.OUTPUT, help="Write the run's counts here, as JSON.")
@options.threads
@options.quiet
def annotate(
    vcf: Path | None,
    regions: str | None,
    regions_file: Path | None,
    regions_overlap: str,
    choice: "ReferenceChoice",
    models: "Models",
    phased: bool,
    spliceai_field: bool,
    summary: Path | None,
    threads: int,
    quiet: bool,
    **output: Any,
) -> None:
    """Add splicing scores to the INFO of a VCF or BCF. Without IN, or with -, it reads standard input.

    \b
    Examples:
      splicevar annotate in.vcf.gz -o out.vcf.gz
      bcftools norm -m- -Ou in.bcf | splicevar annotate -Ou | bcftools view -i 'SPLICEVAR_SCORE>0.5'
    """
    from splicevar.annotate import stream
    from splicevar.genome.contigs import common_name
    from splicevar.scoring.scorer import Scorer
    from splicevar.vcf.reader import open_source
    from splicevar.vcf.regions import parse_regions, read_regions

    target = streaming.chosen_output(**output)
    if not vcf and sys.stdin and sys.stdin.isatty():
        raise click.UsageError("give a VCF or BCF, or pipe one in")
    if (regions or regions_file) and (not vcf or is_stream(vcf) or (regions and regions_file)):
        raise click.UsageError("give either -r or -R, and an indexed file, not a pipe")
    options.protect([summary], [vcf, target.path])
    options.protect(
        [summary, target.path], [regions_file, choice.fasta, choice.gtf, vcf if regions or regions_file else None]
    )

    with open_source(vcf) as source, writing(summary) if summary else nullcontext() as report:
        if vcf and (regions is not None or regions_file):
            from splicevar.vcf.selection import Selection, region_chunks

            def note(warning: str) -> None:
                warn(warning)
                source.warnings.append(warning)

            wanted = read_regions(regions_file) if regions_file else parse_regions(regions or "")
            selection = Selection(wanted, _OVERLAPS.get(regions_overlap, regions_overlap), common_name, note)
            source.chunks, source.size = region_chunks(vcf, source, selection), None
        scorer = Scorer(choice.open(source.header.contigs), models)
        with streaming.progress_bar(source, quiet) as progress:
            extras = stream.Extras(spliceai_field, phased)
            counts = stream.annotate(source, target, scorer, threads, options.command_line(), progress, extras)
        if report:
            report.write(
                json.dumps(counts.as_dict() | stream.provenance(scorer, options.command_line()), indent=1) + "\n"
            )
    streaming.show_summary(counts, quiet)
