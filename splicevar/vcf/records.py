"""What the rest of splicevar sees of a batch of records, whichever format holds them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.texts import Texts
from splicevar.vcf.fields import Values
from splicevar.vcf.genotypes import Calls

LONGEST_RECORD = 128 << 20
_DELETIONS = ("<DEL>", "<DEL:", "<CN0>")


@dataclass(frozen=True)
class Chunk:
    """Whole records, unparsed."""

    data: Array
    first: int
    """The number of its first line (text) or record (BCF), for messages."""


class Records(ABC):
    contig_names: list[str]
    contig: Array
    """Per record, an index into `contig_names`."""
    position: Array
    """0-based."""
    ref: Texts
    alt_counts: Array
    alt: Texts
    """Every record's ALTs, one after another."""

    @abstractmethod
    def integers(self, record: int, key: str) -> list[int | None]:
        """An INFO field's values; empty if the record lacks it."""

    @abstractmethod
    def with_fields(self, values: list[Values]) -> Array:
        """The records' bytes, with these INFO fields in place of any earlier values of them."""

    @abstractmethod
    def lines(self, rows: Array) -> list[str]:
        """Some records as text, without line ends."""

    @abstractmethod
    def calls(self, rows: Array) -> Calls:
        """The ALTs that the samples carry in some records, in their order."""

    def _alts_of(self, rows: Array) -> tuple[Array, Array]:
        """The row of each one's first ALT, and how many it has."""
        return (np.cumsum(self.alt_counts) - self.alt_counts)[rows], self.alt_counts[rows]

    def __len__(self) -> int:
        return len(self.position)

    def owners(self) -> Array:
        """The record of each ALT."""
        return np.repeat(np.arange(len(self)), self.alt_counts)

    def symbolic_deletions(self) -> Array:
        """Per ALT, how many bases after POS a `<DEL>` removes, if the record says so; else 0."""
        deleted = np.zeros(len(self.alt), np.int64)
        rows = np.flatnonzero(self.alt.lengths >= 5)
        rows = rows[
            (self.alt.data[self.alt.start[rows]] == ord("<")) & (self.alt.data[self.alt.start[rows] + 1] != ord("N"))
        ]
        owners, firsts = self.owners(), np.cumsum(self.alt_counts) - self.alt_counts
        for row, alt in zip(rows, self.alt[rows].tolist(), strict=True):
            if alt.upper().startswith(_DELETIONS):
                record = owners[row]
                ends, lengths = self.integers(record, "END"), self.integers(record, "SVLEN")
                own = lengths[row - firsts[record]] if len(lengths) == self.alt_counts[record] else None
                # With several ALTs, END is that of the longest.
                if own and (len(lengths) > 1 or not ends or not ends[0]):
                    deleted[row] = abs(own)
                elif ends and ends[0]:
                    deleted[row] = max(ends[0] - self.position[record] - 1, 0)
        return deleted
