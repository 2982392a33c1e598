"""Changes of the genome, one or several to a haplotype, spelled as the alleles of a VCF."""

from dataclasses import dataclass, replace

import numpy as np

from splicevar.core.arrays import Array, Columns
from splicevar.core.texts import Texts, beside
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import spell
from splicevar.variants.alleles import Alleles
from splicevar.variants.normal_form import FIRST_LOOK, Replacements, normal_form


@dataclass(frozen=True)
class Changes(Columns):
    """`[start, end)` on the axis becomes `new` (codes)."""

    start: Array
    end: Array
    new: Texts

    def left_aligned(self, genome: Genome, rows: Array) -> "Changes":
        """Those of `rows` that only insert or only delete go as far left as they can."""
        rows = rows[((self.end == self.start) != (self.new.lengths == 0))[rows]]
        moved = replace(self, start=self.start.copy(), end=self.end.copy(), new=beside([self.new]))
        some = moved[rows]
        whole = Replacements(rows, some.start, some.end, some.new.where(rows < 0), some.new)
        edits = normal_form(whole, whole.surroundings(genome, FIRST_LOOK), genome)
        moved.start[rows], moved.end[rows] = edits.start, edits.end
        return moved


def as_one(changes: Changes, owner: Array, genome: Genome) -> tuple[Alleles, Array]:
    """An allele for each `owner`, which numbers them from 0, and whether its changes clash by overlapping."""
    order = np.lexsort((changes.end, changes.start, owner))
    changes, owner, counts = changes[order], owner[order], np.bincount(owner)
    last = np.cumsum(counts) - 1
    following = np.where(np.append(np.diff(owner) == 0, False)[: len(owner)], np.roll(changes.start, -1), changes.end)
    inserts = changes.start == changes.end
    twice = (np.diff(owner) == 0) & inserts[:-1] & inserts[1:] & (np.diff(changes.start) == 0)
    clash = np.bincount(np.append(owner[following < changes.end], owner[1:][twice]), minlength=len(counts)) > 0

    alt = beside([changes.new, genome.texts(changes.end, following)]).join(counts, b"")
    start, end = changes.start[last - counts + 1], changes.end[last]
    anchored = start - ((alt.lengths == 0) | (start == end))
    ref, alt = beside([genome.texts(anchored, end)]), beside([genome.texts(anchored, start), alt])
    contig = genome.contigs.at(start)
    ref, alt = replace(ref, data=spell(ref.data)), replace(alt, data=spell(alt.data))
    return Alleles.plain(contig, anchored - genome.contigs.start[contig], ref, alt), clash
