"""The one record loop: read a chunk of records, assess its alleles, and hand both on, in order."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from threading import Semaphore
from typing import TypeVar

import numpy as np

from splicevar import __version__
from splicevar.annotate.columns import FIELDS
from splicevar.annotate.info import info_values
from splicevar.annotate.phasing import PHASED, Carried, Part, phased_values, with_neighbours
from splicevar.annotate.spliceai import SPLICEAI, is_ours, refuse_real_field, spliceai_values
from splicevar.annotate.summary import Summary
from splicevar.core.arrays import Array
from splicevar.core.errors import GenomeError, VcfError
from splicevar.core.parallel import map_in_order
from splicevar.core.texts import Texts
from splicevar.genome.reference import disagreement
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.scorer import Scorer
from splicevar.variants.alleles import Alleles
from splicevar.vcf import bcf
from splicevar.vcf.fields import Field, Values
from splicevar.vcf.header import Header
from splicevar.vcf.reader import Source
from splicevar.vcf.records import Chunk, Records
from splicevar.vcf.text import TextRecords
from splicevar.vcf.writer import Output

Product = TypeVar("Product")
_NOTHING = np.empty(0, np.uint8)


@dataclass(frozen=True)
class Extras:
    """The fields that are written only when asked for."""

    spliceai: bool = False
    phased: bool = False

    def fields(self, header: Header) -> tuple[tuple[Field, ...], tuple[Field, ...]]:
        """All that are written, and those of an earlier run that go."""
        if self.spliceai:
            refuse_real_field(header)
        if self.phased and not header.samples:
            raise VcfError("--phased reads genotypes, and the input has no samples")
        asked = {SPLICEAI: (self.spliceai, is_ours(header)), PHASED: (self.phased, PHASED.id in header.key_numbers)}
        written = tuple(field for field, (now, _) in asked.items() if now)
        return FIELDS + written, tuple(field for field, (now, before) in asked.items() if before and not now)


def each_chunk(
    source: Source,
    scorer: Scorer,
    use: Callable[[Records, Assessment], Product],
    summary: Summary,
    threads: int = 1,
    parse: Callable[[Chunk], Records] | None = None,
    cores: AbstractContextManager[object] = nullcontext(),  # noqa: B008
) -> Iterator[Product]:
    """What `use` makes of each chunk, on the thread that assessed it. The chunk is first counted in `summary`.

    A later stage with threads of its own shares `cores` with these.
    """
    contigs, records_of = scorer.reference.genome.contigs, parse or parser(source)
    if reason := disagreement(contigs, source.header.contigs):
        raise GenomeError(reason)

    summary.notes += scorer.models.warnings

    def process(chunk: Chunk) -> tuple[Product, Summary]:
        with cores:
            records = records_of(chunk)
            assessment = scorer.assess(Alleles.of(records, contigs))
            return use(records, assessment), Summary.of(records, assessment)

    def products() -> Iterator[Product]:
        # While one chunk waits for the GPU, another is read, cut into windows or written.
        for product, counts in map_in_order(process, source.chunks, threads + scorer.models.sites.on_gpu):
            summary.add(counts)
            yield product
        summary.finish()

    return products()


def annotate(
    source: Source,
    output: Output,
    scorer: Scorer,
    threads: int = 1,
    command: str = "",
    progress: Callable[[], object] = lambda: None,
    extras: Extras = Extras(),
) -> Summary:
    """Between formats, the fields are added on the text side, where their digits are ours to choose."""
    to_text, to_bcf = source.is_bcf and not output.is_bcf, output.is_bcf and not source.is_bcf
    header = _convert(source.header, _NOTHING, False)[0] if to_text else source.header
    fields, dropped = extras.fields(header)
    annotated = header.annotated(fields, provenance(scorer, command), source.is_bcf and output.is_bcf, dropped)
    written = _convert(annotated, _NOTHING, True)[0] if to_bcf else annotated
    as_they_are, reference = parser(source, fields + dropped), scorer.reference

    def parse(chunk: Chunk) -> Records:
        if extras.spliceai:
            refuse_real_field(header, chunk)
        if to_text:
            return TextRecords(Chunk(_convert(source.header, chunk.data, False)[1], chunk.first), header)
        return as_they_are(chunk)

    def values_of(records: Records, assessment: Assessment) -> list[Values]:
        found = info_values(records, assessment, reference)
        found += [spliceai_values(records, assessment, reference)] if extras.spliceai else []
        return found + [Values(field, Texts.of([]), np.zeros(len(records), np.int64)) for field in dropped]

    def encoded(records: Records, values: list[Values]) -> bytes | memoryview:
        data = records.with_fields(values)
        return output.encode((_convert(annotated, data, True)[1] if to_bcf else data).data)

    summary, cores = Summary(), Semaphore(threads + scorer.models.sites.on_gpu)
    if extras.phased:

        def part(records: Records, assessment: Assessment) -> Part[list[Values]]:
            return Part(
                records, Carried.of(records, assessment, reference.genome.contigs), values_of(records, assessment)
            )

        def joined(job: tuple[Part[list[Values]], list[Carried]]) -> bytes | memoryview:
            with cores:
                return encoded(job[0].records, [*job[0].payload, phased_values(*job, header.samples, scorer)])

        parts = each_chunk(source, scorer, part, summary, threads, parse, cores)
        pieces = map_in_order(joined, with_neighbours(parts, reference.genome.contigs), threads)
    else:
        pieces = each_chunk(
            source, scorer, lambda *chunk: encoded(chunk[0], values_of(*chunk)), summary, threads, parse
        )
    with output.open() as stream:
        stream.write(output.encode(memoryview(bcf.header_bytes(written) if output.is_bcf else bytes(written))))
        for piece in pieces:
            stream.write(piece)
            progress()
    summary.notes += source.warnings
    return summary


def provenance(scorer: Scorer, command: str) -> dict[str, str]:
    return {
        "Version": __version__,
        "Weights": scorer.models.digest,
        "Window": str(scorer.models.sites.half),
        "Reference": f"{scorer.reference.fasta_name},{scorer.reference.gtf_name}",
    } | ({"Command": command} if command else {})


def parser(source: Source, ours: tuple[Field, ...] = ()) -> Callable[[Chunk], Records]:
    """`ours` are the fields that will be set."""
    header = source.header
    if not source.is_bcf:
        return partial(TextRecords, header=header)
    numbers = header.annotated(ours, {}, True).key_numbers
    return partial(bcf.BcfRecords, header=header, ours={field.id: numbers[field.id] for field in ours})


def _convert(header: Header, records: Array, to_bcf: bool) -> tuple[Header, Array]:
    from splicevar.vcf.htslib import convert

    return convert(header, records, to_bcf)
