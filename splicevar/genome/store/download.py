"""GENCODE's human genome and genes, at a pinned release, checked against the publisher's checksums."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pooch
import requests

from splicevar.core.errors import GenomeError
from splicevar.core.files import data_folder
from splicevar.genome.store.indexing import prepare
from splicevar.genome.store.prepared import Prepared

GENCODE = "https://ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human"


@dataclass(frozen=True)
class Release:
    folder: str
    fasta: str
    gtf: str


RELEASES = {
    "GRCh38": Release("release_44", "GRCh38.primary_assembly.genome.fa.gz", "gencode.v44.annotation.gtf.gz"),
    "GRCh37": Release(
        "release_44/GRCh37_mapping", "GRCh37.primary_assembly.genome.fa.gz", "gencode.v44lift37.annotation.gtf.gz"
    ),
}


def download_and_prepare(assembly: str, folder: Path, mirror: str | None, quiet: bool) -> Prepared:
    """The downloads are kept until they have been prepared, so that a second try does not repeat them.

    A file that the list of checksums lacks is still checked as it is read, by the checksum and length inside its gzip.
    """
    release, downloads = RELEASES[assembly], data_folder() / "downloads" / assembly
    base = f"{(mirror or GENCODE).rstrip('/')}/{release.folder}"
    pooch.get_logger().setLevel("WARNING")
    try:
        listing = requests.get(f"{base}/MD5SUMS", timeout=60)
        listing.raise_for_status()
        words = listing.text.split()
        checksums = {
            Path(name.lstrip("*")).name: f"md5:{md5}" for md5, name in zip(words[::2], words[1::2], strict=False)
        }
        fasta, gtf = (
            Path(pooch.retrieve(f"{base}/{name}", checksums.get(name), name, downloads, progressbar=not quiet))
            for name in (release.fasta, release.gtf)
        )
    except (requests.RequestException, ValueError) as error:
        raise GenomeError(f"could not download {assembly} from {base}: {error}") from error
    try:
        prepared = prepare(fasta, gtf, folder, quiet)
    except GenomeError:
        shutil.rmtree(downloads)
        raise
    shutil.rmtree(downloads)
    return prepared
