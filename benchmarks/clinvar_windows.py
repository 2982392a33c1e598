"""The splice-CNN paper's test on its own 40 nt ClinVar windows, with the shipped ±20 models."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import ttest_ind

from splicevar.core.arrays import sigmoid
from splicevar.evaluation.metrics import Ranking
from splicevar.genome.windows import KINDS, encode
from splicevar.report.canvas import BLUE, VERMILION
from splicevar.report.style import drawing, render, save
from splicevar.scoring.models import Models

LEAST_REFERENCE = 0.8


def measure(tables: list[Path], plot: Path) -> dict[str, float]:
    """`tables` are the donors' and the acceptors', with the columns class, ref.sequence and alt.sequence."""
    engine, metrics = Models.load(window=20).sites, {}
    with drawing(9, 3.2, "constrained") as figure:
        for kind, (name, path, axes) in enumerate(zip(KINDS, tables, figure.subplots(1, 2, sharey=True), strict=True)):
            table = pl.read_csv(path)
            refs, alts = (encode("".join(table[f"{allele}.sequence"])).reshape(-1, 40) for allele in ("ref", "alt"))
            ref, alt = engine.compare(np.full(len(refs), kind), refs, alts, np.arange(len(refs)))
            pathogenic, delta, kept = (
                table["class"].to_numpy() == 1,
                sigmoid(ref) - sigmoid(alt),
                sigmoid(ref) >= LEAST_REFERENCE,
            )
            found = {
                "delta_auroc": Ranking(pathogenic, delta).areas()[1],
                "drop_auroc": Ranking(pathogenic, ref - alt).areas()[1],
                "kept": kept.mean(),
                "pathogenic_mean": delta[kept & pathogenic].mean(),
                "benign_mean": delta[kept & ~pathogenic].mean(),
                "welch_p": ttest_ind(delta[kept & pathogenic], delta[kept & ~pathogenic], equal_var=False).pvalue,
            }
            metrics |= {f"{name}_{key}": float(value) for key, value in found.items()}

            offset = (refs != alts).argmax(1) - 20
            offset = offset + (offset >= 0) + np.random.default_rng(0).uniform(-0.3, 0.3, len(offset))
            for rows, colour, label in ((~pathogenic, BLUE, "benign"), (pathogenic, VERMILION, "pathogenic")):
                axes.plot(offset[kept & rows], delta[kept & rows], ".", color=colour, ms=2.5, alpha=0.6, label=label)
            axes.set(
                title=f"{name.capitalize()}s",
                xlabel="offset from the junction",
                ylabel="" if kind else "P(ref) − P(alt)",
            )
        axes.legend(markerscale=4)
        save(render(figure, "png"), plot)
    return metrics
