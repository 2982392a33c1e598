"""Reading files and pipes in any compression, and noticing when they are cut short."""

import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from isal import isal_zlib
from xopen import xopen

DAMAGED: tuple[Any, ...] = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error, isal_zlib.error)
"""What the decompressors raise."""
BGZF_HEAD = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"
BGZF_END = BGZF_HEAD + b"\x1b\0\x03\0" + bytes(8)


def is_bgzf(head: bytes) -> bool:
    return head[:4] == BGZF_HEAD[:4] and head[12:14] == b"BC"


class Watched(io.RawIOBase):
    """Remembers how a stream began and ended: BGZF cut between blocks is valid gzip, but lacks its end mark."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._head, self._tail = stream, b"", b""
        self.count, self._ended = 0, False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        self._head = self._head or bytes(buffer[:count][:16])
        self._tail = (self._tail + bytes(buffer[:count][-len(BGZF_END) :]))[-len(BGZF_END) :]
        self.count, self._ended = self.count + count, not count
        return int(count)

    @property
    def is_cut(self) -> bool:
        return self._ended and is_bgzf(self._head) and self._tail != BGZF_END

    def decompressed(self) -> BinaryIO:
        return xopen(io.BufferedReader(self, 1 << 17), "rb", threads=0)


@contextmanager
def reading(path: Path) -> Iterator[tuple[BinaryIO, Watched]]:
    """It is opened once, so it may be a pipe. Raises one of `DAMAGED`."""
    with path.open("rb") as file, (raw := Watched(file)).decompressed() as stream:
        yield stream, raw
    if raw.is_cut:
        raise EOFError("its end is missing")


@contextmanager
def reading_text(path: Path) -> Iterator[io.TextIOWrapper]:
    with reading(path) as (stream, _):
        yield io.TextIOWrapper(stream, "utf-8-sig", "replace")
