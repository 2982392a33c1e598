"""The picture of one variant. Every panel reads along the transcript, and one with nothing to show is left out."""

import textwrap

import numpy as np

from splicevar import __version__
from splicevar.report.alignment import CUT
from splicevar.report.canvas import BLUE, GREEN, GREY, INK, LETTER_WIDTH, PALE, VERMILION, Box, Canvas, Label, Line
from splicevar.report.explanation import Explanation
from splicevar.report.rna_panel import draw_rnas
from splicevar.report.sentence import told_hits

WIDTH, LEFT, RIGHT = 800, 20, 780
_INDENT = 62
_DARKEST = np.array([8, 64, 129])


def variant_figure(shown: Explanation, format_: str) -> bytes:
    canvas, main = Canvas(WIDTH, 14), shown.main
    _paragraph(canvas, main.name[:130] + "..." * (len(main.name) > 130), 17, bold=True)
    strand = "plus" if main.strand > 0 else "minus"
    _paragraph(canvas, f"{shown.assembly} {shown.variant}; {strand} strand; {main.place}", 12, GREY)
    canvas.height += 6
    _paragraph(canvas, shown.sentence, 12.5)
    canvas.height += 14
    draw_rnas(canvas, shown, LEFT, RIGHT)
    _sequence(canvas, shown)
    if not any(each.outcome == "exon_deletion" for each in main.outcomes):
        _sites(canvas, shown)
        _heat_map(canvas, shown)
    for note in shown.notes:
        _paragraph(canvas, f"Note: {note}.", 11, VERMILION)
    footer = (
        "Predictions for research use only; confirm them in RNA. Not to scale. Percentages are not shares of the RNA."
    )
    _paragraph(canvas, f"splicevar {__version__}, {shown.assembly}. {footer}", 11, GREY)
    canvas.height += 12
    return canvas.render(format_)


def _paragraph(canvas: Canvas, text: str, size: float, colour: str = INK, bold: bool = False) -> None:
    for line in textwrap.wrap(
        text, int((RIGHT - LEFT) / (size * LETTER_WIDTH * (1.15 if bold else 0.95))), break_on_hyphens=False
    ):
        canvas.height += 1.4 * size
        canvas.add(Label(LEFT, canvas.height - 0.3 * size, line, size, colour, bold=bold))


def _sequence(canvas: Canvas, shown: Explanation) -> None:
    columns = shown.columns
    _paragraph(canvas, "Sequence, 5\u2032 to 3\u2032; the reference's exons are shaded", 12, bold=True)
    y, step = canvas.height + 4, (RIGHT - _INDENT) / len(columns)
    canvas.add(Label(LEFT, y + 15, "REF", 11, GREY), Label(LEFT, y + 35, "ALT", 11, GREY))
    exonic = False
    for index, column in enumerate(columns):
        x, exonic = _INDENT + index * step, exonic if column.base is None else shown.in_exon(column.base)
        if exonic and column.ref != CUT:
            canvas.add(Box(x, y, step + 0.3, 41, PALE))
    for index, column in enumerate(columns):
        x, look = (
            _INDENT + (index + 0.5) * step,
            (VERMILION, "middle", True) if column.ref != column.alt else (INK, "middle", False),
        )
        canvas.add(Label(x, y + 15, column.ref, 13, anchor="middle"), Label(x, y + 35, column.alt, 13, *look))  # type: ignore[arg-type]
    bases, depth = [column.base for column in columns], 0
    for hit in told_hits(shown.main):
        # The exon's base at the junction is right of an acceptor and left of a donor.
        is_donor, base = hit.effect.site == "donor", shown.origin + hit.effect.position - 1
        if base in bases:
            x, colour = (
                _INDENT + (bases.index(base) + is_donor) * step,
                VERMILION if hit.is_loss and hit.broken else BLUE if hit.is_loss else GREEN,
            )
            depth += 13
            canvas.add(Line(x, y + 21 * (not hit.is_loss), x, y + 42 + depth, colour, 1.5))
            canvas.add(Label(x + 4, y + 42 + depth, f"{'' if hit.is_loss else 'new '}{hit.effect.site}", 11, colour))
    canvas.height += 62 + depth


def _sites(canvas: Canvas, shown: Explanation) -> None:
    if not (hits := told_hits(shown.main)):
        return
    _paragraph(canvas, "Probability of each site, in REF and in ALT", 12, bold=True)
    for hit in hits:
        effect, y = hit.effect, canvas.height + 6
        name = (
            f"{effect.site.capitalize()} of exon {(effect.exon_number or '').partition('/')[0]}"
            if hit.is_loss
            else f"New {effect.site}"
        )
        canvas.add(Label(LEFT, y + 15, f"{name} at {effect.position:,}", 11))
        for row, (value, colour) in enumerate(
            ((effect.p_ref, "#aaaaaa"), (effect.p_alt, VERMILION if hit.is_loss else GREEN))
        ):
            canvas.add(Box(290, y + 12 * row, 400, 10, "#f3f3f3"), Box(290, y + 12 * row, 400 * value, 10, colour))
            canvas.add(Label(696, y + 12 * row + 9, f"{('REF', 'ALT')[row]} {value:.2f}", 10, GREY))
        canvas.height += 30
    if len({hit.is_loss for hit in hits}) > 1:
        _paragraph(
            canvas, "Annotated and new sites are judged on different scales; compare only REF with ALT.", 11, GREY
        )
    if classes := shown.classes:
        _paragraph(
            canvas,
            "Class of the reference's exon: " + ", ".join(f"{name} {share:.2f}" for name, share in classes.items()),
            11,
            GREY,
        )
    canvas.height += 16


def _shade(score: float) -> str:
    return "#" + bytes(np.rint(244 + (_DARKEST - 244) * score).astype(np.uint8)).hex()


def _heat_map(canvas: Canvas, shown: Explanation) -> None:
    snvs = shown.snvs
    if np.isnan(snvs.scores).all():
        return
    _paragraph(canvas, "Score of every SNV from {:,} to {:,}".format(*snvs.ends), 12, bold=True)
    y, step, middle = canvas.height + 5, 16, len(snvs.letters) // 2
    for (row, column), score in np.ndenumerate(snvs.scores):
        if score == score:
            canvas.add(Box(_INDENT + column * step, y + row * step, step - 1, step - 1, _shade(score)))
    canvas.add(*(Label(LEFT, y + row * step + 12, f"to {base}", 11, GREY) for row, base in enumerate("ACGT")))
    canvas.add(
        *(
            Label(_INDENT + (index + 0.5) * step, y + 78, base, 11, anchor="middle")
            for index, base in enumerate(snvs.letters)
        )
    )
    if len(changed := [each.alt for each in shown.columns if each.ref != each.alt]) == 1 and len(
        shown.variant.ref
    ) == len(shown.variant.alt):
        canvas.add(
            Box(
                _INDENT + middle * step - 1.5,
                y + "ACGT".index(changed[0]) * step - 1.5,
                step + 2,
                step + 2,
                edge=VERMILION,
            )
        )
    canvas.add(*(Box(736, y + 7 * index, 12, 7.3, _shade(1 - index / 8)) for index in range(9)))
    canvas.add(Label(753, y + 9, "1", 10, GREY), Label(753, y + 63, "0", 10, GREY))
    canvas.height += 98
