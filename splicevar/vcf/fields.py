"""INFO fields and their values."""

from dataclasses import dataclass

from splicevar.core.arrays import Array
from splicevar.core.texts import Texts

PROVENANCE = "##splicevar"
"""Our other header lines start with this."""


@dataclass(frozen=True)
class Field:
    id: str
    number: str
    type: str
    description: str

    @property
    def header_line(self) -> str:
        return f'##INFO=<ID={self.id},Number={self.number},Type={self.type},Description="{self.description}">'


@dataclass(frozen=True)
class Values:
    """One field's values for a batch: `counts[i]` of `items` belong to record `i`, which gets the field if any do."""

    field: Field
    items: Array | Texts
    """Floats with NaN for missing, or texts."""
    counts: Array
    digits: int = 0
