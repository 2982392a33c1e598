import numpy as np
import pytest

from splicevar.report import variant_figure
from splicevar.report.explanation import explain
from splicevar.variants.pasted import Variant, as_alleles
from tests.helpers import EXAMPLE, Locus, chr20, parse, vcf_text

DONOR_LOSS, MINUS_DONOR_LOSS = "20:398575:G:A", "20:419751:C:T"


@pytest.mark.parametrize("text", [DONOR_LOSS, MINUS_DONOR_LOSS])
def test_a_broken_donor_reads_along_the_transcript(scorer, text):
    shown = explain(scorer, Variant.parse(text))
    assert [letters[16:18] for letters in shown.sequences] == ["GT", "AT"]
    assert "destroys the donor" in shown.sentence
    junction = shown.variant.pos - (shown.strand > 0)
    before, after = (
        dict(zip(p.place[p.kind == 0], p.probability[p.kind == 0], strict=True)) for p in (shown.ref, shown.alt)
    )
    assert (before[junction], after[junction]) == pytest.approx((shown.worst.p_ref, shown.worst.p_alt), abs=1e-3)
    assert shown.snv_scores["ACGT".index(shown.variant.alt), 20] == pytest.approx(shown.result.score, abs=1e-4)
    assert shown.snv_letters[20] == shown.variant.ref


@pytest.mark.parametrize(
    ("name", "start"), [("x.png", b"\x89PNG"), ("x.svg", b"<?xml"), ("x.pdf", b"%PDF"), ("x.html", b"<!doctype")]
)
def test_each_format_is_drawn(run, tmp_path, name, start):
    run("explain", f"20:398560:{chr20()[398_559:398_600]}:{chr20()[398_559]}", "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_terminal_view_and_its_refusals(run):
    assert "splice_donor_loss" in run("explain", "chr20:398575", "G>A").out
    assert "destroys" in run("explain", "NC_000020.10:g.398575G>A").out
    assert "another assembly" in run("explain", "NC_000020.11:g.398575G>A", status=1).err
    assert "has G there" in run("explain", "20:398575:C:A", status=1).err
    assert "not in or near" in run("explain", f"20:61000:{chr20()[60_999]}:{chr20()[60_999]}A", status=1).err


def test_a_report_lists_what_passes(run, tmp_path):
    run("explain", EXAMPLE, "-o", tmp_path / "report.html", "--pictures", 2)
    passing = sum(float(fields.get("SCORE", 0)) >= 0.5 for fields in parse(run("annotate", EXAMPLE).out))
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<td>20:"), page.count("<img")) == (passing, 2)


def test_a_gene_name_stays_text_and_a_symbolic_deletion_is_drawn(run, tmp_path):
    locus = Locus("-")
    start, end = locus.span(3_000, 9_000)
    (tmp_path / "in.vcf").write_text(vcf_text([f"c\t{start}\t.\tN\t<DEL>\t.\t.\tEND={end}"]))
    run(
        "explain",
        tmp_path / "in.vcf",
        *locus.write(tmp_path, locus.gtf(gene=r"<b>$\x$")),
        "-o",
        tmp_path / "report.html",
    )
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;" in page and "<b>" not in page and "<img" in page


def test_a_new_site_inside_an_insertion_is_shown_at_its_gt(scorer):
    shown = explain(scorer, Variant("20", 398_680, chr20()[398_679], chr20()[398_679] + "TTCCAGGTAAGTATCC"))
    assert shown.worst.consequence.startswith("splice_donor_gain") and shown.sequences[1][13:22] == "CAGGTAAGT"


def test_only_sites_that_the_score_weighed_change_in_the_picture(scorer):
    for pos in range(398_330, 398_640, 7):
        variant = Variant("20", pos, chr20()[pos - 1], "G" if chr20()[pos - 1] != "G" else "A")
        shown, events = (
            explain(scorer, variant),
            scorer.assess(as_alleles([variant], scorer.reference.genome.contigs)).events,
        )
        changed = shown.ref.place[shown.ref.probability != shown.alt.probability]
        assert set(changed + scorer.reference.genome.contigs.start[0]) == set(events.junction[events.ref != events.alt])


@pytest.mark.parametrize(("text", "direction"), [(DONOR_LOSS, 1), (MINUS_DONOR_LOSS, -1)])
def test_the_picture_shows_the_site_falling_at_the_end_of_its_exon(scorer, monkeypatch, text, direction):
    monkeypatch.setattr(variant_figure, "render", lambda figure, _: figure)
    shown = explain(scorer, Variant.parse(text))
    exons, ref, alt, letters = variant_figure.variant_figure(shown, "svg").axes[:4]
    junction = shown.variant.pos - (direction > 0)
    before, after = (
        dict(zip(*next(line for line in axes.lines if line.get_label() == "donor").get_data(), strict=True))
        for axes in (ref, alt)
    )
    assert before[junction] > 0.9 and junction not in after
    assert "donor lost" in [each.get_text() for each in alt.texts]
    assert junction in [box.get_x() + box.get_width() * (direction > 0) for box in exons.patches[1:]]
    assert np.sign(np.diff(exons.get_xlim())) == direction
    marked = [(each.get_text(), each.get_position()) for each in letters.texts if each.get_weight() == "bold"]
    assert marked == [("A", (16.5, 0.5))]


def test_the_sentence_says_what_the_rna_loses(scorer):
    one_g, exon = (
        explain(scorer, Variant("20", start, chr20()[start - 1 : end], chr20()[start - 1]))
        for start, end in ((398_574, 398_575), (398_375, 398_574))
    )
    assert "moves the donor" in one_g.sentence and "lose 1 nt" in one_g.sentence
    assert "removes the exon" in exon.sentence and "lose 199 nt" in exon.sentence
