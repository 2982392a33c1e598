"""What the score costs on harmless variants, and what the search for new sites loses at each stage.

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
from splicevar.scoring.curves import Cascade
from splicevar.scoring.events import Event
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.pasted import Variant, as_alleles

OPEN = Cascade(motif=-100, motif_rise=-100, core=-100, core_rise=-100, full=-100, partner_motif=-100, partners=12)
SHIPPED = Cascade()
STAGES = {
    "every GT and AG in reach": OPEN,
    "+ motif test": replace(OPEN, motif=SHIPPED.motif, motif_rise=SHIPPED.motif_rise),
    "+ ±20 test": replace(SHIPPED, full=OPEN.full, partner_motif=OPEN.partner_motif, partners=OPEN.partners),
    "+ ±199 test, 4 partners (shipped)": SHIPPED,
}


def random_snvs(reference, contig, count):
    rng = np.random.default_rng(0)
    variants = inputs.alleles(reference, inputs.anywhere(reference, contig, count, rng), 0, rng)
    return as_alleles([Variant(*variant) for variant in variants], reference.genome.contigs)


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

    print("\nstage | candidates per SNV | positives at 0.2 |", " | ".join(f"{each.name} AP" for each in sets))
    models = Models.load()
    for name, cascade in STAGES.items():
        scorer = Scorer(reference, replace(models, score=replace(models.score, cascade=cascade)))
        some = scorer.assess(snvs[::100])
        candidates = (some.events.event == Event.idle).sum() / some.in_gene.sum()
        scores = [np.nan_to_num(scorer.assess(each.alleles).score) for each in sets]
        found = sum((score[each.labels == 1] >= 0.2).sum() for each, score in zip(sets, scores, strict=True))
        areas = (f"{Ranking(each.labels, score).areas()[0]:.3f}" for each, score in zip(sets, scores, strict=True))
        print(f"{name} | {candidates:.3f} | {found} |", " | ".join(areas))


if __name__ == "__main__":
    main()
