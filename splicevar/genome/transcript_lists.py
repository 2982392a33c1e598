"""The lists that `--transcripts` takes."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from splicevar.core.errors import GenomeError


def transcript_list(given: str | os.PathLike[str] | Iterable[str]) -> list[str]:
    """From a file, from text with commas, or from several such texts."""
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else ",".join(given)
    if os.path.exists(text) and not os.path.isdir(text):  # noqa: PTH110, PTH112 - pathlib raises for a long list of names
        text = re.sub("#.*", "", Path(text).read_text("utf-8-sig", "replace"))
    elif isinstance(given, os.PathLike) or "/" in text or text.lower().endswith((".txt", ".tsv", ".csv", ".list")):
        raise GenomeError(f"there is no file {text}")
    if not (names := re.findall(r"[^\s,;\"']+", text)):
        raise GenomeError("the list of transcripts is empty")
    return ["canonical" if name.lower() in ("mane", "canonical") else name for name in names]
