"""What users write in REF and ALT, on both strands."""

import random

import pytest

from tests.helpers import FROZEN, FROZEN_WITHOUT_CONTEXT, Locus, but_allele, parse, reverse_complement, vcf_text


def site(fields, kind):
    return next(entry for entry in fields["sites"] if entry["Site"] == kind and "gain" not in entry["Consequence"])


def test_every_change_of_gt_or_ag_is_a_loss_at_the_right_place(score, locus):
    changes = [
        ("donor", locus.donor, 1),
        ("donor", locus.donor + 1, 2),
        ("acceptor", locus.acceptor - 1, -1),
        ("acceptor", locus.acceptor - 2, -2),
    ]
    cases = [(*change, new) for change in changes for new in "ACGT" if new != locus.forward[change[1]]]
    for (kind, _, offset, _), fields in zip(
        cases, score(*(locus.snv(base, new) for _, base, _, new in cases)), strict=True
    ):
        entry, exonic_base = site(fields, kind), locus.donor - 1 if kind == "donor" else locus.acceptor
        assert float(fields["SCORE"]) > 0.5
        assert (entry["Consequence"], entry["Strand"], entry["Gene"]) == (f"splice_{kind}_loss", locus.strand, "GENE")
        assert (int(entry["Position"]), int(entry["Offset"])) == (locus.position(exonic_base), offset)
        assert fields[kind.upper()] == entry["Delta"]
        assert not any(
            "loss" in other["Consequence"] and float(other["LogOddsDrop"]) < 0.5 for other in fields["sites"]
        )
        assert fields["EXON"] in ("constitutive", "cassette", "alt3", "alt5")


def test_padding_does_not_matter(score, locus):
    at = locus.donor - 1
    first, *others = score(
        *(locus.record(at, at + 1, "T", before, after) for before, after in ((0, 0), (1, 0), (3, 0), (2, 4)))
    )
    assert site(first, "donor")["Offset"] == "-1"
    assert all(but_allele(fields) == but_allele(first) for fields in others)


def test_every_spelling_of_an_indel_scores_the_same(score, locus):
    """Random indels near the exon, each in all the placements that give the same sequence."""
    rng, forward, groups = random.Random(0), locus.forward, []
    for _ in range(300):
        at, size = rng.choice([locus.donor, locus.acceptor]) + rng.randint(-25, 25), rng.randint(1, 6)
        if rng.random() < 0.5:
            result = forward[:at] + forward[at + size :]
            edits = [(p, p + size, "") for p in range(at - 20, at + 20)]
        else:
            result = forward[: at + size] + forward[at:]
            edits = [(p, p, result[p : p + size]) for p in range(at - 20, at + 20)]
        groups.append(
            [
                locus.record(*edit, rng.randint(0, 3), rng.randint(0, 3))
                for edit in edits
                if forward[: edit[0]] + edit[2] + forward[edit[1] :] == result
            ]
        )
    found = iter(score(*(record for group in groups for record in group)))
    assert sum(len(group) > 1 for group in groups) > 100
    for group in groups:
        first, *others = (but_allele(next(found)) for _ in group)
        assert "SCORE" in first and all(fields == first for fields in others), group


@pytest.mark.parametrize(
    ("window", "weights"), [(20, FROZEN), (199, FROZEN), (199, FROZEN_WITHOUT_CONTEXT)], ids=["20", "context", "motifs"]
)
def test_mirroring_the_genome_changes_nothing(run, tmp_path, window, weights):
    rng, results = random.Random(1), []
    places = [rng.randint(7_500, 8_900) for _ in range(1500)]
    edits = [
        (at, at + rng.choice([0, 1, 1, 1, 2, 9]), "".join(rng.choices("ACGT", k=rng.choice([0, 1, 1, 1, 3, 12]))))
        for at in places
    ]
    forward = Locus().forward
    edits += [(at, at, forward[at - rng.randint(20, 150) : at]) for at in places[:300]]
    edits += [(at, at + rng.randint(0, 100), "".join(rng.choices("ACGT", k=60))) for at in places[:300]]
    edits += [
        (at - size, at + size, forward[at - size + 2 : at] + "CC" + forward[at + 5 : at + size - 1])
        for at, size in zip(places[:200], range(15, 215), strict=True)
    ]

    edits += [
        (at, at + 300, "CAGGTAAGT" + "".join(rng.choices("ACGT", k=100)) + "TTTTTTTTTTCAG") for at in places[:100]
    ]

    def genes(locus):
        """With a fragment that ends at a donor, one that starts at an acceptor, and two other isoforms."""
        first, second, third, last = locus.exons
        chains = [
            locus.exons,
            [first, second],
            [third, last],
            [first, third, last],
            [second, (third[0], third[1] - 30), last],
        ]
        return "".join(locus.gtf(chain, transcript=f"T{i}") for i, chain in enumerate(chains))

    for locus in (Locus("+"), Locus("-")):
        (tmp_path / "in.vcf").write_text(vcf_text(locus.record(*edit) for edit in edits))
        found = parse(
            run(
                "annotate",
                tmp_path / "in.vcf",
                *locus.write(tmp_path, genes(locus)),
                "--window",
                window,
                "--weights",
                weights,
            ).out
        )
        for entry in (entry for fields in found for entry in fields.get("RNA", [])):
            entry["Start"], entry["End"] = locus.span(int(entry["Start"]) - 1, int(entry["End"]))
        results.append([but_allele(fields, "Strand", "Position") for fields in found])
    assert sum(float(fields.get("GAIN", 0)) > 0.02 for fields in results[0]) > 5
    assert results[0] == results[1]


