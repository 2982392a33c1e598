"""Translates changed RNAs. Offsets count bases of an RNA from its 5' end."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from splicevar.core.arrays import Array, Columns, expand, group_max, integers
from splicevar.core.kernels import inner_kernel, kernel
from splicevar.core.texts import Texts
from splicevar.genome.annotation import Annotation
from splicevar.genome.numbering import Layout
from splicevar.genome.sequence import Genome
from splicevar.genome.strands import along
from splicevar.genome.transcripts import NONCODING
from splicevar.genome.windows import A, G, N, T
from splicevar.outcomes.rnas import Pieces, Rnas, Splicer, Splicings

NMD_DISTANCE = 50
"""A stop codon that ends more than this before the last junction triggers nonsense-mediated decay."""
READ_OF_INTRON = 1500
"""Of a retained intron only this much is read at each end. No real one has a longer open frame."""
_NO_STOP, _UNREADABLE = -1, -2


class Protein(IntEnum):
    frameshift = 0
    stop_gained = 1
    inframe_deletion = 2
    inframe_insertion = 3
    start_lost = 4
    stop_lost = 5
    utr = 6
    noncoding = 7


@dataclass(frozen=True)
class Translations(Columns):
    """-1 or NaN where a column does not apply, or is not known."""

    protein: Array
    nmd: Array
    codon: Array
    """The first of the reference's codons that changes, from 1."""
    lost: Array
    """The share of the reference's protein that is deleted, or that follows a frameshift or a stop."""
    stop: Array
    """The offset of a new stop codon."""


class Jobs(NamedTuple):
    """A new RNA is the reference's up to `before`, its `middle`, and the reference's from `after`."""

    ref_start: Array
    length: Array
    before: Array
    after: Array
    middle_start: Array
    middle_length: Array
    cds_start: Array
    cds_end: Array
    phase: Array
    starts: Array
    """(job, 2): where the first codon may be in the new RNA, or -1; `stops` has the same for the last."""
    stops: Array


def translate(splicer: Splicer, splicings: Splicings, genome: Genome) -> Translations:
    layout = Layout.of(splicer.annotation, splicings.transcript)
    cds_end = layout.transcripts.cds_end
    blank, unknown = np.full(len(splicings), -1), np.full(len(splicings), np.nan)
    found = Translations(np.where(cds_end == NONCODING, Protein.noncoding, -1), blank, unknown, unknown + 0, blank + 0)
    if len(rows := np.flatnonzero((cds_end > 0) & (layout.cds_end - layout.cds_start >= 6))):
        for name, column in vars(_translate_coding(splicer, splicings[rows], layout[rows], genome)).items():
            getattr(found, name)[rows] = column
    return found


