"""Outcomes against a naive translation of the whole new RNA."""

import random
from collections import Counter
from dataclasses import replace

import pytest

STOPS = ("TAA", "TAG", "TGA")
# Offsets of the CDS in the RNA of `Locus`, whose exons end at 145, 239, 438 and 560.
LAYOUTS = {
    "through all exons": (30, 510),
    "in the third exon alone": (250, 430),
    "with its start and its stop split by introns": (143, 440),
    "ending in the second exon": (20, 230),
    "starting in the last exon": (460, 550),
    "without start or stop": (0, 560),
}


def with_open_frame(locus, start, end):
    """The locus with ATG, no stop in frame, and a stop at the end; and the CDS's bases."""
    bases, letters = [base for low, high in locus.exons for base in range(low, high)][start:end], list(locus.forward)
    phase = len(bases) % 3
    for at in range(phase, len(bases), 3):
        if "".join(letters[base] for base in bases[at : at + 3]) in STOPS:
            letters[bases[at]] = "C"
    if start:
        for base, letter in zip(bases[:3] + bases[-3:], "ATGTGA", strict=True):
            letters[base] = letter
    return replace(locus, changes=((0, "".join(letters)),)), bases, phase


def edited(locus, start, end, new):
    """The haplotype as (letter, the reference's base or None)."""
    old = list(zip(locus.forward, range(locus.length), strict=True))
    return (
        old[:start]
        + [(letter, start + i if len(new) == end - start else None) for i, letter in enumerate(new)]
        + old[end:]
    )


def naive(locus, cds, phase, haplotype, entry):
    """Protein and NMD of the RNA that an entry's stretch describes."""
    ends = sorted(locus.span(int(entry["Start"]) - 1, int(entry["End"])))
    stretch, exonic = set(range(*ends)), {base for exon in locus.exons for base in range(*exon)}
    exonic = exonic | stretch if int(entry["LengthChange"]) > 0 else exonic - stretch
    rna, inside, last_junction = [], False, 0
    for letter, base in haplotype:
        was_inside, inside = inside, inside if base is None else base in exonic
        last_junction = len(rna) if inside and not was_inside else last_junction
        rna += [(letter, base)] * inside
    assert len(rna) - sum(high - low for low, high in locus.exons) == int(entry["LengthChange"])
    letters, where = "".join(letter for letter, _ in rna), {base: at for at, (_, base) in enumerate(rna)}
    complete, start, end = not phase, where.get(cds[0]), where.get(cds[-3])
    if start is None or (complete and letters[start : start + 3] != "ATG"):
        return "start_lost", ""
    stop = next((at for at in range(start + phase, len(letters), 3) if letters[at : at + 3] in STOPS), None)
    growth = None if end is None else end + 3 - start - len(cds)
    early = stop is not None and (stop < end if end is not None else stop + 3 - start < len(cds))
    if end is not None and growth % 3:
        protein = "frameshift"
    elif end is not None and early:
        protein = "stop_gained"
    elif end is None or (complete and stop != end):
        protein = "stop_lost"
    else:
        return ("utr", "inframe_insertion", "inframe_deletion")[(growth > 0) - (growth < 0)], ""
    return protein, "yes" if stop is not None and last_junction - (stop + 3) > 50 else "no" if early else ""


