"""The folder format of a prepared reference.

manifest.json            format version, contigs, and the source files with their sizes and times
sequence.bin             the genome's axis, one code per byte
annotation.safetensors   the columns of `Annotation`
exons.parquet            the transcripts' exons, from which `--transcripts` builds a narrower annotation
*.npy                    what the models say of it, named by the weights' hash; optional (`scoring.unedited`)
"""

import json
from dataclasses import dataclass
from pathlib import Path

from splicevar.core.errors import GenomeError
from splicevar.core.files import digest, fingerprint
from splicevar.genome.annotation import Annotation
from splicevar.genome.contigs import Contigs
from splicevar.genome.reference import Reference
from splicevar.genome.sequence import PreparedGenome
from splicevar.genome.store.annotation_file import load_annotation, save_annotation

FORMAT = 1
MANIFEST, SEQUENCE, ANNOTATION, EXONS = "manifest.json", "sequence.bin", "annotation.safetensors", "exons.parquet"


@dataclass(frozen=True)
class Source:
    path: str
    fingerprint: str
    sha256: str

    def changed(self) -> bool:
        """A source that was moved or deleted has not changed, nor has one that was only touched or copied."""
        path = Path(self.path)
        return path.is_file() and fingerprint(path) != self.fingerprint and digest(path) != self.sha256


@dataclass(frozen=True)
class Prepared:
    folder: Path
    contigs: Contigs
    fasta: Source
    gtf: Source

    @classmethod
    def at(cls, folder: Path) -> "Prepared":
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise GenomeError(f"the reference {folder} was prepared by a newer splicevar; upgrade this one")
            return cls(folder, Contigs(manifest["contigs"]), Source(**manifest["fasta"]), Source(**manifest["gtf"]))
        except (ValueError, KeyError, TypeError) as error:
            raise GenomeError(f"the reference {folder} is damaged; run 'splicevar index' again") from error

    def save(self, annotation: Annotation) -> None:
        """Write the manifest and the annotation; the sequence and the exons are written as they are read."""
        save_annotation(annotation, self.folder / ANNOTATION)
        manifest = {
            "format": FORMAT,
            "fasta": vars(self.fasta),
            "gtf": vars(self.gtf),
            "contigs": self.contigs.lengths(),
        }
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=1))

    def state(self) -> str:
        return "source changed" if self.fasta.changed() or self.gtf.changed() else "ready"

    def open(self, transcripts: list[str] | None = None) -> Reference:
        for source in (self.fasta, self.gtf):
            if source.changed():
                raise GenomeError(
                    f"{source.path} has changed since the reference '{self.folder.name}' was prepared; run: "
                    f"splicevar index -f {self.fasta.path} -g {self.gtf.path} --name {self.folder.name}"
                )
        genome = PreparedGenome(self.folder / SEQUENCE, self.contigs)
        annotation = self._narrowed(transcripts) if transcripts else load_annotation(self.folder / ANNOTATION)
        return Reference(
            genome,
            annotation,
            Path(self.fasta.path).name,
            Path(self.gtf.path).name,
            None if transcripts else self.folder,
        )

    def _narrowed(self, transcripts: list[str]) -> Annotation:
        import polars as pl

        from splicevar.genome.transcripts import build_annotation

        return build_annotation(pl.read_parquet(self.folder / EXONS, glob=False), self.contigs, transcripts)
