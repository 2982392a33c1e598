"""Rerun both papers' experiments at a small scale. Finished ones are kept in --work, so a second run resumes.

python -m benchmarks.papers --work DIR --exon-labels hexevent.tsv.gz --clinvar DONOR.csv ACCEPTOR.csv [GROUP ...]
"""

import argparse
import json
import os
from functools import cache, partial
from pathlib import Path

from splicevar.core.files import writing

PUBLISHED_SITES = {"rank": 0, "negatives": "plain", "optimizer": "paper", "window": 20}
PUBLISHED_EXONS = {"lengths": "raw", "strengths": False}
# The published recipe does not converge on long windows at this scale, so the sweeps use the compact CNN_4 and Adam.
SWEEP = {"negatives": "plain", "window": 20, "examples": 200_000}
SITE_EXPERIMENTS = {
    "models": {
        name: PUBLISHED_SITES | {"model": name, "ratio": 1, "examples": 60_000 if "CNN" in name else 12_000}
        for name in ("CNN_4", "CNN_3", "CNN_LSTM", "SVM", "RF")
    },
    "ratios": {f"1:{ratio}": SWEEP | {"ratio": ratio} for ratio in (1, 3, 5, 7)},
    "windows": {f"{2 * half} nt": SWEEP | {"window": half, "ratio": 7} for half in (20, 40, 80, 120, 199)},
}
EXON_EXPERIMENTS = {
    **{name: {"model": name} for name in ("DSC", "CON-ES", "CON-ALT3", "CON-ALT5")},
    "DSC without lengths": {"lengths": "none"},
    "DSC with lengths alone": {"sequence": False},
}
SHOWN = ("auprc", "auroc", "precision", "recall", "mcc", "auc", "auc_high", "auc_moderate", "_p", "_mean", "kept")


def experiments(options):
    """(group, name, a function that returns metrics)."""
    from benchmarks.clinvar_windows import measure
    from splicevar.genome.store.registry import ReferenceChoice
    from splicevar.training.exons.train import ExonRecipe, cross_validate_exons
    from splicevar.training.sites.train import SiteRecipe, cross_validate_sites

    reference = cache(ReferenceChoice(name=options.reference).open)

    def sites(settings):
        recipe = SiteRecipe(**settings | {"examples": int(options.scale * settings["examples"])})
        return cross_validate_sites(reference(), recipe, options.folds, int(1500 * options.scale), True)

    def exons(changes):
        recipe = ExonRecipe(
            **PUBLISHED_EXONS | changes, examples=int(4000 * options.scale), epochs=int(30 * options.scale)
        )
        return cross_validate_exons(reference(), options.exon_labels, recipe, 10, options.work, True)

    if options.clinvar:
        yield "clinvar", "shipped ±20", partial(measure, options.clinvar, options.work / "clinvar.png")
    for group, runs in SITE_EXPERIMENTS.items():
        yield from ((group, name, partial(sites, changes)) for name, changes in runs.items())
    if options.exon_labels:
        yield from (("exons", name, partial(exons, changes)) for name, changes in EXON_EXPERIMENTS.items())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="clinvar, models, ratios, windows or exons; by default all")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--reference")
    parser.add_argument("--exon-labels", type=Path)
    parser.add_argument("--clinvar", type=Path, nargs=2)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the examples and epochs")
    parser.add_argument("--folds", type=int, default=3, help="for the site models; the paper used 5")
    parser.add_argument("--threads", default="2")
    options = parser.parse_args()
    os.environ.update(
        TF_NUM_INTRAOP_THREADS=options.threads, TF_NUM_INTEROP_THREADS=options.threads, OMP_NUM_THREADS=options.threads
    )
    options.work.mkdir(parents=True, exist_ok=True)
    for group, name, run in experiments(options):
        if options.groups and group not in options.groups:
            continue
        path = options.work / f"{group} {name} x{options.scale:g} k{options.folds}.json".replace(":", "-").replace(
            " ", "_"
        )
        if not path.exists():
            with writing(path) as file:
                json.dump(run(), file, indent=1)
        figures = (f"{key} {value:.3g}" for key, value in json.loads(path.read_text()).items() if key.endswith(SHOWN))
        print(f"{group}, {name}: {', '.join(figures)}", flush=True)


if __name__ == "__main__":
    main()