def test_protein_and_nmd_are_those_of_a_naive_translation(score, locus, weights):
    rng, seen = random.Random(1), Counter()
    for start, end in LAYOUTS.values():
        own, cds, phase = with_open_frame(locus, start, end)
        edges = [edge for exon in own.exons for edge in exon][1:-1]
        edits = [
            (edge + i, edge + i + 1, new)
            for edge in edges
            for i in range(-6, 6)
            for new in "ACGT"
            if new != own.forward[edge + i]
        ]
        for _ in range(60):
            at = rng.randrange(*rng.choice([(7_700, 8_500), (100, 600), (9_500, 9_800)]))
            edits.append((at, at + 9, rng.choice(["CAGGTAAGT", "TTTTTCAGG"])))
        gtf = own.gtf() + own.cds(cds[0], cds[-1] + 1, phase=phase)
        for edit, fields in zip(
            edits, score(*(own.record(*edit) for edit in edits), gtf=gtf, sequence=own.sequence), strict=True
        ):
            assert ("RNA" in fields) <= (float(fields.get("SCORE", 0)) >= 0.1)
            for entry in fields.get("RNA", []):
                expected = naive(own, cds, phase, edited(own, *edit), entry)
                assert (entry["Protein"], entry["NMD"]) == expected, (start, end, edit, entry)
                seen.update([entry["Outcome"], expected])
    proteins = {("frameshift", nmd) for nmd in ("yes", "no", "")} | {("stop_gained", "yes"), ("stop_gained", "no")}
    proteins |= {(name, "") for name in ("inframe_deletion", "inframe_insertion", "start_lost", "stop_lost", "utr")}
    assert proteins | {"exon_skipping", "exon_truncation", "exon_extension", "intron_retention"} <= seen.keys()


@pytest.fixture
def coding(score, locus):
    """Outcomes in the locus with a CDS through all its exons, and further changes."""

    def outcomes(start, end, new, changes=()):
        own, cds, _ = with_open_frame(locus, *LAYOUTS["through all exons"])
        own = replace(own, changes=own.changes + changes)
        (fields,) = score(
            own.record(start, end, new), gtf=own.gtf() + own.cds(cds[0], cds[-1] + 1), sequence=own.sequence
        )
        return [
            tuple(entry[key] for key in ("Outcome", "Exon", "LengthChange", "Protein", "NMD"))
            for entry in fields["RNA"]
        ]

    return outcomes


def test_deleted_exons_are_the_one_outcome(coding):
    assert coding(7_000, 9_000, "") == [("exon_deletion", "2-3", "-293", "frameshift", "")]
    assert coding(8_075, 8_274, "")[0][:3] == ("exon_deletion", "3", "-199")
    assert coding(100, 10_000, "") == [("exon_deletion", "1-4", "-560", "start_lost", "")]
    assert coding(9_000, 10_000, "") == [("exon_deletion", "4", "-122", "stop_lost", "")]
    # From inside one exon to inside the next, which fuses them.
    assert coding(7_900, 8_105, "")[0][:3] == ("exon_deletion", "2-3", "-93")


def test_a_junction_that_an_indel_moves_comes_first(coding, locus):
    assert coding(locus.donor, locus.donor + 1, "")[0][:4] == ("exon_truncation", "3", "-1", "frameshift")


def test_a_stop_formed_across_the_new_junction_counts(score, locus):
    """Skipping a third exon of 198 nt keeps the frame, and joins the second exon's T to the fourth's AA."""
    locus = replace(locus, exons=(*locus.exons[:2], (8_076, 8_274), locus.exons[3]))
    own, cds, _ = with_open_frame(locus, 31, 511)
    for letters, protein in (("AA", "stop_gained"), ("CA", "inframe_deletion")):
        own = replace(own, changes=(*own.changes, (7_962, "T"), (8_074, "AGCC"), (8_273, "G"), (9_690, letters)))
        (fields,) = score(own.snv(8_274), gtf=own.gtf() + own.cds(cds[0], cds[-1] + 1), sequence=own.sequence)
        assert next(each for each in fields["RNA"] if each["Outcome"] == "exon_skipping")["Protein"] == protein


