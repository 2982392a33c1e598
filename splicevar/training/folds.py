"""Splits by contig, so that neighbouring and overlapping examples never lie on both sides."""

import numpy as np

from splicevar.core.arrays import Array
from splicevar.core.errors import ModelError
from splicevar.genome.contigs import Contigs, some_names
from splicevar.genome.reference import Reference

TRAIN, HELD_OUT = 0, 1
HELD_OUT_SHARE = 0.03


def held_out_contigs(reference: Reference, names: tuple[str, ...] | None) -> list[str]:
    """`none` holds out nothing. By default it is chr20, or else the contig with closest to 3% of the sites."""
    contigs = reference.genome.contigs
    if names == ("none",):
        return []
    if names:
        if unknown := [name for name in names if contigs.find(name) < 0]:
            raise ModelError(f"cannot hold out {some_names(unknown)}: the FASTA has {some_names(contigs.names)}")
        return [contigs.names[contigs.find(name)] for name in names]
    counts = np.bincount(contigs.at(reference.annotation.sites.junction), minlength=len(contigs.names))
    if np.count_nonzero(counts) < 2:
        return []
    if (chr20 := contigs.find("chr20")) >= 0 and counts[chr20]:
        return [contigs.names[chr20]]
    return [contigs.names[np.where(counts, abs(counts / counts.sum() - HELD_OUT_SHARE), np.inf).argmin()]]


def hold_out(contigs: Contigs, names: list[str]) -> Array:
    return np.where(np.isin(contigs.names, names), HELD_OUT, TRAIN)


def balanced_folds(sizes: Array, count: int) -> Array:
    """A fold for each contig, such that the folds' total sizes are about equal."""
    if np.count_nonzero(sizes) < count:
        raise ModelError(f"{count} folds need as many contigs with examples; there are {np.count_nonzero(sizes)}")
    folds, totals = np.zeros(len(sizes), np.int64), np.zeros(count)
    for contig in np.argsort(-sizes, kind="stable"):
        folds[contig] = totals.argmin()
        totals[folds[contig]] += sizes[contig]
    return folds
