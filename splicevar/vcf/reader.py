"""Reads a VCF or BCF, from a file or a pipe, as a header and chunks of whole records."""

import os
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np

from splicevar.core.compression import DAMAGED, Watched
from splicevar.core.errors import VcfError
from splicevar.vcf import bcf
from splicevar.vcf.header import Header
from splicevar.vcf.records import LONGEST_RECORD, Chunk
from splicevar.vcf.text import count_lines

READ_SIZE = 1 << 18
ALLELES_PER_CHUNK = 20_000
BYTES_PER_CHUNK = 8 << 20
"""A chunk ends at whichever it reaches first. Early chunks have fewer alleles, down to a third, so that all threads
stay busy on a small file. Later ones have up to twice as many, since each has a cost of its own.
"""


@dataclass
class Source:
    header: Header
    is_bcf: bool
    chunks: Iterator[Chunk]
    size: int | None
    """Where `progress` ends: the file's bytes. Unknown for a pipe."""
    progress: Callable[[], int]
    warnings: list[str] = field(default_factory=list)


@contextmanager
def open_source(path: Path | None) -> Iterator[Source]:
    if not path and not sys.stdin:
        raise VcfError("standard input is closed; name a file")
    with (
        open(path or sys.stdin.fileno(), "rb", closefd=bool(path)) as file,
        (raw := Watched(file)).decompressed() as stream,
    ):
        try:
            header, is_bcf = _read_header(stream)
        except DAMAGED as error:
            raise VcfError(f"the input is truncated or damaged in its header: {error}") from error
        chunks = _chunks(stream, raw, is_bcf, 1 if is_bcf else len(header.lines) + 1)
        yield Source(header, is_bcf, chunks, os.fstat(file.fileno()).st_size or None, lambda: raw.count)


def _read_header(stream: BinaryIO) -> tuple[Header, bool]:
    start = stream.read(len(bcf.MAGIC))
    if start.startswith(b"BCF"):
        if start != bcf.MAGIC:
            raise VcfError(
                "this BCF is not of version 2.2, the only one that splicevar and bcftools read; "
                "convert it with the kind of "
                "tool that wrote it, such as 'gatk SelectVariants -V in.bcf -O in.vcf.gz'"
            )
        (length,) = struct.unpack("<I", stream.read(4).ljust(4))
        if length > LONGEST_RECORD or len(text := stream.read(length)) < length:
            raise VcfError("the input is truncated or damaged in its header")
        return Header.parse(text.rstrip(b"\0")), True
    if not start:
        raise VcfError("the input is empty")
    lines = (start + stream.readline(LONGEST_RECORD)).removeprefix(b"\xef\xbb\xbf").lstrip().splitlines(
        keepends=True
    ) or [b""]
    if not lines[0].startswith(b"#") or len(lines) > 1:
        raise VcfError(
            "the input is not VCF or BCF: it must start with ##fileformat=VCF, in UTF-8 with LF or CRLF line ends"
        )
    while not lines[-1].startswith(b"#CHROM"):
        lines.append(stream.readline(LONGEST_RECORD))
        if not lines[-1].startswith((b"#", b"\n", b"\r\n")):
            raise VcfError(f"line {len(lines)}: the header ends without a #CHROM line")
    return Header.parse(b"".join(lines)), False


def _chunks(stream: BinaryIO, raw: Watched, is_bcf: bool, first: int) -> Iterator[Chunk]:
    unit = "record" if is_bcf else "line"
    pending, whole, count, alts, sent = bytearray(), 0, 0, 0, 0
    while True:
        try:
            piece = stream.read(READ_SIZE)
        except DAMAGED as error:
            raise VcfError(f"the input is truncated or damaged after {unit} {first + count - 1}: {error}") from error
        if not piece and (raw.is_cut or (is_bcf and whole < len(pending))):
            raise VcfError(f"the input is truncated after {unit} {first + count - 1}: its end is missing")
        pending += piece
        size = records = new_alts = 0
        if is_bcf:
            size, records, new_alts = bcf.count_records(np.frombuffer(pending, np.uint8, offset=whole))
        elif (last := piece.rfind(b"\n")) >= 0 or not piece:
            size = len(pending) - len(piece) + last + 1 - whole
            records, new_alts = count_lines(np.frombuffer(pending, np.uint8, size, whole))
        whole, count, alts = whole + size, count + records, alts + new_alts
        if len(pending) - whole > LONGEST_RECORD:
            raise VcfError(f"{unit} {first + count} is longer than {LONGEST_RECORD >> 20} MiB, the limit")
        if whole and (
            not piece
            or alts >= min(max(sent, 2 * ALLELES_PER_CHUNK) / 6, 2 * ALLELES_PER_CHUNK)
            or whole >= BYTES_PER_CHUNK
        ):
            yield Chunk(np.frombuffer(pending, np.uint8, whole), first)
            pending, first, whole, count, alts, sent = pending[whole:], first + count, 0, 0, 0, sent + alts
        if not piece:
            return
