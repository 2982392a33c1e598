"""What the exon classifier is given: the sequence at both ends, lengths, and the strengths of sites and rivals."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, best_rows, integers
from splicevar.core.texts import Texts
from splicevar.genome.annotation import Exons
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import ACCEPTOR, DONOR, N, cut
from splicevar.models.context import ANY, HALO, MAJOR, STEP, ContextEngine, Scored
from splicevar.models.engine import SiteEngine
from splicevar.models.motif import Searches, best_motifs

HALF = 70
LONGEST_SHOWN = 300
"""A longer exon is shown to the context model as this long."""
_WEAKEST_RIVAL, _WEAKEST = -12.0, -9.0


@dataclass(frozen=True)
class ExonInputs(Columns):
    acceptor: Array
    """Windows of ±`HALF` around the exon's first junction; `donor` has those around its second."""
    donor: Array
    lengths: Array
    """(exon, 3): the intron before, the exon, the intron after."""

    @classmethod
    def of(cls, exons: Exons, genome: Genome) -> "ExonInputs":
        junctions = np.where(exons.strand > 0, [exons.start, exons.end], [exons.end, exons.start]).ravel()
        acceptor, donor = np.split(genome.windows(junctions, np.tile(exons.strand, 2), HALF), 2)
        return cls(acceptor, donor, np.stack([exons.intron_before, exons.end - exons.start, exons.intron_after], 1))


def plain_features(inputs: ExonInputs, lengths: str, sites: SiteEngine | None, context: ContextEngine | None) -> Array:
    """What the network gets beside the sequence, before standardising."""
    log_lengths = [np.log(inputs.lengths), inputs.lengths[:, 1] % 3 == 0]
    columns = {"none": [], "raw": [inputs.lengths], "log": log_lengths}[lengths]
    if sites:
        columns += [*_by_cnn(inputs.acceptor, ACCEPTOR, sites), *_by_cnn(inputs.donor, DONOR, sites)]
    if context:
        columns += _by_context(inputs, context)
    return np.column_stack([np.empty((len(inputs), 0)), *columns])


def _with_rivals(strength: Array, rival: Array, distance: Array) -> list[Array]:
    """A site's log-odds, and how the likeliest rival on each side compares and how near it is; 0 is no rival."""
    margin = rival.reshape(2, -1) - strength
    nearness = np.where(distance, 1 / np.sqrt(distance.clip(1)), 0).reshape(2, -1)
    return [strength, *margin, margin.max(0), *nearness, *(nearness * np.logaddexp(0, margin + 5))]


def _by_cnn(windows: Array, kind: int, sites: SiteEngine) -> list[Array]:
    count, codes = len(windows), windows.ravel()
    own, sides = np.arange(count) * 2 * HALF + HALF, np.repeat([-1, 1], count)
    searches = Searches(*integers(np.tile(own, 2), sides, 1, kind, 1, HALF - sites.half))
    distance = best_motifs(codes, searches, sites.motifs, 1, _WEAKEST_RIVAL)[:, 0]
    junctions = np.append(own, (np.tile(own, 2) + sides * distance)[distance > 0])
    found = sites.log_odds(
        np.full(len(junctions), kind), cut(codes, junctions, np.ones(len(junctions), np.int8), sites.half)
    )
    rival = np.full(2 * count, -10.0)
    rival[distance > 0] = found[count:].clip(-10)
    return _with_rivals(found[:count].clip(-6), rival, distance)


def _by_context(inputs: ExonInputs, context: ContextEngine) -> list[Array]:
    """It sees the two windows at their distance and N elsewhere, so a pasted exon is judged as an annotated one."""
    count, length = len(inputs), inputs.lengths[:, 1].clip(0, LONGEST_SHOWN)
    first, sizes = HALO + HALF, -(-(length + 2 * HALF) // STEP) * STEP + 2 * HALO
    table = np.full((count, sizes.max(initial=0)), N, np.uint8)
    for windows, junction in ((inputs.acceptor, np.full(count, first)), (inputs.donor, first + length)):
        np.put_along_axis(table, junction[:, None] + np.arange(-HALF, HALF), windows, 1)
    rows = Texts.of_rows(table)
    found = context.score(Texts(rows.data, rows.start, rows.start + sizes))
    return [
        *_of_end(found[found.kind == ACCEPTOR], np.full(count, first)),
        *_of_end(found[found.kind == DONOR], first + length),
    ]


def _of_end(found: Scored, junction: Array) -> list[Array]:
    count, offset = len(junction), found.junction - junction[found.row]
    best = best_rows((np.sign(offset) % 3) * count + found.row, found.log_odds[:, ANY], 3 * count)
    log_odds = np.append(found.log_odds, [[_WEAKEST, _WEAKEST]], 0)[best].clip(_WEAKEST)
    own, rivals, distance = log_odds[:count], log_odds[count:], np.append(abs(offset), 0)[best[count:]]
    mass = np.log(
        np.bincount(found.row, np.exp(found.log_odds[:, ANY].clip(None, 0)) * (offset != 0), count) + np.exp(_WEAKEST)
    )
    return [
        *_with_rivals(own[:, ANY], rivals[:, ANY], distance),
        own[:, MAJOR],
        *rivals.reshape(2, count, 2).transpose(0, 2, 1).reshape(4, count),
        mass,
    ]
