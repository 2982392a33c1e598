"""The sites that an event's RNA could be spliced at: in place of a lost one, or at a pseudoexon's other end."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.models.context import ANY, MAJOR
from splicevar.scoring.events import Event, Events
from splicevar.scoring.gains import SHORTEST_EXON, Candidates
from splicevar.scoring.new_sites import Search
from splicevar.scoring.rna import SHORTEST_INTRON

REACH = 250
"""How far from the event's own site they are sought, where the search has seen that far."""
MOST = 4
SHORTEST_REMNANT = 6
"""What a cryptic site must leave of its exon."""


@dataclass(frozen=True)
class Alternatives(Columns):
    event: Array
    x: Array
    own: Array
    """The event itself names it: a new site, a pseudoexon's best partner, or a junction that an indel moved."""
    strength: Array
    """Its log-odds in the haplotype, by the model that the search uses; `major` is that it is a major site."""
    major: Array
    rise: Array
    core: Array
    """By CNN_4 at ±20 nt."""


def alternatives(search: Search, events: Events, rows: Array) -> Alternatives:
    """For the events in `rows`."""
    haplotypes = search.sequences.haplotypes
    rows = rows[(events.event[rows] != Event.idle) & ~events.in_gap[rows] & haplotypes.exist[events.allele[rows]]]
    events = events[rows]
    strand, closes = search.annotation.genes.strand[events.gene], events.event == Event.pseudoexon
    sites = Candidates(events.allele, events.gene, strand, events.kind, events.x.astype(np.int64))
    side, length = sites.exon_side, np.nan_to_num(events.length_change).astype(np.int64)
    left, right, _ = haplotypes.as_seen(events.allele[events.deleted], events.junction[events.deleted])
    sites.x[events.deleted] = np.where(side[events.deleted] > 0, right, left)

    # Distances from the event's site, counted toward its exon.
    lost = search.annotation.sites[events.site]
    inward = np.where(closes | events.deleted, REACH, (lost.exon_length - SHORTEST_REMNANT).clip(0, REACH))
    outward = np.where(events.deleted, REACH, (lost.intron_length - SHORTEST_INTRON).clip(0, REACH))
    outward[closes] = -SHORTEST_EXON
    first = sites.x + side * np.where(side == strand, -outward, inward)
    kind, asks = np.where(closes, 1 - sites.kind, sites.kind), np.flatnonzero(events.event != Event.shift)
    row, x = search.best_sites(
        Candidates(sites.allele, sites.gene, strand, kind, first)[asks], (inward + outward)[asks], MOST
    )

    own_x, row = events.x + side * length * closes, asks[row]
    named, other = np.flatnonzero(~events.is_loss | (length != 0) & ~events.deleted), x != own_x[row]
    row, x = np.append(named, row[other]), np.append(own_x[named], x[other])
    found = Candidates(sites.allele[row], sites.gene[row], strand[row], kind[row], x)
    (ref, alt), core = search.judge(found), search.models.core
    by_core = core.log_odds(found.kind, search.sequences.windows(found.allele, x, found.strand, core.half))
    own = np.arange(len(row)) < len(named)
    return Alternatives(rows[row], x, own, alt[:, ANY], alt[:, MAJOR], (alt - ref)[:, ANY], by_core)
