"""Prepare a reference from a FASTA in any compression and a gene file."""

import io
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from tqdm import tqdm
from xopen import xopen

from splicevar.core.compression import DAMAGED
from splicevar.core.errors import GenomeError
from splicevar.core.files import digest, fingerprint, replacing
from splicevar.genome.building import build_annotation
from splicevar.genome.cds import with_stop_codons
from splicevar.genome.contigs import PADDING, Contigs
from splicevar.genome.gtf import read_exons
from splicevar.genome.reference import check_genes
from splicevar.genome.sequence import PreparedGenome
from splicevar.genome.store.prepared import EXONS, SEQUENCE, Prepared, Source
from splicevar.genome.windows import N, encode

_CHUNK = 8 << 20
_GAP = bytes([N]) * PADDING


def prepare(fasta: Path, gtf: Path, folder: Path, quiet: bool = True) -> Prepared:
    """The folder appears whole or not at all. Jobs that have an earlier one open keep reading that."""
    of_fasta, of_gtf = (Source(str(path.absolute()), fingerprint(path), digest(path)) for path in (fasta, gtf))
    exons = read_exons(gtf)
    folder.parent.mkdir(parents=True, exist_ok=True)
    previous = folder.with_name(f".{folder.name}.previous")
    with replacing(folder) as draft:
        draft.mkdir()
        with (draft / SEQUENCE).open("wb") as sequence:
            contigs = Contigs(_copy_sequence(fasta, sequence, quiet))
        exons.write_parquet(draft / EXONS)
        prepared = Prepared(draft, contigs, of_fasta, of_gtf)
        prepared.save(with_stop_codons(build_annotation(exons, contigs), PreparedGenome(draft / SEQUENCE, contigs)))
        check_genes(prepared.open())
        if folder.exists():
            shutil.rmtree(previous, ignore_errors=True)
            folder.rename(previous)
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
    size = fasta.stat().st_size
    with (
        fasta.open("rb") as raw,
        xopen(raw, "rb", threads=0) as file,
        tqdm(total=size, desc="sequence", unit="B", unit_scale=True, disable=quiet or None) as bar,
    ):
        try:
            while chunk := file.read(_CHUNK) + file.readline(io.DEFAULT_BUFFER_SIZE * 128):
                yield chunk.removeprefix(b"\xef\xbb\xbf")
                bar.update(raw.tell() - bar.n)
        except DAMAGED as error:
            raise GenomeError(f"{fasta} is truncated or damaged: {error}") from error
