"""Array types, and row-wise helpers for batches of columns."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from splicevar.core.kernels import inner_kernel, kernel

Array = NDArray[Any]


class Columns:
    """Base of the frozen dataclasses whose fields all have one element per row."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Array | slice) -> Self:
        # NumPy would search a mask again for every column.
        rows = np.flatnonzero(rows) if isinstance(rows, np.ndarray) and rows.dtype == bool else rows
        return type(self)(*[_rows(column, rows) for column in vars(self).values()])

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        columns = {name: [getattr(part, name) for part in parts] for name in vars(parts[0])}
        return cls(**{name: getattr(each[0], "concatenate", _joined)(each) for name, each in columns.items()})


def _rows(column: Any, rows: Array | slice) -> Any:
    """`take` copies each row whole, where indexing goes through a row's fields one by one."""
    return column.take(rows, 0) if isinstance(column, np.ndarray) and isinstance(rows, np.ndarray) else column[rows]


def _joined(arrays: list[Array]) -> Array:
    """Rows with fields are copied as plain bytes, for the same reason."""
    if (dtype := arrays[0].dtype).names:
        return np.concatenate([array.view(f"V{dtype.itemsize}") for array in arrays]).view(dtype)
    return np.concatenate(arrays)


def expand(starts: Array, ends: Array) -> tuple[Array, Array]:
    """List every member of the ranges `[start, end)`, as (index of the range, member)."""
    counts = np.maximum(ends - starts, 0)
    owner = np.repeat(np.arange(len(starts)), counts)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(counts) + counts)[owner]


def merge_intervals(starts: Array, ends: Array, gap: int = 0) -> tuple[Array, Array]:
    """Sort intervals and join those that are at most `gap` apart."""
    order = np.argsort(starts, kind="stable")
    starts, reach = starts[order], np.maximum.accumulate(ends[order])
    opens = np.ones(len(starts), bool)
    opens[1:] = starts[1:] > reach[:-1] + gap
    return starts[opens], reach[np.roll(opens, -1)]


def gather(read: Callable[[int, Array], None], starts: Array, ends: Array, gap: int) -> tuple[Array, Array, Array]:
    """Bytes of intervals, joined where they are at most `gap` apart. `read` fills an array from a place.

    Also returns where each joined interval starts, and where it lies in the bytes.
    """
    starts, ends = merge_intervals(starts, ends, gap)
    bounds = np.concatenate([[0], np.cumsum(ends - starts)])
    data = np.empty(bounds[-1], np.uint8)
    for start, begin, end in zip(starts.tolist(), bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
        read(start, data[begin:end])
    return data, starts, bounds[:-1]


def locate(places: Array, starts: Array, offsets: Array) -> Array:
    """Where places lie in the bytes that `gather` returned."""
    return places + (offsets - starts)[np.searchsorted(starts, places, "right") - 1]


def batches(costs: Array, limit: int) -> list[slice]:
    """Runs of rows that each cost about `limit`; at least one."""
    bounds = [0, *(np.flatnonzero(np.diff(np.cumsum(costs) // limit)) + 1).tolist(), len(costs)]
    return [slice(*ends) for ends in pairwise(bounds)]


@inner_kernel
def total(counts: Array) -> int:
    """For kernels. Loading one that uses `sum` would import SciPy."""
    found = 0
    for i in range(len(counts)):
        found += counts[i]
    return found


@kernel
def best_rows(groups: Array, values: Array, count: int) -> Array:
    """For each of `count` groups, the first row with its largest value, or -1 if it has no row."""
    best = np.full(count, -1, np.int64)
    for row in range(len(groups)):
        group = groups[row]
        if best[group] < 0 or values[row] > values[best[group]]:
            best[group] = row
    return best


def group_max(groups: Array, values: Array, count: int, empty: float = np.nan) -> Array:
    """The largest value of each of `count` groups."""
    return np.append(values, empty)[best_rows(groups, values.astype(np.float64), count)]


def find_sorted(keys: Array, wanted: Array) -> Array:
    """The row of each in the sorted keys, or -1."""
    rows = np.searchsorted(keys, wanted).clip(0, len(keys) - 1)
    return np.where(keys[rows] == wanted, rows, -1) if len(keys) else rows


def group_numbers(*keys: Array) -> tuple[Array, int]:
    """A number for each row, the same where all the keys are, rising with them; and how many numbers there are."""
    order = np.lexsort(keys[::-1])
    opens = np.zeros(len(order), bool)
    opens[1:] = np.any([key[order[1:]] != key[order[:-1]] for key in keys], 0)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(opens)
    return numbers, int(opens.sum()) + bool(len(order))


def distinct_rows(*keys: Array) -> Array:
    """The first row of each combination of the keys, in their order."""
    numbers, count = group_numbers(*keys)
    return best_rows(numbers, np.zeros(len(numbers)), count)


def top_rows(values: Array, count: int, *keys: Array) -> Array:
    """The `count` rows with the largest values in each combination of the keys."""
    group = group_numbers(*keys)[0]
    order = np.lexsort((-values, group))
    return order[np.arange(len(order)) - np.searchsorted(group[order], group[order]) < count]


def integers(*columns: Array | int) -> list[Array]:
    """Columns of one length and one type, so that a kernel is compiled once. A number stands for a whole column."""
    return [np.array(column, np.int64) for column in np.broadcast_arrays(*columns)]


def sigmoid(log_odds: Array) -> Array:
    return np.exp(-np.logaddexp(0, -log_odds))
