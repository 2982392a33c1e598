"""VCF lines, edited as bytes: htslib would rewrite the numbers in other people's fields."""

import re

import numpy as np

from splicevar.core.arrays import Array, total
from splicevar.core.errors import VcfError
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.core.texts import Texts, beside
from splicevar.vcf.fields import Values
from splicevar.vcf.genotypes import Calls
from splicevar.vcf.header import Header
from splicevar.vcf.records import Chunk, Records
from splicevar.vcf.text_samples import text_calls

TAB, NEWLINE, RETURN, SPACE, COMMA, SEMICOLON, EQUALS, DOT, HASH = b"\t\n\r ,;=.#"
CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO = range(8)
_PROBLEMS = (
    "",
    "expected {columns} columns separated by tabs, as in the #CHROM line",
    "POS is not a whole number",
    "a header line follows the records; join VCFs with 'bcftools concat'",
    "CHROM, REF or ALT is empty",
)


class TextRecords(Records):
    def __init__(self, chunk: Chunk, header: Header) -> None:
        data = chunk.data
        edges, self._line_end, self.position, problem, line = _split(data, header.columns)
        if problem:
            raise VcfError(f"line {chunk.first + line}: {_PROBLEMS[problem].format(columns=header.columns)}")

        def column(index: int) -> Texts:
            return Texts(data, edges[index], edges[index + 1] - 1)

        chrom, self.ref, self._info = column(CHROM), column(REF), column(INFO)
        self._line_start = chrom.start
        self.contig, firsts = _number_names(data, chrom.start, chrom.end)
        self.contig_names = [name.strip() for name in chrom[firsts].tolist()]
        self.alt_counts, starts, ends = _split_alts(data, edges[ALT], edges[ALT + 1] - 1)
        self.alt = Texts(data, starts, ends)

    def integers(self, record: int, key: str) -> list[int | None]:
        found = re.search(rf"(?:^|;){key}=([^;]*)", self._info[record : record + 1].tolist()[0])
        return (
            [int(text) if re.fullmatch(r"[-+]?\d{1,15}", text) else None for text in found[1].split(",")]
            if found
            else []
        )

    def lines(self, rows: Array) -> list[str]:
        return [line.rstrip() for line in Texts(self._info.data, self._line_start[rows], self._line_end[rows]).tolist()]

    def calls(self, rows: Array) -> Calls:
        return text_calls(Texts(self._info.data, self._info.end[rows] + 1, self._line_end[rows]), *self._alts_of(rows))

    def with_fields(self, values: list[Values]) -> Array:
        """Blank lines are dropped; nothing else changes."""
        info, keys, pieces = self._info, Texts.of(each.field.id for each in values), []
        kept = Texts(info.data, info.start, _remove_keys(*info.parts, *keys.parts))
        for each in values:
            texts = each.items if isinstance(each.items, Texts) else Texts.of_numbers(each.items, each.digits, True)
            pieces += [Texts.repeated(f";{each.field.id}=", each.counts > 0), texts.join(each.counts, b",")]
        ours = beside(pieces)
        placeholder = (kept.lengths == 1) & (kept.data[np.minimum(kept.start, len(kept.data) - 1)] == DOT)
        alone = (ours.lengths > 0) & (placeholder | (kept.lengths == 0))
        before = Texts(info.data, self._line_start, np.where(alone, kept.start, kept.end))
        return beside(
            [before, Texts(ours.data, ours.start + alone, ours.end), Texts(info.data, info.end, self._line_end)]
        ).data


@kernel
def count_lines(data: Array) -> tuple[int, int]:
    """The whole lines, and the ALTs in them."""
    lines, commas, start = _count(data, NEWLINE), 0, 0
    for _ in range(lines):
        end, column = _find(data, start, len(data), NEWLINE), 0
        while start < end and column <= ALT:
            column += data[np.uint64(start)] == TAB
            commas += column == ALT and data[np.uint64(start)] == COMMA
            start += 1
        start = end + 1
    return lines, lines + commas


@inner_kernel
def _count(data: Array, byte: int) -> int:
    count = 0
    for i in range(len(data)):
        count += data[i] == byte
    return count


@inner_kernel
def _find(data: Array, at: int, end: int, byte: int) -> int:
    """The first `byte` from `at`, or `end`. Long stretches, such as sample columns, are skipped a block at a time."""
    while at + 256 < end and not _count(data[at : at + 256], byte):
        at += 256
    while at < end and data[np.uint64(at)] != byte:
        at += 1
    return at


