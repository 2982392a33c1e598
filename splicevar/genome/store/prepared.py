"""The folder format of a prepared reference.

manifest.json            format version, contigs, the source files with their sizes and times, and checksums
sequence.bin             the genome's axis, one code per byte, sealed (`core.checked`)
annotation.safetensors   the columns of `Annotation`
exons.parquet            the transcripts' exons, from which `--transcripts` builds a narrower annotation
*.bin                    what the models say of it, sealed and named by the weights' hash; optional (`scoring.unedited`)

Format 1 has no checksums, no transcripts in its annotation and no CDS in its exons. Its annotation is built anew from
the exons and kept in the user's cache; the folder is not touched.
"""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from splicevar.core.checked import damaged
from splicevar.core.errors import GenomeError
from splicevar.core.files import digest, fingerprint, is_stream
from splicevar.genome.annotation import Annotation
from splicevar.genome.contigs import Contigs
from splicevar.genome.reference import Reference
from splicevar.genome.sequence import PreparedGenome
from splicevar.genome.store.annotation_file import cached_annotation, load_annotation, save_annotation

FORMAT = 2
MANIFEST, SEQUENCE, ANNOTATION, EXONS = "manifest.json", "sequence.bin", "annotation.safetensors", "exons.parquet"


def _checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())


@dataclass(frozen=True)
class Source:
    path: str
    fingerprint: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "Source":
        """A pipe can be read only once, and is not there to be compared later."""
        return cls(str(path.absolute()), *(("", "") if is_stream(path) else (fingerprint(path), digest(path))))

    def changed(self) -> bool:
        """A source that was moved or deleted has not changed, nor has one that was only touched or copied."""
        path = Path(self.path)
        return (
            bool(self.sha256)
            and path.is_file()
            and fingerprint(path) != self.fingerprint
            and digest(path) != self.sha256
        )


@dataclass(frozen=True)
class Prepared:
    folder: Path
    contigs: Contigs
    fasta: Source
    gtf: Source
    format: int = FORMAT
    exons_sha256: str = ""

    @classmethod
    def at(cls, folder: Path) -> "Prepared":
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise GenomeError(f"the reference {folder} was prepared by a newer splicevar; upgrade this one")
            if (manifest["format"] > 1 or "checksum" in manifest) and manifest.pop("checksum") != _checksum(manifest):
                raise ValueError("its checksum differs")
            sources = Source(**manifest["fasta"]), Source(**manifest["gtf"])
            return cls(folder, Contigs(manifest["contigs"]), *sources, manifest["format"], manifest.get("exons", ""))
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
            "exons": digest(self.folder / EXONS),
        }
        (self.folder / MANIFEST).write_text(json.dumps(manifest | {"checksum": _checksum(manifest)}, indent=1))

    def state(self) -> str:
        if self.fasta.changed() or self.gtf.changed():
            return "source changed"
        return "ready" if self.format > 1 else "ready; index it again to add the CDS"

    def open(self, transcripts: list[str] | None = None) -> Reference:
        for source in (self.fasta, self.gtf):
            if source.changed():
                raise GenomeError(
                    f"{source.path} has changed since the reference '{self.folder.name}' was prepared; run: "
                    f"splicevar index -f {self.fasta.path} -g {self.gtf.path} --name {self.folder.name}"
                )
        genome = PreparedGenome(self.folder / SEQUENCE, self.contigs, self.format > 1)
        if transcripts or self.format < FORMAT:
            annotation = cached_annotation(self.folder / EXONS, self._exons, genome, transcripts)
        else:
            annotation = load_annotation(self.folder / ANNOTATION)
        return Reference(
            genome,
            annotation,
            Path(self.fasta.path).name,
            Path(self.gtf.path).name,
            self.folder,
            bool(transcripts),
        )

    def _exons(self) -> Any:
        import polars as pl

        from splicevar.genome.gtf import with_later_columns

        path = self.folder / EXONS
        if self.exons_sha256 and digest(path) != self.exons_sha256:
            raise damaged(path)
        try:
            return with_later_columns(pl.read_parquet(path.read_bytes()))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise damaged(path) from error
