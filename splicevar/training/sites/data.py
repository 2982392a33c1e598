"""Windows of real splice sites, and of the places that a model must tell them from."""

from dataclasses import dataclass

import numpy as np

from splicevar.core.arrays import Array, Columns, merge_intervals, sigmoid
from splicevar.core.errors import ModelError
from splicevar.core.kernels import kernel
from splicevar.genome.annotation import Annotation
from splicevar.genome.sequence import Genome
from splicevar.genome.windows import ACCEPTOR, DONOR, KINDS, N, core_columns, cut
from splicevar.models import motif

MOST_DECOYS = 8_000_000
NEARBY = 100
"""Decoys this close to a site share its context, so they teach the model where exactly the junction is."""
SHARES = {"broken": 0.06, "anywhere": 0.04, "decoy": 0.90}
"""Of the negatives. Without the first two, every window would have GT or AG in its middle, and the model would
learn to ignore the very bases whose mutation matters most."""
CORE_MARGIN = 1.5
"""Log-odds by which those two must stay below an ordinary decoy, however convincing their context."""
NEARBY_SHARE = 0.3
HARD_SHARE = 0.6
"""Of the decoys, those drawn for their likeness to the consensus."""


@dataclass(frozen=True)
class Places(Columns):
    """Junctions as indices into `SiteData.codes`, each with a window that has no N."""

    junction: Array
    strand: Array
    fold: Array
    weight: Array


@dataclass(frozen=True)
class Examples:
    windows: Array
    labels: Array
    offsets: Array
    """Added to the model's log-odds in the loss, to undo the preference for hard decoys."""


class SiteData:
    """The sites and decoys of a reference's coding genes. `contig_folds` gives each contig's fold."""

    def __init__(self, genome: Genome, annotation: Annotation, half: int, contig_folds: Array, seed: int) -> None:
        genes, sites = annotation.genes, annotation.sites
        used = genes.coding if genes.coding.any() else ~genes.coding
        excerpt = genome.fetch(genes.start[used] - half - 1, genes.end[used] + half + 1)
        self.codes, self.half = excerpt.codes, half
        self.sites: list[Places] = []
        self.decoys: list[Places] = []
        rng = np.random.default_rng(seed)

        def places(junctions: Array, strands: Array, weights: Array) -> Places:
            folds = contig_folds[genome.contigs.at(junctions)]
            return Places(excerpt.locate(junctions), strands, folds, weights.astype(np.float32))

        for kind in (DONOR, ACCEPTOR):
            real = sites[(sites.kind == kind) & used[sites.gene]]
            real = real[np.argsort(-real.usage, kind="stable")]
            real = real[np.unique(real.junction * real.strand, return_index=True)[1]]
            found = places(real.junction, real.strand, np.sqrt(real.usage).clip(0.3))
            self.sites.append(found[(self.windows(found) != N).all(1)])

            parts = []
            for strand in (1, -1):
                starts, ends = merge_intervals(
                    *(edge[used & (genes.strand == strand)] for edge in (genes.start, genes.end))
                )
                junctions = _find_cores(self.codes, excerpt.locate(starts), starts, ends, strand, kind, half)
                junctions = junctions[rng.random(len(junctions), np.float32) * len(junctions) < MOST_DECOYS / 2]
                known = sites.junction[(sites.strand == strand) & (sites.kind == kind)]
                junctions = junctions[np.searchsorted(known, junctions) == np.searchsorted(known, junctions, "right")]
                low, high = annotation.sites_between(junctions - NEARBY, junctions + NEARBY)
                parts.append(places(junctions, np.full(len(junctions), strand, np.int8), high > low))
            self.decoys.append(Places.concatenate(parts))

    def windows(self, places: Places) -> Array:
        return cut(self.codes, places.junction, places.strand, self.half)

    def plain_examples(self, kind: int, folds: list[int], ratio: float, seed: int, most: int | None = None) -> Examples:
        """The folds' sites, at most `most`, and `ratio` random GT or AG decoys for each: the paper's kind of set."""
        rng = np.random.default_rng([seed, kind])
        sites, decoys = (pool[kind][np.isin(pool[kind].fold, folds)] for pool in (self.sites, self.decoys))
        sites = sites[rng.permutation(len(sites))[:most]]
        decoys = decoys[rng.choice(len(decoys), min(round(ratio * len(sites)), len(decoys)), replace=False)]
        labels = np.repeat([1, 0], [len(sites), len(decoys)])
        return Examples(self.windows(Places.concatenate([sites, decoys])), labels, np.zeros(len(labels), np.float32))


