"""Sites that edits create or strengthen, and what the models say of each."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, group_max
from splicevar.genome.annotation import Annotation
from splicevar.genome.junctions import exon_side
from splicevar.models.engine import LIMIT, SiteEngine
from splicevar.scoring.events import feature_table
from splicevar.scoring.losses import SiteEffects
from splicevar.variants.haplotypes import Sequences

SHORTEST_EXON = 30
"""Of a pseudoexon."""


@dataclass(frozen=True)
class Candidates(Columns):
    """Junctions of haplotypes, once per gene."""

    allele: Array
    gene: Array
    strand: Array
    kind: Array
    x: Array

    @property
    def exon_side(self) -> Array:
        return exon_side(self.kind, self.strand)


@dataclass(frozen=True)
class Gains(Candidates):
    junction: Array
    """On the axis, as seen from its exon."""
    offset: Array
    site: Array
    """The gene's annotated site that it is, or -1."""
    is_copy: Array
    """It is the second copy of a duplicated site. That is new, though the reference has its like."""
    ref: Array
    """The log-odds that are reported; the lowest possible where the reference has no such junction."""
    alt: Array
    features: Array


@dataclass(frozen=True)
class Partners(Columns):
    """The sites that would best close pseudoexons, for the gains that have one."""

    row: Array
    shown: Array
    """The gain that the pseudoexon is reported under: that of `row`, or its partner."""
    length: Array
    """Of that one's exon."""
    features: Array


def describe(sequences: Sequences, found: Candidates, effects: SiteEffects, annotation: Annotation) -> Gains:
    """The candidates and then the copies of annotated sites, placed on the axis. The search adds their log-odds."""
    copied = effects[effects.copy > 0]
    sites, is_copy = annotation.sites[copied.site], np.arange(len(found) + len(copied)) >= len(found)
    copies = Candidates(copied.allele, sites.gene, sites.strand, sites.kind, copied.x - sites.exon_side * copied.copy)
    found = Candidates.concatenate([found, copies])
    places = sequences.haplotypes.seen_from(found.allele, found.x, found.exon_side)
    places.junction[is_copy] = sites.junction - sites.exon_side * np.minimum(copied.copy, sites.intron_length - 1)
    unknown = np.full(len(found), np.nan)
    return Gains(
        **vars(found),
        junction=places.junction,
        offset=places.offsets(found.kind, found.strand),
        site=np.where(is_copy, -1, _annotated(sequences, found, annotation)),
        is_copy=is_copy,
        ref=unknown,
        alt=unknown,
        features=feature_table(acceptor=found.kind),
    )


def _annotated(sequences: Sequences, found: Candidates, annotation: Annotation) -> Array:
    places = sequences.haplotypes.before_edits(found.allele, found.x)
    site = annotation.site_at(places.junction, found.gene[places.row], found.kind[places.row])
    row, site = places.row[site >= 0], site[site >= 0]
    return np.append(site, -1)[best_rows(row, annotation.sites.usage[site].astype(float), len(found))]


def before_and_after(sequences: Sequences, found: Candidates, engine: SiteEngine) -> tuple[Array, Array]:
    places = sequences.haplotypes.before_edits(found.allele, found.x)
    alts = sequences.windows(found.allele, found.x, found.strand, engine.half)
    refs = sequences.reference.windows(places.junction, found.strand[places.row], engine.half)
    alt, before = engine.compare(found.kind, alts, refs, places.row)
    return group_max(places.row, before, len(found), -LIMIT), alt


def strengths(sequences: Sequences, gains: Gains, engine: SiteEngine) -> tuple[Array, Array]:
    ref, alt = before_and_after(sequences, gains, engine)
    return np.where(gains.is_copy, -LIMIT, ref), alt


def partner_strengths(sequences: Sequences, gains: Gains, lengths: Array, engine: SiteEngine) -> Array:
    """The log-odds of the site that would close an exon of that length."""
    windows = sequences.windows(gains.allele, gains.x + gains.exon_side * lengths, gains.strand, engine.half)
    return engine.log_odds(1 - gains.kind, windows)
