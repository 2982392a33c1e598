import pytest

from tests.helpers import vcf_text


def test_each_kind_of_event_has_its_score_and_distance(score, locus):
    records = (
        locus.snv(locus.donor + 1),
        locus.snv(locus.acceptor - 2),
        locus.record(8_170, 8_179, "CAGGTAAGT"),
        locus.snv(4_000),
    )
    *_, harmless = found = score(*records, options=["--spliceai-field"])
    for fields, kind, base, record in zip(
        found, ("DL", "AL", "DG"), (locus.donor - 1, locus.acceptor, 8_172), records, strict=False
    ):
        (entry,) = fields["SpliceAI"]
        assert float(entry[f"DS_{kind}"]) == pytest.approx(float(fields["SCORE"]), abs=0.0051)
        assert int(record.split("\t")[1]) + int(entry[f"DP_{kind}"]) == locus.position(base)
    assert list(harmless["SpliceAI"][0].values())[1:6] == ["GENE", *["0.00"] * 4]


@pytest.mark.parametrize("declared", [True, False])
def test_a_real_field_is_never_overwritten(run, locus, tmp_path, declared):
    meta = ['##INFO=<ID=SpliceAI,Number=.,Type=String,Description="SpliceAIv1.3.1">'] * declared
    (tmp_path / "in.vcf").write_text(
        vcf_text([locus.record(locus.donor, locus.donor + 1, "A", info="SpliceAI=real")], meta)
    )
    command = "annotate", tmp_path / "in.vcf", *locus.write(tmp_path)
    assert "never overwritten" in run(*command, "--spliceai-field", status=1).err
    assert "\tSpliceAI=real;" in run(*command).out
