"""Every possible SNV of some genes or regions, as a source of VCF records."""

from collections.abc import Iterator

import numpy as np

from splicevar.arrays import merge_intervals
from splicevar.errors import GenomeError
from splicevar.genome.reference import Reference
from splicevar.texts import Texts, beside
from splicevar.variants import every_snv
from splicevar.vcf.header import Header
from splicevar.vcf.reader import ALLELES_PER_CHUNK, Source
from splicevar.vcf.records import Chunk
from splicevar.vcf.regions import parse_regions


def saturation_source(reference: Reference, targets: list[str]) -> Source:
    """Sorted, with one record per SNV, under the FASTA's contig names. Progress counts bases."""
    contigs = reference.genome.contigs
    spans = np.array([span for target in targets for span in _spans(reference, target)])
    starts, ends = merge_intervals(spans[:, 0], spans[:, 1])
    lines = [
        "##fileformat=VCFv4.2",
        *(f"##contig=<ID={name},length={length}>" for name, length in contigs.lengths().items()),
    ]
    header = Header([f"{line}\n" for line in (*lines, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO")])
    done = 0

    def chunks() -> Iterator[Chunk]:
        nonlocal done
        for contig, start, end in zip(contigs.at(starts).tolist(), starts.tolist(), ends.tolist(), strict=True):
            origin, step = int(contigs.start[contig]), ALLELES_PER_CHUNK // 3
            for first in range(start - origin, end - origin, step):
                last = min(first + step, end - origin)
                snvs, done = every_snv(reference.genome, contig, first, last), done + last - first
                chrom, dot, tab, rest = (
                    Texts.repeated(text, np.ones(len(snvs), bool))
                    for text in (f"{contigs.names[contig]}\t", "\t.\t", "\t", "\t.\t.\t.\n")
                )
                if len(snvs):
                    yield Chunk(
                        beside([chrom, Texts.of_numbers(snvs.position + 1), dot, snvs.ref, tab, snvs.alt, rest]).data, 1
                    )

    return Source(header, False, chunks(), int((ends - starts).sum()), lambda: done)


def _spans(reference: Reference, target: str) -> list[tuple[int, int]]:
    contigs = reference.genome.contigs
    if ":" not in target and contigs.find(target) < 0:
        genes = reference.annotation.genes[reference.annotation.genes_named(target.split(","))]
        return list(zip(genes.start.tolist(), genes.end.tolist(), strict=True))
    spans = []
    for region in parse_regions(target):
        if (contig := contigs.find(region.contig)) < 0 or region.start >= contigs.length[contig]:
            raise GenomeError(f"{target} is not in {reference.fasta_name}")
        origin = int(contigs.start[contig])
        spans.append((origin + region.start, origin + min(region.end, int(contigs.length[contig]))))
    return spans