def _translate_coding(splicer: Splicer, splicings: Splicings, layout: Layout, genome: Genome) -> Translations:
    annotation = splicer.annotation
    (rnas, exons), strand, count = splicer.splice(splicings), layout.strand, len(splicings)
    pieces, exon = _shortened(splicer, splicings, exons)
    bases = splicer.haplotypes.bases(splicings.allele[pieces.row], pieces.start, pieces.end, genome)
    middle = along(bases.join(np.bincount(pieces.row, minlength=count), b""), strand)
    before, after = np.where(strand > 0, [rnas.before, rnas.after], layout.length - [rnas.after, rnas.before])
    local = Rnas(before, after, middle.lengths - (after - before))
    refs, phase = _spliced(annotation, splicings.transcript, genome), layout.transcripts.phase
    first, last = (
        _offsets(splicer, splicings, layout, local, pieces, offset) for offset in (layout.cds_start, layout.cds_end - 3)
    )
    columns = refs.start, layout.length, before, after, middle.start, middle.lengths, layout.cds_start, layout.cds_end
    start, end, change, stop, ends = _read(
        refs.data, middle.data, Jobs._make([*integers(*columns, phase), first, last])
    )

    growth, coding = end + 3 - start - (layout.cds_end - layout.cds_start), layout.cds_end - layout.cds_start - phase
    early = (stop >= 0) & np.where(end >= 0, stop < end, stop + 3 - start - phase < coding)
    untranscribed = np.where(strand > 0, splicings.low == 0, splicings.high > layout.transcripts.last_edge)
    protein = np.select(
        [
            start < 0,
            untranscribed,
            end < 0,
            growth % 3 != 0,
            stop == _UNREADABLE,
            early,
            ends == 0,
            growth < 0,
            growth > 0,
        ],
        [
            *(Protein.start_lost, -1, Protein.stop_lost, Protein.frameshift, -1, Protein.stop_gained),
            *(Protein.stop_lost, Protein.inframe_deletion, Protein.inframe_insertion),
        ],
        Protein.utr,
    )
    cut_short = np.isin(protein, [Protein.frameshift, Protein.stop_gained, Protein.stop_lost])
    new_stop = cut_short & (stop >= 0)
    last_junction = layout.length + local.growth - _last_exon(annotation, layout, local, pieces, exon)
    decays = new_stop & (last_junction - stop - 3 > NMD_DISTANCE)
    residues, codon = np.maximum(coding // 3 - 1, 1), (change - start - phase) // 3
    in_frame = np.isin(protein, [Protein.inframe_deletion, Protein.inframe_insertion])
    lost = np.select([cut_short, in_frame], [residues - codon, -growth // 3], np.nan).clip(0, residues) / residues
    nmd, codon = np.select([decays, new_stop & early], [1, 0], -1), np.minimum(codon, residues) + 1
    return Translations(protein, nmd, np.where(cut_short | in_frame, codon, np.nan), lost, np.where(new_stop, stop, -1))


def _shortened(splicer: Splicer, splicings: Splicings, exons: Pieces) -> tuple[Pieces, Array]:
    """With whole codons cut out of the middle of each long retained intron. Also returns each piece's exon."""
    rows = np.flatnonzero((splicings.low % 2 == 1) & (splicings.high > splicings.low) & (splicings.added == 0))
    (low, high), own = np.zeros((2, len(splicings)), np.int64), splicings[rows]
    low[rows], high[rows] = (splicer.edge_x(own.allele, own.transcript, edge) for edge in (own.low, own.high - 1))
    cut = (high - low - 2 * READ_OF_INTRON).clip(0) // 3 * 3
    at = (low + READ_OF_INTRON)[exons.row]
    split = (cut[exons.row] > 0) & (exons.start < at) & (at < exons.end)
    exon = np.repeat(np.arange(len(exons)), 1 + split)
    pieces, second = exons[exon], np.flatnonzero(np.diff(exon) == 0) + 1
    pieces.end[second - 1] = at[split]
    pieces.start[second] = at[split] + cut[pieces.row[second]]
    return pieces, exon


def _last_exon(annotation: Annotation, layout: Layout, local: Rnas, pieces: Pieces, exon: Array) -> Array:
    """Its length in the new RNA."""
    own, count = layout.transcripts, len(layout)
    first = np.where(layout.strand > 0, own.last_edge - 1, 0)
    unchanged = annotation.chains.edge(own, first + 1) - annotation.chains.edge(own, first)
    place = exon * layout.strand[pieces.row]
    last = place == group_max(pieces.row, place, count)[pieces.row]
    changed = np.bincount(pieces.row, (pieces.end - pieces.start) * last, count)
    return np.where(local.after < layout.length, unchanged, changed)


def _spliced(annotation: Annotation, transcript: Array, genome: Genome) -> Texts:
    """The reference's RNAs."""
    distinct, which = np.unique(transcript, return_inverse=True)
    own = annotation.transcripts[distinct]
    row, exon = expand(np.zeros(len(own), np.int64), own.exon_count)
    exons = genome.texts(*(annotation.chains.edge(own[row], 2 * exon + end) for end in (0, 1)))
    return along(exons.join(own.exon_count, b""), annotation.genes.strand[own.gene])[which]


def _offsets(
    splicer: Splicer, splicings: Splicings, layout: Layout, local: Rnas, pieces: Pieces, offset: Array
) -> Array:
    """Where a base of the reference's RNA is in the new one, as (RNA, 2): seen from upstream and from downstream."""
    found = np.select([offset < local.before, offset >= local.after], [offset, offset + local.growth], -1)
    found, strand = np.stack([found, found], 1), layout.strand[pieces.row]
    inside = np.flatnonzero(found[pieces.row, 0] < 0)
    sizes = pieces.end - pieces.start
    left = np.cumsum(sizes) - sizes
    left -= left[np.searchsorted(pieces.row, pieces.row)]
    row, pieces, left, forward = pieces.row[inside], pieces[inside], left[inside], strand[inside] > 0
    base = layout[row].base(splicer.annotation, offset[row])
    *places, exists = splicer.haplotypes.as_seen(splicings.allele[row], base + ~forward)
    for column, x in enumerate(np.where(forward, places, places[::-1]) - ~forward):
        holds = exists & (pieces.start <= x) & (x < pieces.end)
        from_left, middle = left + x - pieces.start, (local.after - local.before + local.growth)[row]
        found[row[holds], column] = (local.before[row] + np.where(forward, from_left, middle - 1 - from_left))[holds]
    return found


@inner_kernel
def _base(refs: Array, middles: Array, jobs: Jobs, row: int, at: int) -> int:
    past = at - jobs.before[row] - jobs.middle_length[row]
    if at < jobs.before[row]:
        return refs[jobs.ref_start[row] + at]
    if past < 0:
        return middles[jobs.middle_start[row] + at - jobs.before[row]]
    return refs[jobs.ref_start[row] + jobs.after[row] + past] if jobs.after[row] + past < jobs.length[row] else N


@inner_kernel
def _codon(refs: Array, middles: Array, jobs: Jobs, row: int, at: int) -> int:
    """Its three codes as the digits of a number in base 8, where a 4 marks an N."""
    number = 0
    for i in range(3):
        number = 8 * number + _base(refs, middles, jobs, row, at + i)
    return number


@inner_kernel
def _is_stop(codon: int) -> bool:
    return codon >> 6 == T and codon & 63 in (8 * A + A, 8 * A + G, 8 * G + A)


@kernel
def _read(refs: Array, middles: Array, jobs: Jobs) -> tuple[Array, Array, Array, Array, Array]:
    """Where the first and the last codon are, the first changed base, the first new stop, and whether the CDS ends
    as before. Unchanged codons are not read, so the UGA of a selenoprotein is no stop.
    """
    count = len(jobs.length)
    starts, ends, changes, stops = (
        np.full(count, -1),
        np.full(count, -1),
        np.zeros(count, np.int64),
        np.full(count, _NO_STOP),
    )
    same_end = np.ones(count, np.int64)
    for row in range(count):
        ref, cds_start, cds_end = refs[jobs.ref_start[row] :], jobs.cds_start[row], jobs.cds_end[row]
        growth = jobs.middle_length[row] - (jobs.after[row] - jobs.before[row])
        first = 64 * ref[cds_start] + 8 * ref[cds_start + 1] + ref[cds_start + 2]
        has_start = cds_start > 0 or first == 64 * A + 8 * T + G
        has_stop = _is_stop(64 * ref[cds_end - 3] + 8 * ref[cds_end - 2] + ref[cds_end - 1])
        for column in (1, 0):
            start, end = jobs.starts[row, column], jobs.stops[row, column]
            # Of two copies of the start codon, the ribosome meets the first.
            if start >= 0 and (not has_start or _codon(refs, middles, jobs, row, start) == first):
                starts[row] = start if starts[row] < 0 else min(start, starts[row])
            kept = end >= 0 and (not has_stop or _is_stop(_codon(refs, middles, jobs, row, end)))
            if kept or (end >= 0 and ends[row] < 0):
                ends[row], same_end[row] = end, kept
        start = starts[row]
        if start < 0:
            continue

        at, until = max(start, jobs.before[row]), jobs.before[row] + jobs.middle_length[row]
        while at - start < cds_end - cds_start and _base(refs, middles, jobs, row, at) == ref[cds_start + at - start]:
            at += 1
        changes[row], frame = at, start + jobs.phase[row]
        if ends[row] >= 0 and same_end[row] and (ends[row] + 3 - start - cds_end + cds_start) % 3 == 0:
            growth, until = ends[row] + 3 - cds_end, min(until, ends[row])
            while until > max(at, growth) and _base(refs, middles, jobs, row, until - 1) == ref[until - 1 - growth]:
                until -= 1
            until = min(max(until, at), ends[row])
        else:
            until = jobs.length[row] + growth - 2
        for place in range(max(frame, frame + (at - frame) // 3 * 3), until, 3):
            codon = _codon(refs, middles, jobs, row, place)
            if _is_stop(codon) or codon & 0o444:
                stops[row] = _UNREADABLE if codon & 0o444 else place
                break
    return starts, ends, changes, stops, same_end
