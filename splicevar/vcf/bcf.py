"""BCF records, edited as bytes (BCF 2.2, section 6 of the VCF specification). Samples are read only for `calls`."""

import struct

import numpy as np

from splicevar.core.arrays import Array, total
from splicevar.core.errors import VcfError
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.core.texts import Texts, beside
from splicevar.vcf.fields import Values
from splicevar.vcf.genotypes import MOST_PLOIDY, Calls, add_calls, hashed
from splicevar.vcf.header import Header
from splicevar.vcf.records import Chunk, Records

MAGIC = b"BCF\x02\x02"
INT8, INT16, INT32, FLOAT, CHAR = 1, 2, 3, 5, 7
_SIZES = np.array([0, 1, 2, 4, -1, 4, -1, 1] + [-1] * 8)
_MISSING_FLOAT = 0x7F800001
_FIXED = np.dtype(
    [("shared", "<u4"), ("samples", "<u4"), ("contig", "<i4"), ("position", "<i4"), ("span", "<i4"), ("quality", "<u4"),
     ("infos", "<u2"), ("alleles", "<u2"), ("format", "<u4")]
)  # fmt: skip
_ALLELES_AT = 26


def header_bytes(header: Header) -> bytes:
    text = bytes(header) + b"\0"
    return MAGIC + struct.pack("<I", len(text)) + text


class BcfRecords(Records):
    def __init__(self, chunk: Chunk, header: Header, ours: dict[str, int]) -> None:
        """`ours` has the output's number for each key that `with_fields` will set."""
        self._data, self._header, self._keys = chunk.data, header, ours
        bounds = record_bounds(chunk.data)
        self._start, self._end = bounds[:-1], bounds[1:]
        self._refuse(chunk, self._end - self._start < _FIXED.itemsize)
        self._fixed = beside([Texts(chunk.data, self._start, self._start + _FIXED.itemsize)]).data.view(_FIXED)
        self._shared_end = self._start + 8 + self._fixed["shared"]
        alleles, self._infos = self._fixed["alleles"].astype(np.int64), self._fixed["infos"].astype(np.int64)
        self._refuse(chunk, (alleles == 0) | (alleles > self._fixed["shared"]))
        self.position, self.alt_counts = self._fixed["position"].astype(np.int64), alleles - 1

        stale = np.array(list(ours.values()), np.int64)
        starts, ends, self._info_start, self._info_end = _parse(
            chunk.data, self._start, self._shared_end, alleles, self._infos, stale
        )
        self._refuse(chunk, self._info_end < 0)
        is_ref = np.zeros(len(starts), bool)
        is_ref[np.cumsum(alleles) - alleles] = True
        self.ref, self.alt = Texts(chunk.data, starts, ends)[is_ref], Texts(chunk.data, starts, ends)[~is_ref]

        numbers, self.contig = np.unique(self._fixed["contig"], return_inverse=True)
        self._refuse(
            chunk, np.array([number not in header.contig_names for number in numbers.tolist()], bool)[self.contig]
        )
        self.contig_names = [header.contig_names[number] for number in numbers.tolist()]

    @staticmethod
    def _refuse(chunk: Chunk, bad: Array) -> None:
        if bad.any():
            raise VcfError(f"record {chunk.first + bad.argmax()} is not valid BCF, or its contig is not in the header")

    def integers(self, record: int, key: str) -> list[int | None]:
        wanted = self._header.key_numbers.get(key, -1)
        type_, at, end = _find_info(self._data, self._info_start[record], self._info_end[record], wanted)
        if not INT8 <= type_ <= INT32:
            return []
        values = self._data[at:end].view(f"<i{_SIZES[type_]}")
        return [value if value > np.iinfo(values.dtype).min + 7 else None for value in values.tolist()]

    def lines(self, rows: Array) -> list[str]:
        from splicevar.vcf.htslib import convert

        if not len(rows):
            return []
        bounds = record_bounds(data := self.with_fields([]))
        text = convert(self._header, beside([Texts(data, bounds[rows], bounds[rows + 1])]).data, False)[1]
        return text.tobytes().decode(errors="surrogateescape").split("\n")[:-1]

    def calls(self, rows: Array) -> Calls:
        samples, counts = (
            Texts(self._data, self._shared_end[rows], self._end[rows]),
            self._fixed["format"][rows] & 0xFFFFFF,
        )
        keys = (self._header.key_numbers.get(key, -1) for key in ("GT", "PS"))
        return Calls(*_calls(*samples.parts, counts.astype(np.int64), *self._alts_of(rows), *keys))

    def with_fields(self, values: list[Values]) -> Array:
        pieces, fixed = [Texts(self._data, self._start + _FIXED.itemsize, self._info_end)], self._fixed.copy()
        for each in values:
            if isinstance(each.items, Texts):
                payload = each.items.join(each.counts, b",")
                type_, sizes = CHAR, payload.lengths
            else:
                bits = (np.round(each.items, each.digits) + 0.0).astype("<f4").view("<u4")
                bits[np.isnan(each.items)] = _MISSING_FLOAT
                ends = 4 * np.cumsum(each.counts)
                type_, sizes, payload = FLOAT, each.counts, Texts(bits.view(np.uint8), ends - 4 * each.counts, ends)
            pieces += [Texts(*_descriptors(self._keys[each.field.id], type_, sizes)), payload]
        fixed["infos"] = self._infos + sum(each.counts > 0 for each in values)
        fixed["shared"] = _FIXED.itemsize - 8 + sum(piece.lengths for piece in pieces)
        heads = np.arange(len(self) + 1) * _FIXED.itemsize
        return beside(
            [
                Texts(fixed.view(np.uint8), heads[:-1], heads[1:]),
                *pieces,
                Texts(self._data, self._shared_end, self._end),
            ]
        ).data


