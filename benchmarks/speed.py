"""Time splicevar's commands beside their baselines, and print the ratios.

    python -m benchmarks.speed -f GRCh38.fa -g genes.gtf.gz --work DIR [WORKLOAD ...]

Inputs are made from --seed and kept in DIR. Each time is the median of --repeats runs, from start to exit.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks import inputs, plain_keras
from splicevar.genome.store.registry import ReferenceChoice

SPLICEVAR = f"{sys.executable} -m splicevar"


class Bench:
    """Each public method is a workload."""

    def __init__(self, options):
        self._options, self._work = options, options.work
        self._files = f"-f {options.fasta.absolute()} -g {options.gtf.absolute()}"
        os.environ["SPLICEVAR_HOME"] = str(self._work.absolute())
        self._work.mkdir(parents=True, exist_ok=True)

    def _time(self, *commands, repeats=None):
        """Run the commands in turn. Returns the median seconds of each; `_peak` is the first one's memory."""
        seconds, self._peak = [[] for _ in commands], 0
        for _ in range(repeats or self._options.repeats):
            for command, times in zip(commands, seconds, strict=True):
                started = time.perf_counter()
                timed = ["/usr/bin/time", "-f", "%M", "-o", "peak", "bash", "-o", "pipefail", "-c", command]
                subprocess.run(timed, cwd=self._work, check=True, stdout=subprocess.DEVNULL)
                times.append(time.perf_counter() - started)
                if command is commands[0]:
                    self._peak = max(self._peak, int((self._work / "peak").read_text()) // 1024)
        return [statistics.median(times) for times in seconds]

    def _say(self, what, figures):
        print(f"{what:<34}{figures}; {self._peak} MB", flush=True)

    @cached_property
    def _reference(self):
        if not (self._work / "references").exists():
            self.index()
        return ReferenceChoice().open()

    def _vcf(self, name):
        path, rng, reference = (
            self._work / f"{name}-{self._options.seed}.vcf.gz",
            np.random.default_rng(self._options.seed),
            self._reference,
        )
        if not path.exists():
            positions = {
                "genome": lambda: inputs.anywhere(reference, "chr20", 1_000_000, rng),
                "unsorted": lambda: rng.permutation(inputs.anywhere(reference, "chr20", 1_000_000, rng)),
                "wide": lambda: inputs.anywhere(reference, "chr20", 20_000, rng),
                "near": lambda: inputs.near_exons(reference, "chr20", 100_000, rng),
                "ten": lambda: inputs.near_exons(reference, "chr20", 10, rng),
                "exome": lambda: inputs.one_per_exon(reference, rng),
            }[name]()
            variants = inputs.alleles(reference, positions, 0 if name in ("near", "exome") else 0.16, rng)
            inputs.write_vcf(self._work / "draft", reference, variants, 2500 if name == "wide" else 1, rng).rename(path)
        return path.name

    def _annotate(self, name, options="--threads 2"):
        return f"{SPLICEVAR} annotate -q {self._vcf(name)} {options} -o out.vcf.gz"

    def _against_copy(self, what, name, target, options="--threads 2"):
        ours, copy = self._time(
            self._annotate(name, options), f"bcftools view --threads 2 -Oz -o copy.vcf.gz {self._vcf(name)}"
        )
        self._say(what, f"{ours:.2f} s, bcftools {copy:.2f} s: {ours / copy:.2f}x{target}")

    def _against_keras(self, what, name, target):
        count = int(subprocess.check_output(f"bcftools view -H {self._vcf(name)} | wc -l", shell=True, cwd=self._work))
        keras = plain_keras.pairs_per_second(*np.random.default_rng(0).integers(0, 4, (2, 2048, 398)), 2)
        (ours,) = self._time(self._annotate(name))
        self._say(
            what,
            f"{count:,} in {ours:.2f} s, {count / ours:,.0f}/s, Keras {keras:,.0f}/s: {count / ours / keras:.1f}x "
            f"(at least {target}x)",
        )

    def index(self):
        (seconds,) = self._time(f"{SPLICEVAR} index -q {self._files} --name bench --threads 2", repeats=1)
        self._say("index", f"{seconds:.1f} s (under 600)")

    def ten(self):
        self._time(self._annotate("ten"), repeats=1)  # Compiles the kernels on a new installation.
        self._say("ten variants", f"{self._time(self._annotate('ten'), repeats=7)[0]:.2f} s (under 1)")

    def genome(self):
        self._against_copy("a million records", "genome", " (at most 4x)")

    def threads(self):
        one, two = self._time(self._annotate("genome", ""), self._annotate("genome"))
        self._say("one thread against two", f"{one:.2f} s, {two:.2f} s: {one / two:.2f}x (at least 1.7x)")

    def bcf(self):
        self._time(f"bcftools view -Ou {self._vcf('genome')} > in.bcf", repeats=1)
        piped = f"cat in.bcf | {SPLICEVAR} annotate -q --threads 2"
        times = self._time(
            f"{piped} -Ou | cat", self._annotate("genome"), f"{piped} -o out.vcf.gz", f"{self._annotate('genome')} -Ob"
        )
        self._say(
            "BCF through a pipe",
            "{:.2f} s, .vcf.gz {:.2f} s (no slower); BCF to .vcf.gz {:.2f} s, back {:.2f} s".format(*times),
        )

    def wide(self):
        self._against_copy("2,500 samples", "wide", " (at most 1.2x)")

    def near(self):
        self._against_keras("SNVs near exons", "near", 6)

    def exome(self):
        self._against_keras("one SNV per exon", "exome", 5)

    def memory(self):
        for name in ("genome", "unsorted", "wide", "exome"):
            vcf, peaks = self._vcf(name), []
            for times in (1, 10):
                self._time(
                    f"(bgzip -dc {vcf}; for _ in $(seq 2 {times}); do bgzip -dc {vcf} | grep -v '^#'; done) | "
                    f"{SPLICEVAR} annotate -q",
                    repeats=1,
                )
                peaks.append(self._peak)
            self._say(f"one thread, {name}", f"{peaks[0]} MB (under 1,000), and with ten times the records")

    def others(self):
        self._against_copy("a million, --window 20", "genome", "", "--threads 2 --window 20")
        self._against_copy("a million, unsorted", "unsorted", "")
        first = self._time(f"XDG_CACHE_HOME=$PWD/cache$RANDOM {self._annotate('ten', self._files)}", repeats=1)[0]
        self._say("ten, -f and -g, first run", f"{first:.2f} s")
        self._against_copy("a million, -f and -g", "genome", "", f"--threads 2 {self._files}")
        small = self._time(self._annotate("ten", f"--threads 2 {self._files}"), self._annotate("ten", "--window 20"))
        self._say("ten, -f and -g; --window 20", "{:.2f} s; {:.2f} s".format(*small))

    def tools(self):
        chrom, pos, _, ref, alt = subprocess.check_output(
            ["bcftools", "view", "-H", self._vcf("ten")], cwd=self._work, text=True
        ).split()[:5]
        api = "import sys, splicevar; splicevar.Annotator().score(sys.stdin)"
        listed = f"bcftools query -f '%CHROM:%POS:%REF:%ALT\\n' {self._vcf('near')}"
        train = "train sites --examples 1 --seed $RANDOM --held-out none --threads 2 -o weights"
        commands = {
            "explain, to PNG": f"{SPLICEVAR} explain {chrom}:{pos}:{ref}:{alt} -o out.png",
            "saturate, 3 million SNVs": f"{SPLICEVAR} saturate -q chr20:35000001-36000000 --threads 2 -o out.vcf.gz",
            "exons, one gene": f"{SPLICEVAR} exons BRCA1",
            "exons, all": f"{SPLICEVAR} exons --threads 2",
            "motifs": f"{SPLICEVAR} motifs -q",
            "Annotator, SNVs near exons": f"{listed} | {sys.executable} -c '{api}'",
            "a training set and one batch": f"{SPLICEVAR} {train}",
        }
        for what, command in commands.items():
            self._say(what, f"{self._time(command)[0]:.2f} s")


def main():
    workloads = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workloads", nargs="*", default=workloads, help=", ".join(workloads))
    parser.add_argument("-f", "--fasta", type=Path, required=True)
    parser.add_argument("-g", "--gtf", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    bench = Bench(options)
    for name in options.workloads:
        getattr(bench, name)()


if __name__ == "__main__":
    main()
