"""Seeded VCFs for the benchmarks."""

from pathlib import Path

import numpy as np
import pysam
from xopen import xopen

from splicevar.genome.reference import Reference
from splicevar.genome.windows import N, decode

META = [
    *(f'##INFO=<ID={key},Number=1,Type=Float,Description="{key}">' for key in ("AF", "DP", "FS", "MQ", "QD")),
    *(f'##FORMAT=<ID={key},Number=.,Type=Integer,Description="{key}">' for key in ("AD", "DP", "GQ")),
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="GT">',
]


def known(reference: Reference, positions: np.ndarray) -> np.ndarray:
    """Those with no N within 20 nt, sorted."""
    positions = np.unique(positions)
    return positions[(reference.genome.windows(positions, np.ones(len(positions), np.int8), 20) != N).all(1)]


def some(positions: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.permutation(positions)[:count])


def anywhere(reference: Reference, contig: str, count: int, rng: np.random.Generator) -> np.ndarray:
    contigs = reference.genome.contigs
    index = contigs.find(contig)
    return some(known(reference, rng.integers(contigs.start[index], contigs.end[index], count * 3 // 2)), count, rng)


def copies(reference: Reference, genes: Path, count: int, folder: Path) -> None:
    """A FASTA and a GTF with chr20 that many times over, as copy1, copy2 and so on."""
    contigs = reference.genome.contigs
    index = contigs.find("chr20")
    letters = decode(reference.genome.between(contigs.start[index], contigs.end[index]))
    lines = "".join(f"{letters[start : start + 60]}\n" for start in range(0, len(letters), 60))
    with xopen(genes) as file:
        rows = [line.partition("\t")[2] for line in file if contigs.find(line.partition("\t")[0]) == index]
    with (folder / "copies.fa").open("w") as fasta, (folder / "copies.gtf").open("w") as gtf:
        for number in range(1, count + 1):
            fasta.write(f">copy{number}\n{lines}")
            gtf.writelines(f"copy{number}\t" + row.replace('_id "', f'_id "{number}.') for row in rows)


def near_exons(reference: Reference, contig: str, count: int, rng: np.random.Generator) -> np.ndarray:
    """Within 60 nt of a splice site of a coding gene."""
    sites, contigs = reference.annotation.sites, reference.genome.contigs
    usable = (contigs.at(sites.junction) == contigs.find(contig)) & reference.annotation.genes.coding[sites.gene]
    return some(
        known(reference, rng.choice(sites.junction[usable], 2 * count) + rng.integers(-60, 60, 2 * count)), count, rng
    )


def one_per_exon(reference: Reference, rng: np.random.Generator) -> np.ndarray:
    exons = reference.annotation.exons
    return known(reference, rng.integers(exons.start, exons.end))


def alleles(
    reference: Reference, positions: np.ndarray, indels: float, rng: np.random.Generator
) -> list[tuple[str, int, str, str]]:
    contigs, count = reference.genome.contigs, len(positions)
    following = reference.genome.windows(positions, np.ones(count, np.int8), 20)[:, 20:]
    text, substitutes = decode(following), decode((following[:, 0] + rng.integers(1, 4, count)) % 4)
    kinds, sizes = rng.choice(3, count, p=[1 - indels, indels / 2, indels / 2]), rng.geometric(0.4, count).clip(1, 19)
    random_letters, contig = decode(rng.integers(0, 4, count + 20)), contigs.at(positions)
    rows = zip(
        contig.tolist(), (positions - contigs.start[contig] + 1).tolist(), kinds.tolist(), sizes.tolist(), strict=True
    )
    found = []
    for i, (index, pos, kind, size) in enumerate(rows):
        base = text[20 * i]
        choices = (
            (base, substitutes[i]),
            (text[20 * i : 20 * i + 1 + size], base),
            (base, base + random_letters[i : i + size]),
        )
        found.append((contigs.names[index], pos, *choices[kind]))
    return found


def write_vcf(
    path: Path, reference: Reference, variants: list[tuple[str, int, str, str]], samples: int, rng: np.random.Generator
) -> Path:
    """With a caller's kind of INFO and sample columns, which decide what a copy costs."""
    lines = ["##fileformat=VCFv4.2", *META]
    lines += [f"##contig=<ID={name},length={length}>" for name, length in reference.genome.contigs.lengths().items()]
    lines += ["\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *(f"S{i}" for i in range(samples))])]
    depths = rng.poisson(15, (5000, 2)).tolist()
    carried = ("0|1", "1|0", "1|1")
    calls = np.array([f"{carried[i % 3]}:{a},{b}:{a + b}:{min(99, 6 * b)}" for i, (a, b) in enumerate(depths)], object)
    genotypes = np.array(["0|0", "0|1", "1|0", "1|1"], object)
    with pysam.BGZFile(str(path), "wb", None) as file:
        file.write(("\n".join(lines) + "\n").encode())
        for (chrom, pos, ref, alt), (a, b, c), call in zip(
            variants, rng.random((len(variants), 3)).tolist(), rng.choice(calls, len(variants)), strict=True
        ):
            info = f"AF=0.5;DP={call.split(':')[2]};FS={a * 9:.3f};MQ=60.00;QD={b * 30:.2f}"
            rest = (
                f"GT:AD:DP:GQ\t{call}"
                if samples == 1
                else "GT\t" + "\t".join(genotypes[(rng.random((samples, 2)) < a**6) @ [2, 1]])
            )
            file.write(f"{chrom}\t{pos}\t.\t{ref}\t{alt}\t{c * 2000:.2f}\tPASS\t{info}\t{rest}\n".encode())
    return path
