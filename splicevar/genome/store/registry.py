"""The user's prepared references, and the choice of one for a job."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from splicevar.core.errors import GenomeError
from splicevar.core.files import data_folder
from splicevar.genome.reference import Reference, disagreement, read_reference, same_lengths
from splicevar.genome.store.prepared import MANIFEST, Prepared

_HOW = "run 'splicevar index GRCh38', or 'splicevar index -f FASTA -g GTF', or give -f and -g"


def references_folder() -> Path:
    return data_folder() / "references"


def folder_of(name: str) -> Path:
    if not re.fullmatch(r"\w[\w.+-]*", name):
        raise GenomeError(f"'{name}' cannot name a reference; use letters, digits, '.', '_', '+' and '-'")
    return references_folder() / name


def folder_for(name: str | None, fasta: Path) -> Path:
    """A name that the user did not choose comes from the FASTA, and never replaces a reference of another FASTA."""
    if name:
        return folder_of(name)
    stem = re.sub(r"(\.(fa|fasta|fna|gz|bgz|bz2|xz))+$", "", fasta.name, flags=re.IGNORECASE)
    folder = folder_of(re.sub(r"^\W|[^\w.+-]", "_", stem))
    if folder.exists() and Prepared.at(folder).fasta.path != str(fasta.absolute()):
        raise GenomeError(f"'{folder.name}' is taken; give another --name, or --name {folder.name} to replace it")
    return folder


def registered() -> list[Prepared]:
    manifests = sorted(references_folder().glob(f"[!.]*/{MANIFEST}"))
    return [Prepared.at(manifest.parent) for manifest in manifests]


def _existing(name: str) -> Path:
    if not (folder := folder_of(name)).is_dir():
        names = ", ".join(prepared.folder.name for prepared in registered())
        raise GenomeError(f"no reference is named '{name}'; " + (f"there are: {names}" if names else _HOW))
    return folder


def remove(name: str) -> None:
    """Of one that is a link, only the link goes."""
    folder = _existing(name)
    folder.unlink() if folder.is_symlink() else shutil.rmtree(folder)


@dataclass(frozen=True)
class ReferenceChoice:
    """A FASTA and a gene file, or a prepared reference's name or folder, or nothing: the one that fits."""

    fasta: Path | None = None
    gtf: Path | None = None
    name: str | None = None
    transcripts: list[str] | None = None

    def __post_init__(self) -> None:
        if (self.fasta is None) != (self.gtf is None) or (self.fasta and self.name):
            raise GenomeError("give both a FASTA and a gene file, or the name of a reference, or neither")

    def open(self, declared: dict[str, int | None] | None = None) -> Reference:
        """`declared` holds the contig lengths in a VCF's header, if there is a VCF."""
        if self.fasta and self.gtf:
            reference = read_reference(self.fasta, self.gtf, self.transcripts)
        else:
            reference = self._prepared(declared or {}).open(self.transcripts)
        if reason := disagreement(reference.genome.contigs, declared or {}):
            raise GenomeError(reason)
        return reference

    def _prepared(self, declared: dict[str, int | None]) -> Prepared:
        if self.name:
            return Prepared.at(Path(self.name) if "/" in self.name else _existing(self.name))
        if not (known := registered()):
            raise GenomeError(f"no reference is registered; {_HOW}")
        fitting = known if len(known) == 1 else [each for each in known if not disagreement(each.contigs, declared)]
        fitting = [each for each in fitting if same_lengths(each.contigs, declared)] or fitting
        if len(fitting) == 1:
            return fitting[0]
        names = ", ".join(each.folder.name for each in fitting or known)
        if fitting:
            raise GenomeError(f"several references could serve ({names}); choose one with --reference")
        raise GenomeError(f"the VCF's contig lengths match none of the references ({names}); {_HOW}")
