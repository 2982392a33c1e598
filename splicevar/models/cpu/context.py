"""The context model without TensorFlow. It is exact but for rounding, which is to 16-bit integers.

An edited stretch differs from the reference's in a few nodes of the first layer, and the difference spreads as a cone.
Only that cone is computed; all other nodes are copied.
"""

from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.core.texts import Texts
from splicevar.genome.windows import KINDS
from splicevar.models.context import (
    CODE,
    DILATIONS,
    HALO,
    HEAD,
    MOTIF,
    MOTIFS,
    SITE_HIDDEN,
    SITE_SPAN,
    STEP,
    WIDTH,
    Candidates,
    ContextEngine,
    Scored,
    is_candidate,
)
from splicevar.models.cpu.layers import ROWS, Layer, Rounded, apply, convolve, layer
from splicevar.models.cpu.products import BLOCK, aligned, padded
from splicevar.models.cpu.simd import LANES, add, load, maximum, multiply_add, splat, store
from splicevar.models.weights import Weights

MARGIN = HALO // STEP - sum(DILATIONS)
"""Nodes at each end of a stretch that the first layer leaves out."""
GROUP = 48
"""Candidates encoded at a time."""


class SiteLayers(NamedTuple):
    pairs: Array
    """(place, two bases, hidden unit): what they add to the encoder's hidden layer, bias included."""
    code: Layer
    head: Layer
    out: Layer


class Network(NamedTuple):
    motifs: Array
    """What the first four bases of a motif add, bias included, and from row 625 on the last three."""
    nodes: Layer
    wide: tuple[Layer, ...]
    mix: tuple[Layer, ...]
    sites: tuple[SiteLayers, ...]


class Scratch(NamedTuple):
    rounded: Rounded
    features: Array
    hidden: Array
    """Of the trunk; the next ones hold a `GROUP` of candidates."""
    junctions: Array
    site_hidden: Array
    codes: Array
    head_input: Array
    head: Array
    out: Array


class Stretches(NamedTuple):
    codes: Array
    start: Array
    end: Array
    first_row: Array
    """Of each one's candidates in the result."""


