"""Time the site engines against plain batched Keras, and check that they agree.

python -m benchmarks.engines [--device gpu] [-f FASTA -g GTF]
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks import plain_keras
from splicevar.core.arrays import sigmoid
from splicevar.core.parallel import map_in_order
from splicevar.genome.reference import read_reference
from splicevar.genome.windows import N
from splicevar.models.cpu.sites import CpuEngine
from splicevar.models.folder import shipped_folder
from splicevar.models.weights import Weights

DATA = Path(__file__).parents[1] / "test_data"
THREADS = 2


def job(reference, sites, per_site, rng):
    """Windows from all over the genes, each with SNVs anywhere in it."""
    genes = reference.annotation.genes
    gene = rng.choice(len(genes), 20 * sites)
    refs = reference.genome.windows(rng.integers(genes.start[gene], genes.end[gene]), genes.strand[gene], 199)
    refs = refs[(refs != N).all(1)][:sites]
    parents = np.repeat(np.arange(len(refs)), per_site)
    alts, cells = refs[parents], (np.arange(len(parents)), rng.integers(0, 398, len(parents)))
    alts[cells] = (alts[cells] + rng.integers(1, 4, len(parents))) % 4
    return np.arange(len(refs)) % 2, refs, alts, parents


def rate(engine, jobs):
    engine.compare(*jobs[0])
    started = time.perf_counter()
    pairs = sum(len(alts) for _, alts in map_in_order(lambda each: engine.compare(*each), jobs, THREADS))
    return pairs / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-f", "--fasta", type=Path, default=DATA / "genome.fa.gz")
    parser.add_argument("-g", "--gtf", type=Path, default=DATA / "genes.gtf.gz")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu", help="for the Keras engine")
    options = parser.parse_args()
    reference, rng = read_reference(options.fasta, options.gtf), np.random.default_rng(0)
    weights = Weights.load(shipped_folder() / "sites-199.safetensors")
    for per_site, target in ((1, 2), (50, 10)):
        jobs = [job(reference, 4096 // per_site * (1 + per_site // 10), per_site, rng) for _ in range(8)]
        _, refs, alts, parents = jobs[0]
        baseline, ours = plain_keras.pairs_per_second(refs[parents], alts, THREADS), rate(CpuEngine(weights), jobs)
        print(
            f"{per_site} SNVs per site: CPU engine {ours:,.0f} pairs/s, Keras {baseline:,.0f}: "
            f"{ours / baseline:.0f}x (target {target}x)"
        )

    from splicevar.models.keras_engine import KerasEngine

    engine = KerasEngine(weights, options.device)
    jobs = [job(reference, 8192 if options.device == "gpu" else 1024, 1, rng) for _ in range(4)]
    both = zip(engine.compare(*jobs[0]), CpuEngine(weights).compare(*jobs[0]), strict=True)
    gap = max(abs(sigmoid(a) - sigmoid(b)).max() for a, b in both)
    print(
        f"Keras engine on the {options.device}: {rate(engine, jobs):,.0f} pairs/s; probabilities differ by at "
        f"most {gap:.1e}"
    )
    sys.exit(int(gap > 1e-4))


if __name__ == "__main__":
    main()
