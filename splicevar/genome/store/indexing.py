"""Prepare a reference from a FASTA in any compression and a gene file."""

import io
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from tqdm import tqdm

from splicevar.core.checked import sealed
from splicevar.core.compression import DAMAGED, reading
from splicevar.core.errors import GenomeError
from splicevar.core.files import replacing
from splicevar.genome.building import build_annotation
from splicevar.genome.contigs import PADDING, Contigs
from splicevar.genome.gtf import read_exons
from splicevar.genome.reference import check_genes
from splicevar.genome.sequence import PreparedGenome
from splicevar.genome.store.prepared import EXONS, MANIFEST, SEQUENCE, Prepared, Source
from splicevar.genome.windows import N, encode

_CHUNK = 8 << 20
_GAP = bytes([N]) * PADDING


def prepare(fasta: Path, gtf: Path, folder: Path, quiet: bool = True) -> Prepared:
    """The folder appears whole or not at all. Jobs that have an earlier one open keep reading that."""
    of_fasta, of_gtf, exons = Source.of(fasta), Source.of(gtf), read_exons(gtf)
    target = folder.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    previous = target.with_name(f".{target.name}.previous")
    try:
        with replacing(target) as draft:
            draft.mkdir()
            with sealed(draft / SEQUENCE, N) as sequence:
                contigs = Contigs(_copy_sequence(fasta, sequence, quiet))
            with (draft / EXONS).open("wb") as file:
                exons.write_parquet(file)
            prepared = Prepared(draft, contigs, of_fasta, of_gtf)
            prepared.save(build_annotation(exons, PreparedGenome(draft / SEQUENCE, contigs)))
            check_genes(prepared.open())
            if target.exists() and any(target.iterdir()):
                if not (target / MANIFEST).exists() and not (target / SEQUENCE).exists():
                    raise GenomeError(f"{target} holds something other than a reference; give another --name")
                shutil.rmtree(previous, ignore_errors=True)
                target.rename(previous)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
    shutil.rmtree(previous, ignore_errors=True)
    return Prepared.at(folder)


def _copy_sequence(fasta: Path, target: BinaryIO, quiet: bool) -> dict[str, int]:
    lengths: dict[str, int] = {}
    name = None
    for chunk in _chunks(fasta, quiet):
        for header, letters in _split(chunk):
            if header is not None:
                name = (header.decode(errors="replace").split() or [""])[0]
                if not name or name in lengths:
                    raise GenomeError(f"{fasta} has a contig with no name, or two named '{name}'")
                lengths[name] = 0
                target.write(_GAP)
            if letters := letters.translate(None, b" \t\r\n"):
                if name is None:
                    raise GenomeError(f"{fasta} is not a FASTA file: it does not start with '>'")
                lengths[name] += target.write(encode(np.frombuffer(bytearray(letters), np.uint8)).data)
    if not lengths:
        raise GenomeError(f"{fasta} is empty")
    target.write(_GAP)
    return lengths


def _split(chunk: bytes) -> Iterator[tuple[bytes | None, bytes]]:
    """(header, letters) for each contig that a chunk of whole lines touches. The first may have begun earlier."""
    pieces = re.split(rb">([^\r\n]*)", chunk) if b">" in chunk else [chunk]
    return zip([None, *pieces[1::2]], pieces[::2], strict=True)


def _chunks(fasta: Path, quiet: bool) -> Iterator[bytes]:
    try:
        with (
            reading(fasta) as (file, raw),
            tqdm(total=fasta.stat().st_size, desc="sequence", unit="B", unit_scale=True, disable=quiet or None) as bar,
        ):
            while chunk := file.read(_CHUNK) + file.readline(io.DEFAULT_BUFFER_SIZE * 128):
                yield chunk.removeprefix(b"\xef\xbb\xbf")
                bar.update(raw.count - bar.n)
    except DAMAGED as error:
        raise GenomeError(f"{fasta} is truncated or damaged: {error}") from error