@inner_kernel
def _unsigned(data: Array, at: int, size: int) -> int:
    number = 0
    for i in range(size):
        number |= np.int64(data[at + i]) << 8 * i  # type: ignore[assignment]
    return number


@kernel
def record_bounds(data: Array) -> Array:
    """Where each whole record starts, and where the last one ends."""
    bounds = [0]
    while bounds[-1] + 8 <= len(data):
        end = bounds[-1] + 8 + _unsigned(data, bounds[-1], 4) + _unsigned(data, bounds[-1] + 4, 4)
        if end > len(data):
            break
        bounds.append(end)
    return np.array(bounds)


@kernel
def count_records(data: Array) -> tuple[int, int, int]:
    """The bytes of the whole records, their number, and their ALTs, counting one for a record without."""
    bounds, alts = record_bounds(data), 0
    for start in bounds[:-1]:
        alts += max(_unsigned(data, start + _ALLELES_AT, 2) - 1, 1) if start + _ALLELES_AT + 2 <= len(data) else 1
    return bounds[-1], len(bounds) - 1, alts


@inner_kernel
def _typed(data: Array, at: int, limit: int) -> tuple[int, int, int]:
    """The type of the value at `at`, and where its payload starts and ends. The end is -1 if it is malformed."""
    if not 0 <= at < limit:
        return 0, 0, -1
    type_, count = np.int64(data[at] & 15), np.int64(data[at] >> 4)
    at += 1
    if count == 15:
        size = _SIZES[data[at] & 15] if at < limit else -1
        if size <= 0 or at + 1 + size > limit:
            return 0, 0, -1
        count, at = _unsigned(data, at + 1, size), at + 1 + size  # type: ignore[assignment]
    end = at + count * _SIZES[type_]
    return type_, at, end if _SIZES[type_] >= 0 and end <= limit else -1  # type: ignore[return-value]


@inner_kernel
def _info_field(data: Array, at: int, limit: int) -> tuple[int, int, int, int]:
    """A field's key, then its value as `_typed` gives it."""
    _, first, end = _typed(data, at, limit)
    key = _unsigned(data, first, min(end - first, 4))
    type_, first, end = _typed(data, end, limit)
    return key, type_, first, end


