"""The stream: read a chunk of records, score its alleles, write it with the scores in INFO."""

from collections.abc import Callable
from functools import partial

import numpy as np

from splicevar import __version__
from splicevar.arrays import Array
from splicevar.errors import GenomeError
from splicevar.genome.reference import disagreement
from splicevar.info import alleles_of, info_values
from splicevar.parallel import map_in_order
from splicevar.scoring.scorer import Scorer
from splicevar.summary import Summary
from splicevar.vcf import bcf
from splicevar.vcf.header import Header
from splicevar.vcf.reader import Source
from splicevar.vcf.records import Chunk
from splicevar.vcf.text import TextRecords
from splicevar.vcf.writer import Output


def annotate(
    source: Source,
    output: Output,
    scorer: Scorer,
    threads: int = 1,
    command: str = "",
    progress: Callable[[], object] = lambda: None,
) -> Summary:
    """Between formats, the fields are added on the text side, where their digits are ours to choose."""
    if reason := disagreement(scorer.reference.genome.contigs, source.header.contigs):
        raise GenomeError(reason)
    total = Summary()
    nothing = np.empty(0, np.uint8)
    native_bcf = source.is_bcf and output.is_bcf
    to_text, to_bcf = source.is_bcf and not output.is_bcf, output.is_bcf and not source.is_bcf
    header = _convert(source.header, nothing, False)[0] if to_text else source.header
    annotated = header.annotated(provenance(scorer, command), native_bcf)
    written = _convert(annotated, nothing, True)[0] if to_bcf else annotated
    parse = partial(bcf.BcfRecords, output_header=annotated) if native_bcf else TextRecords

    def process(chunk: Chunk) -> tuple[bytes | memoryview, Summary]:
        if to_text:
            chunk = Chunk(_convert(source.header, chunk.data, False)[1], chunk.first)
        records = parse(chunk, header)
        scores = scorer.score(alleles_of(records, scorer.reference.genome.contigs))
        data = records.with_fields(info_values(records, scores, scorer.reference))
        if to_bcf:
            data = _convert(annotated, data, True)[1]
        return output.encode(data.data), Summary.of(records, scores)

    # While one chunk waits for the GPU, another is read, cut into windows or written.
    workers = threads + scorer.models.sites.on_gpu
    with output.open() as stream:
        stream.write(output.encode(memoryview(bcf.header_bytes(written) if output.is_bcf else bytes(written))))
        for data, summary in map_in_order(process, source.chunks, workers):
            total.add(summary)
            stream.write(data)
            progress()
    return total


def provenance(scorer: Scorer, command: str) -> dict[str, str]:
    return {
        "Version": __version__,
        "Weights": scorer.models.digest,
        "Window": str(scorer.models.sites.half),
        "Reference": f"{scorer.reference.fasta_name},{scorer.reference.gtf_name}",
    } | ({"Command": command} if command else {})


def _convert(header: Header, records: Array, to_bcf: bool) -> tuple[Header, Array]:
    from splicevar.vcf.htslib import convert

    return convert(header, records, to_bcf)