@kernel
def _split(data: Array, columns: int) -> tuple[Array, Array, Array, int, int]:
    """Where each record's 8 fixed columns and the next start, where its line ends, and its position.

    Stops at the first bad line, with an index into `_PROBLEMS` and the line's number in the chunk.
    """
    most = _count(data, NEWLINE) + 1
    edges, line_ends, positions = np.empty((9, most), np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    count = start = line = problem = 0
    while start < len(data):
        stop = end = _find(data, start, len(data), NEWLINE)
        while end > start and (data[end - 1] == RETURN or data[end - 1] == SPACE or data[end - 1] == TAB):
            end -= 1
        if end > start:
            found = _count(data[start:end], TAB) + 1
            if data[start] == HASH:
                problem = 3
            elif found < 8 or (columns > 9 and found != columns):
                problem = 1
            else:
                at = edges[0, count] = start
                for column in range(1, 9):
                    while at < end and data[np.uint64(at)] != TAB:
                        at += 1
                    at = edges[column, count] = at + 1
                positions[count] = _whole_number(data[edges[POS, count] : edges[ID, count] - 1]) - 1
                problem = 2 if positions[count] < -1 else 0
                for column in (CHROM, REF, ALT):
                    problem = 4 if edges[column + 1, count] - edges[column, count] == 1 else problem
            if problem:
                break
            line_ends[count] = min(stop + 1, len(data))
            count += 1
        start, line = stop + 1, line + 1
    return edges[:, :count].copy(), line_ends[:count], positions[:count], problem, line


@inner_kernel
def _whole_number(digits: Array) -> int:
    number = 0
    for i in range(len(digits)):
        if not 48 <= digits[i] <= 57:
            return -1
        number = number * 10 + digits[i] - 48
    return number if 0 < len(digits) <= 15 else -1


@inner_kernel
def _equal(left: Array, right: Array) -> bool:
    same = len(left) == len(right)
    for i in range(len(left) * same):
        same &= left[i] == right[i]
    return same


@kernel
def _number_names(data: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """A number for each row's text, and a row for each number. Texts with colliding hashes may get several."""
    numbers, firsts = np.empty(len(start), np.int64), np.empty(len(start), np.int64)
    slots = np.full(4093, -1, np.int64)
    count = 0
    for row in range(len(start)):
        name, slot = data[start[row] : end[row]], 0
        for i in range(len(name)):
            slot = (slot * 131 + name[i]) % len(slots)
        known = slots[slot]
        if known < 0 or not _equal(name, data[start[firsts[known]] : end[firsts[known]]]):
            known = slots[slot] = count
            firsts[count] = row
            count += 1
        numbers[row] = known
    return numbers, firsts[:count]


@kernel
def _split_alts(data: Array, start: Array, end: Array) -> tuple[Array, Array, Array]:
    counts = np.empty(len(start), np.int64)
    for row in range(len(start)):
        counts[row] = _count(data[start[row] : end[row]], COMMA) + 1
    starts, ends = np.empty(total(counts), np.int64), np.empty(total(counts), np.int64)
    allele = 0
    for row in range(len(start)):
        at = start[row]
        for _ in range(counts[row]):
            starts[allele], ends[allele] = at, _find(data, at, end[row], COMMA)
            at = ends[allele] + 1
            allele += 1
    return counts, starts, ends


@kernel
def _remove_keys(data: Array, start: Array, end: Array, keys: Array, key_start: Array, key_end: Array) -> Array:
    """Close up INFO columns, in place, over the fields with these keys. Returns their new ends."""
    new_end = end.copy()
    for row in range(len(start)):
        at = to = start[row]
        kept = removed = 0
        while at <= end[row]:
            stop = _find(data, at, end[row], SEMICOLON)
            ours = False
            if stop > at and data[at] == keys[0]:
                key = data[at : _find(data, at, stop, EQUALS)]
                for k in range(len(key_start)):
                    ours |= _equal(key, keys[key_start[k] : key_end[k]])
            if ours:
                removed += 1
            else:
                if kept:
                    data[to] = SEMICOLON
                    to += 1
                for i in range(stop - at if removed else 0):
                    data[to + i] = data[at + i]
                to, kept = to + stop - at, kept + 1
            at = stop + 1
        if removed and to == start[row]:
            data[to] = DOT
            to += 1
        new_end[row] = to
    return new_end
