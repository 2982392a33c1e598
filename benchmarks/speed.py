"""Time splicevar's commands beside their baselines, and print the ratios.

    python -m benchmarks.speed -f GRCh38.fa -g genes.gtf.gz --work DIR [WORKLOAD ...]

Inputs are made from --seed and kept in DIR. Each time is the median of --repeats runs, from start to exit.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import numpy as np

import splicevar
from benchmarks import inputs, plain_keras
from splicevar.genome.store.registry import ReferenceChoice

SPLICEVAR = f"{sys.executable} -m splicevar"
COPIES = 48
"""Of chr20, which make a genome of 3.1 Gb."""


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

    def _index(self, name, files):
        (seconds,) = self._time(f"{SPLICEVAR} index -q {files} --name {name} --threads 2", repeats=1)
        self._say(f"index, {name}", f"{seconds:.1f} s (under 600, and 2,000 MB)")

    @cached_property
    def _reference(self):
        if not (self._work / "references/given").exists():
            self._index("given", self._files)
        return ReferenceChoice(name="given").open()

    @cached_property
    def _copies(self):
        if not (self._work / "references/copies").exists():
            inputs.copies(self._reference, self._options.gtf, COPIES, self._work)
            self._index("copies", "-f copies.fa -g copies.gtf")
        return ReferenceChoice(name="copies").open()

    def _vcf(self, name):
        path, rng = self._work / f"{name}-{self._options.seed}.vcf.gz", np.random.default_rng(self._options.seed)
        reference = self._copies if name == "genome" else self._reference
        if not path.exists():
            positions = {
                "genome": lambda: np.concatenate(
                    [
                        inputs.anywhere(reference, each, 5_000_000 // COPIES, rng)
                        for each in reference.genome.contigs.names
                    ]
                ),
                "chromosome": lambda: inputs.anywhere(reference, "chr20", 100_000, rng),
                "unsorted": lambda: rng.permutation(inputs.anywhere(reference, "chr20", 1_000_000, rng)),
                "wide": lambda: inputs.anywhere(reference, "chr20", 1_800_000, rng)[1_000_000:1_020_000],
                "near": lambda: inputs.near_exons(reference, "chr20", 100_000, rng),
                "ten": lambda: inputs.near_exons(reference, "chr20", 10, rng),
                "exome": lambda: inputs.one_per_exon(reference, rng),
            }[name]()
            variants = inputs.alleles(reference, positions, 0 if name in ("near", "exome") else 0.16, rng)
            inputs.write_vcf(self._work / "draft", reference, variants, 2500 if name == "wide" else 1, rng).rename(path)
        return path.name

    def _on(self, command, name, options="--threads 2"):
        reference = "" if "-f " in options else f"--reference {'copies' if name == 'genome' else 'given'}"
        return f"{SPLICEVAR} {command} -q {self._vcf(name)} {reference} {options}"

    def _annotate(self, name, options="--threads 2"):
        return self._on("annotate", name, options) + " -o out.vcf.gz"

    def _against(self, what, command, baseline, label, target=""):
        ours, theirs = self._time(command, baseline)
        self._say(what, f"{ours:.2f} s, {label} {theirs:.2f} s: {ours / theirs:.2f}x{target}")

    def _against_copy(self, what, name, target="", options="--threads 2"):
        copy = f"bcftools view --threads 2 -Oz -o copy.vcf.gz {self._vcf(name)}"
        self._against(what, self._annotate(name, options), copy, "bcftools", target)

    def _against_annotate(self, what, command, name, options="--threads 2"):
        self._against(what, command, self._annotate(name, options), "annotate", " (at most 2x)")

    def _against_keras(self, what, name, target):
        count = int(subprocess.check_output(f"bcftools view -H {self._vcf(name)} | wc -l", shell=True, cwd=self._work))
        keras = plain_keras.pairs_per_second(*np.random.default_rng(0).integers(0, 4, (2, 2048, 398)), 2)
        (ours,) = self._time(self._annotate(name))
        self._say(
            what,
            f"{count:,} in {ours:.2f} s, {count / ours:,.0f}/s, Keras {keras:,.0f}/s: {count / ours / keras:.1f}x "
            f"(at least {target}x)",
        )

    def ten(self):
        self._time(self._annotate("ten"), self._annotate("chromosome"), repeats=1)  # Fills the caches.
        self._say("ten variants", f"{self._time(self._annotate('ten'), repeats=7)[0]:.2f} s (at most 0.6)")

    def genome(self):
        self._against_copy("a whole genome", "genome", " (at most 2x, and 700 MB)")

    def threads(self):
        one, two = self._annotate("genome", ""), self._annotate("genome")
        self._against("that on one thread", one, two, "two", " (at least 1.85x)")

    def chromosome(self):
        self._against_copy("100,000 over a chromosome", "chromosome", " (at most 0.8 s)")

    def near(self):
        self._against_keras("SNVs near exons", "near", 23)

    def exome(self):
        self._against_keras("one SNV per exon", "exome", 5)

    def wide(self):
        self._against_copy("2,500 samples", "wide", " (at most 1.2x)")

    def bcf(self):
        self._time(f"bcftools view -Ou {self._vcf('genome')} > in.bcf", repeats=1)
        piped = f"cat in.bcf | {SPLICEVAR} annotate -q --reference copies --threads 2"
        times = self._time(f"{piped} -Ou | cat", f"{piped} -o out.vcf.gz", f"{self._on('annotate', 'genome')} -Ob")
        self._say("the genome as BCF", "through a pipe {:.2f} s; BCF to text {:.2f} s, back {:.2f} s".format(*times))

    def extras(self):
        for name in ("genome", "wide"):
            self._against_annotate(f"--phased, {name}", self._annotate(name, "--threads 2 --phased"), name)
        for name in ("chromosome", "near"):
            field = self._annotate(name, "--threads 2 --spliceai-field")
            self._against_annotate(f"--spliceai-field, {name}", field, name)
        for name in ("genome", "near", "wide"):
            self._against_annotate(f"shortlist, {name}", f"{self._on('explain', name)} -o hits.tsv", name)

    def report(self):
        self._against_annotate("HTML report", f"{self._on('explain', 'chromosome')} -o report.html", "chromosome")
        print(f"{'':<34}{(self._work / 'report.html').stat().st_size / 1e6:.1f} MB on disk (at most 6 s and 6 MB)")

    def python(self):
        """The names need a gene file with CDS rows."""
        annotator = "splicevar.Annotator(reference='given')"
        start = f'{sys.executable} -c "import splicevar, polars as pl; score = {annotator}.score; '
        listed = (
            f"bcftools query -f '%CHROM,%POS,%REF,%ALT\\n' {self._vcf('near')} | sed '1i chrom,pos,ref,alt' > near.csv"
        )
        self._time(
            listed, f"{start}score(pl.read_csv('near.csv')).to_polars().write_parquet('near.parquet')\"", repeats=1
        )
        self._against_annotate("a frame in and out", f"{start}score(pl.read_csv('near.csv')).to_polars()\"", "near", "")
        names = (
            "found = pl.read_parquet('near.parquet'); score((found['transcript'] + ':' + found['hgvs_c']).drop_nulls())"
        )
        self._against_annotate("HGVS names", f'{start}{names}"', "near", "")

    def others(self):
        self._against_copy("the genome, --window 20", "genome", "", "--threads 2 --window 20")
        self._against_copy("a million, unsorted", "unsorted")
        first = self._time(f"XDG_CACHE_HOME=$PWD/cache$RANDOM {self._annotate('ten', self._files)}", repeats=1)[0]
        self._say("ten, -f and -g, first run", f"{first:.2f} s")
        self._time(self._annotate("ten", self._files), repeats=1)  # Fills the cache.
        for name in ("ten", "near", "chromosome"):
            self._against_annotate(f"-f and -g, {name}", self._annotate(name, f"--threads 2 {self._files}"), name)

    def tools(self):
        first = subprocess.check_output(["bcftools", "view", "-H", self._vcf("ten")], cwd=self._work, text=True)
        chrom, pos, _, ref, alt = first.split()[:5]
        explain = f"{SPLICEVAR} explain {chrom}:{pos}:{ref}:{alt} --reference given"
        self._against_annotate("explain", explain, "ten")
        self._against_annotate("explain, to PNG", f"{explain} -o out.png", "ten")
        saturate = f"{SPLICEVAR} saturate -q NF1 --reference given --threads 2 -o gene-{self._options.seed}.vcf.gz"
        self._time(saturate, repeats=1)
        self._against_annotate("saturate NF1", saturate, "gene")
        for what in ("exons BRCA1", "exons --threads 2"):
            self._say(what, f"{self._time(f'{SPLICEVAR} {what} --reference given')[0]:.2f} s")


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
    compileall.compile_dir(Path(splicevar.__file__).parent, quiet=1)  # As pip does when it installs.
    bench = Bench(options)
    for name in options.workloads:
        getattr(bench, name)()


if __name__ == "__main__":
    main()
