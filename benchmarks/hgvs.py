"""HGVS names against a table of known pairs, in both directions.

python -m benchmarks.hgvs PAIRS.tsv.gz REFERENCE

The table has the columns hgvs_c and hgvs_g. The reference needs the transcripts, with their CDS.
"""

import re
import sys
from collections import Counter

import numpy as np
import polars as pl

from splicevar import SplicevarError
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.genome.transcripts import CDS_UNKNOWN
from splicevar.variants.edits import to_edits
from splicevar.variants.haplotypes import Haplotypes
from splicevar.variants.naming import hgvs_names
from splicevar.variants.pasted import as_alleles
from splicevar.variants.resolving import read_variants


def current(name):
    """Today's nomenclature leaves out deleted and duplicated bases."""
    return re.sub(r"(del|dup)([ACGT]+|\d+)", r"\1", name.partition(":")[2])


def is_tidier(ours, theirs):
    """Whether our name ends farther downstream, or is a duplication or inversion where theirs inserts bases."""

    def end(name):
        star, number, offset = re.search(r"(\*?)(-?\d+)([-+]\d+)?[a-zA-Z]", name[2:].rpartition("_")[2]).groups()
        return bool(star), int(number), int(offset or 0)

    return end(ours) > end(theirs) or (ours[-3:] in ("dup", "inv") and "ins" in theirs)


def compare(coding, genomic, reference):
    if "=" in coding + genomic:
        return "left out: the transcript or the genome already has the variant's base", ""
    try:
        (variant,) = read_variants([genomic], reference)[0]
    except SplicevarError as error:
        return "left out: no sequence" if "has N" in str(error) else "left out: our copy of the genome differs", error
    row, *copies = reference.annotation.transcripts_named(coding.partition(":")[0]) or [-1]
    if copies or reference.annotation.transcripts.cds_end[row] == CDS_UNKNOWN:
        return "left out: the transcript has several copies, or a CDS that does not fit the genome", ""
    alleles = as_alleles([variant], reference.genome.contigs)
    edits = to_edits(alleles, reference, 100_000)[0]
    if row < 0 or not len(edits):
        return "left out: no such transcript" if row < 0 else "left out: no sequence", ""
    (written,) = hgvs_names(alleles, Haplotypes(edits, 1), np.array([0]), np.array([row]), reference).tolist()
    try:
        read = read_variants([coding], reference)[0][0][1:] == variant[1:]
    except SplicevarError:
        read = False
    if read and written == current(coding):
        return "agree", written
    if read and is_tidier(written, current(coding)):
        return "the same variant, but the table's name breaks the 3' rule or spells out a dup or inv", written
    return "differ", written


def main(path, name):
    reference, counts = ReferenceChoice(name=name).open(), Counter()
    for coding, genomic in pl.read_csv(path, separator="\t").select("hgvs_c", "hgvs_g").iter_rows():
        verdict, ours = compare(coding, genomic, reference)
        counts[verdict] += 1
        if verdict == "differ":
            print(verdict, coding[:60], genomic[:60], ours[:60], sep="\t")
    for verdict, count in counts.most_common():
        print(f"{count:6,} {verdict}")


if __name__ == "__main__":
    main(*sys.argv[1:])