def test_gene_files_that_tell_the_cds_in_different_ways_agree(score, locus):
    own, cds, _ = with_open_frame(locus, 30, 510)
    rows, records = (
        own.cds(cds[0], cds[-1] + 1),
        [own.snv(base) for base in (own.donor, 9_690 - 1, cds[-1], cds[-1] + 1)],
    )
    gff3 = "".join(
        "\t".join([*line.split("\t")[:8], "Parent=T1;gene_id=GENE_ID;gene_name=GENE\n"]).replace("stop_codon", "CDS")
        for line in (own.gtf() + rows).splitlines()
    )
    first, last = own.span(cds[0], cds[0] + 3)
    codons = f'c\ttest\tstart_codon\t{first + 1}\t{last}\t.\t{own.strand}\t0\ttranscript_id "T1";\n'
    stop_row = rows.splitlines(keepends=True)[-1]
    expected = score(*records, gtf=own.gtf() + rows, sequence=own.sequence)
    assert [each["sites"][0]["HGVSc"][:-3] for each in expected] == ["c.408+1", "c.409-1", "c.480", "c.*1"]
    for genes in (gff3, own.gtf() + own.cds(cds[0], cds[-1] + 1, stop_rows=False), own.gtf() + codons + stop_row):
        assert score(*records, gtf=genes, sequence=own.sequence) == expected
    for genes in (own.gtf(), own.gtf() + stop_row):
        (fields,) = score(records[0], gtf=genes, sequence=own.sequence)
        assert {entry["Protein"] for entry in fields["RNA"]} == {""} == {site["HGVSc"] for site in fields["sites"]}


def test_a_transcript_without_cds_among_coding_ones_is_noncoding(score, locus):
    genes = locus.gtf() + locus.cds(300, 9_700) + locus.gtf(gene="OTHER", transcript="T2")
    (fields,) = score(locus.snv(locus.donor), gtf=genes, options=["--transcripts", "T2"])
    assert {entry["Protein"] for entry in fields["RNA"]} == {"noncoding"} and fields["sites"][0][
        "HGVSc"
    ] == "n.438+1G>A"


def test_a_cryptic_site_takes_over_and_shares_add_up(score, locus):
    own = replace(locus, changes=((locus.donor - 25, "CAGGTAAGT"),))
    (fields,) = score(own.snv(own.donor), sequence=own.sequence)
    first, stretch = fields["RNA"][0], own.span(own.donor - 22, own.donor)
    assert (first["Outcome"], int(first["Start"]) - 1, int(first["End"])) == ("exon_truncation", *stretch)
    assert [int(entry["Rank"]) for entry in fields["RNA"]] == list(range(1, len(fields["RNA"]) + 1))
    assert sum(float(entry["Share"]) for entry in fields["RNA"]) == pytest.approx(1, abs=0.02)


def test_a_cds_that_does_not_fit_the_genome_gives_no_name_and_no_protein(score, locus):
    bridged = (*locus.exons[:1], (7_869, 7_900), (7_903, 7_963), *locus.exons[2:])
    note = ' note "The RefSeq transcript has 1 non-frameshifting indel compared to this genomic sequence";'
    whole = locus.cds(300, 9_700)
    for genes in (locus.gtf() + locus.cds(300, 9_701), locus.gtf(bridged) + whole, locus.gtf(extra=note) + whole):
        (fields,) = score(locus.snv(locus.donor), gtf=genes)
        assert {entry["Protein"] for entry in fields["RNA"]} == {""} == {site["HGVSc"] for site in fields["sites"]}


def test_a_deletion_names_only_the_exons_that_lose_bases(coding, locus):
    second, third, fourth = locus.exons[1:]
    assert coding(second[1] + 1, fourth[0], "")[0][:3] == ("exon_deletion", "3", "-198")
    # The cut exon is spliced at the deleted one's GT, whether or not it could be skipped.
    assert coding(second[1] - 2, third[1], "") == [("exon_deletion", "2-3", "-201", "inframe_deletion", "")]
    assert coding(350, second[1], "")[0][:3] == ("exon_deletion", "1-2", "-113")
    # The first exon loses its donor, and the second goes.
    assert {outcome[:2] for outcome in coding(368, second[1] + 50, "")} == {("exon_deletion", "1-2")}


def test_of_two_copies_of_the_start_codon_the_first_counts(score, locus):
    own, cds, _ = with_open_frame(locus, 145, 511)
    twice = own.record(cds[5], cds[5], own.forward[cds[0] - 20 : cds[5]])
    (fields,) = score(twice, gtf=own.gtf() + own.cds(cds[0], cds[-1] + 1), sequence=own.sequence)
    assert all(entry["Protein"] == "frameshift" for entry in fields["RNA"] if entry["LengthChange"] == "25")
    assert "25" in [entry["LengthChange"] for entry in fields["RNA"]]
