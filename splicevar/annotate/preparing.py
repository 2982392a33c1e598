"""The last step of `splicevar index`: do now whatever every job would otherwise repeat."""

import os
from pathlib import Path

from tqdm import tqdm

from splicevar.annotate.saturation import saturation_source
from splicevar.annotate.stream import annotate
from splicevar.scoring.scorer import Scorer
from splicevar.vcf.writer import Output


def precompute(scorer: Scorer, threads: int, quiet: bool) -> None:
    """Store what the models say of the reference, and annotate around one site so that the kernels get compiled."""
    annotation, contigs = scorer.reference.annotation, scorer.reference.genome.contigs
    with tqdm(
        total=len(annotation.sites) + len(annotation.exons), desc="sites and exons", unit="", disable=quiet or None
    ) as bar:
        scorer.unedited.store(threads, bar.update)
    if tracks := scorer.unedited.tracks:
        with tqdm(total=tracks.gene_bases, desc="context", unit="nt", unit_scale=True, disable=quiet or None) as bar:
            tracks.store(threads, bar.update)
    contig = contigs.at(annotation.sites.junction[:1])[0]
    position = annotation.sites.junction[0] - contigs.start[contig]
    region = f"{{{contigs.names[contig]}}}:{max(position - 200, 1)}-{position + 200}"
    annotate(saturation_source(scorer.reference, [region]), Output(Path(os.devnull)), scorer)
