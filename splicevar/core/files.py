"""Where splicevar keeps files, and how it replaces them whole."""

import hashlib
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

import platformdirs

from splicevar.core.errors import GenomeError


def data_folder() -> Path:
    return Path(os.environ.get("SPLICEVAR_HOME") or platformdirs.user_data_path("splicevar"))


def cache_folder() -> Path:
    return platformdirs.user_cache_path("splicevar", ensure_exists=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path that becomes `path` if the block succeeds, and is removed if it fails."""
    path = path.resolve()
    draft = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield draft
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def fill_from(descriptor: int, place: int, into: Any) -> None:
    """Fill an array of bytes from a file of a prepared reference. Unlike a mapping, this leaves nothing in memory."""
    while len(into):
        if not (count := os.preadv(descriptor, [into.data], place)):
            raise GenomeError("the prepared reference was cut short while in use; run 'splicevar index' again")
        into, place = into[count:], place + count


def fingerprint(path: Path) -> str:
    """Changes when the file does, without reading it."""
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_stream(path: Path) -> bool:
    """A device or a named pipe, which is written to and never replaced."""
    return str(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())


@contextmanager
def writing(path: Path | None) -> Iterator[TextIO]:
    """A text file that appears only when complete, or standard output."""
    if path is None:
        yield sys.stdout
        return
    with nullcontext(path) if is_stream(path) else replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        yield file
