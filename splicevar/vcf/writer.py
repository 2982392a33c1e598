"""Writes records to a file, which appears only when complete, or to a pipe."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from splicevar.core.files import is_stream, replacing
from splicevar.vcf import bgzf

INDEX_KINDS = ("csi", "tbi")


@dataclass(frozen=True)
class Output:
    path: Path | None = None
    """None is standard output."""
    type: str = ""
    """As in bcftools: `v`, `z`, `b` or `u`, and perhaps a compression level. Empty goes by the name."""
    index: str | None = None

    @property
    def letter(self) -> str:
        suffix = self.path.suffix.lower() if self.path else ""
        return self.type[:1] or {".gz": "z", ".bgz": "z", ".bcf": "b"}.get(suffix, "v")

    @property
    def is_bcf(self) -> bool:
        return self.letter in "bu"

    @property
    def compressed(self) -> bool:
        return self.letter in "bz"

    def encode(self, data: memoryview) -> bytes | memoryview:
        return bgzf.compress(data, int(self.type[1:] or bgzf.DEFAULT_LEVEL)) if self.compressed else data

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Write what `encode` returns. If the block fails, a stream lacks BGZF's end mark and a file is untouched."""
        with ExitStack() as stack:
            draft = stack.enter_context(replacing(self.path)) if self.path and not is_stream(self.path) else None
            sys.stdout.flush()
            with open(draft or self.path or sys.stdout.fileno(), "wb", closefd=bool(self.path)) as stream:
                yield stream
                stream.write(bgzf.END if self.compressed else b"")
            if draft:
                if self.index:
                    from splicevar.vcf.htslib import build_index

                    build_index(draft, stack.enter_context(replacing(Path(f"{self.path}.{self.index}"))), self.index)
                # An index of the file that is being replaced would point tools at the wrong records.
                for kind in set(INDEX_KINDS) - {self.index}:
                    Path(f"{self.path}.{kind}").unlink(missing_ok=True)
