"""Tables that depend only on the weights, kept in the user's cache folder. A missing or damaged one only costs time."""

import hashlib
from contextlib import suppress
from pathlib import Path

import deflate
import numpy as np

from splicevar import __version__
from splicevar.core.arrays import Array
from splicevar.core.files import cache_folder, keep_newest, replacing

MOST_KEPT = 6


def _path(sources: list[Array]) -> Path:
    sums = [__version__, *(deflate.crc32(each.tobytes()) for each in sources)]
    return cache_folder() / f"{hashlib.sha256(repr(sums).encode()).hexdigest()[:24]}.table"


def load_table(sources: list[Array], shape: tuple[int, int]) -> Array | None:
    """Mapped, so that jobs on one machine share it. The file is only ever replaced whole."""
    with suppress(OSError, ValueError):
        data = np.asarray(np.memmap(_path(sources), np.uint8, "c"))
        if data[-4:].tobytes() == deflate.crc32(data[:-4].data).to_bytes(4):
            return data[:-4].view(np.float32).reshape(shape)
    return None


def save_table(sources: list[Array], table: Array) -> None:
    with suppress(OSError):
        with replacing(_path(sources)) as draft, draft.open("wb") as file:
            file.writelines([table.data, deflate.crc32(table.data.cast("B")).to_bytes(4)])
        keep_newest("*.table", MOST_KEPT)
