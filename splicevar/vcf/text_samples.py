"""Genotypes in the sample columns of VCF lines."""

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.kernels import kernel
from splicevar.core.texts import Texts
from splicevar.vcf.genotypes import MOST_PLOIDY, Calls, add_calls, hashed

TAB, COLON, BAR, SLASH, ZERO, SPACE = b"\t:|/0 "
G, T, P, S = b"GTPS"


def text_calls(columns: Texts, firsts: Array, alts: Array) -> Calls:
    """`columns` run from FORMAT to the end of the line."""
    return Calls(*_calls(*columns.parts, firsts, alts))


@kernel
def _calls(data: Array, start: Array, end: Array, firsts: Array, alts: Array) -> tuple[Array, Array, Array]:
    calls, genotype, count = (
        np.empty((3, np.maximum(end - start, 0).sum()), np.int64),
        np.empty(MOST_PLOIDY, np.int64),
        0,
    )
    for row in range(len(start)):
        line, at, sample, gt_field, ps_field = data[start[row] : end[row]], 0, -1, -1, -1
        while at < len(line):
            field, ploidy, phased, carries, phase_set, ended = 0, 0, True, False, 0, False
            while not ended:
                first = at
                while at < len(line) and line[np.uint64(at)] != COLON and line[np.uint64(at)] > SPACE:
                    at += 1
                if sample < 0:
                    gt_field = field if at == first + 2 and line[first] == G and line[first + 1] == T else gt_field
                    ps_field = field if at == first + 2 and line[first] == P and line[first + 1] == S else ps_field
                elif field == gt_field:
                    number = 0
                    for i in range(first + (line[min(first, len(line) - 1)] in (BAR, SLASH)), at + 1):
                        byte = line[np.uint64(i)] if i < at else BAR
                        if byte != BAR and byte != SLASH:
                            number = min(10 * number + byte - ZERO, 1 << 30) if byte >= ZERO and number >= 0 else -1
                        elif ploidy < MOST_PLOIDY:
                            genotype[ploidy], ploidy = number, ploidy + 1
                            phased, carries, number = phased and byte == BAR, carries or number > 0, 0
                elif field == ps_field:
                    phase_set = hashed(line[first:at])
                while at < len(line) and line[np.uint64(at)] != COLON and line[np.uint64(at)] != TAB:
                    at += 1
                ended, at, field = at >= len(line) or line[np.uint64(at)] == TAB, at + 1, field + 1
            if carries:
                count = add_calls(calls, count, genotype[:ploidy], phased, phase_set, sample, firsts[row], alts[row])
            sample += 1
    return calls[0, :count].copy(), calls[1, :count].copy(), calls[2, :count].copy()
