"""The picture of one variant. Every panel reads along the transcript, from left to right."""

import textwrap

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from splicevar.genome.windows import KINDS
from splicevar.report.explanation import COMPLEMENT, LETTERS_SHOWN, Explanation, Profile
from splicevar.report.sentence import is_destroyed
from splicevar.report.style import BLUE, GREEN, GREY, ORANGE, VERMILION, drawing, render

_FAINTEST = 0.01


def variant_figure(shown: Explanation, format_: str) -> bytes:
    with drawing(8, 8.2) as figure:
        figure.text(0.03, 0.975, f"{shown.variant}   {shown.gene}", size=13, weight="bold", va="top")
        figure.text(0.03, 0.94, textwrap.fill(shown.sentence, 105), size=9.5, va="top")
        _exons(figure.add_axes((0.09, 0.775, 0.87, 0.065)), shown)
        _sites(figure.add_axes((0.09, 0.615, 0.87, 0.125)), shown, shown.ref, is_alt=False)
        _sites(figure.add_axes((0.09, 0.465, 0.87, 0.125)), shown, shown.alt, is_alt=True)
        _junction(figure.add_axes((0.09, 0.275, 0.57, 0.095)), shown)
        _classes(figure.add_axes((0.79, 0.275, 0.17, 0.095)), shown)
        _heat_map(figure.add_axes((0.09, 0.075, 0.81, 0.12)), figure.add_axes((0.915, 0.075, 0.015, 0.12)), shown)
        return render(figure, format_)


def _along_transcript(axes: Axes, shown: Explanation) -> None:
    axes.set_xlim(*shown.view[:: shown.strand])
    axes.axvspan(*shown.changed, color="black", alpha=0.1, lw=0)
    axes.axvline(sum(shown.changed) / 2, color="black", lw=0.8, ls=":")


def _exons(axes: Axes, shown: Explanation) -> None:
    _along_transcript(axes, shown)
    axes.axhline(0, color=GREY, lw=1, zorder=1)
    for start, end, in_use in sorted(shown.exons, key=lambda exon: exon[2]):
        if start < shown.view[1] and end > shown.view[0]:
            height = 1.1 if in_use else 0.55
            axes.add_patch(
                Rectangle((start, -height / 2), end - start, height, fc="#555555" if in_use else "#BBBBBB", zorder=2)
            )
    if shown.new_exon and shown.worst:
        start, end = shown.new_exon
        colour = GREEN if (shown.worst.length_change or 0) > 0 else VERMILION
        axes.add_patch(Rectangle((start, -0.55), end - start, 1.1, fc="white", ec=colour, hatch="////", zorder=3))
        axes.text(
            (start + end) / 2,
            -0.7,
            f"{shown.worst.length_change:+d} nt",
            color=colour,
            ha="center",
            va="top",
            clip_on=True,
        )
    axes.plot(sum(shown.changed) / 2, 0.9, "v", color="black")
    axes.set_ylim(-1.4, 1.2)
    axes.set_axis_off()
    axes.set_title(f"Exons, 5\u2032 to 3\u2032 ({'plus' if shown.strand > 0 else 'minus'} strand; minor ones pale)")


def _sites(axes: Axes, shown: Explanation, profile: Profile, is_alt: bool) -> None:
    _along_transcript(axes, shown)
    for kind, (colour, marker) in enumerate(((BLUE, "o"), (ORANGE, "s"))):
        rows = (profile.kind == kind) & (profile.probability >= _FAINTEST)
        axes.vlines(profile.place[rows], 0, profile.probability[rows], colour, lw=1.4)
        axes.plot(profile.place[rows], profile.probability[rows], marker, color=colour, ms=4.5, label=KINDS[kind])
    axes.set(ylim=(0, 1.22), yticks=[0, 0.5, 1], ylabel="ALT" if is_alt else "REF", xticks=[])
    if not is_alt:
        axes.legend(
            loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2, handletextpad=0, columnspacing=0.8, borderpad=0
        )
        return
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axes.set_xlabel(f"position on {shown.variant.chrom}")
    harmful = [
        (place, effect)
        for place, effect in zip(shown.junctions, shown.result.effects, strict=True)
        if effect.gene == shown.gene and "variant" not in effect.consequence
    ]
    for index, (place, effect) in enumerate(sorted(harmful, key=lambda each: each[0] * shown.strand)):
        lost = effect.consequence.endswith("loss")
        colour, side = VERMILION if lost else GREEN, -1 if index == 0 and len(harmful) > 1 else 1
        axes.annotate(
            "",
            (place, effect.p_alt),
            (place, effect.p_ref),
            arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 1.6},
        )
        label = f"{effect.site} {('lost' if is_destroyed(effect) else 'weakened') if lost else 'gained'}"
        at = (place, 1.1 - 0.2 * max(index - 1, 0))
        axes.annotate(
            label,
            at,
            (3 * side, 0),
            textcoords="offset points",
            color=colour,
            weight="bold",
            va="center",
            ha="left" if side > 0 else "right",
        )


