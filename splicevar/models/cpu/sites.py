"""CNN_4 without TensorFlow, by short cuts that change nothing but rounding.

- Up to the first pooling, a position depends on 8 bases, and the fourth convolution is linear in three such
  positions. So all four convolutions are three look-ups in a table of 8-mers, which holds 16-bit integers.
- The dense layer is linear in the pooled positions, so a variant's state is its parent's plus the change in the
  positions that it reaches: at most four for an SNV, and the far side of the window for an indel.
"""

import threading
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.genome.windows import KINDS, N
from splicevar.models.cpu.products import add_product, aligned, padded
from splicevar.models.cpu.simd import (
    LANES,
    add,
    load,
    load_shorts,
    maximum,
    multiply_add,
    prefetch,
    splat,
    store,
    store_shorts,
)
from splicevar.models.cpu.tables import load_table, save_table
from splicevar.models.engine import SiteEngine
from splicevar.models.weights import Weights

FRONT, FILTERS, HIDDEN = 100, 200, 512
TAP = 208
"""`FILTERS`, in whole vectors."""
ROW = 640
"""Three taps, in whole blocks. Stored as pairs of integers, a row takes half as many floats."""
KMERS = 4**8
WORTH_LOADING = 5000
"""So many rows take as long to compute as the table does to read."""
REACH, STRIDE = 14, 4
"""Pooled position `p` reads `REACH` bases from `STRIDE * p`."""
AHEAD = 4


class Convolutions(NamedTuple):
    front: Array
    """(5-mer with N, tap, filter): what it adds to the third convolution, bias included."""
    conv4: Array
    """In units of `unit`."""
    unit: float
    bias4: Array
    table: Array
    """(8-mer, `ROW`): what it adds to the fourth convolution through each tap. Empty until it pays."""


class Dense(NamedTuple):
    left: Array
    """(pooled position, filter, rank)."""
    right: Array
    bias: Array
    out: Array
    out_bias: float


class Job(NamedTuple):
    windows: Array
    states: Array
    """The windows' dense states; filled in unless `known`."""
    known: bool
    variants: Array
    parents: Array
    order: Array
    """The variants by parent."""


class Scratch(NamedTuple):
    kmers: Array
    rows: Array
    sums: Array
    front: Array
    nonzero: Array


