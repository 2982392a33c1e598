"""Tables of labels, as users save them: tab-separated, with a header."""

from pathlib import Path

import numpy as np
import polars as pl

from splicevar.core.arrays import Array
from splicevar.genome.contigs import Contigs


def read_tsv(path: Path) -> pl.DataFrame:
    """All text, trimmed, with lower-case column names and without empty rows."""
    table = pl.read_csv(path, separator="\t", infer_schema=False, encoding="utf8-lossy", glob=False)
    table = table.rename(lambda name: name.strip("# ").lower()).select(pl.all().str.strip_chars().replace("", None))
    return table.filter(pl.any_horizontal(pl.all().is_not_null()))


def contigs_of(names: pl.Series, contigs: Contigs) -> Array:
    """-1 for one that the FASTA lacks."""
    return names.replace_strict({name: contigs.find(name) for name in names.unique()}, return_dtype=pl.Int64).to_numpy()


def strands_of(signs: pl.Series) -> Array:
    return np.where(signs == "-", -1, 1).astype(np.int8)