class Sampler:
    """Draws training batches of one kind of site. With `plain`, the negatives are random decoys, as in the paper."""

    def __init__(self, data: SiteData, kind: int, folds: list[int], ratio: float, plain: bool) -> None:
        self._data, self._kind, self._plain = data, kind, plain
        self._sites, self._decoys = (pool[kind][np.isin(pool[kind].fold, folds)] for pool in (data.sites, data.decoys))
        if not len(self._sites) or not len(self._decoys):
            raise ModelError(f"no {KINDS[kind]} to train on has a window without N; hold out fewer contigs")
        self._shares = np.array([1 / ratio, 0, 0, 1] if plain else [1 / ratio, *SHARES.values()]) / (1 + 1 / ratio)

        background = self._decoys[:: len(self._decoys) // 500_000 + 1]
        self.motif = motif.fit_motif(
            *(cut(data.codes, p.junction, p.strand, motif.HALF) for p in (self._sites, background))
        )
        self._weak_site = np.quantile(self._motif(self._sites), 0.15)
        nearby, likeness = self._decoys.weight, self._likeness(self._decoys)
        self._mean_likeness = likeness.mean()
        weights = (1 - NEARBY_SHARE + NEARBY_SHARE * nearby / max(nearby.mean(), 1e-6)) * self._preference(likeness)
        self._site_cumulative = np.cumsum(np.ones(len(self._sites)) if plain else self._sites.weight, dtype=np.float64)
        self._decoy_cumulative = np.cumsum(np.ones(len(weights)) if plain else weights, dtype=np.float64)

    def _motif(self, places: Places) -> Array:
        tables = np.stack([self.motif] * 2)
        return motif.motif_scores(self._data.codes, places.junction, places.strand, self._kind, tables)

    def _likeness(self, places: Places) -> Array:
        return sigmoid(self._motif(places) - self._weak_site)

    def _preference(self, likeness: Array) -> Array:
        """How much more often than by chance a decoy is drawn."""
        return 1 - HARD_SHARE + HARD_SHARE * likeness / self._mean_likeness

    def draw(self, size: int, rng: np.random.Generator) -> Examples:
        real, broken, anywhere, decoy = rng.multinomial(size, self._shares)

        def pick(places: Places, cumulative: Array, count: int) -> Places:
            return places[np.searchsorted(cumulative, rng.random(count) * cumulative[-1])]

        places = Places.concatenate(
            [
                pick(self._sites, self._site_cumulative, real + broken),
                pick(self._decoys, self._decoy_cumulative, anywhere + decoy),
            ]
        )
        windows = self._data.windows(places)
        columns = core_columns(np.array([self._kind]), self._data.half)[0]
        rows, column = np.arange(real, real + broken), rng.choice(columns, broken)
        windows[rows, column] = (windows[rows, column] + rng.integers(1, 4, broken)) % 4
        windows[real + broken : size - decoy, columns] = rng.integers(0, 4, (anywhere, 2))

        # Local case-control sampling (Fithian and Hastie 2014): the offset keeps the model's own log-odds unbiased.
        offsets = -np.log(self._preference(self._likeness(places)) / self._preference(np.ones(1)))
        offsets[real : size - decoy] = CORE_MARGIN
        return Examples(
            windows, (np.arange(size) < real).astype(np.float32), offsets.astype(np.float32) * (not self._plain)
        )


@kernel
def _find_cores(codes: Array, origins: Array, starts: Array, ends: Array, strand: int, kind: int, half: int) -> Array:
    """Every junction on the axis, in the intervals, that has the kind's core and no N in its window."""
    found = np.empty((ends - starts).sum() // 2 + len(starts) + 1, np.int64)
    count = 0
    for interval in range(len(starts)):
        origin, clean = origins[interval], 0
        for last in range(origin - half, origin + ends[interval] - starts[interval] + half - 1):
            clean = 0 if codes[last] == N else clean + 1
            if clean >= 2 * half:
                found[count] = last + 1 - half - origin + starts[interval]
                count += motif.core_at(codes, last + 1 - half, strand, kind)
    return found[:count].copy()
