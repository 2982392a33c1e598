"""Tables of labels, as users save them: tab-separated, with a header."""

from pathlib import Path

import numpy as np
import polars as pl

from splicevar.core.arrays import Array
from splicevar.core.compression import DAMAGED, reading
from splicevar.core.errors import ModelError
from splicevar.genome.contigs import Contigs


def read_tsv(path: Path) -> pl.DataFrame:
    """All text, trimmed, with lower-case column names and without empty rows."""
    try:
        with reading(path) as (file, _):
            table = pl.read_csv(file.read(), separator="\t", infer_schema=False, encoding="utf8-lossy")
    except DAMAGED as error:
        raise ModelError(f"{path} is truncated or damaged: {error}") from error
    table = table.rename(lambda name: name.strip("# ").lower()).select(pl.all().str.strip_chars().replace("", None))
    return table.filter(pl.any_horizontal(pl.all().is_not_null()))


def contigs_of(names: pl.Series, contigs: Contigs) -> Array:
    """-1 for one that the FASTA lacks."""
    return names.replace_strict(
        {name: contigs.find(name) for name in names.unique()}, default=-1, return_dtype=pl.Int64
    ).to_numpy()


def strands_of(signs: pl.Series) -> Array:
    return np.where(signs == "-", -1, 1).astype(np.int8)
