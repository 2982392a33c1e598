"""Which samples carry which ALTs, and on which haplotype. Each format's reader fills the table through `add_calls`."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.core.kernels import inner_kernel

EVERY, UNPHASED = -1, -2
"""Phases of an ALT that is on all the sample's haplotypes, and of one whose haplotype is not known."""
MOST_PLOIDY = 64


@dataclass(frozen=True)
class Calls(Columns):
    allele: Array
    sample: Array
    phase: Array
    """One of the above, or a number for the phase set and the haplotype."""


@inner_kernel
def hashed(letters: Array) -> int:
    """A number for the name of a phase set; 0 for a missing one."""
    number = 0
    for i in range(len(letters)):
        if letters[i] > 0 and letters[i] != 46:
            number = (number * 131 + np.int64(letters[i])) % (1 << 48)  # type: ignore[assignment]
    return number


@inner_kernel
def add_calls(
    calls: Array, count: int, genotype: Array, phased: bool, phase_set: int, sample: int, first: int, alts: int
) -> int:
    """`genotype` numbers the record's `alts` from 1, and `first` is the row of the first. Returns the new `count`."""
    same = True
    for slot in range(len(genotype)):
        same &= genotype[slot] == genotype[0]
    for slot in range(min(len(genotype), 1) if same else len(genotype)):
        if 0 < genotype[slot] <= alts:
            calls[0, count], calls[1, count] = first + genotype[slot] - 1, sample
            calls[2, count] = EVERY if same else abs(phase_set) * MOST_PLOIDY + slot if phased else UNPHASED
            count += 1
    return count