def _junction(axes: Axes, shown: Explanation) -> None:
    worst, (ref, alt) = shown.worst, shown.sequences
    for row, letters in enumerate((alt, ref)):
        for column, letter in enumerate(letters):
            changed = not row and letter != ref[column]
            style = {"color": VERMILION, "weight": "bold"} if changed else {}
            axes.text(column + 0.5, row + 0.5, letter, family="monospace", size=11, ha="center", va="center", **style)  # type: ignore[arg-type]
    if worst:
        exon_start = 0 if worst.site == "donor" else LETTERS_SHOWN
        axes.add_patch(Rectangle((exon_start, 0), LETTERS_SHOWN, 2, fc="#E6E6E6"))
        for start, label in ((exon_start, "exon"), (LETTERS_SHOWN - exon_start, "intron")):
            axes.text(start + LETTERS_SHOWN / 2, -0.1, label, color=GREY, ha="center", va="top")
        axes.axvline(LETTERS_SHOWN, color="black", lw=1)
    axes.set(xlim=(0, 2 * LETTERS_SHOWN), ylim=(0, 2), xticks=[], yticks=[0.5, 1.5], yticklabels=["ALT", "REF"])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    title = f"Sequence at the {worst.site} at {worst.position:,}" if worst else "Sequence at the variant"
    axes.set_title(title + (" (unchanged here)" if ref == alt else ""))


def _classes(axes: Axes, shown: Explanation) -> None:
    axes.set_title(f"Reference exon: {shown.result.exon or 'no class'}", loc="right")
    if not shown.classes:
        axes.text(1, 0.5, "no internal exon is near", color=GREY, ha="right")
        axes.set_axis_off()
        return
    bars = axes.barh(list(shown.classes)[::-1], list(shown.classes.values())[::-1], color=GREY)
    axes.bar_label(bars, fmt="%.2f", padding=2, size=8)
    axes.set(xlim=(0, 1.2), xticks=[])
    axes.spines["bottom"].set_visible(False)


def _heat_map(axes: Axes, bar: Axes, shown: Explanation) -> None:
    forward, count = shown.strand > 0, len(shown.snv_letters)
    letters, scores, (first, last) = shown.snvs_along_transcript()
    colours = mpl.colormaps["Blues"].with_extremes(bad="white")
    image = axes.pcolormesh(
        np.arange(count + 1) - 0.5, np.arange(5) - 0.5, scores, cmap=colours, vmin=0, vmax=1, ec="#DDDDDD", lw=0.3
    )
    axes.plot(*np.nonzero(np.isnan(scores))[::-1], ".", color=GREY, ms=3)
    axes.figure.colorbar(image, cax=bar, ticks=[0, 0.5, 1])
    if len(shown.variant.ref) == len(shown.variant.alt) == 1:
        base = shown.variant.alt.upper() if forward else shown.variant.alt.upper().translate(COMPLEMENT)
        axes.add_patch(
            Rectangle(
                (count // 2 - 0.5, "ACGT".index(base) - 0.5), 1, 1, fill=False, ec=VERMILION, lw=2.2, clip_on=False
            )
        )
    axes.set(
        ylim=(3.5, -0.5),
        ylabel="changed to",
        xlabel=f"reference base on the transcript's strand, {first:,} to {last:,}",
    )
    axes.set_yticks(range(4), "ACGT")
    axes.set_xticks(range(count), letters, family="monospace")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("Score of every nearby SNV (a dot is the reference base)")