class CpuContext(ContextEngine):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        try:
            self._network = _network(weights.arrays)
        except (KeyError, ValueError) as error:
            raise ModelError(f"the weights are not those of the context model: {error}") from error

    def _run(self, refs: Texts, alts: Texts, parents: Array, places: Array, counts: Array) -> Array:
        firsts, found = np.cumsum(counts) - counts, np.empty((counts.sum(), 2), np.float32)
        old, new = Stretches(*refs.parts, firsts[: len(refs)]), Stretches(*alts.parts, firsts[len(refs) :])
        nodes = [int(each.lengths.max(initial=0)) // STEP + ROWS for each in (refs, alts)]
        before, after = (aligned(len(DILATIONS) + 1, count, WIDTH) for count in nodes)
        order = np.argsort(parents, kind="stable")
        _compare(self._network, old, new, order, parents, places, before, after, _scratch(max(nodes)), found)
        return found

    def whole(self, stretch: Array) -> tuple[Array, Scored]:
        """The trunk's last layer, which holds nonsense in the halo, and the candidates."""
        found, nodes = Candidates.of(Texts.of_rows(stretch[None]), HALO), len(stretch) // STEP + ROWS
        states, log_odds = aligned(2, nodes, WIDTH), np.empty((len(found), 2), np.float32)
        _whole(self._network, stretch, states, _scratch(nodes), log_odds)
        return states[len(DILATIONS) % 2], Scored(**vars(found), log_odds=log_odds)

    @property
    def site_pairs(self) -> tuple[Array, ...]:
        """For `encode_site`."""
        return tuple(site.pairs for site in self._network.sites)

    @property
    def motif_table(self) -> Array:
        """For `motif_rows`."""
        return self._network.motifs


def _sums(kernel_: Array) -> Array:
    """From what each base adds at each of some places, (place, 4, unit), to what each word adds. N adds nothing."""
    total = np.zeros((1, kernel_.shape[2]), np.float32)
    for place in np.pad(kernel_, ((0, 0), (0, 1), (0, 0))):
        total = (total[:, None] + place).reshape(-1, kernel_.shape[2])
    return total


def _network(arrays: dict[str, Array]) -> Network:
    def dense(name: str, inputs: int, units: int, relu: bool, taps: int = 1) -> Layer:
        return layer(arrays[f"{name}/0"].reshape(taps, inputs, units), arrays[f"{name}/1"].reshape(units), relu)

    def site(name: str, width: int) -> SiteLayers:
        pairs = np.stack([_sums(pair) for pair in arrays[f"{name}_hidden/0"].reshape(width // 2, 2, 4, SITE_HIDDEN)])
        pairs[0] += arrays[f"{name}_hidden/1"]
        return SiteLayers(
            padded(pairs),
            dense(f"{name}_code", SITE_HIDDEN, CODE, False),
            dense(f"{name}_head", CODE + 2 * WIDTH, HEAD, True),
            dense(f"{name}_out", HEAD, 2, False),
        )

    filters = arrays["motifs/0"].reshape(MOTIF, 4, MOTIFS)
    return Network(
        padded(np.concatenate([_sums(filters[:4]) + arrays["motifs/1"], _sums(filters[4:])]), LANES),
        dense("nodes", MOTIFS + 2 * CODE, WIDTH, False),
        tuple(dense(f"wide{depth}", WIDTH, WIDTH, True, 3) for depth in range(len(DILATIONS))),
        tuple(dense(f"mix{depth}", WIDTH, WIDTH, False) for depth in range(len(DILATIONS))),
        tuple(map(site, KINDS, np.diff(SITE_SPAN)[:, 0].tolist())),
    )


def _scratch(nodes: int) -> Scratch:
    features, head = MOTIFS + 2 * CODE, -(-(CODE + 2 * WIDTH) // LANES) * LANES
    per_node = (aligned(nodes + 2, width) for width in (features, WIDTH))
    per_site = (aligned(GROUP, width) for width in (SITE_HIDDEN, BLOCK, head, HEAD, BLOCK))
    return Scratch._make([Rounded.empty(max(nodes + 2, GROUP), head), *per_node, np.empty(GROUP, np.int64), *per_site])


@inner_kernel
def encode_site(pairs: Array, bases: Array, first: int, hidden: Array) -> None:
    """The encoder's hidden layer, for the site whose bases start at `first`."""
    a = b = c = d = e = f = splat(0)
    for place in range(len(pairs)):
        at = (
            place * 25 + bases[np.uint64(first + 2 * place)] * 5 + bases[np.uint64(first + 2 * place + 1)]
        ) * SITE_HIDDEN
        a, b, c = add(a, load(pairs, at)), add(b, load(pairs, at + LANES)), add(c, load(pairs, at + 2 * LANES))
        d, e, f = (
            add(d, load(pairs, at + 3 * LANES)),
            add(e, load(pairs, at + 4 * LANES)),
            add(f, load(pairs, at + 5 * LANES)),
        )
    zero = splat(0)
    store(hidden, 0, maximum(zero, a))
    store(hidden, LANES, maximum(zero, b))
    store(hidden, 2 * LANES, maximum(zero, c))
    store(hidden, 3 * LANES, maximum(zero, d))
    store(hidden, 4 * LANES, maximum(zero, e))
    store(hidden, 5 * LANES, maximum(zero, f))


@inner_kernel
def _encode_group(site: SiteLayers, kind: int, bases: Array, at: int, stop: int, scratch: Scratch) -> tuple[int, int]:
    """Codes for the next candidates from `at`. Returns how many there are, and where to go on."""
    count = 0
    while at < stop and count < GROUP:
        scratch.junctions[np.uint64(count)] = at
        count += is_candidate(bases, at, kind)
        at += 1
    for i in range(count):
        encode_site(site.pairs, bases, scratch.junctions[i] + SITE_SPAN[kind, 0], scratch.site_hidden[i])
    apply(site.code, scratch.site_hidden, scratch.rounded, scratch.codes, count)
    return count, at


@inner_kernel
def motif_rows(bases: Array, first: int) -> tuple[int, int]:
    """Where the two parts of the word from `first` lie in the table of motifs."""
    word = bases[np.uint64(first) : np.uint64(first + MOTIF)]
    left = ((word[0] * 5 + word[1]) * 5 + word[2]) * 5 + word[3]
    return left * MOTIFS, (625 + (word[4] * 5 + word[5]) * 5 + word[6]) * MOTIFS


@inner_kernel
def _sum_motifs(table: Array, bases: Array, first: int, last: int, features: Array) -> None:
    """Row 1 of `features` is node `first`. The first row and the one after the nodes take what falls outside."""
    zero = own0 = own1 = own2 = splat(0)
    for node in range(first - 1, last):
        next0 = next1 = next2 = zero
        for i in range(STEP):
            left, right = motif_rows(bases, STEP * node + i - MOTIF // 2)
            past, short = splat((i + 0.5) / STEP**1.5), splat((STEP - i - 0.5) / STEP**1.5)
            found = maximum(zero, add(load(table, left), load(table, right)))
            own0, next0 = multiply_add(found, short, own0), multiply_add(found, past, next0)
            found = maximum(zero, add(load(table, left + LANES), load(table, right + LANES)))
            own1, next1 = multiply_add(found, short, own1), multiply_add(found, past, next1)
            found = maximum(zero, add(load(table, left + 2 * LANES), load(table, right + 2 * LANES)))
            own2, next2 = multiply_add(found, short, own2), multiply_add(found, past, next2)
        row = features[node - first + 1]
        store(row, 0, own0)
        store(row, LANES, own1)
        store(row, 2 * LANES, own2)
        for column in range(MOTIFS, MOTIFS + 2 * CODE, LANES):
            store(row, column, zero)
        own0, own1, own2 = next0, next1, next2


@inner_kernel
def _first_layer(net: Network, bases: Array, first: int, last: int, nodes: Array, scratch: Scratch) -> None:
    _sum_motifs(net.motifs, bases, first, last, scratch.features)
    for kind in range(2):
        at, column = STEP * (first - 1), MOTIFS + kind * CODE
        while at < STEP * last:
            count, at = _encode_group(net.sites[kind], kind, bases, at, STEP * last, scratch)
            for i in range(count):
                row, past = scratch.junctions[i] // STEP - first + 1, np.float32(scratch.junctions[i] % STEP / STEP)
                own, following, code = (
                    scratch.features[row, column:],
                    scratch.features[row + 1, column:],
                    scratch.codes[i],
                )
                for unit in range(CODE):
                    active = max(code[unit], np.float32(0))
                    own[unit] += active * (np.float32(1) - past)
                    following[unit] += active * past
    apply(net.nodes, scratch.features[1:], scratch.rounded, nodes[first:], last - first)


@inner_kernel
def _block(net: Network, depth: int, x: Array, first: int, last: int, out: Array, scratch: Scratch) -> None:
    hidden, reach, rows = scratch.hidden, DILATIONS[depth], last - first
    convolve(net.wide[depth], x[first - reach :], reach, scratch.rounded, hidden, hidden, False, rows)
    convolve(net.mix[depth], hidden, 0, scratch.rounded, out[first:], x[first:], True, rows)


@inner_kernel
def _heads(net: Network, bases: Array, trunk: Array, found: Array, scratch: Scratch) -> None:
    """The donors inside the halo, then the acceptors."""
    done = 0
    for kind in range(2):
        site, at = net.sites[kind], HALO
        while at < len(bases) - HALO:
            count, at = _encode_group(site, kind, bases, at, len(bases) - HALO, scratch)
            for i in range(count):
                node, past = scratch.junctions[i] // STEP, np.float32(scratch.junctions[i] % STEP / STEP)
                row, before, after, code = scratch.head_input[i], trunk[node], trunk[node + 1], scratch.codes[i]
                for unit in range(CODE):
                    row[unit] = code[unit]
                for unit in range(WIDTH):
                    slope = after[unit] - before[unit]
                    row[CODE + unit], row[CODE + WIDTH + unit] = before[unit] + past * slope, slope
            apply(site.head, scratch.head_input, scratch.rounded, scratch.head, count)
            apply(site.out, scratch.head, scratch.rounded, scratch.out, count)
            for i in range(count):
                found[done + i, 0], found[done + i, 1] = scratch.out[i, 0], scratch.out[i, 1]
            done += count


@inner_kernel
def _copy(source: Array, offset: int, first: int, last: int, target: Array) -> None:
    for at in range(first * WIDTH, last * WIDTH, LANES):
        store(target, at, load(source, at + offset * WIDTH))


@inner_kernel
def _changed_nodes(ref: Array, place: int, alt: Array) -> tuple[int, int]:
    """The first layer's nodes that read a base of `alt` that differs from `ref[place:]`, or lies beyond it."""
    first, last = 0, len(alt)
    while first < last and 0 <= place + first < len(ref) and alt[first] == ref[place + first]:
        first += 1
    while first < last and 0 <= place + last - 1 < len(ref) and alt[last - 1] == ref[place + last - 1]:
        last -= 1
    return (first - SITE_SPAN[0, 1]) // STEP, (last - 1 - SITE_SPAN[1, 0]) // STEP + 2


@inner_kernel
def _all_layers(
    net: Network, bases: Array, low: int, high: int, known: Array, offset: int, states: Array, scratch: Scratch
) -> None:
    """Nodes outside `[low, high)` in the first layer, and outside their cone, are those of `known` at `offset`."""
    first, last = MARGIN, len(bases) // STEP + 1 - MARGIN
    for depth in range(len(DILATIONS) + 1):
        reach = DILATIONS[depth - 1] if depth else 0
        first, last = first + reach, last - reach
        low, high = min(max(low - reach, first), last), max(min(high + reach, last), first)
        out = states[depth % len(states)]
        if depth:
            _block(net, depth - 1, states[(depth - 1) % len(states)], low, high, out, scratch)
        else:
            _first_layer(net, bases, low, high, out, scratch)
        _copy(known[depth % len(known)], offset, first, low, out)
        _copy(known[depth % len(known)], offset, high, last, out)


@kernel
def _whole(net: Network, bases: Array, states: Array, scratch: Scratch, found: Array) -> None:
    _all_layers(net, bases, 0, len(bases), states, 0, states, scratch)
    _heads(net, bases, states[len(DILATIONS) % 2], found, scratch)


@kernel
def _compare(
    net: Network,
    refs: Stretches,
    alts: Stretches,
    order: Array,
    parents: Array,
    places: Array,
    before: Array,
    after: Array,
    scratch: Scratch,
    found: Array,
) -> None:
    done = 0
    for parent in range(len(refs.start)):
        ref = refs.codes[refs.start[parent] : refs.end[parent]]
        _all_layers(net, ref, 0, len(ref), before, 0, before, scratch)
        _heads(net, ref, before[len(DILATIONS)], found[refs.first_row[parent] :], scratch)
        while done < len(order) and parents[order[done]] == parent:
            row = order[done]
            alt = alts.codes[alts.start[row] : alts.end[row]]
            low, high = _changed_nodes(ref, places[row], alt)
            _all_layers(net, alt, low, high, before, places[row] // STEP, after, scratch)
            _heads(net, alt, after[len(DILATIONS)], found[alts.first_row[row] :], scratch)
            done += 1
