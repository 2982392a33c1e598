"""Every possible SNV of some genes or regions, as a source of VCF records."""

from collections.abc import Iterator

import numpy as np

from splicevar.core.arrays import Array, merge_intervals
from splicevar.core.errors import GenomeError
from splicevar.core.texts import Texts, beside
from splicevar.genome.reference import Reference
from splicevar.genome.sequence import Genome
from splicevar.variants.pasted import every_snv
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
    done, total = 0, int((ends - starts).sum())

    def chunks() -> Iterator[Chunk]:
        nonlocal done
        step, pending, last_sent = ALLELES_PER_CHUNK // 3, [], 0
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            for first in range(start, end, step):
                pending.append(_lines(reference.genome, first, min(first + step, end)))
                done += min(step, end - first)
                if done - last_sent >= step or done == total:
                    if len(data := np.concatenate(pending)):
                        yield Chunk(data, 1)
                    pending, last_sent = [], done

    return Source(header, False, chunks(), total, lambda: done)


def _lines(genome: Genome, start: int, end: int) -> Array:
    contig = int(genome.contigs.at(np.array([start]))[0])
    origin = int(genome.contigs.start[contig])
    snvs = every_snv(genome, contig, start - origin, end - origin)
    constants = f"{genome.contigs.names[contig]}\t", "\t.\t", "\t", "\t.\t.\t.\n"
    chrom, dot, tab, rest = (Texts.repeated(text, np.ones(len(snvs), bool)) for text in constants)
    return beside([chrom, Texts.of_numbers(snvs.position + 1), dot, snvs.ref, tab, snvs.alt, rest]).data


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