def test_an_extra_g_at_a_donor_leaves_it_intact_and_lengthens_the_rna(score, locus):
    assert locus.forward[locus.donor - 1 : locus.donor + 2] == "GGT"
    first, *others = score(*(locus.record(at, at, "G") for at in range(locus.donor - 1, locus.donor + 2)))
    assert float(site(first, "donor")["PAlt"]) > 0.1 and site(first, "donor")["LengthChange"] == "1"
    assert all(but_allele(fields) == but_allele(first) for fields in others)


def test_a_site_that_is_replaced_or_deleted_is_lost(score, locus):
    replaced, deleted = score(
        locus.record(locus.donor - 40, locus.donor + 40, "ACCTA"), locus.record(locus.acceptor - 9, locus.acceptor + 9)
    )
    for fields, kind in ((replaced, "donor"), (deleted, "acceptor")):
        assert float(fields["SCORE"]) > 0.5
        assert (site(fields, kind)["PAlt"], site(fields, kind)["Consequence"]) == ("0.000", f"splice_{kind}_loss")


def test_each_alt_has_its_own_value(score, locus):
    columns = locus.snv(locus.donor).split("\t")
    alone, several = score(
        "\t".join(columns), "\t".join([*columns[:4], f"*,{columns[4]},<NON_REF>,<DUP>", *columns[5:]])
    )
    assert several["SCORE"] == f".,{alone['SCORE']},.,."
    assert (several["SKIP"], several["sites"]) == (".,.,.,symbolic", alone["sites"])


def test_case_does_not_matter_and_iupac_letters_are_n(score, locus):
    record, at = locus.snv(locus.donor + 4), locus.position(locus.donor + 60) - 1
    (clean,) = score(record)
    assert but_allele(score(record.lower(), sequence=locus.sequence.lower())[0]) == but_allele(clean)
    with_r, with_n = (
        score(record, sequence=locus.sequence[:at] + letter * 9 + locus.sequence[at + 9 :]) for letter in "RN"
    )
    assert with_r == with_n != [clean]


@pytest.mark.parametrize(
    ("alt", "reason"),
    [
        ("<DUP>", "symbolic"),
        ("<DEL>", "symbolic"),
        ("G[c:9[", "symbolic"),
        (".G", "symbolic"),
        ("N", "ambiguous"),
        ("A" * 1_000_000, "too_long"),
    ],
    ids=lambda text: text[:9],
)
def test_alleles_that_cannot_be_scored_say_why(score, locus, alt, reason):
    assert score(f"c\t8000\t.\t{locus.sequence[7999]}\t{alt}\t.\t.\t.") == [{"SKIP": reason, "sites": []}]


def test_a_wrong_ref_is_never_scored(score, locus):
    wrong = reverse_complement(locus.sequence[7999])
    found = score(f"c\t8000\t.\t{wrong}\t{wrong}C\t.\t.\t.", "c\t99999\t.\tA\tC\t.\t.\t.")
    assert found == [{"SKIP": "ref_mismatch", "sites": []}] * 2


