import re
from xml.etree import ElementTree

import pytest

from splicevar.report import variant_figure
from splicevar.report.canvas import VERMILION, Box, Canvas, Label, Line
from splicevar.report.explanation import explain
from tests.helpers import chr20

DONOR_LOSS, MINUS_DONOR_LOSS = "20:398575:G:A", "20:419751:C:T"


def rows(shown):
    return ["".join(getattr(column, side) for column in shown.columns) for side in ("ref", "alt")]


@pytest.fixture
def shapes(scorer, monkeypatch):
    monkeypatch.setattr(Canvas, "render", lambda canvas, _: canvas.shapes)
    return lambda text: variant_figure.variant_figure(explain(scorer, text), "svg")


@pytest.mark.parametrize("text", [DONOR_LOSS, MINUS_DONOR_LOSS])
def test_a_broken_donor_reads_along_the_transcript(scorer, text):
    shown = explain(scorer, text)
    assert [letters[27:29] for letters in rows(shown)] == ["GT", "AT"]
    assert [shown.in_exon(column.base) for column in shown.columns[26:28]] == [True, False]
    assert shown.snvs.scores[0, 20] == pytest.approx(shown.main.score, abs=1e-4) and shown.snvs.letters[20] == "G"


@pytest.mark.parametrize("name", ["NM_031229", "NM_144628"])
def test_an_indel_is_a_gap(scorer, name):
    ref, alt = rows(explain(scorer, f"{name}:c.100_102del"))
    assert re.fullmatch("[ACGT]+---[ACGT]+", alt) and sum(map(str.__ne__, ref, alt)) == 3
    ref, alt = rows(explain(scorer, f"{name}:c.100_102dup"))
    at = ref.index("---")
    assert alt[at : at + 3] == alt[at - 3 : at] and sum(map(str.__ne__, ref, alt)) == 3


@pytest.mark.parametrize(
    ("name", "start"), [("x.png", b"\x89PNG"), ("x.svg", b"<svg"), ("x.pdf", b"%PDF"), ("x.html", b"<!doctype")]
)
def test_each_format_is_drawn(run, tmp_path, name, start):
    run("explain", "20:g.398561_398600del", "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert name != "x.svg" or "research use" in "".join(ElementTree.parse(tmp_path / name).getroot().itertext())


def test_the_terminal_view_and_its_refusals(run):
    assert "splice_donor_loss" in run("explain", "chr20:398575", "G>A").out
    assert "destroys" in run("explain", "NC_000020.10:g.398575G>A").out
    assert "another assembly" in run("explain", "NC_000020.11:g.398575G>A", status=1).err
    assert "has G there" in run("explain", "20:398575:C:A", status=1).err
    assert "outside every gene" in run("explain", f"20:61000:{chr20()[60_999]}:{chr20()[60_999]}A", status=1).err
    assert "same as its REF" in run("explain", "20:398575:G:G", status=1).err


@pytest.mark.parametrize("name", ["NM_031229", "NM_144628"])
def test_deleted_exons_are_bridged_by_one_new_arc_between_numbered_neighbours(scorer, shapes, name):
    exons = explain(scorer, f"{name}:c.100del").exons
    (low, high), origin = sorted([*exons[2], *exons[4]])[::3], scorer.reference.genome.contigs.start[0]
    found = shapes(f"20:g.{low - origin - 20}_{high - origin + 20}del")
    (arc,) = [each for each in found if isinstance(each, Line) and each.rise and each.colour == VERMILION]
    labels = {each.text[-1]: each.x for each in found if isinstance(each, Label) and each.y == arc.y1 + 13}
    assert labels.keys() == {"2", "6"} and labels["2"] < arc.x1 < arc.x2 < labels["6"]
    assert sum(isinstance(each, Box) and each.dashed for each in found) == 3


def test_a_pseudoexon_holds_its_stop_and_a_harmless_variant_has_no_empty_panel(shapes):
    found = shapes("20:395236:T:G")
    texts = {each.text: each for each in found if isinstance(each, Label)}
    left, right = [each for each in found if isinstance(each, Line) and each.rise and each.colour == VERMILION][:2]
    assert any("GRCh37" in text for text in texts) and any("(RBCK1):c." in text for text in texts)
    assert left.x2 < min(each.x for each in found if isinstance(each, Label) and each.text == "stop") < right.x1
    assert not any(isinstance(each, Label) and "Probability" in each.text for each in shapes("20:g.394000del"))
