"""Columns of byte strings, so that a million fields are cut and joined without a Python object each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.kernels import kernel

MINUS, POINT, ZERO = b"-.0"


@dataclass(frozen=True)
class Texts:
    """Row `i` is `data[start[i]:end[i]]`. Picking rows shares `data`."""

    data: Array
    start: Array
    end: Array

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Texts":
        encoded = [string.encode(errors="surrogateescape") for string in strings]
        bounds = np.array([0, *accumulate(map(len, encoded))])
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), bounds[:-1], bounds[1:])

    @classmethod
    def of_rows(cls, table: Array) -> "Texts":
        starts = np.arange(len(table)) * table.shape[1]
        return cls(table.ravel(), starts, starts + table.shape[1])

    @classmethod
    def repeated(cls, string: str, present: Array) -> "Texts":
        """The same string in some rows, and nothing in the others."""
        one = cls.of([string])
        return cls(one.data, np.zeros(len(present), np.int64), present * one.end[0])

    @classmethod
    def of_numbers(cls, values: Array, digits: int = 0, missing: bool = False) -> "Texts":
        """Fixed-point numbers. NaN is `.` if `missing`, else empty. Zero has no sign."""
        return cls(*_print_numbers(values.astype(np.float64), digits, missing))

    @classmethod
    def concatenate(cls, parts: Sequence["Texts"]) -> "Texts":
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(
            np.concatenate([beside([part]).data for part in parts]), lengths.cumsum() - lengths, lengths.cumsum()
        )

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Array | slice) -> "Texts":
        return Texts(self.data, self.start[rows], self.end[rows])

    @property
    def lengths(self) -> Array:
        return self.end - self.start

    @property
    def parts(self) -> tuple[Array, Array, Array]:
        """As a kernel takes them."""
        return self.data, self.start, self.end

    def row(self, index: int) -> Array:
        return self.data[self.start[index] : self.end[index]]

    def text(self, index: int) -> str:
        return self[index : index + 1].tolist()[0]

    def tolist(self) -> list[str]:
        view = self.data.data
        return [
            str(view[start:end], errors="surrogateescape")
            for start, end in zip(self.start.tolist(), self.end.tolist(), strict=True)
        ]

    def where(self, keep: Array) -> "Texts":
        """Empty the other rows."""
        return Texts(self.data, self.start, np.where(keep, self.end, self.start))

    def join(self, counts: Array, separator: bytes) -> "Texts":
        """Join runs of consecutive rows, `counts[i]` of them into row `i`."""
        gap = len(separator)
        cursor = np.concatenate([[0], np.cumsum(self.lengths + gap)])
        data = np.full(cursor[-1], separator[0] if gap else 0, np.uint8)
        bounds = cursor[np.concatenate([[0], np.cumsum(counts)])]
        self.paste(data, cursor[:-1], gap)
        return Texts(data, bounds[:-1], np.maximum(bounds[1:] - gap, bounds[:-1]))

    def paste(self, target: Array, cursor: Array, gap: int = 0) -> None:
        """Copy row `i` to `target[cursor[i]:]`, and move the cursor `gap` bytes past it."""
        _paste(self.data, self.start, self.end, target, cursor, gap)


def beside(columns: list[Texts], separator: bytes = b"") -> Texts:
    """Join columns row by row, with at most one byte between them. The rows lie in order in the new `data`."""
    gap = len(separator)
    bounds = np.concatenate([[0], np.cumsum(sum(column.lengths for column in columns) + gap * len(columns))])
    data = np.full(bounds[-1], separator[0], np.uint8) if gap else np.empty(bounds[-1], np.uint8)
    cursor = bounds[:-1].copy()
    for column in columns:
        column.paste(data, cursor, gap)
    return Texts(data, bounds[:-1], bounds[1:] - gap)


@kernel
def _paste(data: Array, start: Array, end: Array, target: Array, cursor: Array, gap: int) -> None:
    for row in range(len(start)):
        source = data[start[row] : end[row]]
        place = target[cursor[row] : cursor[row] + len(source)]
        for i in range(len(source)):
            place[i] = source[i]
        cursor[row] += len(source) + gap


@kernel
def _print_numbers(values: Array, digits: int, missing: bool) -> tuple[Array, Array, Array]:
    width = 22  # Any 64-bit integer, its sign and a point.
    data = np.empty(len(values) * width, np.uint8)
    start = np.empty(len(values), np.int64)
    end = np.empty(len(values), np.int64)
    scale = 10.0**digits
    for row in range(len(values)):
        at = end[row] = (row + 1) * width
        if np.isnan(values[row]):
            data[at - 1] = POINT
            start[row] = at - missing
            continue
        scaled = int(np.rint(values[row] * scale))
        rest, written = abs(scaled), 0
        while rest or written <= digits:
            if written == digits and digits:
                at -= 1
                data[at] = POINT
            at -= 1
            data[at] = ZERO + rest % 10
            rest //= 10
            written += 1
        if scaled < 0:
            at -= 1
            data[at] = MINUS
        start[row] = at
    return data, start, end
