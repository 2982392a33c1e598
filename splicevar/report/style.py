"""What all pictures by Matplotlib share: its settings, and saving."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.figure import Figure

from splicevar.core.errors import SplicevarError
from splicevar.core.files import replacing

FORMATS = ("png", "svg", "pdf")
_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A `$` in a gene's name stays text.
    "pdf.fonttype": 42,
    "savefig.dpi": 170,
}
_LOCK = threading.RLock()


@contextmanager
def drawing(width: float, height: float, layout: Literal["constrained"] | None = None) -> Iterator[Figure]:
    """A figure of this size in inches; render it inside the block. Matplotlib's settings are global, hence the lock."""
    with _LOCK, mpl.rc_context(_SETTINGS):
        yield Figure((width, height), layout=layout)


def render(figure: Figure, format_: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format_)
    return buffer.getvalue()


def format_of(path: Path) -> str:
    if (format_ := path.suffix.lower()[1:]) not in FORMATS:
        raise SplicevarError(f"cannot draw to {path}; its name must end in .png, .svg or .pdf")
    return format_


def save(picture: bytes, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(picture)