@pytest.mark.parametrize("key", ["END", "SVLEN"])
def test_a_symbolic_deletion_loses_the_sites_that_it_removes(score, locus, key):
    start, end = locus.span(locus.acceptor - 50, locus.donor + 700)
    info = f"CIEND=0,5;END={end}" if key == "END" else f"SVLEN={start - end}"
    symbolic, spelled = score(
        f"c\t{start}\t.\tN\t<DEL>\t.\t.\t{info}", locus.record(locus.acceptor - 50, locus.donor + 700)
    )
    assert {"splice_donor_loss", "splice_acceptor_loss"} <= {entry["Consequence"] for entry in symbolic["sites"]}
    assert but_allele(symbolic) == but_allele(spelled)


def test_overlapping_genes_get_their_own_results_in_any_order(score, locus):
    same = locus.gtf([locus.exons[0], locus.exons[1], locus.exons[3]], "SAME", "T2")
    start, end = locus.span(locus.donor + 30, locus.donor + 500)
    strand = "-" if locus.strand == "+" else "+"
    opposite = "".join(
        f'c\tx\texon\t{a}\t{b}\t.\t{strand}\t.\tgene_id "OPPOSITE"; transcript_id "T3";\n'
        for a, b in ((start - 90, start), (end, end + 90))
    )
    records = locus.snv(locus.donor), locus.snv(locus.acceptor - 1)
    alone = score(*records)
    together = score(*records, gtf=locus.gtf() + same + opposite)
    assert together == score(*records, gtf=opposite + same + locus.gtf())
    for fields, single, neighbour in zip(together, alone, ("OPPOSITE", "SAME"), strict=True):
        assert [entry for entry in fields["sites"] if entry["Gene"] == "GENE"] == single["sites"]
        assert float(next(entry for entry in fields["sites"] if entry["Gene"] == neighbour)["Score"]) < float(
            fields["SCORE"]
        )


def test_a_minor_site_nearby_does_not_hide_the_major_one(score, locus):
    minor = locus.gtf([*locus.exons[:2], (locus.acceptor, locus.donor + 4), locus.exons[3]], transcript="T2")
    (fields,) = score(locus.snv(locus.donor), gtf=locus.gtf() + minor)
    assert (site(fields, "donor")["Offset"], site(fields, "donor")["Transcript"]) == ("1", "T1")


@pytest.mark.parametrize("strand", "+-")
def test_a_site_near_the_end_of_a_contig_is_scored(run, tmp_path, strand):
    locus = Locus(strand, origin=390_569, exons=((10, 100), (7_600, 7_694)))
    (tmp_path / "in.vcf").write_text(vcf_text([locus.snv(100)]))
    assert (
        float(parse(run("annotate", tmp_path / "in.vcf", *locus.write(tmp_path), "--weights", FROZEN).out)[0]["SCORE"])
        > 0.5
    )


def test_n_beside_a_junction_gives_no_score_rather_than_a_low_one(score, locus):
    at = locus.position(locus.donor + 15) - 1
    sequence = locus.sequence[:at] + "N" + locus.sequence[at + 1 :]
    assert score(locus.snv(locus.donor), sequence=sequence) == [{"SKIP": "gap", "sites": []}]


def test_what_was_not_assessed_has_no_field(score, locus):
    block = f"c\t8000\t.\t{locus.sequence[7999]}\t<NON_REF>\t.\t.\tEND=9000"
    outside, reference_block, deep = score(locus.snv(10_400), block, locus.snv(4_000))
    assert outside == reference_block == {"sites": []}
    assert 0 < float(deep["SCORE"]) < 0.2 and "DONOR" not in deep and "ACCEPTOR" not in deep


def test_a_transcripts_ends_are_not_sites(score, locus):
    (fields,) = score(locus.snv(locus.exons[-1][1]))
    assert "DONOR" not in fields and "ACCEPTOR" in fields and "EXON" not in fields


def test_a_duplicated_exon_is_not_called_harmless(score, locus):
    assert score(locus.record(8_400, 8_400, locus.forward[8_000:8_400])) == [{"SKIP": "duplication", "sites": []}]


@pytest.mark.parametrize("at", [8_000, 8_400])
def test_a_duplicated_exon_need_not_be_exact(score, locus, at):
    copy = locus.forward[8_000:8_150] + "ACGT".replace(locus.forward[8_150], "")[0] + locus.forward[8_151:8_400]
    whole, part = score(locus.record(at, at, copy), locus.record(at, at, copy[:250]))
    assert whole == {"SKIP": "duplication", "sites": []} and "SCORE" in part