class _Trunk:
    """Reads or builds the 84 MB table once it would have saved its own cost, so that small jobs start at once."""

    def __init__(self, arrays: dict[str, Array]) -> None:
        x = np.eye(5, 4, dtype=np.float32)
        for name, seen in (("conv1", 1), ("conv2", 3)):
            kmers, kernel_ = np.arange(5 ** (seen + 2)), arrays[f"{name}/0"]
            taps = [(x @ kernel_[tap])[kmers // 5 ** (2 - tap) % 5**seen] for tap in range(3)]
            x = np.maximum(sum(taps) + arrays[f"{name}/1"], 0)
        front = np.stack([x @ tap for tap in arrays["conv3/0"]], 1)
        front[:, 0] += arrays["conv3/1"]
        conv4 = padded(padded(arrays["conv4/0"].transpose(1, 0, 2), LANES).reshape(FRONT, 3 * TAP))
        highest = front.max(0).sum(0).clip(0)[:, None]
        unit = float(max((highest * (sign * conv4).clip(0)).sum(0).max() for sign in (1, -1))) / 32767 or 1.0
        self._convolutions = Convolutions(
            front, padded(conv4 / unit), unit, padded(arrays["conv4/1"]), aligned(0, ROW // 2)
        )
        self._lock = threading.Lock()
        self._rows_used = 0

    def for_rows(self, count: int) -> Convolutions:
        with self._lock:
            net, before, self._rows_used = self._convolutions, self._rows_used, self._rows_used + count
            if not len(net.table) and (before <= WORTH_LOADING < self._rows_used or self._rows_used > KMERS):
                sources = [net.front, net.conv4]
                if (table := load_table(sources, (KMERS, ROW // 2))) is None:
                    if self._rows_used <= KMERS:
                        return net
                    _fill_table(net, table := aligned(KMERS, ROW // 2), _scratch(8))
                    save_table(sources, table)
                self._convolutions = net._replace(table=table)
            return self._convolutions


_TRUNKS: WeakValueDictionary[bytes, _Trunk] = WeakValueDictionary()


def _trunk(arrays: dict[str, Array]) -> _Trunk:
    """Networks with the same convolutions share one table."""
    key = b"".join(arrays[name].tobytes() for name in sorted(arrays) if name.startswith("conv"))
    return _TRUNKS.get(key) or _TRUNKS.setdefault(key, _Trunk(arrays))


class CpuEngine(SiteEngine):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        donor, acceptor = (weights.of(kind) for kind in KINDS)
        positions = (2 * self.half - REACH) // STRIDE + 1
        try:
            self._dense = [_dense(arrays, positions) for arrays in (donor, acceptor)]
            (self.state_size,) = {dense.left.shape[2] for dense in self._dense}
            self._trunks = [_trunk(arrays) for arrays in (donor, acceptor)]
        except (KeyError, ValueError) as error:
            raise ModelError(f"the weights are not those of a CNN_4 for ±{self.half} nt: {error}") from error

    def states(self, kinds: Array, windows: Array) -> Array:
        states = np.zeros((len(windows), self.state_size), np.float32)
        for kind in range(len(KINDS)):
            own = windows[kinds == kind]
            states[kinds == kind] = self._call(kind, own, own[:0], np.empty(0, np.int64), None)[2]
        return states

    def _run(
        self, kind: int, windows: Array, variants: Array, parents: Array, states: Array | None
    ) -> tuple[Array, Array]:
        return self._call(kind, windows, variants, parents, states)[:2]

    def _call(
        self, kind: int, windows: Array, variants: Array, parents: Array, states: Array | None
    ) -> tuple[Array, Array, Array]:
        known = states is not None
        net = self._trunks[kind].for_rows(len(windows) * self.half * (not known) + 20 * len(variants))
        states = np.zeros((len(windows), self.state_size), np.float32) if states is None else states
        job = Job(windows, states, known, variants, parents, np.argsort(parents, kind="stable"))
        pooled = aligned(2, len(self._dense[kind].left), TAP)
        return *_compare(net, self._dense[kind], job, pooled, _scratch(2 * self.half)), states


def _dense(arrays: dict[str, Array], positions: int) -> Dense:
    left, right = arrays.get("dense/0.left"), arrays.get("dense/0.right")
    if left is None or right is None:
        left, right = arrays["dense/0"], np.eye(HIDDEN)
    out, out_bias = (arrays[name][..., 1] - arrays[name][..., 0] for name in ("out/0", "out/1"))
    rank = left.shape[1]
    return Dense(
        padded(left.reshape(positions, FILTERS, rank)),
        padded(right.reshape(rank, HIDDEN)),
        arrays["dense/1"].reshape(HIDDEN),
        padded(out.reshape(HIDDEN)),
        float(out_bias),
    )


def _scratch(width: int) -> Scratch:
    return Scratch(
        np.empty(width, np.int64), aligned(4, ROW // 2), aligned(ROW), aligned(FRONT), np.empty(HIDDEN, np.int64)
    )


@inner_kernel
def _compute_row(net: Convolutions, bases: Array, row: Array, scratch: Scratch) -> None:
    a = b = c = d = 0
    for i in range(5):
        a, b, c, d = a * 5 + bases[i], b * 5 + bases[i + 1], c * 5 + bases[i + 2], d * 5 + bases[i + 3]
    front, pooled = net.front, scratch.front
    for f in range(FRONT):
        first, second = (
            front[a, 0, f] + front[b, 1, f] + front[c, 2, f],
            front[b, 0, f] + front[c, 1, f] + front[d, 2, f],
        )
        pooled[f] = max(first, second, np.float32(0))
    for i in range(0, ROW, LANES):
        store(scratch.sums, i, splat(0))
    add_product(scratch.sums, pooled, net.conv4, scratch.nonzero)
    for i in range(0, ROW, LANES):
        store_shorts(row, i // 2, load(scratch.sums, i))


@kernel
def _fill_table(net: Convolutions, table: Array, scratch: Scratch) -> None:
    bases = np.empty(8, np.uint8)
    for kmer in range(KMERS):
        for i in range(8):
            bases[i] = kmer >> (14 - 2 * i) & 3
        _compute_row(net, bases, table[kmer], scratch)


@inner_kernel
def _pool(net: Convolutions, window: Array, first: int, last: int, pooled: Array, scratch: Scratch) -> None:
    """Fill `pooled[first:last]`. Row `j` is the 8-mer from base `2j`; position `p` needs rows `2p` to `2p + 3`."""
    kmers, table, stop = scratch.kmers, net.table, 2 * last + 2
    kmer = unknown = 0
    for i in range(STRIDE * first, 2 * stop + 6):
        kmer = (kmer << 2 | window[i] & 3) & (KMERS - 1)
        unknown = (unknown << 1 | (window[i] == N)) & 255
        if i & 1 and i >= 7:
            kmers[(i - 7) >> 1] = kmer if len(table) and not unknown else -1 - (unknown == 255)

    r0 = r1 = r2 = r3 = scratch.rows[0]
    for j in range(2 * first - AHEAD, stop):
        if j + AHEAD < stop and kmers[j + AHEAD] >= 0:
            for i in range(0, ROW // 2, LANES):
                prefetch(table, kmers[j + AHEAD] * (ROW // 2) + i)
        if j < 2 * first:
            continue
        r0, r1, r2 = r1, r2, r3
        if kmers[j] >= 0:
            r3 = table[kmers[j]]
        elif not (kmers[j] == -2 and j > 2 * first and kmers[j - 1] == -2):  # A run of N repeats its row.
            free = j & 3
            while _among(scratch.rows[free], r0, r1, r2):
                free = (free + 1) & 3
            r3 = scratch.rows[free]
            _compute_row(net, window[2 * j : 2 * j + 8], r3, scratch)
        if j & 1 and j >= 2 * first + 3:
            at = (j - 3) // 2 * TAP
            for i in range(0, TAP, LANES):
                a, b, c = i // 2, (TAP + i) // 2, TAP + i // 2
                even = add(add(load_shorts(r0, a), load_shorts(r1, b)), load_shorts(r2, c))
                odd = add(add(load_shorts(r1, a), load_shorts(r2, b)), load_shorts(r3, c))
                store(
                    pooled,
                    at + i,
                    maximum(splat(0), multiply_add(maximum(even, odd), splat(net.unit), load(net.bias4, i))),
                )


@inner_kernel
def _among(row: Array, a: Array, b: Array, c: Array) -> bool:
    address = row.ctypes.data
    return bool(address == a.ctypes.data or address == b.ctypes.data or address == c.ctypes.data)


@inner_kernel
def _finish(dense: Dense, state: Array, hidden: Array, scratch: Scratch) -> float:
    for unit in range(HIDDEN):
        hidden[unit] = dense.bias[unit]
    add_product(hidden, state, dense.right, scratch.nonzero)
    sums = splat(0)
    for unit in range(0, HIDDEN, LANES):
        sums = multiply_add(maximum(splat(0), load(hidden, unit)), load(dense.out, unit), sums)
    store(hidden, 0, sums)
    total = dense.out_bias
    for lane in range(LANES):
        total += hidden[lane]
    return total


@inner_kernel
def _reached(window: Array, variant: Array, positions: int) -> tuple[int, int]:
    """The range of pooled positions that read a base at which the two differ."""
    width = np.int32(len(window))
    low, high = width, np.int32(-1)
    for i in range(len(window)):
        low = min(low, np.int32(i) if variant[i] != window[i] else width)
        high = max(high, np.int32(i) if variant[i] != window[i] else np.int32(-1))
    return max((low - REACH) // STRIDE + 1, 0), min(high // STRIDE + 1, positions)  # type: ignore[return-value]


@kernel
def _compare(net: Convolutions, dense: Dense, job: Job, pooled: Array, scratch: Scratch) -> tuple[Array, Array]:
    positions, before, after = len(dense.left), pooled[0], pooled[1]
    of_windows, of_variants = np.empty(len(job.windows)), np.empty(len(job.variants))
    changed, hidden = np.empty(dense.left.shape[2], np.float32), np.empty(HIDDEN, np.float32)
    ready = np.empty(positions, np.bool_)
    done = 0
    for parent in range(len(job.windows)):
        window, state = job.windows[parent], job.states[parent]
        ready[:] = not job.known
        if not job.known:
            _pool(net, window, 0, positions, before, scratch)
            for p in range(positions):
                add_product(state, before[p], dense.left[p], scratch.nonzero)
        of_windows[parent] = _finish(dense, state, hidden, scratch)

        while done < len(job.order) and job.parents[job.order[done]] == parent:
            variant = job.variants[job.order[done]]
            first, last = _reached(window, variant, positions)
            low, high = first, last
            while low < high and ready[low]:
                low += 1
            while low < high and ready[high - 1]:
                high -= 1
            if low < high:
                _pool(net, window, low, high, before, scratch)
                ready[low:high] = True
            if first < last:
                _pool(net, variant, first, last, after, scratch)
            for i in range(len(state)):
                changed[i] = state[i]
            for p in range(first, last):
                difference, old = after[p], before[p]
                for f in range(TAP):
                    difference[f] -= old[f]
                add_product(changed, difference, dense.left[p], scratch.nonzero)
            of_variants[job.order[done]] = _finish(dense, changed, hidden, scratch)
            done += 1
    return of_windows, of_variants
