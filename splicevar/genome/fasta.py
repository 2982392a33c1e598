"""FASTA files, plain or bgzipped, read in place. Nothing is ever written beside them."""

import hashlib
import threading
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path

import pyfaidx
import pysam
import pysam.utils

from splicevar.core.arrays import Array
from splicevar.core.errors import GenomeError
from splicevar.core.files import cache_folder, fingerprint, replacing
from splicevar.genome.contigs import Contigs
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import N, encode


class Fasta(Genome):
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            head = file.read(14)
        bgzipped = head.startswith(b"\x1f\x8b")
        if bgzipped and head[12:] != b"BC":
            raise GenomeError(
                f"{path} is in plain gzip, which cannot be read in pieces; run 'splicevar index -f {path} -g GTF' "
                "once, then leave out -f and -g"
            )
        fai, gzi = _find_index(path, bgzipped)
        self._path = path
        self._lock = threading.Lock()
        self._letters: Callable[[str, int, int], str]
        if bgzipped:
            file_ = pysam.FastaFile(str(path), filepath_index=str(fai), filepath_index_compressed=str(gzi))
            self.contigs = Contigs(dict(zip(file_.references, file_.lengths, strict=True)))
            self._letters = file_.fetch
        else:
            index = pyfaidx.Faidx(str(path), indexname=str(fai), rebuild=False, build_index=False, as_raw=True)
            self.contigs = Contigs({name: entry.rlen for name, entry in index.index.items()})
            self._letters = lambda name, start, end: index.fetch(name, start + 1, end)
        self._spans = list(zip(self.contigs.names, self.contigs.start.tolist(), self.contigs.end.tolist(), strict=True))

    def read(self, start: int, into: Array) -> None:
        into[:] = N
        for contig in range(bisect_right(self._spans, start, key=lambda span: span[2]), len(self._spans)):
            name, origin, end = self._spans[contig]
            first, last = max(start, origin), min(start + len(into), end)
            if first >= start + len(into):
                break
            with self._lock:
                letters = self._letters(name, first - origin, last - origin)
            if len(letters) != last - first:
                raise GenomeError(f"{self._path} is truncated or does not match its .fai, at contig {name}")
            into[first - start : last - start] = encode(letters)


def _find_index(path: Path, bgzipped: bool) -> tuple[Path, Path]:
    """The FASTA's own index, unless it may describe an earlier file; else one built in the user's cache."""
    fai, gzi = Path(f"{path}.fai"), Path(f"{path}.gzi")
    if all(own.exists() and own.stat().st_mtime >= path.stat().st_mtime - 1 for own in (fai, gzi)[: 1 + bgzipped]):
        return fai, gzi
    key = hashlib.sha256(f"{path.resolve()}{fingerprint(path)}".encode(errors="surrogateescape")).hexdigest()[:24]
    cache = cache_folder()
    fai, gzi = cache / f"{key}.fai", cache / f"{key}.gzi"
    if not fai.exists():
        with replacing(fai) as new_fai, replacing(gzi) as new_gzi:
            new_gzi.touch()
            try:
                pysam.faidx("--fai-idx", str(new_fai), "--gzi-idx", str(new_gzi), str(path.resolve()))
            except pysam.utils.SamtoolsError as error:
                raise GenomeError(
                    f"{path} is not a FASTA file with lines of equal length; 'splicevar index' takes uneven lines"
                ) from error
    return fai, gzi
