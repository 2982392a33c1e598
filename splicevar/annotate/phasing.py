"""Nearby variants that a sample carries in cis, scored as one haplotype."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from splicevar.annotate.columns import Numbers, Words
from splicevar.annotate.info import entry_values
from splicevar.core.arrays import Array, Columns, distinct_rows, expand, group_max, integers
from splicevar.core.errors import VcfError
from splicevar.core.kernels import kernel
from splicevar.core.texts import Texts, beside
from splicevar.genome.contigs import Contigs
from splicevar.genome.windows import encode
from splicevar.scoring.assessment import Assessment
from splicevar.scoring.curves import DIGITS
from splicevar.scoring.scorer import Scorer
from splicevar.variants.normal_form import Replacements
from splicevar.variants.spelling import Changes, as_one
from splicevar.vcf.fields import Field, Values
from splicevar.vcf.genotypes import EVERY, UNPHASED, Calls
from splicevar.vcf.reader import ALLELES_PER_CHUNK
from splicevar.vcf.records import Records

REACH = 200
"""Between the POS of an allele and of its partners. No REF or ALT longer than this takes part."""
NOTABLE = 0.1
PHASED = Field(
    "SPLICEVAR_PHASED",
    ".",
    "String",
    f"The score of the allele together with those within {REACH} nt that the sample carries in cis, where it differs "
    f"by {NOTABLE} or more from the highest of their own. Format: Allele|Sample|Partners|Score",
)
Payload = TypeVar("Payload")


@dataclass(frozen=True)
class Members(Columns):
    """Scored alleles that can be joined."""

    row: Array
    """Among the alleles of its chunk."""
    pos: Array
    """On the axis."""
    change: Changes
    label: Texts
    score: Array


@dataclass(frozen=True)
class Carried:
    members: Members
    calls: Calls

    @classmethod
    def of(cls, records: Records, assessment: Assessment, contigs: Contigs) -> "Carried":
        alleles = assessment.alleles
        short = (
            (np.maximum(alleles.ref.lengths, alleles.alt.lengths) <= REACH)
            & (alleles.deleted == 0)
            & ~alleles.placeholder
        )
        wanted = short & ~np.isnan(assessment.score)
        rows, calls = np.flatnonzero(wanted), records.calls(np.unique(records.owners()[wanted]))
        alleles, calls = alleles[rows].packed(), calls[wanted[calls.allele]]
        pos = contigs.start[alleles.contig] + alleles.position
        codes = (replace(each, data=encode(each.data)) for each in (alleles.ref, alleles.alt))
        change = Replacements(rows, pos, pos + alleles.ref.lengths, *codes).trimmed(anchor_first=True)
        colon, arrow = (Texts.repeated(mark, np.ones(len(rows), bool)) for mark in ":>")
        label = beside([Texts.of_numbers(alleles.position + 1), colon, alleles.ref, arrow, alleles.alt])
        members = Members(rows, pos, Changes(change.start, change.end, change.alt), label, assessment.score[rows])
        return cls(members, replace(calls, allele=(np.cumsum(wanted) - 1)[calls.allele]))

    def near(self, pos: int) -> "Carried":
        kept = abs(self.members.pos - pos) <= REACH
        calls = self.calls[kept[self.calls.allele]]
        return Carried(self.members[kept], replace(calls, allele=(np.cumsum(kept) - 1)[calls.allele]))

    @classmethod
    def joined(cls, parts: list["Carried"]) -> "Carried":
        firsts = np.cumsum([0, *(len(part.members) for part in parts)])
        calls = [
            replace(part.calls, allele=part.calls.allele + first) for part, first in zip(parts, firsts, strict=False)
        ]
        return cls(Members.concatenate([part.members for part in parts]), Calls.concatenate(calls))


@dataclass(frozen=True)
class Part(Generic[Payload]):
    """A chunk on its way."""

    records: Records
    carried: Carried
    payload: Payload


def with_neighbours(parts: Iterable[Part[Payload]], contigs: Contigs) -> Iterator[tuple[Part[Payload], list[Carried]]]:
    """Each chunk with what the chunks before it and after it carry within its reach."""

    def place(part: Part[Payload], record: int) -> int:
        contig = contigs.find(part.records.contig_names[part.records.contig[record]])
        return int(contigs.start[contig] * (contig >= 0) + part.records.position[record])

    def first_of(pending: deque[Part[Payload]]) -> tuple[Part[Payload], list[Carried]]:
        this = pending.popleft()
        before, last = Carried.joined(behind or [this.carried.near(-2 * REACH)]), place(this, -1)
        after = Carried.joined([part.carried.near(last) for part in pending] or [this.carried.near(-2 * REACH)])
        behind[:] = before.near(last), this.carried.near(last)
        return this, [before.near(place(this, 0)), after]

    pending: deque[Part[Payload]] = deque()
    behind: list[Carried] = []
    for part in _sorted(part for part in parts if len(part.records)):
        pending.append(part)
        while abs(place(part, -1) - place(pending[0], -1)) > REACH:
            yield first_of(pending)
    while pending:
        yield first_of(pending)


def _sorted(parts: Iterable[Part[Payload]]) -> Iterator[Part[Payload]]:
    seen: set[str] = set()
    contig, position = "", 0
    for part in parts:
        records = part.records
        starts = np.flatnonzero(np.diff(records.contig, prepend=-1))
        for first, positions in zip(starts.tolist(), np.split(records.position, starts)[1:], strict=True):
            name = records.contig_names[records.contig[first]]
            back = np.flatnonzero(np.diff(positions, prepend=position if name == contig else -1) < 0)
            if len(back) or (name != contig and name in seen):
                where = f"{name}:{positions[back[0] if len(back) else 0] + 1}"
                raise VcfError(f"--phased needs sorted records, and {where} is out of order; run 'bcftools sort' first")
            seen.add(name)
            contig, position = name, positions[-1]
        yield part


def phased_values(part: Part[Payload], neighbours: list[Carried], samples: list[str], scorer: Scorer) -> Values:
    whole = Carried.joined([neighbours[0], part.carried, neighbours[1]])
    members, first = whole.members, len(neighbours[0].members)
    calls = whole.calls[np.argsort(whole.calls.sample.astype(np.min_scalar_type(len(samples))), kind="stable")]
    is_own = (calls.allele >= first) & (calls.allele < first + len(part.carried.members))
    marks = np.random.default_rng(0).integers(1 << 62, size=len(members))
    call, lead, low, high, mark = _groups(
        *integers(calls.sample, members.pos[calls.allele], calls.phase, marks[calls.allele], is_own)
    )

    _, example, group = np.unique(mark, return_index=True, return_inverse=True)
    owner, each = expand(low[example], high[example])
    phase, led = calls.phase[each], lead[example][owner]
    in_cis = (phase == EVERY) | (each == led) | (phase >= 0) & (phase == calls.phase[led])
    owner, member = owner[in_cis], calls.allele[each[in_cis]]
    joint, clash = as_one(members.change[member], owner, scorer.reference.genome)
    batches = np.array_split(np.arange(len(joint)), len(joint) // ALLELES_PER_CHUNK + 1)
    score = np.concatenate([scorer.assess(joint[rows], least=2).score for rows in batches]).round(DIGITS)
    difference = abs(score - group_max(owner, members.score[member].round(DIGITS), len(joint))).round(DIGITS)

    shown = np.flatnonzero(((difference >= NOTABLE) & ~clash)[group])
    allele, sample, group = calls.allele[call[shown]], calls.sample[call[shown]], group[shown]
    # Each haplotype's own sum breaks ties, alike in any chunks.
    sums = np.bincount(owner, np.sqrt(members.pos[member] % 1000 + members.score[member]), len(joint))
    order = distinct_rows(allele, sample, -score[group], sums[group])
    allele, sample, group = allele[order], sample[order], group[order]
    row, pair = expand(*np.searchsorted(owner, [group, group + 1]))
    other = member[pair] != allele[row]
    partners = members.label[member[pair[other]]].join(np.bincount(row[other], minlength=len(allele)), b"&")
    distinct, which = np.unique(sample, return_inverse=True)
    columns = Words([samples[index] for index in distinct.tolist()], which), partners, Numbers(score[group], DIGITS)
    return entry_values(PHASED, part.records, members.row[allele], columns)


@kernel
def _groups(
    sample: Array, pos: Array, phase: Array, marks: Array, wanted: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """Each haplotype of each wanted call that has a second variant in reach. Calls are sorted by sample and place.

    Returns the call, one that stands for the haplotype, the range of calls in reach, and the sum of its members' marks.
    """
    found, count, low, high = np.empty((5, 2 * len(sample) + 1), np.int64), 0, 0, 0
    for call in range(len(sample)):
        while sample[low] != sample[call] or abs(pos[call] - pos[low]) > REACH:
            low += 1
        high = max(high, call)
        while high < len(sample) and sample[high] == sample[call] and abs(pos[high] - pos[call]) <= REACH:
            high += 1
        if not wanted[call] or high - low < 2:
            continue
        # A homozygous variant lies on the haplotype of each heterozygous one, and on its own if there is one to spare.
        haplotypes, leads = 0, range(low, high + 1) if phase[call] == EVERY else range(call, call + 1)
        for each in leads:
            lead, mark, size, is_new = call if each == high else each, 0, 0, True
            if (phase[lead] == EVERY) != (each == high) or (each == high and haplotypes > 1):
                continue
            for other in range(low, high):
                together = phase[other] == phase[lead] and phase[lead] != UNPHASED
                is_new &= not (together and other < lead and lead != call)
                if together or other == lead or phase[other] == EVERY:
                    mark, size = mark + marks[other], size + 1
            haplotypes += is_new
            if is_new and size > 1:
                found = found if count < found.shape[1] else np.concatenate((found, found), 1)
                found[0, count], found[1, count], found[2, count], found[3, count], found[4, count] = (
                    call,
                    lead,
                    low,
                    high,
                    mark,
                )
                count += 1
    return found[0, :count], found[1, :count], found[2, :count], found[3, :count], found[4, :count]
