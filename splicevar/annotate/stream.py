"""The one record loop: read a chunk of records, assess its alleles, and hand both on, in order."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from splicevar import __version__
from splicevar.annotate.columns import FIELDS
from splicevar.annotate.info import info_values
from splicevar.annotate.summary import Summary
from splicevar.core.arrays import Array
from splicevar.core.errors import GenomeError
from splicevar.core.parallel import map_in_order
from splicevar.genome.reference import disagreement
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.scorer import Scorer
from splicevar.variants.alleles import Alleles
from splicevar.vcf import bcf
from splicevar.vcf.header import Header
from splicevar.vcf.reader import Source
from splicevar.vcf.records import Chunk, Records
from splicevar.vcf.text import TextRecords
from splicevar.vcf.writer import Output

Product = TypeVar("Product")
_NOTHING = np.empty(0, np.uint8)


def each_chunk(
    source: Source,
    scorer: Scorer,
    use: Callable[[Records, Assessment], Product],
    summary: Summary,
    threads: int = 1,
    parse: Callable[[Chunk], Records] | None = None,
) -> Iterator[Product]:
    """What `use` makes of each chunk, on the thread that assessed it. The chunk is first counted in `summary`."""
    contigs, records_of = scorer.reference.genome.contigs, parse or parser(source)
    if reason := disagreement(contigs, source.header.contigs):
        raise GenomeError(reason)

    def process(chunk: Chunk) -> tuple[Product, Summary]:
        records = records_of(chunk)
        assessment = scorer.assess(Alleles.of(records, contigs))
        return use(records, assessment), Summary.of(records, assessment)

    def products() -> Iterator[Product]:
        # While one chunk waits for the GPU, another is read, cut into windows or written.
        for product, counts in map_in_order(process, source.chunks, threads + scorer.models.sites.on_gpu):
            summary.add(counts)
            yield product

    return products()


def annotate(
    source: Source,
    output: Output,
    scorer: Scorer,
    threads: int = 1,
    command: str = "",
    progress: Callable[[], object] = lambda: None,
) -> Summary:
    """Between formats, the fields are added on the text side, where their digits are ours to choose."""
    to_text, to_bcf = source.is_bcf and not output.is_bcf, output.is_bcf and not source.is_bcf
    header = _convert(source.header, _NOTHING, False)[0] if to_text else source.header
    annotated = header.annotated(FIELDS, provenance(scorer, command), source.is_bcf and output.is_bcf)
    written = _convert(annotated, _NOTHING, True)[0] if to_bcf else annotated

    def as_text(chunk: Chunk) -> Records:
        return TextRecords(Chunk(_convert(source.header, chunk.data, False)[1], chunk.first), header)

    def encoded(records: Records, assessment: Assessment) -> bytes | memoryview:
        data = records.with_fields(info_values(records, assessment, scorer.reference))
        return output.encode((_convert(annotated, data, True)[1] if to_bcf else data).data)

    summary = Summary()
    pieces = each_chunk(source, scorer, encoded, summary, threads, as_text if to_text else None)
    with output.open() as stream:
        stream.write(output.encode(memoryview(bcf.header_bytes(written) if output.is_bcf else bytes(written))))
        for piece in pieces:
            stream.write(piece)
            progress()
    return summary


def provenance(scorer: Scorer, command: str) -> dict[str, str]:
    return {
        "Version": __version__,
        "Weights": scorer.models.digest,
        "Window": str(scorer.models.sites.half),
        "Reference": f"{scorer.reference.fasta_name},{scorer.reference.gtf_name}",
    } | ({"Command": command} if command else {})


def parser(source: Source) -> Callable[[Chunk], Records]:
    header = source.header
    if not source.is_bcf:
        return partial(TextRecords, header=header)
    numbers = header.annotated(FIELDS, {}, True).key_numbers
    return partial(bcf.BcfRecords, header=header, ours={field.id: numbers[field.id] for field in FIELDS})


def _convert(header: Header, records: Array, to_bcf: bool) -> tuple[Header, Array]:
    from splicevar.vcf.htslib import convert

    return convert(header, records, to_bcf)
