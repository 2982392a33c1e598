"""Large files that are read in small pieces, each of which is checked as it is read.

A sealed file is its bytes, padded to whole blocks; a 64-bit checksum for each block; and the number of bytes.
"""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numba import types

from splicevar.core.arrays import Array, locate, merge_intervals
from splicevar.core.errors import GenomeError
from splicevar.core.files import replacing
from splicevar.core.kernels import inner_kernel, kernel

BLOCK = 512
_WORDS, _STEP = BLOCK // 4, 1024
_FACTORS = (np.arange(1, 2 * _WORDS, 2, dtype=np.uint64) * 2654435761).astype(np.uint32)
_pread: Any = types.ExternalFunction("pread", types.int64(types.int32, types.uintp, types.int64, types.int64))


def damaged(path: Path) -> GenomeError:
    return GenomeError(f"{path} is damaged or incomplete; run 'splicevar index' again")


@contextmanager
def sealed(path: Path, fill: int = 0) -> Iterator[BinaryIO]:
    """A file to write, which appears with its checksums when the block ends."""
    with replacing(path) as draft, draft.open("w+b") as file:
        yield file
        size, sums = file.tell(), list[Array]()
        file.write(bytes([fill]) * (-size % BLOCK))
        file.seek(0)
        while data := file.read(_STEP * BLOCK):
            sums.append(_sums(np.frombuffer(data, np.uint32), len(sums) * _STEP))
        file.writelines(each.data for each in [*sums, np.array([size], np.uint64)])


def optional(path: Path | None) -> "CheckedFile | None":
    """None if it is missing or cut short."""
    with suppress(OSError, GenomeError):
        return CheckedFile(path) if path else None
    return None


class CheckedFile:
    """Safe to read from several threads. Unlike a mapping, it leaves nothing in memory. Outside it all is `fill`."""

    def __init__(self, path: Path, fill: int = 0, sealed: bool = True) -> None:
        self.path, self._fill, self._descriptor = path, fill, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self.size, self._sums_at = (stored := os.fstat(self._descriptor).st_size), -1
        if sealed:
            self.size = int.from_bytes(os.pread(self._descriptor, 8, max(stored - 8, 0)), "little")
            self._sums_at = -(-self.size // BLOCK) * BLOCK
            if stored != self._sums_at // BLOCK * (BLOCK + 8) + 8:
                raise damaged(path)

    def gather(self, starts: Array, ends: Array, gap: int) -> tuple[Array, Array, Array]:
        """As `arrays.gather`."""
        first, past = merge_intervals(starts // BLOCK, -(-ends // BLOCK), gap // BLOCK)
        bounds = BLOCK * np.append(0, np.cumsum(past - first))
        data = np.empty(bounds[-1], np.uint8)
        if not _read(self._descriptor, self.size, self._sums_at, first, past, self._fill, data):
            raise damaged(self.path)
        return data, BLOCK * first, bounds[:-1]

    def rows(self, starts: Array, width: int) -> Array:
        """`width` bytes from each start."""
        if not len(starts):
            return np.empty((0, width), np.uint8)
        data, *pieces = self.gather(starts, starts + width, 4 * BLOCK)
        return np.lib.stride_tricks.sliding_window_view(data, width)[locate(starts, *pieces)]


@inner_kernel
def _sum(words: Array, block: int) -> np.uint64:
    """A changed word changes it, and so does the block's place."""
    total = np.uint64(block + 1)
    for i in range(_WORDS):
        total += np.uint64(words[i]) * np.uint64(_FACTORS[i])
    return total


@kernel
def _sums(words: Array, first: int) -> Array:
    sums = np.empty(len(words) // _WORDS, np.uint64)
    for block in range(len(sums)):
        sums[block] = _sum(words[block * _WORDS :], first + block)
    return sums


@inner_kernel
def _fill_from(descriptor: int, place: int, address: Any, count: int) -> bool:
    while count > 0:
        done = _pread(descriptor, address, count, place)
        if done <= 0:
            return False
        place, address, count = place + done, address + done, count - done
    return True


@kernel
def _read(descriptor: int, size: int, sums_at: int, first: Array, past: Array, fill: int, data: Array) -> bool:
    """A few blocks at a time, so that they are checked while still in the CPU's cache."""
    sums, words, at = np.empty(_STEP, np.uint64), data.view(np.uint32), 0
    limit = size if sums_at < 0 else sums_at
    for row in range(len(first)):
        low, high = min(max(first[row], 0), past[row]) * BLOCK, past[row] * BLOCK
        stop, origin = max(min(high, limit), low), at - first[row] * BLOCK
        data[at : origin + low] = fill
        data[origin + stop : origin + high] = fill
        for place in range(low, stop, _STEP * BLOCK):
            count = min(stop - place, _STEP * BLOCK)
            if not _fill_from(descriptor, place, np.int64(data.ctypes.data) + origin + place, count):
                return False
            if sums_at >= 0:
                same = _fill_from(
                    descriptor, sums_at + place // BLOCK * 8, np.int64(sums.ctypes.data), count // BLOCK * 8
                )
                for i in range(count // BLOCK):
                    same &= sums[i] == _sum(words[(origin + place) // 4 + i * _WORDS :], place // BLOCK + i)
                if not same:
                    return False
        at = origin + high
    return True
