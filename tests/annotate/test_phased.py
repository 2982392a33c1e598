import random
from itertools import product

import pytest

from splicevar.vcf import reader
from tests.helpers import Locus, parse, records_of, shell, vcf_text

META = [
    "##contig=<ID=c>",
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="">',
    '##FORMAT=<ID=PS,Number=1,Type=Integer,Description="">',
]
LOCUS = Locus(changes=((8_170, "CAGCAAAGT"),))
"""Two changes in its third exon make CAG|GTAAGT, and neither alone makes a GT."""
PAIR = LOCUS.snv(8_173, "G"), LOCUS.snv(8_174, "T")


@pytest.fixture
def annotate(run, tmp_path):
    def annotate(records, samples, *options, name="in.vcf", status=0):
        (tmp_path / "in.vcf").write_text(vcf_text(records, META, samples))
        if name != "in.vcf":
            shell(f"bcftools view in.vcf -o {name}", tmp_path)
        return run("annotate", tmp_path / name, *LOCUS.write(tmp_path), *options, status=status)

    return annotate


@pytest.mark.parametrize("name", ["in.vcf", "in.bcf"])
def test_only_genotypes_in_cis_are_joined(annotate, bcftools, tmp_path, name):
    cis = {"a": ("0|1", "0|1"), "b": ("1/1", "0/1"), "c": ("1", "1"), "d": ("1|0:7", "1|0:7"), "e;|": ("1|.", "1|1")}
    apart = {
        "f": ("0|1", "1|0"),
        "g": ("0/1", "0/1"),
        "h": ("0|1:7", "0|1:70000"),
        "i": ("0/0", "1/1"),
        "j": ("./.", "1/1"),
    }
    calls = zip(*(cis | apart).values(), strict=True)
    records = ["\t".join([record, "GT:PS", *own]) for record, own in zip(PAIR, calls, strict=True)]
    annotate(records, list(cis | apart), "--phased", "-o", tmp_path / f"out.{name[3:]}", name=name)
    first, second = parse(shell(f"bcftools view out.{name[3:]}", tmp_path).stdout)
    (joint,) = parse(annotate([LOCUS.record(8_173, 8_175, "GT")], []).out)
    assert float(joint["SCORE"]) > 0.3 + max(float(first["SCORE"]), float(second["SCORE"]))
    for fields, allele, partner in ((first, "G", "8175:A>T"), (second, "T", "8174:C>G")):
        expected = [(allele, sample, partner, float(joint["SCORE"])) for sample in (*"abcd", "e%3B%7C")]
        assert [(e["Allele"], e["Sample"], e["Partners"], float(e["Score"])) for e in fields["PHASED"]] == expected


def test_each_entry_is_the_score_of_a_real_haplotype_in_any_chunks(annotate, monkeypatch):
    rng, edits, samples = random.Random(0), [], list("stuv")
    for start in sorted({8_173, 8_174, *rng.sample(range(7_700, 8_500, 8), 12)}):
        edits.append(
            rng.choice([(start, start + 2, ""), (start, start, "GTA")])
            if start % 8 == 4 and rng.random() < 0.3
            else None
        )
        edits[-1] = edits[-1] or (
            start,
            start + 1,
            {8_173: "G", 8_174: "T"}.get(start, "AT"[LOCUS.forward[start] == "A"]),
        )
    calls = [[rng.choice(["0|0", "0|0", "0|1", "1|0", "1|1"]) for _ in samples] for _ in edits]
    for row in (row for row, edit in enumerate(edits) if edit[0] in (8_173, 8_174)):
        calls[row][:3] = "0|1", "1|1", "1|0"
    records = ["\t".join([LOCUS.record(*edit), "GT", *own]) for edit, own in zip(edits, calls, strict=True)]
    whole = annotate(records, samples, "--phased").out
    found, pos = parse(whole), [int(record.split("\t")[1]) for record in records]

    groups = []
    for row, sample, side in product(range(len(edits)), range(len(samples)), (0, 2)):
        group = [
            other
            for other in range(len(edits))
            if calls[other][sample][side] == "1" and abs(pos[other] - pos[row]) <= 200
        ]
        groups += [(row, samples[sample], group)] * (row in group and len(group) > 1)

    def as_one(group):
        letters = LOCUS.forward
        for start, end, new in (edits[row] for row in reversed(group)):
            letters = letters[:start] + new + letters[end:]
        return LOCUS.record(7_690, 8_510, letters[7_690 : len(letters) - (LOCUS.length - 8_510)])

    joint = [float(fields["SCORE"]) for fields in parse(annotate([as_one(group) for *_, group in groups], []).out)]
    expected = {
        (row, sample, len(group) - 1, score)
        for (row, sample, group), score in zip(groups, joint, strict=True)
        if round(abs(score - max(float(found[other]["SCORE"]) for other in group)), 4) >= 0.1
    }
    entries = [(row, entry) for row, fields in enumerate(found) for entry in fields.get("PHASED", [])]
    assert (
        {(row, e["Sample"], e["Partners"].count("&") + 1, float(e["Score"])) for row, e in entries} == expected != set()
    )

    monkeypatch.setattr(reader, "READ_SIZE", 64)
    monkeypatch.setattr(reader, "ALLELES_PER_CHUNK", 2)
    assert records_of(annotate(records, samples, "--phased", "--threads", 2).out) == records_of(whole)


def test_both_haplotypes_of_a_sample_are_given(annotate):
    records = [f"{LOCUS.snv(8_100)}\tGT\t0/1", *(f"{record}\tGT\t1/1" for record in PAIR)]
    entries = parse(annotate(records, ["s"], "--phased").out)[1]["PHASED"]
    assert sorted(entry["Partners"].count("&") for entry in entries) == [0, 1]


def test_unsorted_input_and_none_of_samples_are_refused(annotate):
    records = [f"{record}\tGT\t1|1" for record in PAIR]
    assert "c:8174 is out of order" in annotate(records[::-1], ["s"], "--phased", status=1).err
    assert "out of order" in annotate([records[0], "d" + records[0][1:], records[1]], ["s"], "--phased", status=1).err
    assert "no samples" in annotate(PAIR, [], "--phased", status=1).err


def test_an_earlier_runs_optional_fields_go(annotate, run, tmp_path):
    records = [f"{record}\tGT\t1|1" for record in PAIR]
    for name in ("out.vcf", "out.bcf"):
        annotate(records, ["s"], "--phased", "--spliceai-field", "-o", tmp_path / name)
        assert "SPLICEVAR_PHASED=" in run("annotate", tmp_path / name, *LOCUS.write(tmp_path), "--phased").out
        run("annotate", tmp_path / name, *LOCUS.write(tmp_path), "-o", tmp_path / name)
        again = run("annotate", tmp_path / name, *LOCUS.write(tmp_path)).out
        assert "PHASED" not in again and "SpliceAI" not in again and "SPLICEVAR_SCORE=" in again
