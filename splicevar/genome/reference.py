"""A genome with its genes, and the checks that they belong to each other and to a VCF."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from splicevar.core.errors import GenomeError
from splicevar.genome.annotation import Annotation
from splicevar.genome.contigs import HUMAN_ASSEMBLIES, MITOCHONDRION, Contigs, common_name, some_names
from splicevar.genome.sequence import Genome
from splicevar.genome.store.annotation_file import cached_annotation
from splicevar.genome.windows import N, has_core, middle

SITES_CHECKED = 4000
PLACEHOLDER = 2**31 - 8
"""A declared length from here on means that it is not known."""
LEAST_CANONICAL = 0.7
"""Real annotations have GT or AG at over 90% of their sites, and coordinates from another assembly at about 6%."""


@dataclass(frozen=True)
class Reference:
    genome: Genome
    annotation: Annotation
    fasta_name: str
    gtf_name: str
    folder: Path | None = None
    """That of the prepared reference, if it is one."""
    narrowed: bool = False
    """Whether it has only some of that reference's transcripts."""

    @cached_property
    def assembly(self) -> str:
        """Its name, if the chromosomes' lengths tell it; else the FASTA's."""
        contigs = self.genome.contigs
        for name, lengths in HUMAN_ASSEMBLIES.items():
            same = [
                contigs.length[index] == length
                for each, length in lengths.items()
                if (index := contigs.find(each)) >= 0
            ]
            if same and all(same):
                return name
        return self.fasta_name


def read_reference(fasta: Path, gtf: Path, transcripts: list[str] | None = None) -> Reference:
    from splicevar.genome.fasta import Fasta

    def exons() -> Any:
        from splicevar.genome.gtf import read_exons

        return read_exons(gtf)

    genome = Fasta(fasta)
    annotation = cached_annotation(gtf, exons, genome, transcripts)
    reference = Reference(genome, annotation, fasta.name, gtf.name)
    check_genes(reference)
    return reference


def check_genes(reference: Reference) -> None:
    """Refuse genes whose introns do not read GT...AG in this genome."""
    sites = reference.annotation.sites
    if not len(sites):
        raise GenomeError(f"{reference.gtf_name} has no transcript with an intron on the FASTA's contigs")
    sites = sites[np.unique(np.linspace(0, len(sites) - 1, SITES_CHECKED).astype(np.int64))]
    windows = reference.genome.windows(sites.junction, sites.strand, 4)
    known = (middle(windows, 2) != N).all(1)
    if not known.any():
        raise GenomeError(f"the genes of {reference.gtf_name} lie on N in {reference.fasta_name}")
    share = has_core(windows[known], sites.kind[known]).mean()
    # One AT-AC intron must not condemn a file of a single gene.
    if share < (LEAST_CANONICAL if known.sum() > 20 else 0.5):
        raise GenomeError(
            f"only {share:.0%} of the splice sites of {reference.gtf_name} read GT or AG in {reference.fasta_name}; "
            "are they from the same assembly, and are the gene coordinates 1-based?"
        )


def disagreement(contigs: Contigs, declared: dict[str, int | None]) -> str | None:
    """Why a VCF with these `##contig` lengths cannot be of this genome, if it cannot.

    A shorter length proves nothing, unless it is that of another human assembly: PLINK writes the last position, and
    pangenome callers what they covered. The REF alleles then decide.
    """
    nuclear = [name for name in declared if common_name(name) != MITOCHONDRION]
    if nuclear and all(contigs.find(name) < 0 for name in nuclear):
        return f"the VCF ({some_names(nuclear)}) and the FASTA ({some_names(contigs.names)}) have no contig in common"
    for name, length, own in _other_lengths(contigs, declared):
        known = [lengths.get(common_name(name)) for lengths in HUMAN_ASSEMBLIES.values()]
        if own + 1 < length < PLACEHOLDER or length in known:
            return (
                f"contig {name} has {length} bases in the VCF's header but {own} in the FASTA; they are from different "
                "assemblies, such as GRCh37 and GRCh38"
            )
    return None


def same_lengths(contigs: Contigs, declared: dict[str, int | None]) -> bool:
    return not _other_lengths(contigs, declared)


def _other_lengths(contigs: Contigs, declared: dict[str, int | None]) -> list[tuple[str, int, int]]:
    """The mitochondrion is left out: it has no introns, and its length differs between copies of one assembly."""
    found = (
        (name, length, contigs.find(name)) for name, length in declared.items() if common_name(name) != MITOCHONDRION
    )
    return [
        (name, length, int(contigs.length[row]))
        for name, length, row in found
        if length and row >= 0 and length != contigs.length[row]
    ]
