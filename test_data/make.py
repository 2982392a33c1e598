"""Rebuild this folder: python test_data/make.py CHR20_FASTA CHR20_GTF. README.md says where to get both."""

import gzip
import random
import sys
from pathlib import Path

import pysam

HERE = Path(__file__).parent
KEPT = 1_000_000
DONORS = [
    ("C20orf96_donor+1GtoA", 264_603, "T"),
    ("NRSN2_donor+5", 330_012, "A"),
    ("TRIB3_donor+1GtoA", 368_946, "A"),
    ("RBCK1_donor+5", 390_674, "A"),
    ("TBC1D20_donor+1GtoA", 419_751, "T"),
    ("CSNK2A1_donor+5", 489_090, "T"),
    ("SLC52A3_donor+1GtoA", 748_940, "T"),
    ("ANGPT4_donor+5", 870_851, "T"),
    ("RSPO4_donor+1GtoA", 948_592, "T"),
]


def write_bgzf(name: str, text: str) -> str:
    with pysam.BGZFile(str(HERE / name), "wb", None) as file:
        file.write(text.encode())
    return str(HERE / name)


def made_up_variants(sequence: str) -> list[tuple[int, str, str, str]]:
    """One change at a donor of some genes, and random SNVs and indels anywhere. Positions are 0-based."""
    rng, variants = random.Random(1), [(pos - 1, name, sequence[pos - 1], alt) for name, pos, alt in DONORS]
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
    cut_off = {row[8].split('"')[1] for row in rows if int(row[4]) >= KEPT - 1000}
    rows = [row for row in rows if row[8].split('"')[1] not in cut_off]
    write_bgzf("genes.gtf.gz", "".join("\t".join(row) for row in rows))

    header = (
        "##fileformat=VCFv4.2\n##source=made-up variants on GRCh37, for trying splicevar\n"
        f"##contig=<ID=20,length={len(whole)}>\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
    )
    body = (f"20\t{at + 1}\t{name}\t{ref}\t{alt}\t.\t.\t.\n" for at, name, ref, alt in made_up_variants(sequence))
    write_bgzf("example.vcf.gz", header + "".join(body))


if __name__ == "__main__":
    main(*sys.argv[1:])
