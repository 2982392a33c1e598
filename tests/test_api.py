import pandas as pd
import polars as pl
import pytest

from splicevar import Annotator, SplicevarError
from splicevar.variants.pasted import Variant, tidied
from tests.helpers import EXAMPLE, chr20, parse, read_bytes, records_of


def test_results_hold_the_values_of_the_vcf(run, tmp_path):
    annotator, out = Annotator(), run("annotate", EXAMPLE).out
    results = annotator.score((c[0], int(c[1]), c[3], c[4]) for c in (line.split("\t") for line in records_of(out)))

    def same(value, text):
        return text in ("", None) if value is None else value == (text if isinstance(value, str) else float(text))

    for result, fields in zip(results, parse(out), strict=True):
        assert all(
            same(getattr(result, name.lower()), fields.get(name))
            for name in ("SCORE", "DONOR", "ACCEPTOR", "GAIN", "EXON", "SKIP")
        )
        for effect, entry in zip(result.effects, fields["sites"], strict=True):
            assert all(map(same, vars(effect).values(), list(entry.values())[1:]))
        for outcome, entry in zip(result.outcomes, fields.get("RNA", []), strict=True):
            assert all(map(same, vars(outcome).values(), list(entry.values())[1:]))
    assert annotator.annotate(EXAMPLE, tmp_path / "out.vcf.gz")["records"] == len(results)
    assert records_of(read_bytes(tmp_path / "out.vcf.gz")) == records_of(out)


@pytest.mark.parametrize(
    "text",
    [
        "chr20:123456:G:A",
        "chr20-123456-G-A",
        "chr20:123456 G>A",
        "chr20:g.123456G>A",
        " chr20:123,456 g/a\n",
        "chr20\t123456\trs1\tG\tA",
        "chr20_123456_G_A",
        "chr20\t123456\tmy;id\tG\tA\t50\tPASS\tAF=0.5\tGT\t0/1",
        "chr20\u2013123456\u2013G\u2013A",
    ],
)
def test_spellings_that_people_paste(text):
    assert Variant.parse(tidied(text)) == ("chr20", 123456, "G", "A")


@pytest.mark.parametrize(
    "given", ["NM_007294.4:c.5074G>A", "rs123", "", ("20", 1.5, "A", "C"), ("20", 5, "A", "C,G"), 7]
)
def test_what_is_not_a_variant_is_refused(given):
    with pytest.raises(SplicevarError):
        Annotator(window=20).score([given])


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_go_in_and_come_out(library):
    annotator, convert = Annotator(), f"to_{library.__name__}"
    frame = library.DataFrame(
        {"#CHROM": [20, 20], "POS": [419751, 61000], "REF": ["C", chr20()[60_999]], "ALT": ["T", "A"]}
    )
    results = annotator.score(frame)
    table = getattr(results, convert)()
    first = {name: table[name][0] for name in table.columns}
    assert table.shape[0] == 2 and (first["pos"], first["gene"], first["hgvs_c"]) == (419751, "TBC1D20", "c.956+1G>A")
    assert (first["score"], first["rna_protein"]) == (results[0].score, results[0].outcomes[0].protein)
    assert getattr(results, convert)("outcomes")["rank"].to_list() == [each.rank for each in results[0].outcomes]
    assert getattr(annotator.score([]), convert)("effects").shape[0] == 0
    assert annotator.score(library.DataFrame({"HGVS": ["TBC1D20:c.956+1G>A"]})) == results[:1]
    with pytest.raises(SplicevarError, match="needs the columns"):
        annotator.score(library.DataFrame({"x": [1]}))


def test_transcripts_take_what_the_command_line_takes(tmp_path):
    (tmp_path / "panel.txt").write_text("# panel\nRBCK1\n")
    for wanted in ("RBCK1, TRIB3", ["RBCK1"], tmp_path / "panel.txt", str(tmp_path / "panel.txt"), ["MANE", "RBCK1"]):
        inside, outside = Annotator(transcripts=wanted, window=20).score(["20:398575:G:A", "20:419751:C:T"])
        assert inside.score > 0.5 and outside.score is None
