"""saturate, exons and motifs."""

import numpy as np
import pytest

from tests.helpers import chr20, records_of, vcf_text, without_ours

EXON = (398_375, 398_574)
PASTED = chr20()[EXON[0] - 80 : EXON[0]].lower() + chr20()[slice(*EXON)] + chr20()[EXON[1] : EXON[1] + 70].lower()


def table(text):
    header, *rows = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_saturate_lists_every_snv_once_in_order_with_annotates_values(run, tmp_path):
    lines = records_of(run("saturate", "chr20:398,570-398,600", "20:398560-398580", "20:59999-60001").out)
    places = [60_001, *range(398_560, 398_601)]
    expected = [
        f"20\t{at}\t.\t{chr20()[at - 1]}\t{alt}\t.\t.\t." for at in places for alt in "ACGT" if alt != chr20()[at - 1]
    ]
    assert list(map(without_ours, lines)) == expected
    (tmp_path / "in.vcf").write_text(vcf_text(expected))
    assert records_of(run("annotate", tmp_path / "in.vcf").out) == lines


def test_saturate_takes_a_gene_and_suggests_one_for_a_typing_error(run):
    assert all("SPLICEVAR_SCORE" in line for line in records_of(run("saturate", "defb126").out))
    assert "did you mean RBCK1" in run("saturate", "RBKC1", status=1).err


def test_an_exon_gets_one_class_by_gene_by_bed_and_pasted(run, tmp_path):
    by_gene = next(row for row in table(run("exons", "RBCK1").out) if (int(row["start"]), int(row["end"])) == EXON)
    assert sum(float(value) for name, value in by_gene.items() if name.startswith("p_")) == pytest.approx(1, abs=0.003)
    (tmp_path / "exons.bed").write_text(f"chr20\t{EXON[0]}\t{EXON[1]}\n20\t{EXON[0] + 2}\t{EXON[1]}\tshifted\t0\t+\n")
    by_bed, shifted = table(run("exons", "--bed", tmp_path / "exons.bed").out)
    assert by_bed == by_gene and shifted["class"] == "."
    (tmp_path / "exons.bed").write_text(f"20\t{EXON[0] + 1}\t{EXON[1]}\n")
    assert "1-based" in run("exons", "--bed", tmp_path / "exons.bed", status=1).err
    for text in (PASTED, f">x\n{PASTED[:80]}[{PASTED[80:-70]}]\n{PASTED[-70:]}".upper().replace("T", "U")):
        (pasted,) = table(
            run("exons", "--sequence", text, "--introns", by_gene["intron_before"], by_gene["intron_after"]).out
        )
        assert pasted.items() <= by_gene.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [(PASTED.upper(), "mark the exon"), (PASTED[30:], "70 nt"), (PASTED + "x", "'x'"), (PASTED[::-1], "strand")],
)
def test_a_pasted_exon_that_is_unclear_is_refused(run, text, message):
    assert message in run("exons", "--sequence", text, "--introns", 500, 500, status=1).err


def test_motifs_are_meme_matrices_and_logos(run, tmp_path):
    head, *motifs = run("motifs", "--logos", tmp_path / "logos.png").out.split("\nMOTIF ")
    assert head.startswith("MEME version 4") and 32 < len(motifs) <= 64
    for motif in motifs:
        matrix = np.loadtxt(motif.splitlines()[2:])
        assert matrix.shape == (7, 4) and np.allclose(matrix.sum(1), 1, atol=1e-4)
    assert any("polypyrimidine" in motif or "acceptor-like" in motif for motif in motifs)
    assert (tmp_path / "logos.png").read_bytes().startswith(b"\x89PNG")
