"""Pictures about models: precision against recall, and sequence logos."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from splicevar.evaluation.metrics import Ranking
from splicevar.evaluation.motifs import Motif
from splicevar.report.canvas import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from splicevar.report.style import drawing, render

_LOGO_COLUMNS = 8


def precision_recall_figure(sets: dict[str, dict[str, Ranking]], format_: str) -> bytes:
    """A panel per set and a curve per tool; the first tool is ours."""
    colours = ("black", GREY, BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY)
    with drawing(4.2 * len(sets), 5.4, "constrained") as figure:
        for axes, (name, tools) in zip(figure.subplots(1, len(sets), squeeze=False)[0], sets.items(), strict=True):
            for index, (tool, ranking) in enumerate(tools.items()):
                true, false = ranking.counts()
                style = {"color": colours[index % len(colours)], "lw": 1.1 if index else 2, "zorder": 2 if index else 3}
                true, false = np.append(0, true), np.append(np.nan, false)
                axes.step(
                    true / max(true[-1], 1), true / (true + false), label=f"{tool} ({ranking.areas()[0]:.3f})", **style
                )
            axes.set(title=name, xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
            axes.legend(
                title="average precision", loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2, fontsize=7.5
            )
        return render(figure, format_)


def logo_figure(motifs: list[Motif], format_: str) -> bytes:
    rows = -(-len(motifs) // _LOGO_COLUMNS)
    with drawing(13, 1.1 * rows + 0.2) as figure:
        spacing = {
            "left": 0.03,
            "right": 0.99,
            "top": 1 - 0.3 / rows,
            "bottom": 0.1 / rows,
            "hspace": 0.6,
            "wspace": 0.25,
        }
        for index, axes in enumerate(figure.subplots(rows, _LOGO_COLUMNS, squeeze=False, gridspec_kw=spacing).flat):
            if index < len(motifs):
                _logo(axes, motifs[index])
            else:
                axes.set_axis_off()
        return render(figure, format_)


def _logo(axes: Axes, motif: Motif) -> None:
    bits = 2 + (motif.frequencies * np.log2(motif.frequencies.clip(1e-9))).sum(1, keepdims=True)
    for place, heights in enumerate(motif.frequencies * bits):
        bottom = 0.0
        for base in np.argsort(heights):
            glyph = TextPath((0, 0), "ACGT"[base], prop=FontProperties(weight="bold"))
            (x, y), (width, height) = glyph.vertices[:-1].min(0), np.ptp(glyph.vertices[:-1], axis=0)
            fit = Affine2D().translate(-x, -y).scale(0.95 / width, heights[base] / height).translate(place, bottom)
            axes.add_artist(PathPatch(fit.transform_path(glyph), fc=(GREEN, BLUE, ORANGE, VERMILION)[base], lw=0))
            bottom += heights[base]
    axes.set(xlim=(0, len(bits)), ylim=(0, 2), xticks=[], yticks=[0, 2])
    axes.set_title(f"{motif.name} {motif.likeness}", size=7.5, weight="normal")
