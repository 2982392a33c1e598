"""What is left to htslib: turning text into BCF and back, and building indexes."""

import struct
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pysam
import pysam.bcftools
import pysam.utils
from isal import igzip

from splicevar.core.arrays import Array
from splicevar.core.errors import VcfError
from splicevar.core.files import plain_names
from splicevar.vcf import bcf
from splicevar.vcf.header import Header

pysam.set_verbosity(0)


def convert(header: Header, records: Array, to_bcf: bool) -> tuple[Header, Array]:
    """A header and its records in the other format."""
    with tempfile.TemporaryFile() as file:
        file.write(bytes(header) if to_bcf else bcf.header_bytes(header))
        file.write(records.data)
        file.seek(0)
        try:
            with pysam.VariantFile(file) as source:
                return serialise(source, source, to_bcf)
        except (OSError, ValueError, TypeError) as error:  # pysam trips over a file object when a write fails.
            raise VcfError(
                f"htslib cannot convert this to {'BCF' if to_bcf else 'text'}: a value does not fit its type, or the "
                f"temporary folder is full; try -O{'z' if to_bcf else 'b'}"
            ) from error


def serialise(source: pysam.VariantFile, records: Iterable[pysam.VariantRecord], as_bcf: bool) -> tuple[Header, Array]:
    header = source.header
    declared = _declared(header)
    with tempfile.TemporaryFile() as file:
        with pysam.VariantFile(file, "wb0" if as_bcf else "w", header=header) as target:
            try:
                for record in records:
                    target.write(record)
            finally:
                # htslib adds what the header lacks as it goes, which is too late for a stream.
                if missing := _declared(header) - declared:
                    raise VcfError(
                        f"BCF needs a complete header, and this one lacks {', '.join(sorted(missing)[:5])}; "
                        "add the lines ('bcftools reheader --fai' adds contigs), or write text with -Oz"
                    )
        file.seek(0)
        data = bytearray(igzip.open(file).read() if as_bcf else file.read())
    if as_bcf:
        end = 9 + struct.unpack_from("<I", data, 5)[0]
        return Header.parse(bytes(data[9:end]).rstrip(b"\0")), np.frombuffer(data, np.uint8, offset=end)
    end = data.index(b"\n", data.index(b"\n#CHROM") + 1) + 1
    return Header.parse(bytes(data[:end])), np.frombuffer(data, np.uint8, offset=end)


def _declared(header: pysam.VariantHeader) -> set[str]:
    kinds: dict[str, Any] = {
        "contig": header.contigs,
        "INFO": header.info,
        "FORMAT": header.formats,
        "FILTER": header.filters,
    }
    return {f"{kind} {name}" for kind, names in kinds.items() for name in names}


def build_index(path: Path, index: Path, kind: str) -> None:
    if not _indexed(path, index, kind):
        if kind == "tbi" and _indexed(path, index, "csi"):
            raise VcfError("a .tbi index cannot hold positions past 512 Mb; write a .csi, with -W alone")
        raise VcfError("the records cannot be indexed: sort them with 'bcftools sort', or do without an index")


def _indexed(path: Path, index: Path, kind: str) -> bool:
    try:
        with plain_names(index, path) as names:
            pysam.bcftools.index(f"--{kind}", "--force", "--output", *names)
    except pysam.utils.SamtoolsError:
        return False
    return True
