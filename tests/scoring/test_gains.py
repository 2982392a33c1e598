"""Sites that variants create. Each test breaks a real site in the reference, and lets the variant mend it."""

import pytest


def mended(score, locus, base, exons, gtf=None):
    """The variant that restores `base`, in a reference that lacks it and whose gene has these exons."""
    columns = locus.snv(base).split("\t")
    at = int(columns[1]) - 1
    columns[3], columns[4] = columns[4], columns[3]
    return score(
        "\t".join(columns),
        gtf=gtf or locus.gtf(exons),
        sequence=locus.sequence[:at] + columns[3] + locus.sequence[at + 1 :],
    )[0]


@pytest.mark.parametrize("kind", ["donor", "acceptor"])
def test_a_new_site_deep_in_an_intron_completes_a_pseudoexon(score, locus, kind):
    start, end = locus.exons[2]
    fields = mended(score, locus, end if kind == "donor" else start - 1, [locus.exons[0], locus.exons[3]])
    (entry,) = fields["sites"]
    assert float(fields["SCORE"]) > 0.5 and float(fields["GAIN"]) > 0.5 and "DONOR" not in fields
    assert entry["Consequence"] == f"splice_{kind}_gain_pseudoexon"
    assert (int(entry["Position"]), entry["Offset"]) == (
        (locus.position(end - 1), "1") if kind == "donor" else (locus.position(start), "-1")
    )
    assert (int(entry["LengthChange"]), entry["InFrame"]) == (end - start, "no")


@pytest.mark.parametrize(("annotated_end", "change", "in_frame"), [(+30, -30, "yes"), (-31, 31, "no")])
def test_a_new_donor_moves_the_end_of_the_exon(score, locus, annotated_end, change, in_frame):
    exons = [*locus.exons[:2], (locus.acceptor, locus.donor + annotated_end), locus.exons[3]]
    fields = mended(score, locus, locus.donor, exons)
    entry = next(entry for entry in fields["sites"] if "gain" in entry["Consequence"])
    assert (entry["Consequence"], int(entry["LengthChange"]), entry["InFrame"]) == (
        "splice_donor_gain",
        change,
        in_frame,
    )
    assert float(entry["SiteScore"]) > 0.5


def test_an_exon_inside_an_insertion_is_found(score, locus):
    (fields,) = score(locus.record(4_000, 4_000, locus.forward[locus.acceptor - 100 : locus.donor + 100]))
    assert "pseudoexon" in fields["sites"][0]["Consequence"] and float(fields["SCORE"]) > 0.5


def test_mending_an_annotated_site_is_no_gain(score, locus):
    fields = mended(score, locus, locus.donor, locus.exons)
    assert float(fields["GAIN"]) < 0.2 and float(fields["DONOR"]) < -0.5 and float(fields["SCORE"]) < 0.5


@pytest.mark.parametrize("mark", ["", ' tag "MANE_Select";'])
@pytest.mark.parametrize("kind", ["donor", "acceptor", "exon"])
def test_further_transcripts_never_hide_a_gain(score, locus, kind, mark):
    """The site that the variant mends is that of a second isoform, or of an overlapping gene."""
    first, second, (start, end), last = locus.exons
    main = {"donor": [(start, end + 30)], "acceptor": [(start - 30, end)], "exon": []}[kind]
    gtf, base = locus.gtf([first, second, *main, last], extra=mark), start - 1 if kind == "acceptor" else end
    alone = mended(score, locus, base, None, gtf)
    assert float(alone["SCORE"]) > 0.5
    for other in (locus.gtf(transcript="T2"), locus.gtf(gene="OTHER", transcript="T2")):
        found = mended(score, locus, base, None, gtf + other)
        assert (found["SCORE"], found["GAIN"], found["sites"][0]) == (alone["SCORE"], alone["GAIN"], alone["sites"][0])


def test_a_duplicated_donor_competes_with_its_original(score, locus):
    """The copy lies 40 nt into the intron, behind 20 nt of exon."""
    (fields,) = score(
        locus.record(locus.donor + 20, locus.donor + 20, locus.forward[locus.donor - 20 : locus.donor + 20])
    )
    assert fields["sites"][0]["LengthChange"] == "40" and float(fields["SCORE"]) > 0.2


def test_an_inserted_exon_has_the_inserted_intron_around_it(score, locus):
    """It goes in 30 nt from a donor, but brings 150 nt of intron on each side."""
    at = locus.exons[0][1] + 30
    (fields,) = score(locus.record(at, at, "T" * 50 + locus.forward[locus.acceptor - 100 : locus.donor + 150]))
    assert any("pseudoexon" in entry["Consequence"] and entry["LengthChange"] == "199" for entry in fields["sites"])


def test_a_new_site_in_bases_that_replace_an_exons_last_is_not_taken_for_the_old_one(score, locus):
    (fields,) = score(locus.record(locus.donor - 1, locus.donor, "CCAGGTAAGTATCTC"))
    assert [entry["LengthChange"] for entry in fields["sites"] if entry["Consequence"] == "splice_donor_gain"] == ["3"]
