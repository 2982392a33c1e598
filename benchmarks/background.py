"""What the score costs on harmless variants, and what the gate loses.

python -m benchmarks.background [--reference NAME] LABELLED.vcf.gz ...
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import inputs
from splicevar.evaluation.accuracy import THRESHOLDS, distances
from splicevar.evaluation.labelled import read_sets
from splicevar.evaluation.metrics import Ranking
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.genome.windows import N, decode
from splicevar.scoring.events import Event
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles

GATES = {
    "None": {"drop": -np.inf, "gate": -np.inf, "far_gate": -np.inf},
    "At -5.5": {"gate": -5.5},
    "At -4.5, as shipped": {},
}


def random_snvs(reference, contig, count):
    rng = np.random.default_rng(0)
    variants = inputs.alleles(reference, inputs.anywhere(reference, contig, count, rng), 0, rng)
    return as_alleles([Variant(*variant) for variant in variants], reference.genome.contigs)


def inserted_introns(reference, contig, count, length=3000):
    """Stretches of coding genes far from any site, each put into another such place in the same orientation."""
    rng, annotation, contigs = np.random.default_rng(0), reference.annotation, reference.genome.contigs
    genes = annotation.genes[annotation.genes.coding & (contigs.at(annotation.genes.start) == contigs.find(contig))]
    genes = genes[rng.choice(len(genes), 20 * count, p=(genes.end - genes.start) / (genes.end - genes.start).sum())]
    places = rng.integers(genes.start, genes.end)
    windows = reference.genome.windows(places, genes.strand, length // 2)
    rows = np.flatnonzero((annotation.distance_to_site(places, places) > length) & (windows != N).all(1))
    target, source = rows[:count], rows[count : 2 * count]
    pieces = reference.genome.windows(places[source], genes.strand[source] * genes.strand[target], length // 2)
    bases = decode(reference.genome.windows(places[target], np.ones(count), 1)[:, 0])
    positions = places[target] - contigs.start[contigs.find(contig)]
    variants = [
        Variant(contig, *fields, fields[1] + decode(piece))
        for *fields, piece in zip(positions, bases, pieces, strict=True)
    ]
    return as_alleles(variants, contigs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vcfs", nargs="+", type=Path)
    parser.add_argument("--reference")
    parser.add_argument("--contig", default="chr20")
    options = parser.parse_args()
    reference, sets = read_sets(tuple(options.vcfs), ReferenceChoice(name=options.reference), None)
    snvs = random_snvs(reference, options.contig, 1_000_000)

    print("window | random SNVs | scored |", " | ".join(f">= {threshold}" for threshold in THRESHOLDS))
    for window in (199, 20):
        assessment = Scorer(reference, Models.load(window=window)).assess(snvs)
        scores, distance = assessment.score, abs(distances(assessment, reference.annotation.sites))
        for name, rows in {
            "3-20 nt": (distance > 2) & (distance <= 20),
            "21-199 nt": (distance > 20) & (distance <= 199),
            "beyond": distance > 199,
        }.items():
            scored = scores[rows & ~np.isnan(scores)]
            print(
                f"±{window} | {name} | {len(scored):,} |", " | ".join(f"{np.mean(scored >= t):.3%}" for t in THRESHOLDS)
            )

    models = Models.load()
    scores = Scorer(reference, models).assess(inserted_introns(reference, options.contig, 1000)).score
    print("±199 | 3 kb of intron inserted | 1,000 |", " | ".join(f"{np.mean(scores >= t):.1%}" for t in THRESHOLDS))

    print("\ngate | genic SNVs with a candidate | positives at 0.2 |", " | ".join(f"{each.name} AP" for each in sets))
    for name, changes in GATES.items():
        score = replace(models.score, cascade=replace(models.score.cascade, **changes))
        scorer = Scorer(reference, replace(models, score=score))
        some = scorer.assess(snvs[::50])
        share = len(np.unique(some.events.allele[some.events.event == Event.idle])) / some.in_gene.sum()
        scores = [np.nan_to_num(scorer.assess(each.alleles).score) for each in sets]
        found = sum((score[each.labels == 1] >= 0.2).sum() for each, score in zip(sets, scores, strict=True))
        areas = (f"{Ranking(each.labels, score).areas()[0]:.3f}" for each, score in zip(sets, scores, strict=True))
        print(f"{name} | {share:.1%} | {found} |", " | ".join(areas))


if __name__ == "__main__":
    main()
