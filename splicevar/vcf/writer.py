"""Writes records to a file, which appears only when complete, or to a pipe."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from splicevar.core.compression import BGZF_END
from splicevar.core.files import delivering, replacing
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
        """As in bcftools, a name that tells the format wins over the type."""
        name, asked = self.path.name.lower() if self.path else "", self.type[:1]
        if name.endswith(".bcf"):
            return "u" if asked == "u" else "b"
        if name.endswith((".vcf", ".vcf.gz", ".vcf.bgz")):
            return "v" if name.endswith(".vcf") else "z"
        return asked or ("z" if name.endswith((".gz", ".bgz")) else "v")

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
            draft = stack.enter_context(delivering(self.path)) if self.path else None
            sys.stdout.flush()
            with open(draft or sys.stdout.fileno(), "wb", closefd=bool(self.path)) as stream:
                yield stream
                stream.write(BGZF_END if self.compressed else b"")
            if self.path and draft and draft != self.path:
                fresh = Path(f"{self.path}.{self.index}")
                if self.index:
                    from splicevar.vcf.htslib import build_index

                    build_index(draft, stack.enter_context(replacing(fresh)), self.index)
                # An index of the file that is being replaced would point tools at the wrong records.
                for old in (
                    Path(f"{name}.{kind}") for name in (self.path, self.path.resolve()) for kind in INDEX_KINDS
                ):
                    if old.resolve() != fresh.resolve():
                        old.unlink(missing_ok=True)
