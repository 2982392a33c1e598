"""Divide an indexed VCF or BCF into regions that together hold every record once."""

import re
from functools import partial
from itertools import takewhile
from pathlib import Path

import pysam

FARTHEST = 2**31 - 1
ASSUMED_LENGTH = 250_000_000
"""For a contig without a declared length; it only decides how finely that contig is divided."""


def stem(path: str) -> str:
    return re.sub(r"\.(vcf\.b?gz|bcf)$", "", Path(path).name)


def _has_records(file: pysam.VariantFile, contig: str, start: int) -> bool:
    return next(file.fetch(contig, start), None) is not None


def plan(variants: str, index: str, size: int, folder: Path) -> None:
    """Write a BED file for about every `size` bases. Small contigs share a part."""
    with pysam.VariantFile(variants, index_filename=index) as file:
        contigs = list(file.index)
        lengths = {name: file.header.contigs[name].length or ASSUMED_LENGTH for name in contigs}
        parts, filled = [""], 0
        for name, length in lengths.items():
            starts = list(takewhile(partial(_has_records, file, name), range(0, length, size))) or [0]
            for start, end in zip(starts, [*starts[1:], FARTHEST], strict=True):
                if filled >= size:
                    parts, filled = [*parts, ""], 0
                parts[-1] += f"{name}\t{start}\t{end}\n"
                filled += min(end, length) - start
    if not lengths:
        raise ValueError(f"{variants} has no records")
    folder.mkdir(parents=True)
    for number, text in enumerate(parts):
        (folder / f"{number:06}.bed").write_text(text)
