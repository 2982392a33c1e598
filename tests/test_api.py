import pytest

from splicevar import Annotator, SplicevarError
from splicevar.variants.pasted import Variant
from tests.helpers import EXAMPLE, parse, read_bytes, records_of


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
        "chr20\u2013123456\u2013G\u2013A",
    ],
)
def test_spellings_that_people_paste(text):
    assert Variant.parse(text) == ("chr20", 123456, "G", "A")


@pytest.mark.parametrize(
    "given", ["NM_007294.4:c.5074G>A", "chr20:g.5del", "rs123", "", ("20", 1.5, "A", "C"), ("20", 5, "A", "C,G"), 7]
)
def test_what_is_not_a_variant_is_refused(given):
    with pytest.raises(SplicevarError):
        Annotator(window=20).score([given])