def test_two_indels_written_as_one_allele_leave_the_site_between_them(score, locus):
    start, end = locus.donor - 8, locus.donor + 13
    (fields,) = score(locus.record(start, end, locus.forward[start + 1 : end - 1]))
    assert float(site(fields, "donor")["PAlt"]) > 0.8 and float(fields["SCORE"]) < 0.2


def test_a_symbolic_deletion_beside_a_site_is_not_assessed(score, locus):
    start, end = locus.span(locus.acceptor + 3, locus.acceptor + 120)
    assert score(f"c\t{start}\t.\tN\t<DEL>\t.\t.\tEND={end}") == [{"SKIP": "symbolic", "sites": []}]


@pytest.mark.parametrize(("first", "second"), [(5_200, 8_900), (7_000, 10_000), (3_000, 8_274)])
def test_edits_far_apart_in_one_allele_score_as_the_separate_edits(score, locus, first, second):
    together, *apart = score(
        locus.record(first, second + 1, locus.forward[first + 1 : second]),
        locus.record(first, first + 1),
        locus.record(second, second + 1),
    )
    assert float(together["SCORE"]) == pytest.approx(max(float(fields.get("SCORE", 0)) for fields in apart), abs=0.005)
    assert (float(together["SCORE"]) > 0.5) == (second == locus.donor)


def test_padding_over_an_n_changes_nothing(score, locus):
    at = locus.position(4_000) - 1
    sequence, masked = (
        locus.sequence[:at] + "N" + locus.sequence[at + 1 :],
        Locus(locus.strand, changes=((4_000, "N"),)),
    )
    for start, end, new in ((4_030, 4_031, "ACG"), (3_960, 3_963, ""), (4_040, 4_040, "TTTT"), (4_025, 4_026, "G")):
        records = [
            each.record(start, end, new, *pad) for each in (locus, masked) for pad in ((0, 0), (45, 45), (0, 50))
        ]
        first, *others = (but_allele(fields) for fields in score(*records, sequence=sequence))
        assert "SCORE" in first and all(fields == first for fields in others)
    spellings = [masked.record(4_000, 4_001, "A", pad, pad) for pad in (0, 3)]
    assert score(*spellings, sequence=sequence) == [{"SKIP": "gap", "sites": []}] * 2


@pytest.mark.parametrize(("units", "scored"), [(4_000, True), (6_000, False)])
def test_a_deletion_in_a_long_repeat_has_one_result(run, tmp_path, units, scored):
    locus, shifted = (
        Locus(),
        [(start + 2 * units * (start > 3_000), end + 2 * units * (end > 3_000)) for start, end in Locus().exons],
    )
    sequence = locus.forward[:3_000] + "CA" * units + locus.forward[3_000:]
    (tmp_path / "in.vcf").write_text(
        vcf_text(f"c\t{at}\t.\tACA\tA\t.\t.\t." for at in (3_002, 3_000 + units, 2_998 + 2 * units))
    )
    first, *others = parse(
        run("annotate", tmp_path / "in.vcf", *locus.write(tmp_path, locus.gtf(shifted), sequence)).out
    )
    assert others == [first, first] and (first.get("SKIP"), "SCORE" in first) == (
        None if scored else "too_long",
        scored,
    )


def test_the_event_behind_a_score_is_listed_and_no_position_is_a_deleted_base(score, locus):
    rng = random.Random(2)
    minor = locus.gtf([*locus.exons[:2], (locus.acceptor + 6, locus.donor + 12), locus.exons[3]], transcript="T2")
    spans = [(at, at + rng.choice([1, 1, 7, 22])) for at in rng.choices(range(7_700, 8_600), k=2_500)]
    records = [locus.snv(start) if end - start == 1 else locus.record(start, end) for start, end in spans]
    found = score(*records, gtf=locus.gtf(extra=' tag "MANE_Select";') + minor)
    listed = [fields for fields in found if float(fields["SCORE"]) >= 0.1]
    assert sum(float(fields["SCORE"]) < 0.2 for fields in listed) > 20
    assert all(fields["sites"][0]["SiteScore"] == fields["SCORE"] for fields in listed)
    gains = 0
    for (start, end), fields in zip(spans, found, strict=True):
        if (
            end - start > 1
            and locus.forward[start - 1] != locus.forward[end - 1]
            and locus.forward[start] != locus.forward[end]
        ):
            places = {int(entry["Position"]) for entry in fields["sites"] if "gain" in entry["Consequence"]}
            assert not places & set(map(locus.position, range(start, end)))
            gains += len(places)
    assert gains > 5