@kernel
def _parse(
    data: Array, start: Array, limit: Array, alleles: Array, infos: Array, stale: Array
) -> tuple[Array, Array, Array, Array]:
    """The bounds of each allele and of each record's INFO, which ends at -1 if the record is malformed.

    Closes up INFO, in place, over the `stale` keys, and lowers `infos` to match.
    """
    allele_start, allele_end = np.zeros(total(alleles), np.int64), np.zeros(total(alleles), np.int64)
    info_start, info_end = np.empty(len(start), np.int64), np.empty(len(start), np.int64)
    allele = 0
    for row in range(len(start)):
        at = _typed(data, start[row] + 32, limit[row])[2]  # ID
        for _ in range(alleles[row]):
            _, allele_start[allele], at = _typed(data, at, limit[row])
            allele_end[allele] = at
            allele += 1
        at = to = info_start[row] = _typed(data, at, limit[row])[2]  # FILTER
        for _ in range(infos[row]):
            key, _, _, end = _info_field(data, at, limit[row])
            if key in stale:
                infos[row] -= 1
            else:
                for i in range(end - at if to != at else 0):
                    data[to + i] = data[at + i]
                to += end - at
            at = end
        info_end[row] = to if at >= 0 else -1
    return allele_start, allele_end, info_start, info_end


@kernel
def _find_info(data: Array, at: int, limit: int, wanted: int) -> tuple[int, int, int]:
    while 0 <= at < limit:
        key, type_, first, at = _info_field(data, at, limit)
        if key == wanted:
            return type_, first, at
    return 0, 0, 0


@inner_kernel
def _put_integer(data: Array, at: int, value: int) -> int:
    type_ = INT8 if value < 1 << 7 else INT16 if value < 1 << 15 else INT32
    data[at] = 1 << 4 | type_
    for i in range(_SIZES[type_]):
        data[at + 1 + i] = value >> 8 * i & 255
    return at + 1 + _SIZES[type_]


@kernel
def _descriptors(key: int, type_: int, sizes: Array) -> tuple[Array, Array, Array]:
    """What precedes each record's payload: the key, the type and the size. Nothing where the size is 0."""
    data, bounds = np.empty(11 * len(sizes), np.uint8), np.zeros(len(sizes) + 1, np.int64)
    at = 0
    for row in range(len(sizes)):
        if sizes[row]:
            at = _put_integer(data, at, key)
            data[at] = min(sizes[row], 15) << 4 | type_
            at = _put_integer(data, at + 1, sizes[row]) if sizes[row] >= 15 else at + 1
        bounds[row + 1] = at
    return data, bounds[:-1], bounds[1:]


@inner_kernel
def _signed(data: Array, at: int, size: int) -> tuple[int, bool]:
    """Also whether it is a number, and no mark for a missing value or the end of a vector."""
    number, top = _unsigned(data, at, size), 1 << 8 * size - 1
    return number - 2 * top * (number >= top), not top <= number < top + 8


@kernel
def _calls(
    data: Array, start: Array, end: Array, samples: Array, firsts: Array, alts: Array, gt_key: int, ps_key: int
) -> tuple[Array, Array, Array]:
    calls, genotype, count = np.empty((3, total(end) - total(start)), np.int64), np.empty(MOST_PLOIDY, np.int64), 0
    for row in range(len(start)):
        at, gt, ps = start[row], (0, 0, 0), (0, 0, 0)
        while 0 <= at < end[row]:
            key, type_, first, past = _info_field(data, at, end[row])
            at = first + (past - first) * samples[row] if past >= 0 else -1
            if 0 <= at <= end[row] and type_ > 0:
                gt = (type_, first, past - first) if key == gt_key else gt
                ps = (type_, first, past - first) if key == ps_key else ps
        for sample in range(samples[row] * (INT8 <= gt[0] <= INT32)):
            size, ploidy, phased, carries = _SIZES[gt[0]], 0, True, False
            for slot in range(min(gt[2] // size, MOST_PLOIDY)):
                value, present = _signed(data, gt[1] + sample * gt[2] + slot * size, size)
                if present:
                    genotype[ploidy], ploidy = (value >> 1) - 1, ploidy + 1
                    phased, carries = phased and (slot == 0 or value & 1 == 1), carries or value > 3
            if carries:
                own, phase_set = data[ps[1] + sample * ps[2] : ps[1] + (sample + 1) * ps[2]], 0
                if INT8 <= ps[0] <= INT32 and len(own):
                    value, present = _signed(own, 0, _SIZES[ps[0]])
                    phase_set = value * present
                else:
                    phase_set = hashed(own)
                count = add_calls(calls, count, genotype[:ploidy], phased, phase_set, sample, firsts[row], alts[row])
    return calls[0, :count].copy(), calls[1, :count].copy(), calls[2, :count].copy()
