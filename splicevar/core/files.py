"""Where splicevar keeps files, and how it replaces them whole."""

import hashlib
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

import platformdirs

from splicevar.core.errors import SplicevarError


def data_folder() -> Path:
    return Path(os.environ.get("SPLICEVAR_HOME") or platformdirs.user_data_path("splicevar"))


def cache_folder() -> Path:
    return platformdirs.user_cache_path("splicevar", ensure_exists=True)


def keep_newest(pattern: str, count: int) -> None:
    """Of the cache folder's files."""
    for old in sorted(cache_folder().glob(pattern), key=lambda each: each.stat().st_mtime)[:-count]:
        old.unlink()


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


@contextmanager
def plain_names(*paths: Path) -> Iterator[list[str]]:
    """Links to files, for pysam's commands, which take only names in UTF-8."""
    with tempfile.TemporaryDirectory() as folder:
        links = [Path(folder) / str(number) for number in range(len(paths))]
        for link, path in zip(links, paths, strict=True):
            link.symlink_to(path.absolute())
        yield list(map(str, links))


def fingerprint(path: Path) -> str:
    """Changes when the file does, without reading it."""
    status = path.stat()
    return f"{status.st_size}-{status.st_mtime_ns}"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_stream(path: Path) -> bool:
    """A device or a named pipe, which can be read only once, and is never replaced."""
    return str(path).startswith(("/dev/std", "/dev/fd/")) or (
        path.exists() and not path.is_file() and not path.is_dir()
    )


@contextmanager
def writing(path: Path | None) -> Iterator[TextIO]:
    """A text file that appears only when complete, or standard output."""
    if path is None:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        yield sys.stdout
        return
    with delivering(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        yield file


@contextmanager
def delivering(path: Path) -> Iterator[Path]:
    """As `replacing`, or for a stream the path itself. Only on standard output may the reader leave early."""
    try:
        with nullcontext(path) if is_stream(path) else replacing(path) as draft:
            yield draft
    except BrokenPipeError as error:
        if str(path) in ("/dev/stdout", "/dev/fd/1"):
            raise
        raise SplicevarError(f"the program that reads {path} stopped before the end") from error
