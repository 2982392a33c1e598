"""The bases around a variant, REF above ALT along the transcript, with a gap where one has none."""

from dataclasses import dataclass, replace

import numpy as np

from splicevar.genome.reference import Reference
from splicevar.genome.windows import decode, reverse_complement
from splicevar.variants.normal_form import Edits

WIDTH, LONGEST_RUN = 56, 12
GAP, CUT = "-", "\u2026"


@dataclass(frozen=True)
class Column:
    ref: str
    alt: str
    base: int | None = None
    """On the axis; None for an inserted base, or where bases are left out."""


def aligned(edits: Edits, strand: int, reference: Reference) -> list[Column]:
    """An indel lies as far downstream as it goes, as in its name. Of many edits, those upstream are shown."""

    def run(start: int, end: int, new: str | None, most: int) -> list[Column]:
        length = max(end - start, len(new or ""))
        shown = range(length) if length <= most else [*range(most // 2), None, *range(length - most // 2, length)]
        ends = np.array([start + step for step in shown if step is not None], np.int64)
        letters = iter(decode(reference.genome.windows(ends, np.ones(len(ends), np.int8), 1)[:, 1].copy()))
        columns = []
        for step in shown:
            if step is None:
                columns.append(
                    Column(CUT if end - start > most else GAP, CUT if new is None or len(new) > most else GAP)
                )
            else:
                old, known = next(letters), step < end - start
                alt = old if new is None else new[step : step + 1] or GAP
                columns.append(Column(old if known else GAP, alt, start + step if known else None))
        return columns

    edits = edits[:3] if strand > 0 else edits[-3:]
    slide = edits.shift * (strand > 0)
    starts, ends, changed = (edits.start + slide).tolist(), (edits.end + slide).tolist(), []
    for row, turn in enumerate(slide.tolist()):
        changed += run(ends[row - 1], starts[row], None, LONGEST_RUN) if row else []
        changed += run(starts[row], ends[row], decode(np.roll(edits.inserted.row(row), -turn)), LONGEST_RUN)
    flank = max((WIDTH - len(changed)) // 2, 3)
    columns = run(starts[0] - flank, starts[0], None, flank) + changed + run(ends[-1], ends[-1] + flank, None, flank)
    if strand > 0:
        return columns
    return [replace(each, ref=reverse_complement(each.ref), alt=reverse_complement(each.alt)) for each in columns[::-1]]
