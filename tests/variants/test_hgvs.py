import random
import re
from contextlib import suppress

import numpy as np
import pytest

from splicevar import Annotator, SplicevarError
from splicevar.genome.reference import read_reference
from splicevar.variants.edits import to_edits
from splicevar.variants.haplotypes import Haplotypes
from splicevar.variants.naming import hgvs_names
from splicevar.variants.pasted import Variant, as_alleles
from splicevar.variants.resolving import read_variants
from tests.helpers import Locus, chr20


@pytest.fixture
def gene(locus, tmp_path):
    """Its CDS runs from 300 to 9,700: the exons end at c.69, c.163 and c.362, and the CDS at c.372."""
    locus = Locus(locus.strand, changes=((8_100, "CTGTGTGAC"), (9_697, "TAA")))
    return locus, read_reference(*locus.write(tmp_path, locus.gtf(transcript="T1") + locus.cds(300, 9_700))[1::2])


def variant(locus, *edit):
    columns = locus.record(*edit).split("\t")
    return Variant("c", int(columns[1]), *columns[3:5])


def names(variants, reference):
    alleles = as_alleles(variants, reference.genome.contigs)
    haplotypes, rows = Haplotypes(to_edits(alleles, reference, 199)[0], len(alleles)), np.arange(len(alleles))
    return hgvs_names(alleles, haplotypes, rows, rows * 0, reference).tolist()


def applied(locus, found):
    assert locus.sequence[found.pos - 1 :].startswith(found.ref)
    return locus.sequence[: found.pos - 1] + found.alt + locus.sequence[found.pos - 1 + len(found.ref) :]


def test_names_follow_the_nomenclature(gene):
    locus, reference = gene
    expected = {
        (8_274, 8_275, "A"): "c.362+1G>A",
        (8_073, 8_074, "G"): "c.164-2A>G",
        (8_101, 8_103, ""): "c.194_195del",
        (8_101, 8_101, "TG"): "c.194_195dup",
        (8_101, 8_101, "TGTGTGTG"): "c.195_196insTGTGTGTG",
        (8_107, 8_109, "TTT"): "c.196_197delinsTTT",
        (8_107, 8_109, "GT"): "c.196_197inv",
        (8_273, 8_274, ""): "c.362+1del",
        (9_699, 9_700, "C"): "c.372A>C",
    }
    assert names([variant(locus, *edit) for edit in expected], reference) == list(expected.values())
    # The second intron has 112 bases, and the fourth exon ends at c.*112.
    places = {299: "-1", 200: "-100", 9_700: "*1", 9_820: "*121", 8_018: "163+56", 8_019: "164-56"}
    found = names([variant(locus, base, base + 1, "AC"[locus.forward[base] == "A"]) for base in places], reference)
    assert [name[2:-3] for name in found] == list(places.values())


def test_names_read_back_as_the_same_sequence(gene):
    (locus, reference), rng, variants = gene, random.Random(0), []
    for _ in range(3000):
        start = rng.choice([edge for exon in locus.exons for edge in exon] + [300, 4_119, 9_700]) + rng.randint(-12, 12)
        end = start + rng.choice([0, 0, 1, 1, 2, 5, 30])
        noise = "".join(rng.choices("ACGT", k=rng.randint(1, 4)))
        new = rng.choice(
            ["", noise[0], noise, locus.forward[start - len(noise) : start], noise + locus.forward[start + 2 : end - 2]]
        )
        if new != locus.forward[start:end]:
            variants.append(variant(locus, start, end, new))
    written = names(variants, reference)
    assert all(any(word in name for name in written) for word in (">", "dup", "delins", "inv", ";", "*", "-"))
    read = read_variants([f"T1:{name}" for name in written], reference)[0]
    assert [applied(locus, each) for each in read] == [applied(locus, each) for each in variants]
    assert names(read, reference) == written


@pytest.mark.parametrize(
    "text",
    [
        "NM_144628:c.956+1G>A",
        "TBC1D20:c.956+1G>A",
        "tbc1d20 c.956+1g>a",
        "NM_144628(TBC1D20):c.956+1G>A (p.?)",
        "NC_000020.10(NM_144628):c.956+1G>A",
        "TBC1D20 (NM_144628): c.956 + 1 G\u2192A",
        "NM_144628:c.956+1delGinsA",
        "NC_000020.10:g.419751delinsT",
    ],
)
def test_spellings_of_one_name(scorer, text):
    assert read_variants([text], scorer.reference)[::2] == ([Variant("20", 419_751, "C", "T")], [])


def test_an_indel_is_spelled_as_a_vcf_would(gene):
    locus, reference = gene
    (found,) = read_variants(["T1:c.194_195delTG"], reference)[0]
    assert found == variant(locus, *((8_101, 8_103) if locus.strand == "+" else (8_105, 8_107)))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("NM_144628:c.956+1C>A", "has G there, not C"),
        ("NM_144628:c.956+1_956+2delAA", "has GT there"),
        ("NM_144628:c.956+1_956+2del3", "has 2 nt there"),
        ("NM_144628:c.955+1G>A", "no such position"),
        ("NM_144628:c.956-1G>A", "no such position"),
        ("NM_144628:c.956+99999G>A", "no such position"),
        ("NM_144628:c.5000G>A", "no such position"),
        ("NM_144628:c.0G>A", "no such position"),
        ("NM_144628:c.20_10del", "backwards"),
        ("NM_144628:c.10_20insA", "neighbouring"),
        ("NM_144628:c.[10_20del;15del]", "overlap"),
        ("NM_144628:n.10del", "c. ones"),
        ("NM_000001.1:c.10del", "no multi-exon transcript"),
        ("TBC1D2O:c.10del", "did you mean TBC1D20"),
        ("TBC1D20(v2):c.10del", "neither"),
        ("TBC1D20:c.10del p.(V1fs), TBC1D20:c.20del", "cannot read"),
        ("rs80358083", "rsIDs are not read"),
        ("c.956+1G>A", "transcript or gene first"),
        ("TBC1D20:p.Arg71Gly", "give the c. name"),
        ("NM_144628:c.(70+1_71-1)_(256+1_257-1)del", "uncertain"),
        ("NC_000020.11:g.419751del", "another assembly"),
        ("20:g.1_60000000del", "the limit"),
    ],
)
def test_what_cannot_be_right_is_refused_with_its_cause(scorer, text, why):
    with pytest.raises(SplicevarError, match=why):
        read_variants([text], scorer.reference)


def test_another_version_or_transcript_is_said(run):
    with pytest.warns(UserWarning, match="NM_144628.4 was asked for"):
        assert Annotator(window=20).score("NM_144628.4:c.956+1G>A")[0].pos == 419_751
    assert "--transcripts NM_006462" in run("explain", "NM_006462:c.100del").err


def test_mangled_names_are_read_or_refused(scorer):
    rng, read = random.Random(0), 0
    for _ in range(600):
        text = list(
            rng.choice(
                ["NM_144628.4(TBC1D20):c.956+1_956+2delGTinsA", "20:g.419751dup", "RBCK1 c.[-4del;*20_*21insAC]"]
            )
        )
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 2)] = rng.choice(["", "9" * 12, "0", *"_+-*():.[];> \u0663N", "dup", "ins"])
        with suppress(SplicevarError):
            ((_, pos, ref, alt),) = read_variants(["".join(text)], scorer.reference)[0]
            assert re.fullmatch("[ACGTN]+", alt) and chr20()[pos - 1 :].startswith(ref[: max(10**6 - pos, 0)])
            read += 1
    assert 20 < read < 580
