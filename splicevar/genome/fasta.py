"""FASTA files, plain or bgzipped, read in place. Nothing is ever written beside them."""

import hashlib
import threading
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyfaidx
import pysam
import pysam.utils

from splicevar.core.arrays import Array, gather
from splicevar.core.compression import BGZF_END, is_bgzf
from splicevar.core.errors import GenomeError
from splicevar.core.files import cache_folder, fingerprint, is_stream, plain_names, replacing
from splicevar.genome.contigs import Contigs
from splicevar.genome.sequence import MERGE_GAP, Excerpt, Genome
from splicevar.genome.windows import N, encode

_BLANK_END = 16


class Fasta(Genome):
    def __init__(self, path: Path) -> None:
        if is_stream(path):
            raise GenomeError(
                f"{path} is a pipe, and -f reads in pieces; give a file, or run 'splicevar index' on it once"
            )
        with path.open("rb") as file:
            head = file.read(14)
            file.seek(max(path.stat().st_size - len(BGZF_END), 0))
            if is_bgzf(head) and file.read() != BGZF_END:
                raise GenomeError(f"{path} is truncated: its end is missing")
        bgzipped = head.startswith(b"\x1f\x8b")
        if bgzipped and head[12:] != b"BC":
            raise GenomeError(
                f"{path} is in plain gzip, which cannot be read in pieces; run 'splicevar index -f {path} -g GTF' "
                "once, then leave out -f and -g"
            )
        fai, gzi = _find_index(path, bgzipped)
        self._path, self.identity = path, f"{path.resolve()}{fingerprint(path)}"
        self._lock = threading.Lock()
        self._letters: Callable[[str, int, int], str]
        if bgzipped:
            file_ = pysam.FastaFile(bytes(path), filepath_index=bytes(fai), filepath_index_compressed=bytes(gzi))  # type: ignore[arg-type]
            self.contigs = Contigs(dict(zip(file_.references, file_.lengths, strict=True)))
            self._letters = file_.fetch
        else:
            index = pyfaidx.Faidx(str(path), indexname=str(fai), rebuild=False, build_index=False, as_raw=True)
            self.contigs = Contigs({name: entry.rlen for name, entry in index.index.items()})
            self._letters = lambda name, start, end: index.fetch(name, start + 1, end)
        self._spans = list(zip(self.contigs.names, self.contigs.start.tolist(), self.contigs.end.tolist(), strict=True))

    def fetch(self, starts: Array, ends: Array, gap: int = MERGE_GAP) -> Excerpt:
        return Excerpt(*gather(self._read, starts, ends, gap), self.contigs)

    def _read(self, start: int, into: Array) -> None:
        into[:] = N
        for contig in range(bisect_right(self._spans, start, key=lambda span: span[2]), len(self._spans)):
            name, origin, end = self._spans[contig]
            first, last = max(start, origin), min(start + len(into), end)
            if first >= start + len(into):
                break
            letters = ""
            with self._lock, suppress(OSError, ValueError, pyfaidx.FetchError):
                letters = self._letters(name, first - origin, last - origin)
            if len(letters) != last - first:
                raise GenomeError(f"{self._path} is truncated or does not match its .fai, at contig {name}")
            into[first - start : last - start] = encode(letters)


def _is_whole(path: Path, fai: Path, gzi: Path | None) -> bool:
    """Whether every line can be read, and the last contig ends about where the file does."""
    try:
        rows = [[int(number) for number in line.split(b"\t")[1:5]] for line in fai.read_bytes().split(b"\n")[:-1]]
        end = max(
            offset + length // max(bases, 1) * width + length % max(bases, 1) for length, offset, bases, width in rows
        )
        if not gzi:
            return 0 <= path.stat().st_size - end + 2 <= _BLANK_END and fai.read_bytes().endswith(b"\n")
        count, *blocks = np.fromfile(gzi, "<u8").tolist()
        return (
            len(blocks) == 2 * count
            and end + _BLANK_END >= max(blocks[1::2], default=0)
            and fai.read_bytes().endswith(b"\n")
        )
    except (OSError, ValueError):
        return False


def _find_index(path: Path, bgzipped: bool) -> tuple[Path, Path]:
    """The FASTA's own index, unless it is cut short or may be of an earlier file; else one in the user's cache."""
    fai, gzi = Path(f"{path}.fai"), Path(f"{path}.gzi")
    fresh = (own.exists() and own.stat().st_mtime >= path.stat().st_mtime - 1 for own in (fai, gzi)[: 1 + bgzipped])
    if all(fresh) and _is_whole(path, fai, gzi if bgzipped else None):
        return fai, gzi
    key = hashlib.sha256(f"{path.resolve()}{fingerprint(path)}".encode(errors="surrogateescape")).hexdigest()[:24]
    cache = cache_folder()
    fai, gzi = cache / f"{key}.fai", cache / f"{key}.gzi"
    if not _is_whole(path, fai, gzi if bgzipped else None):
        with replacing(fai) as new_fai, replacing(gzi) as new_gzi:
            new_gzi.touch()
            try:
                with plain_names(new_fai, new_gzi, path) as names:
                    pysam.faidx("--fai-idx", names[0], "--gzi-idx", *names[1:])
            except pysam.utils.SamtoolsError as error:
                raise GenomeError(
                    f"{path} is not a FASTA file with lines of equal length; 'splicevar index' takes uneven lines"
                ) from error
    return fai, gzi
