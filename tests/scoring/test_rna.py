"""Changes at the very ends of introns, judged by the RNA that results. Every test runs on both strands."""

import pytest

from tests.helpers import Locus, but_allele

MANE = ' tag "MANE_Select";'


def worst(fields):
    entry = fields["sites"][0]
    return entry["Consequence"], entry["LengthChange"], entry["InFrame"]


def spellings(locus, start, end):
    """Every placement of a deletion, bare and padded."""
    result, size = locus.forward[:start] + locus.forward[end:], end - start
    places = [at for at in range(start - 20, start + 20) if locus.forward[:at] + locus.forward[at + size :] == result]
    return [locus.record(at, at + size, "", pad, pad) for at in places for pad in (0, 4)]


def as_del(locus, start, end):
    start, end = locus.span(start, end)
    return f"c\t{start}\t.\tN\t<DEL>\t.\t.\tEND={end}"


@pytest.fixture
def rewritten(score, locus):
    """Annotate one edit of a locus in which some bases were first replaced."""

    def rewritten(changes, *edit):
        changed = Locus(locus.strand, changes=tuple(changes.items()))
        return score(changed.record(*edit), sequence=changed.sequence)[0]

    return rewritten


@pytest.mark.parametrize("kind", ["donor", "acceptor"])
def test_one_g_deleted_at_a_junction_shifts_the_frame(rewritten, locus, kind):
    at = getattr(locus, kind)
    fields = rewritten({at - 1: "GG"}, at, at + 1, "")
    assert float(fields["SCORE"]) > 0.5 and worst(fields) == (f"splice_{kind}_loss", "-1", "no")


def test_a_duplication_across_a_junction_lengthens_the_rna(score, locus):
    """Only the copy beside the intron has the intron's signals."""
    spans = {"acceptor": (locus.acceptor - 2, locus.acceptor + 3), "donor": (locus.donor - 10, locus.donor + 2)}
    for kind, (start, end) in spans.items():
        (fields,) = score(locus.record(end, end, locus.forward[start:end]))
        assert float(fields["SCORE"]) > 0.5 and worst(fields)[:2] == (f"splice_{kind}_loss", str(end - start))


def test_a_duplication_inside_the_intron_and_an_indel_inside_the_exon_leave_splicing_alone(score, locus):
    behind, inside = score(
        locus.record(locus.donor + 30, locus.donor + 30, locus.forward[locus.donor + 1 : locus.donor + 30]),
        locus.record(locus.donor - 60, locus.donor - 59),
    )
    assert max(float(fields["SCORE"]) for fields in (behind, inside)) < 0.2
    assert not any(entry["LengthChange"] for entry in inside["sites"])


@pytest.mark.parametrize("exon", [1, 2])
def test_an_exon_deleted_exactly_is_lost_in_every_spelling(score, locus, exon):
    start, end = locus.exons[exon]
    first, *others = score(*spellings(locus, start, end), as_del(locus, start, end))
    assert float(first["SCORE"]) >= 0.6 and worst(first)[1] == str(start - end)
    assert all(but_allele(fields) == but_allele(first) for fields in others)


def test_the_length_of_two_deleted_exons_is_not_given_as_that_of_one(score, locus):
    (fields,) = score(locus.record(locus.exons[1][0], locus.donor))
    assert float(fields["SCORE"]) >= 0.6 and worst(fields)[1] == ""


@pytest.mark.parametrize("intron", [0, 1, 2])
def test_an_intron_deleted_exactly_leaves_the_rna_as_it_was(score, locus, intron):
    start, end = locus.exons[intron][1], locus.exons[intron + 1][0]
    first, *others, short = score(
        *spellings(locus, start, end), as_del(locus, start, end), locus.record(start + 1, end)
    )
    assert float(first["SCORE"]) < 0.5 < float(short["SCORE"])
    assert all(but_allele(fields) == but_allele(first) for fields in others)


def test_two_introns_deleted_in_one_allele_leave_the_rna_as_it_was(score, locus):
    (fields,) = score(locus.record(locus.exons[1][1], locus.exons[3][0], locus.forward[locus.acceptor : locus.donor]))
    assert float(fields["SCORE"]) < 0.5


@pytest.mark.parametrize("kind", ["donor", "acceptor"])
def test_gt_or_ag_does_not_serve_an_at_ac_intron(rewritten, locus, kind):
    donor, acceptor = locus.donor, locus.exons[3][0] - 1
    at = donor if kind == "donor" else acceptor
    fields = rewritten({donor: "ATATCCTT", acceptor: "C"}, at, at + 1, "G")
    assert float(fields["SCORE"]) >= 0.6 and worst(fields)[0] == f"splice_{kind}_loss"


def test_gt_serves_a_gc_ag_intron(rewritten, locus):
    assert float(rewritten({locus.donor: "GC"}, locus.donor + 1, locus.donor + 2, "T")["SCORE"]) < 0.1


@pytest.mark.parametrize("kind", ["donor", "acceptor"])
def test_a_minor_isoforms_site_scores_under_half_unless_a_canonical_transcript_has_it(score, locus, kind):
    skipping = [*locus.exons[:2], locus.exons[3]]
    others = "".join(locus.gtf(skipping, transcript=f"S{i}") for i in range(8))
    record = locus.snv(locus.donor if kind == "donor" else locus.acceptor - 2)
    (minor,), (canonical,) = score(record, gtf=locus.gtf() + others), score(record, gtf=locus.gtf(extra=MANE) + others)
    assert minor["sites"][0]["Usage"] == "0.16" and 0.2 < float(minor["SCORE"]) < 0.5 < float(canonical["SCORE"])


def test_an_intron_cut_too_short_is_not_spliced(score, locus):
    (fields,) = score(locus.record(locus.donor + 8, locus.exons[3][0] - 22))
    assert float(fields["SCORE"]) >= 0.6


@pytest.mark.parametrize("short_by", [4, 60])
def test_deleting_another_isoforms_intron_is_no_excuse_in_the_canonical_one(score, locus, short_by):
    """The other isoform's intron lies inside the canonical one, whose tract and branch point go with it."""
    start, end = locus.exons[1][1] + short_by, locus.acceptor - 3
    other = locus.gtf([locus.exons[0], (locus.exons[1][0], start), (end, locus.donor), locus.exons[3]], transcript="T2")
    (alone,), (both,) = (score(locus.record(start, end), gtf=locus.gtf(extra=MANE) + more) for more in ("", other))
    assert both["SCORE"] == alone["SCORE"] and float(both["SCORE"]) > 0.5
