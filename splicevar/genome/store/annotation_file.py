"""An annotation in a safetensors file: in a prepared reference, or in the cache that spares `-g` its parsing."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import deflate
import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from splicevar import __version__
from splicevar.core.arrays import Array
from splicevar.core.checked import damaged
from splicevar.core.errors import GenomeError
from splicevar.core.files import cache_folder, digest, is_stream, keep_newest, replacing
from splicevar.core.texts import Texts
from splicevar.genome.annotation import Annotation, Coverage, Exons, Genes, Sites
from splicevar.genome.sequence import Genome
from splicevar.genome.transcripts import Chains, Transcripts

if TYPE_CHECKING:
    import polars as pl

_TABLES: dict[str, Any] = {
    "genes": Genes,
    "transcripts": Transcripts,
    "chains": Chains,
    "sites": Sites,
    "exons": Exons,
    "names": Texts,
    "coverage": Coverage,
}
SMALLEST_CACHED = 1 << 20
MOST_CACHED = 8


def _checksum(columns: dict[str, Array]) -> Array:
    sums = [
        (name, each.dtype.str, each.shape, deflate.crc32(each.data.cast("B")) if each.size else 0)
        for name, each in sorted(columns.items())
    ]
    return np.array([deflate.crc32(repr(sums).encode())], np.uint32)


def save_annotation(annotation: Annotation, path: Path) -> None:
    columns = {
        f"{table}/{field.name}": getattr(getattr(annotation, table), field.name).copy()
        for table, type_ in _TABLES.items()
        for field in fields(type_)
    }
    with replacing(path) as draft:
        draft.write_bytes(safetensors.numpy.save(columns | {"checksum": _checksum(columns)}))


def load_annotation(path: Path) -> Annotation:
    try:
        columns = safetensors.numpy.load_file(path)
        if (columns.pop("checksum") != _checksum(columns)).any():
            raise damaged(path)
        return Annotation(
            **{table: type_(*(columns[f"{table}/{f.name}"] for f in fields(type_))) for table, type_ in _TABLES.items()}
        )
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise damaged(path) from error


def cached_annotation(
    source: Path, read: Callable[[], "pl.DataFrame"], genome: Genome, transcripts: list[str] | None
) -> Annotation:
    """Of the exons that `read` gets from `source`.

    The cache goes by that file's content and all else that shapes the result, so it is never stale.
    """
    path = None
    if not is_stream(source) and source.stat().st_size >= SMALLEST_CACHED:
        key = repr((__version__, digest(source), genome.identity, transcripts or None))
        with suppress(OSError, GenomeError):
            path = cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.genes"
            return load_annotation(path)

    from splicevar.genome.building import build_annotation

    annotation = build_annotation(read(), genome, transcripts)
    if path:
        with suppress(OSError):
            save_annotation(annotation, path)
            keep_newest("*.genes", MOST_CACHED)
    return annotation
