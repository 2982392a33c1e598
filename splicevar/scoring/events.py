"""The ways an allele can disrupt splicing, as one table. Each event has a few numbers for the score to weigh."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.exons.model import CLASSES

DELETED = -(1 << 30)
"""The place of a site that the haplotype lacks."""


class Event(IntEnum):
    loss = 0
    """An annotated site has the change in its window. The loss may be nil."""
    idle = 1
    """A new site, by itself. It has a row of each kind below as well, if it could do that."""
    shift = 2
    """A new site competes with an annotated one, and the exon grows or shrinks."""
    pseudoexon = 3
    """A new site in an intron finds a partner."""
    latent = 4
    """Whatever was missed deep in an intron. It has no row, and is never reported: `Assessment.latent` holds it."""


SCORED = (Event.loss, Event.shift, Event.pseudoexon)
_BY_CNN = "alt partner drop core_drop exon_drop rise core_alt core_rise margin"
_BY_CONTEXT = """context_rise context_gain major_gain partner_rise partner_gain context_drop context_fall major_fall
    rival_drop promise context_exon_drop"""
CONTEXT_FEATURES = frozenset(_BY_CONTEXT.split())
_PLAIN = "distance usage acceptor broken length"
FEATURES = np.dtype([(name, np.float64) for name in f"{_BY_CNN} {_BY_CONTEXT} {_PLAIN}".split()])


def feature_table(**columns: Array) -> Array:
    """With the fields of `FEATURES`; NaN where one does not apply."""
    count = len(next(iter(columns.values())))
    return with_features(np.full(count * FEATURES.itemsize // 8, np.nan).view(FEATURES), **columns)


def with_features(table: Array, **columns: Array) -> Array:
    """Sets them in place."""
    for name, values in columns.items():
        table[name] = values
    return table


def overlaid(table: Array, other: Array) -> Array:
    """The features of both."""
    return np.fmax(table.view(np.float64), other.view(np.float64)).view(FEATURES)


@dataclass(frozen=True)
class Events(Columns):
    allele: Array
    event: Array
    gene: Array
    transcript: Array
    """A row of the annotation's transcripts, or -1."""
    kind: Array
    junction: Array
    """On the axis."""
    x: Array
    """Its place in the haplotype, or `DELETED`."""
    offset: Array
    """From the junction to the nearest changed base, along the transcript; never 0."""
    ref: Array
    """Log-odds. They are the lowest possible where the reference, or for `alt` the haplotype, lacks the junction."""
    alt: Array
    features: Array
    """A `feature_table`."""
    length_change: Array
    """Bases that the spliced RNA gains; NaN where that is not known."""
    site: Array
    """Of a loss, the row of the annotated site; else -1."""
    in_gap: Array
    """The reference has N too close to the site for it to be scored."""
    touched: Array
    """The allele changes the site's dinucleotide in some spelling, or removes its exon."""
    same_rna: Array
    """The allele only deletes introns of the transcript, exactly."""
    exon_class: Array
    """Of the reference's exon at a lost site: an index into `CLASSES`, or -1. `classes` has the probabilities."""
    classes: Array

    @classmethod
    def of(cls, event: Event, features: Array, **columns: Array) -> "Events":
        """The columns from `length_change` on may be left out."""
        count = len(columns["allele"])
        blanks: dict[str, Any] = {"event": np.int8(event), "transcript": -1, "length_change": np.nan, "site": -1}
        blanks |= {"in_gap": False, "touched": False, "same_rna": False, "exon_class": -1}
        filled = {name: np.full(count, blank) for name, blank in blanks.items()}
        return cls(features=features, **filled | {"classes": np.full((count, len(CLASSES)), np.nan)} | columns)

    @property
    def is_loss(self) -> Array:
        return self.event == Event.loss

    @property
    def deleted(self) -> Array:
        return self.x == DELETED
