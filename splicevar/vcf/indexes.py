"""What splicevar needs to know of a .csi or .tbi index (CSIv1 and tabix specifications)."""

import struct
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from splicevar.core.compression import BGZF_END, DAMAGED, reading
from splicevar.core.errors import VcfError
from splicevar.vcf.htslib import build_index
from splicevar.vcf.writer import INDEX_KINDS


@contextmanager
def index_of(path: Path, warn: Callable[[str], object]) -> Iterator[Path]:
    """The file's own if it fits, and else a temporary one. Times say little, since copying changes them."""
    if not (indexes := [each for kind in INDEX_KINDS if (each := Path(f"{path}.{kind}")).exists()]):
        raise VcfError(f"regions need an index; compress with bgzip and run: bcftools index {path}")
    indexes.sort(key=lambda each: -each.stat().st_mtime)
    if fitting := next((each for each in indexes if _ends_alike(path, each)), None):
        yield fitting
        return
    warn(f"{indexes[0]} does not fit its file, which is read whole instead; run: bcftools index -f {path}")
    with tempfile.TemporaryDirectory() as folder:
        build_index(path, index := Path(folder) / "index.csi", "csi")
        yield index


def _contents(index: Path) -> bytes:
    with reading(index) as (stream, _):
        return stream.read()


def _ends_alike(path: Path, index: Path) -> bool:
    """The last record ends where the file's end mark starts, or at the end of the file, and its index says so."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - len(BGZF_END), 0))
        if file.read() != BGZF_END:
            raise VcfError(f"{path} is truncated, or not compressed with bgzip: its end is missing")
    try:
        contents = _contents(index)
    except DAMAGED:
        return False
    return any(struct.pack("<Q", end << 16) in contents for end in (size - len(BGZF_END), size))


def first_records(index: Path) -> list[int | None]:
    """The virtual offset of each contig's first record, from the .csi of a BCF."""
    data, found = _contents(index), []
    (skipped,) = struct.unpack_from("<i", data, 12)
    at = 20 + skipped
    for _ in range(struct.unpack_from("<i", data, at - 4)[0]):
        starts: list[int] = []
        (bins,), at = struct.unpack_from("<i", data, at), at + 4
        for _ in range(bins):
            (chunks,) = struct.unpack_from("<i", data, at + 12)
            starts += struct.unpack_from("<Q", data, at + 16) if chunks else ()
            at += 16 + 16 * chunks
        found.append(min(starts, default=None))
    return found
