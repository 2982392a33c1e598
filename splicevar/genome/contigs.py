"""Contig names across naming schemes, and one coordinate axis for a whole genome."""

import re
from collections.abc import Iterable

import numpy as np

from splicevar.core.arrays import Array

PADDING = 4096
"""Unknown bases between contigs on the axis, so that a window up to this half-width reaches no neighbour."""

MITOCHONDRION = "MT"
_HUMAN_ACCESSIONS = {f"NC_{number:06}": str(number) for number in range(1, 23)} | {
    "NC_000023": "X",
    "NC_000024": "Y",
    "NC_012920": MITOCHONDRION,
}


def common_name(name: str) -> str:
    """One name for `1`, `chr1` and `NC_000001.11`, and for `KI270706.1` and `chr1_KI270706v1_random`."""
    name = name.upper()
    if scaffold := re.fullmatch(r"CHR\w+?_([A-Z]{2}\d{6})(?:V(\d+))?(?:_[A-Z]+)?", name):
        return f"{scaffold[1]}.{scaffold[2] or 1}"
    name = _HUMAN_ACCESSIONS.get(name.partition(".")[0], name.removeprefix("CHR"))
    return MITOCHONDRION if name == "M" else name


_GRCH38 = {
    "1": (11, 248956422), "2": (12, 242193529), "3": (12, 198295559), "4": (12, 190214555), "5": (10, 181538259),
    "6": (12, 170805979), "7": (14, 159345973), "8": (11, 145138636), "9": (12, 138394717), "10": (11, 133797422),
    "11": (10, 135086622), "12": (12, 133275309), "13": (11, 114364328), "14": (9, 107043718), "15": (10, 101991189),
    "16": (10, 90338345), "17": (11, 83257441), "18": (10, 80373285), "19": (10, 58617616), "20": (11, 64444167),
    "21": (9, 46709983), "22": (11, 50818468), "X": (11, 156040895), "Y": (10, 57227415),
}  # fmt: skip
"""Each chromosome's accession version and length."""


_GRCH37 = (
    249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022, 141213431, 135534747,
    135006516, 133851895, 115169878, 107349540, 102531392, 90354753, 81195210, 78077248, 59128983, 63025520, 48129895,
    51304566, 155270560, 59373566,
)  # fmt: skip
HUMAN_ASSEMBLIES = {
    "GRCh38": {name: length for name, (_, length) in _GRCH38.items()},
    "GRCh37": dict(zip(_GRCH38, _GRCH37, strict=True)),
}


def names_other_assembly(name: str, length: int) -> bool:
    """Whether an accession is GRCh38's and the contig of this length is not, or the other way round."""
    accession = re.fullmatch(r"NC_\d+\.(\d+)", name.upper())
    if not accession or common_name(name) not in _GRCH38:
        return False
    version, grch38_length = _GRCH38[common_name(name)]
    return (int(accession[1]) == version) != (length == grch38_length)


def some_names(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:3]) + (", ..." if len(names) > 3 else "")


class Contigs:
    """A FASTA's contigs laid end to end. Base `p` (0-based) of contig `i` is at `start[i] + p` on the axis."""

    def __init__(self, lengths: dict[str, int]) -> None:
        self.names = list(lengths)
        self.length = np.array(list(lengths.values()), np.int64)
        self.end = np.cumsum(self.length + PADDING)
        self.start = self.end - self.length
        self._exact = {name: index for index, name in enumerate(self.names)}
        self._common = {common_name(name): index for name, index in reversed(self._exact.items())}

    def find(self, name: str) -> int:
        """The index of the contig that goes by this name in any scheme, or -1."""
        return self._exact[name] if name in self._exact else self._common.get(common_name(name), -1)

    def at(self, positions: Array) -> Array:
        """The contig that holds each position on the axis, or that precedes it."""
        return np.maximum(np.searchsorted(self.start, positions, "right") - 1, 0)

    def overhang(self, junctions: Array, flank: int) -> tuple[Array, Array]:
        """How many of `flank` bases left and right of each junction lie past the padding, where a neighbour may be."""
        contig = self.at(junctions)
        room = junctions - self.start[contig], self.end[contig] - junctions
        return (flank - PADDING - room[0]).clip(0), (flank - PADDING - room[1]).clip(0)

    def lengths(self) -> dict[str, int]:
        return dict(zip(self.names, self.length.tolist(), strict=True))
