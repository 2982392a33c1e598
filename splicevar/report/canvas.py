"""A list of shapes that becomes SVG at once, or PNG or PDF through Matplotlib. Units are pixels from the top left."""

from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

from splicevar.core.tables import printable

INK, GREY, PALE = "#1a1a1a", "#666666", "#e6e6e6"
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
"""Colour-blind readers can tell these apart (Okabe and Ito)."""
LETTER_WIDTH = 0.58
"""About that of an average letter, as a share of the font's size."""
_PIXELS_PER_INCH = 96


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str = "none"
    edge: str = "none"
    dashed: bool = False


class Line(NamedTuple):
    """An arc if it has a `rise`."""

    x1: float
    y1: float
    x2: float
    y2: float
    colour: str = GREY
    weight: float = 1
    rise: float = 0


class Label(NamedTuple):
    x: float
    y: float
    """Of its baseline."""
    text: str
    size: float = 12
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False


@dataclass
class Canvas:
    width: int
    height: float = 0
    """Drawing goes on below this."""
    shapes: list[Box | Line | Label] = field(default_factory=list)

    def add(self, *shapes: Box | Line | Label) -> None:
        self.shapes += shapes

    def render(self, format_: str) -> bytes:
        return self._svg().encode() if format_ == "svg" else self._by_matplotlib(format_)

    def _svg(self) -> str:
        size = f'width="{self.width}" height="{self.height:.0f}"'
        head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {self.width} {self.height:.0f}" '
        head += f'font-family="DejaVu Sans,Verdana,Arial,sans-serif"><rect {size} fill="#fff"/>'
        return f"{head}{''.join(map(_element, self.shapes))}</svg>"

    def _by_matplotlib(self, format_: str) -> bytes:
        from matplotlib.patches import PathPatch, Rectangle
        from matplotlib.path import Path

        from splicevar.report.style import drawing, render

        points = 72 / _PIXELS_PER_INCH
        with drawing(self.width / _PIXELS_PER_INCH, self.height / _PIXELS_PER_INCH) as figure:
            axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
            axes.set_axis_off()
            for each in self.shapes:
                if isinstance(each, Box):
                    look = {"fc": each.fill, "ec": each.edge, "lw": 1.2 * points, "ls": "--" if each.dashed else "-"}
                    axes.add_artist(Rectangle((each.x, each.y), each.width, each.height, **look))  # type: ignore[arg-type]
                elif isinstance(each, Line):
                    path = Path([each[:2], _control(each), each[2:4]], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
                    axes.add_artist(PathPatch(path, fill=False, ec=each.colour, lw=each.weight * points))
                else:
                    side, weight = (
                        {"start": "left", "middle": "center", "end": "right"}[each.anchor],
                        "bold" if each.bold else "normal",
                    )
                    axes.text(
                        each.x,
                        each.y,
                        printable(each.text),
                        size=each.size * points,
                        c=each.colour,
                        ha=side,
                        weight=weight,
                    )
            return render(figure, format_)


def _control(line: Line) -> tuple[float, float]:
    return (line.x1 + line.x2) / 2, (line.y1 + line.y2) / 2 - 2 * line.rise


def _element(shape: Box | Line | Label) -> str:
    if isinstance(shape, Box):
        edge = (
            f' stroke="{shape.edge}" stroke-width="1.2"' * (shape.edge != "none")
            + ' stroke-dasharray="4 2"' * shape.dashed
        )
        return (
            '<rect x="{:.5g}" y="{:.5g}" width="{:.4g}" height="{:.4g}"'.format(*shape[:4])
            + f' fill="{shape.fill}"{edge}/>'
        )
    if isinstance(shape, Line):
        path = "M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(*shape[:2], *_control(shape), *shape[2:4])
        return f'<path d="{path}" fill="none" stroke="{shape.colour}" stroke-width="{shape.weight}"/>'
    look = f' text-anchor="{shape.anchor}"' * (shape.anchor != "start") + ' font-weight="bold"' * shape.bold
    place = f'x="{shape.x:.5g}" y="{shape.y:.5g}" font-size="{shape.size}" fill="{shape.colour}"'
    return f"<text {place}{look}>{escape(printable(shape.text))}</text>"
