"""Rebuild this folder: python test_data/make.py CHR20_FASTA CHR20_GTF. README.md says where to get both."""

import gzip
import random
import sys
from pathlib import Path

import pysam

HERE = Path(__file__).parent
KEPT = 1_000_000


def write_bgzf(name: str, text: str) -> str:
    with pysam.BGZFile(str(HERE / name), "wb", None) as file:
        file.write(text.encode())
    return str(HERE / name)


def made_up_variants(sequence: str, rows: list[list[str]]) -> list[tuple[int, str, str, str]]:
    """One change at a donor of each coding gene, and random SNVs and indels anywhere. Positions are 0-based."""
    rng, variants, seen = random.Random(1), [], set()
    exons = [row for row in rows if row[2] == "exon" and "protein_coding" in row[8]]
    for row in exons:
        gene, forward = row[8].split('"')[3], row[6] == "+"
        first = int(row[4]) if forward else int(row[3]) - 2
        shared = sum(other[3:5] == row[3:5] for other in exons)
        if gene not in seen and shared > 1 and sequence[first - (not forward) :][:2] == ("GT" if forward else "AC"):
            seen.add(gene)
            at, name = (first, "+1G>A") if len(seen) % 2 else (first + (4 if forward else -4), "+5")
            alt = "A" if forward else "T"
            if sequence[at] != alt:
                variants.append((at, f"{gene}_donor{name.replace('>', 'to')}", sequence[at], alt))
    for at in rng.sample(range(61_000, KEPT - 1000), 200):
        base, size = sequence[at], rng.randint(1, 6)
        snv = (base, rng.choice("ACGT".replace(base, "")))
        deletion, insertion = (sequence[at : at + 1 + size], base), (base, base + "".join(rng.choices("ACGT", k=size)))
        variants.append((at, ".", *rng.choices([snv, deletion, insertion], [84, 8, 8])[0]))
    return sorted(variants)


def main(fasta: str, gtf: str) -> None:
    with gzip.open(fasta, "rt") as file:
        whole = "".join(file.read().split("\n")[1:]).upper()
    sequence = whole[:KEPT].ljust(len(whole), "N")
    lines = (sequence[start : start + 80] for start in range(0, len(sequence), 80))
    pysam.faidx(write_bgzf("genome.fa.gz", ">20\n" + "\n".join(lines) + "\n"))

    with gzip.open(gtf, "rt") as file:
        rows = [line.split("\t") for line in file if not line.startswith("#")]
    genes = {row[8].split('"')[1] for row in rows if row[2] == "gene" and int(row[4]) < KEPT - 1000}
    rows = [row for row in rows if row[8].split('"')[1] in genes]
    write_bgzf("genes.gtf.gz", "".join("\t".join(row) for row in rows))

    header = (
        "##fileformat=VCFv4.2\n##source=made-up variants on GRCh37, for trying splicevar\n"
        f"##contig=<ID=20,length={len(whole)}>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    )
    body = (f"20\t{at + 1}\t{name}\t{ref}\t{alt}\t.\t.\t.\n" for at, name, ref, alt in made_up_variants(sequence, rows))
    write_bgzf("example.vcf.gz", header + "".join(body))


if __name__ == "__main__":
    main(*sys.argv[1:])
