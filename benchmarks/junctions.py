"""Changes whose effect on the RNA is known without a model, made at every exon and intron in use of one contig.

python -m benchmarks.junctions [--reference NAME] [--contig 20] [--transcripts canonical]

Exits with 1 if any is judged wrongly. Without `--transcripts canonical` a few deleted introns rightly score high, for
what they do to another isoform.
"""

import argparse

import numpy as np

from splicevar.genome.annotation import IN_USE
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.genome.windows import DONOR, N, decode
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles


class Trial:
    def __init__(self, scorer, contig):
        self.scorer, self.genome = scorer, scorer.reference.genome
        sites, self.contig = scorer.reference.annotation.sites, self.genome.contigs.find(contig)
        rows = np.flatnonzero((self.genome.contigs.at(sites.junction) == self.contig) & (sites.usage >= IN_USE))
        self.rows = rows[(self.genome.windows(sites.junction[rows], sites.strand[rows], 25) != N).all(1)]
        self.sites = sites[self.rows]

    def letters(self, start, end):
        return decode(self.genome.between(start, end))

    def assess(self, starts, ends, copies=0):
        """Each stretch is deleted, or with `copies=2` duplicated."""
        name, origin = self.genome.contigs.names[self.contig], self.genome.contigs.start[self.contig]
        refs = [self.letters(start - 1, end) for start, end in zip(starts, ends, strict=True)]
        variants = [
            Variant(name, start - origin, ref, ref[0] + ref[1:] * copies)
            for start, ref in zip(starts, refs, strict=True)
        ]
        return self.scorer.assess(as_alleles(variants, self.genome.contigs))

    def own_change(self, assessment, chosen):
        """The score and the `LengthChange` of the event at the site that each allele was made for."""
        events = assessment.events
        own = np.flatnonzero(events.site == self.rows[chosen][events.allele])
        found = np.full((2, chosen.sum()), np.nan)
        found[:, events.allele[own]] = assessment.event_scores[own], events.length_change[own]
        return found

    def one_g_deleted(self):
        around = self.genome.windows(self.sites.junction, self.sites.strand, 2)
        letters = np.array([decode(row) for row in around])
        chosen = np.where(
            self.sites.kind == DONOR, np.char.endswith(letters, "GGT"), np.char.startswith(letters, "AGG")
        )
        at = self.sites.junction[chosen]
        score, change = self.own_change(self.assess(at, at + 1), chosen)
        return (score > 0.5) & (change == -1)

    def duplicated_across_junction(self):
        """Two bases of intron and three of exon. The copy beside the exon has two bases of intron only."""
        chosen = self.sites.exon_length > 10
        at, side = self.sites.junction[chosen], self.sites.exon_side[chosen]
        assessment = self.assess(at - 2 - (side < 0), at + 2 + (side > 0), copies=2)
        score, change = self.own_change(assessment, chosen)
        kept = change != 5
        high = np.mean(assessment.score[kept] > 0.5)
        print(f"{kept.sum():,} duplications leave the exon's own end the stronger; {high:.0%} of them score over 0.5")
        return (score > 0.5)[~kept]

    def exon_deleted(self):
        sites = self.sites[(self.sites.kind == DONOR) & (self.sites.exon >= 0)]
        ends = sites.junction, sites.exon_end
        return self.assess(np.minimum(*ends), np.maximum(*ends)).score >= 0.6

    def intron_deleted(self):
        """Those in one gene only, that touch no other site in use, and that both their sites have as their own."""
        donors = self.sites[self.sites.kind == DONOR]
        start, end = np.minimum(donors.junction, donors.intron_end), np.maximum(donors.junction, donors.intron_end)
        first, last = np.searchsorted(self.sites.junction, [start - 20, end + 20])
        intron, _ = self.scorer.reference.annotation.genes_over(start, end)
        alone = (last - first == 2) & (np.bincount(intron, minlength=len(start)) == 1)
        alone[alone] = (self.sites.intron_length[first[alone]] == self.sites.intron_length[first[alone] + 1]) & (
            self.sites.gene[first[alone]] == self.sites.gene[first[alone] + 1]
        )
        return self.assess(start[alone], end[alone]).score < 0.5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference")
    parser.add_argument("--contig", default="20")
    parser.add_argument("--transcripts", nargs="*")
    options = parser.parse_args()
    reference = ReferenceChoice(name=options.reference, transcripts=options.transcripts).open()
    trial, wrong = Trial(Scorer(reference, Models.load()), options.contig), 0
    for check in (trial.one_g_deleted, trial.duplicated_across_junction, trial.exon_deleted, trial.intron_deleted):
        right = check()
        wrong += (~right).sum()
        print(f"{check.__name__}: {right.sum():,} of {len(right):,} judged rightly")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
