"""The reference's RNA and each predicted one, as exons with arcs between them, from 5' to 3' and not to scale.

Places are junctions along the transcript: the axis times the strand.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from splicevar.annotate.columns import Outcome
from splicevar.report.canvas import GREEN, GREY, INK, LETTER_WIDTH, VERMILION, Box, Canvas, Label, Line
from splicevar.report.explanation import Explanation
from splicevar.report.sentence import protein_words, rna_words

MOST_EXONS = 9
EXON, TALL = "#555555", 18
Span = tuple[int, int]


@dataclass(frozen=True)
class Scale:
    """Each stretch between two places of interest is as wide as the logarithm of its length."""

    places: list[int]
    pixels: list[float]

    @classmethod
    def of(cls, places: list[int], left: float, right: float) -> "Scale":
        places = sorted(set(places))
        widths = [0, *accumulate(float(np.log1p((high - low) / 8)) + 0.2 for low, high in pairwise(places))]
        return cls(places, [left + (right - left) * each / widths[-1] for each in widths])

    def __call__(self, place: float) -> float:
        return float(np.interp(place, self.places, self.pixels))


def draw_rnas(canvas: Canvas, shown: Explanation, left: float, right: float) -> None:
    main, strand = shown.main, shown.main.strand

    def along(start: int, end: int) -> Span:
        return (start, end) if strand > 0 else (-end, -start)

    exons, changed = [along(*exon) for exon in shown.exons], along(*shown.changed)
    stretches = [along(shown.origin + each.start - 1, shown.origin + each.end) for each in main.outcomes]
    low, high = min(each[0] for each in (changed, *stretches)), max(each[1] for each in (changed, *stretches))
    first = max(bisect_left([end for _, end in exons], low - 1) - 1, 0)
    last = min(bisect_right([start for start, _ in exons], high + 1), len(exons) - 1)
    blocks = {
        str(number + 1): exons[number]
        for number in range(min(first, last - 1), max(last, first + 1) + 1)
        if 0 <= number < len(exons)
    }
    if len(blocks) > MOST_EXONS:
        names = list(blocks)
        middle = {f"{names[3]}\u2013{names[-4]}": (blocks[names[3]][0], blocks[names[-4]][1])}
        blocks = {name: blocks[name] for name in names[:3]} | middle | {name: blocks[name] for name in names[-3:]}
    scale = Scale.of([place for span in (*blocks.values(), *stretches) for place in span], left, right)

    canvas.add(Label(left, canvas.height + 12, f"Reference, {main.transcript}", bold=True))
    y, (start, end) = canvas.height + 42, map(scale, changed)
    _chain(canvas, scale, y, blocks, list(blocks.values()), set(pairwise(blocks.values())))
    canvas.add(Box(min(start, end - 3), y + TALL + 4, max(end - start, 3), 6, VERMILION))
    _centred(canvas, (start + end) / 2, y + TALL + 22, "variant", VERMILION)
    canvas.height += 92
    for outcome, stretch, stop in zip(main.outcomes, stretches, main.stops, strict=True):
        words = ": ".join(filter(None, [rna_words(outcome), protein_words(outcome, brief=True)]))
        share = f"; {outcome.share:.0%} likely" * (len(stretches) > 1)
        canvas.add(Label(left, canvas.height + 12, f"{outcome.rank}. {words[0].upper()}{words[1:]}{share}", bold=True))
        _outcome(canvas, scale, canvas.height + 42, blocks, outcome, stretch, strand)
        if stop >= 0:
            _stop(canvas, scale, canvas.height + 42, exons, _stop_place(exons, outcome, stretch, changed, stop))
        canvas.height += 88


def _spliced(exons: list[Span], outcome: Outcome, stretch: Span) -> list[Span]:
    if outcome.outcome in ("exon_skipping", "exon_truncation", "exon_deletion"):
        parts = [
            part for start, end in exons for part in ((start, min(end, stretch[0])), (max(start, stretch[1]), end))
        ]
        return [(start, end) for start, end in parts if start < end]
    joined: list[Span] = []
    for start, end in sorted([*exons, stretch]):
        joined[-1:] = (
            [(joined[-1][0], max(end, joined[-1][1]))]
            if joined and start <= joined[-1][1]
            else [*joined[-1:], (start, end)]
        )
    return joined


def _chain(
    canvas: Canvas, scale: Scale, y: float, blocks: dict[str, Span], kept: list[Span], old: set[tuple[Span, Span]]
) -> None:
    canvas.add(Line(scale.pixels[0], y + TALL / 2, scale.pixels[-1], y + TALL / 2, "#bbbbbb"))
    junctions = {(before[1], after[0]) for before, after in old}
    for (_, donor), (acceptor, _) in pairwise(kept):
        colour, weight = (GREY, 1.2) if (donor, acceptor) in junctions else (VERMILION, 2)
        canvas.add(Line(scale(donor), y, scale(acceptor), y, colour, weight, rise=14))
    canvas.add(*(Box(scale(start), y, scale(end) - scale(start), TALL, EXON) for start, end in kept))
    for name, (start, end) in blocks.items():
        for low, high in [(max(start, low), min(end, high)) for low, high in kept if low < end and start < high][:1]:
            room = scale(high) - scale(low)
            text = f"exon{'s' * (not name.isdigit())} {name}" if room > 70 else name
            if room > len(text) * 11 * LETTER_WIDTH:
                canvas.add(Label((scale(low) + scale(high)) / 2, y + 13, text, 11, "#ffffff", "middle"))


def _outcome(
    canvas: Canvas, scale: Scale, y: float, blocks: dict[str, Span], outcome: Outcome, stretch: Span, strand: int
) -> None:
    exons, gains = list(blocks.values()), outcome.outcome in ("exon_extension", "pseudoexon", "intron_retention")
    _chain(canvas, scale, y, blocks, _spliced(exons, outcome, stretch), set(pairwise(exons)))
    (start, end), colour = map(scale, stretch), GREEN if gains else VERMILION
    for low, high in [stretch] if gains else [(max(low, stretch[0]), min(high, stretch[1])) for low, high in exons]:
        if low < high:
            canvas.add(
                Box(scale(low), y, scale(high) - scale(low), TALL, GREEN if gains else "#ffffff", colour, not gains)
            )
    text = f"{outcome.length_change:+,} nt"
    if outcome.outcome in ("exon_truncation", "exon_extension"):
        at_donor = any(high == stretch[not gains] for _, high in exons)
        exonic_base = (
            (outcome.end if at_donor == (strand > 0) else outcome.start)
            if gains
            else (outcome.start - 1 if at_donor == (strand > 0) else outcome.end + 1)
        )
        text += f", cryptic {'donor' if at_donor else 'acceptor'} at {exonic_base:,}"
    _centred(canvas, (start + end) / 2, y + TALL + 15, text, colour)


def _stop_place(exons: list[Span], outcome: Outcome, stretch: Span, changed: Span, offset: int) -> int:
    """Bases that the variant itself inserts or deletes are counted where it lies."""
    kept = _spliced(exons, outcome, stretch)
    unseen = outcome.length_change - sum(end - start for start, end in kept) + sum(end - start for start, end in exons)
    before = sum(min(end, changed[0]) - start for start, end in kept if start < changed[0])
    offset = max(offset - unseen, before) if offset > before else offset
    for start, end in kept:
        if offset < end - start:
            break
        offset -= end - start
    return min(start + offset, end - 1)


def _stop(canvas: Canvas, scale: Scale, y: float, exons: list[Span], place: int) -> None:
    if place > scale.places[-1]:
        number = bisect_right([start for start, _ in exons], place)
        canvas.add(Label(scale.pixels[-1], y - 17, f"stop in exon {number} \u2192", 11, INK, "end", True))
    else:
        canvas.add(Box(scale(place) - 1.5, y - 13, 3, 16, INK))
        _centred(canvas, scale(place), y - 16, "stop", INK)


def _centred(canvas: Canvas, x: float, y: float, text: str, colour: str) -> None:
    half = len(text) * 11 * LETTER_WIDTH / 2 + 16
    canvas.add(Label(min(max(x, half), canvas.width - half), y, text, 11, colour, "middle"))
