"""Builds inputs from short strings and reads outputs, without any of splicevar's own parsing."""

import gzip
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pysam

from splicevar.genome.contigs import Contigs
from splicevar.genome.sequence import Excerpt, Genome
from splicevar.genome.windows import encode

ROOT = Path(__file__).parents[1]
FASTA, GTF, EXAMPLE = (ROOT / "test_data" / name for name in ("genome.fa.gz", "genes.gtf.gz", "example.vcf.gz"))
FROZEN_WITHOUT_CONTEXT, FROZEN = (ROOT / f"tests/formats/{version}/weights" for version in (1, 2))
"""Tests of geometry use these, so that retraining cannot break them."""
SPLICEVAR = f"{sys.executable} -m splicevar"
COLUMNS = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"


@cache
def chr20():
    return pysam.FastaFile(str(FASTA)).fetch("20", 0, 1_000_000)


class Filled(Genome):
    """A genome of one letter, with some others written over it."""

    def __init__(self, lengths, letter="N", changes=()):
        self.contigs = Contigs(lengths)
        self._codes = np.full(self.contigs.end[-1] + 100, "ACGTN".index(letter), np.uint8)
        for start, letters in changes:
            self._codes[self.contigs.start[0] + start :][: len(letters)] = encode(letters)

    def fetch(self, starts, ends, gap=0):
        return Excerpt(self._codes, np.zeros(1, int), np.zeros(1, int), self.contigs)


def reverse_complement(letters):
    return letters.translate(str.maketrans("ACGT", "TGCA"))[::-1]


@dataclass(frozen=True)
class Locus:
    """Exons 2 to 5 of RBCK1 on a contig `c` of their own, on either strand.

    Tests give 0-based coordinates and bases as on the plus strand; `record` and `position` mirror them.
    """

    strand: str = "+"
    origin: int = 390_300
    length: int = 10_500
    exons: tuple = ((224, 369), (7_869, 7_963), (8_075, 8_274), (9_690, 9_812))
    changes: tuple = ()
    """(start, letters) to write over the real bases."""

    @property
    def forward(self):
        letters = chr20()[self.origin : self.origin + self.length]
        for start, new in self.changes:
            letters = letters[:start] + new + letters[start + len(new) :]
        return letters

    @property
    def sequence(self):
        return self.forward if self.strand == "+" else reverse_complement(self.forward)

    @property
    def acceptor(self):
        """Of the third exon; `donor` is its other end."""
        return self.exons[2][0]

    @property
    def donor(self):
        return self.exons[2][1]

    def span(self, start, end):
        return (start, end) if self.strand == "+" else (self.length - end, self.length - start)

    def position(self, base):
        return self.span(base, base + 1)[1]

    def record(self, start, end, new="", before=0, after=0, info="."):
        """`[start, end)` becomes `new`, spelled with that many unchanged bases around it, and an anchor if need be."""
        new = self.forward[start - before : start] + new + self.forward[end : end + after]
        start, end = self.span(start - before, end + after)
        new = new if self.strand == "+" else reverse_complement(new)
        if not new or start == end:
            start, new = start - 1, self.sequence[start - 1] + new
        return f"c\t{start + 1}\t.\t{self.sequence[start:end]}\t{new}\t.\t.\t{info}"

    def snv(self, base, new=None):
        return self.record(base, base + 1, new or {"A": "C", "C": "A", "G": "A", "T": "G"}[self.forward[base]])

    def gtf(self, exons=None, gene="GENE", transcript="T1", extra=""):
        spans = [self.span(*exon) for exon in exons or self.exons]
        attributes = f'gene_id "{gene}_ID"; transcript_id "{transcript}"; gene_name "{gene}";{extra}'
        return "".join(
            f"c\ttest\texon\t{start + 1}\t{end}\t.\t{self.strand}\t.\t{attributes}\n" for start, end in spans
        )

    def cds(self, start, end, exons=None, stop_rows=True, phase=0):
        """GTF rows for a CDS that runs to `end`, with its stop codon left out of the CDS rows."""
        bases = [base for low, high in exons or self.exons for base in range(max(low, start), min(high, end))]
        rows = ""
        for feature, own in (("CDS", bases[:-3]), ("stop_codon", bases[-3:] * stop_rows)):
            for low, high in exons or self.exons:
                if inside := [base for base in own if low <= base < high]:
                    first, last = self.span(inside[0], inside[-1] + 1)
                    frame = (phase - own.index(inside[0])) % 3
                    rows += f'c\ttest\t{feature}\t{first + 1}\t{last}\t.\t{self.strand}\t{frame}\ttranscript_id "T1";\n'
        return rows

    def write(self, folder, gtf=None, sequence=None):
        """Returns the options that name the files."""
        (folder / "locus.fa").write_text(f">c\n{sequence or self.sequence}\n")
        (folder / "locus.gtf").write_text(gtf or self.gtf())
        return ["-f", folder / "locus.fa", "-g", folder / "locus.gtf"]


def vcf_text(records, meta=(), samples=()):
    columns = "\t".join([COLUMNS, "FORMAT", *samples]) if samples else COLUMNS
    return "".join(f"{line}\n" for line in ["##fileformat=VCFv4.2", *meta, columns, *records])


def read_bytes(path):
    data = Path(path).read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def records_of(data):
    data = data.decode("latin-1") if isinstance(data, bytes) else data
    return [line for line in data.split("\n") if line.strip() and not line.startswith("#")]


def without_ours(record):
    columns = record.removesuffix("\r").split("\t")
    kept = [
        field
        for field in columns[7].split(";")
        if not re.match(r"SPLICEVAR(_(SCORE|DONOR|ACCEPTOR|GAIN|EXON|SKIP|RNA))?=", field)
    ]
    columns[7] = ";".join(kept) if kept else "."
    return "\t".join(columns) + "\r" * record.endswith("\r")


def parse(data):
    """Per record, our fields by their short names, with `sites` for the detail field. Entries are unpacked."""
    text = data.decode("latin-1") if isinstance(data, bytes) else data
    formats = dict(re.findall(r'ID=(\w+),.*Format: ([^"]*)', text))
    parsed = []
    for record in records_of(text):
        info = dict(field.partition("=")[::2] for field in record.rstrip("\r").split("\t")[7].split(";"))
        ours = {key.removeprefix("SPLICEVAR_"): value for key, value in info.items() if key.startswith("SPLICEVAR_")}
        entries = {
            key: [dict(zip(formats[key].split("|"), each.split("|"), strict=True)) for each in info[key].split(",")]
            for key in formats.keys() & info.keys()
        }
        unpacked = {key.removeprefix("SPLICEVAR_"): value for key, value in entries.items() if key != "SPLICEVAR"}
        parsed.append(ours | unpacked | {"sites": entries.get("SPLICEVAR", [])})
    return parsed


def but_allele(fields, *others):
    return fields | {
        key: [{k: v for k, v in entry.items() if k not in ("Allele", *others)} for entry in fields[key]]
        for key in fields.keys() & {"sites", "RNA"}
    }


def metrics(out):
    return {
        words[0]: float(words[1].replace(",", ""))
        for line in out.splitlines()
        if line.startswith(" ") and len(words := line.split()) == 2
    }


def shell(command, cwd=None, check=True):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], cwd=cwd, capture_output=True, text=True, timeout=300
    )
    assert not check or done.returncode == 0, done.stderr
    return done
