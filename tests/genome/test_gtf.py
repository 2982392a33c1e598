import contextlib
import gzip
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicevar.core.errors import GenomeError
from splicevar.genome.building import build_annotation
from splicevar.genome.gtf import read_exons
from tests.helpers import Filled, Locus, chr20, reverse_complement, vcf_text

# Per publisher: the attributes of the gene's row, the transcript's and the exons', and the names that they should give.
DIALECTS = {
    "gencode": (
        'gene_id "G.1"; gene_name "ABC";',
        'gene_id "G.1"; transcript_id "T.2"; gene_name "ABC"; tag "basic"; tag "MANE_Select";',
        'gene_id "G.1"; transcript_id "T.2"; gene_type "protein_coding"; gene_name "ABC"; exon_number 1;',
        ("ABC", "G.1", "T.2", 2),
    ),
    "refseq gtf": (
        'gene_id "ABC"; transcript_id "";',
        'gene_id "ABC"; transcript_id "NM_1.2"; tag "RefSeq Select";',
        'gene_id "ABC"; transcript_id "NM_1.2"; gene "ABC";',
        ("ABC", "ABC", "NM_1.2", 1),
    ),
    "ucsc": (None, None, 'gene_id "NM_1"; transcript_id "NM_1"; ', ("NM_1", "NM_1", "NM_1", 0)),
    "stringtie": (
        None,
        'gene_id "S.1"; transcript_id "S.1.1";',
        'gene_id "S.1"; transcript_id "S.1.1"; ref_gene_id "x"; ref_gene_name "ABC";',
        ("ABC", "S.1", "S.1.1", 0),
    ),
    "ensembl gff3": (
        "ID=gene:G;Name=ABC;biotype=protein_coding;gene_id=G",
        "ID=transcript:T;Parent=gene:G;Name=ABC-201;tag=basic,Ensembl_canonical;transcript_id=T",
        "Parent=transcript:T;Name=E1",
        ("ABC", "G", "T", 1),
    ),
    "mane gff3": (
        "ID=gene-A;Name=A%3BB",
        "ID=rna-NM_1;Parent=gene-A;tag=MANE Select;transcript_id=NM_1",
        "ID=exon-1;Parent=rna-NM_1",
        ("A;B", "gene-A", "NM_1", 2),
    ),
}


def gene_file(gene, transcript, exon):
    rows = [("gene", 101, 900, gene), ("mRNA" if "ID=" in (gene or "") else "transcript", 101, 900, transcript)]
    rows += [("exon", 101, 200, exon), ("CDS", 150, 200, exon), ("exon", 801, 900, exon)]
    return [f"chr1\tx\t{feature}\t{start}\t{end}\t.\t-\t.\t{text}" for feature, start, end, text in rows if text]


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("form", ["plain", "gzip", "windows", "reversed"])
def test_publishers_files_are_read(tmp_path, dialect, form):
    *attributes, expected = DIALECTS[dialect]
    lines = ["#!comment", *gene_file(*attributes)[:: -1 if form == "reversed" else 1], ""]
    data = ("\r\n".join(lines).encode("utf-8-sig")) if form == "windows" else "\n".join(lines).encode()
    (tmp_path / "genes").write_bytes(gzip.compress(data) if form == "gzip" else data)
    exons = (
        read_exons(tmp_path / "genes")
        .explode("start", "end")
        .sort("start")
        .select("start", "end", "strand", "gene", "gene_id", "transcript", "rank")
    )
    assert exons.rows() == [(100, 200, -1, *expected), (800, 900, -1, *expected)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c x exon 1 9 . + . gene_id", "line 5: expected 9"),
        ('c\tx\texon\t9\t1\t.\t+\t.\ttranscript_id "T";', "line 5: bad start"),
        ("c\tx\texon\t1\t9\t.\t+\t.\tnote", "line 5: the exon has no"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "genes").write_text(Locus().gtf() + row)
    with pytest.raises(GenomeError, match=message):
        read_exons(tmp_path / "genes")


@given(
    st.sampled_from(list(DIALECTS)),
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 9),
            st.binary(max_size=3) | st.sampled_from([b"\t", b'"', b"\n", b";", b"9" * 30]),
        ),
        max_size=3,
    ),
)
def test_damage_never_gives_a_traceback(tmp_path, dialect, damage):
    data = "\n".join(gene_file(*DIALECTS[dialect][:3])).encode()
    for share, removed, added in damage:
        data = data[: (at := int(share * len(data)))] + added + data[at + removed :]
    (tmp_path / "genes").write_bytes(data)
    with contextlib.suppress(GenomeError):
        assert len(build_annotation(read_exons(tmp_path / "genes"), Filled({"1": 1000})).sites) in (0, 2)


def test_a_shared_site_names_the_mane_transcript_else_the_commonest_exon(score, locus):
    skipping = [locus.exons[0], *locus.exons[2:]]
    rare, common = locus.gtf(skipping, transcript="A"), locus.gtf(transcript="B") + locus.gtf(transcript="C")

    def named(gtf, *options):
        lines = gtf.splitlines(keepends=True)
        random.Random(0).shuffle(lines)
        return score(locus.snv(locus.donor), gtf="".join(lines), options=options)[0]["sites"][0]["Transcript"]

    mane = locus.gtf(skipping, transcript="M", extra=' tag "MANE_Select";')
    assert (named(rare + common), named(rare + common + mane)) == ("B", "M")
    assert named(rare + common + mane, "--transcripts", "a,C") == "A"
    assert (
        score(locus.snv(locus.exons[1][1]), gtf=common + mane, options=["--transcripts", "mane"])[0].get("DONOR")
        is None
    )


def test_transcripts_come_from_a_file_and_typing_errors_are_refused(run, tmp_path):
    (tmp_path / "panel.txt").write_bytes("\ufeff# my panel\r\nrbck1\r\n\r\nTRIB3\r\n".encode())
    genes = {line.split("\t")[4] for line in run("exons", "--transcripts", tmp_path / "panel.txt").out.splitlines()[1:]}
    assert genes == {"RBCK1", "TRIB3"}
    assert "RBCK7" in run("exons", "--transcripts", "TRIB3,RBCK7", status=1).err


def test_names_with_separators_stay_one_value(run, tmp_path):
    locus = Locus()
    (tmp_path / "in.vcf").write_text(vcf_text([locus.snv(locus.donor)]))
    out = run("annotate", tmp_path / "in.vcf", *locus.write(tmp_path, locus.gtf(gene="a;b,c=d|e f%"))).out
    assert "|a%3Bb%2Cc%3Dd%7Ce%20f%25|" in out


def test_a_frameshift_gap_is_not_an_intron(tmp_path):
    (tmp_path / "genes").write_text(Locus().gtf([(10, 50), (52, 100), (300, 400)]))
    genome = Filled({"c": 1000})
    assert (
        build_annotation(read_exons(tmp_path / "genes"), genome).sites.junction - genome.contigs.start[0]
    ).tolist() == [
        100,
        300,
    ]


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("gff3", [False, True])
def test_a_transcript_keeps_its_exons_its_cds_with_the_stop_codon_and_its_mark(tmp_path, strand, gff3):
    """The CDS lacks its start, and the stop codon has an exon of its own."""
    locus, exons = Locus(strand), [(100, 200), (300, 400), (500, 600)]
    rows = [("mRNA" if gff3 else "transcript", 100, 600, "."), *(("exon", *exon, ".") for exon in exons)]
    rows += [("CDS", 100, 200, 2), ("CDS", 300, 400, 1), ("CDS" if gff3 else "stop_codon", 500, 503, 0)]
    texts = (
        ["ID=T;tag=MANE_Plus_Clinical", "Parent=T"] if gff3 else ['transcript_id "T"; tag "MANE_Plus_Clinical";'] * 2
    )
    lines = [
        f"c\tx\t{feature}\t{locus.span(*span)[0] + 1}\t{locus.span(*span)[1]}\t.\t{strand}\t{phase}\t{texts[i > 0]}"
        for i, (feature, *span, phase) in enumerate(rows)
    ]
    (tmp_path / "genes").write_text("\n".join(lines[::-1]))
    genome = Filled({"c": locus.length})
    annotation, origin = build_annotation(read_exons(tmp_path / "genes"), genome), genome.contigs.start[0]
    found = annotation.transcripts
    edges = annotation.chains.edge(found, np.arange(2 * found.exon_count[0])) - origin
    assert edges.tolist() == sorted(edge for exon in exons for edge in locus.span(*exon))
    assert (found.cds_start[0] - origin, found.cds_end[0] - origin) == locus.span(100, 503)
    assert (found.phase.tolist(), found.rank.tolist()) == ([2], [1])


def test_the_test_genes_code_for_proteins(scorer):
    annotation = scorer.reference.annotation
    coding = np.flatnonzero(annotation.transcripts.cds_end > 0)
    assert len(coding) > 30
    for row in coding:
        own = annotation.transcripts[row : row + 1]
        edges = annotation.chains.edge(own, np.arange(2 * own.exon_count[0])).clip(own.cds_start, own.cds_end)
        letters = "".join(
            chr20()[start:end] for start, end in (edges - scorer.reference.genome.contigs.start[0]).reshape(-1, 2)
        )
        letters = letters if annotation.genes.strand[own.gene] > 0 else reverse_complement(letters)
        stops = [i for i in range(0, len(letters), 3) if letters[i : i + 3] in ("TAA", "TAG", "TGA")]
        assert letters.startswith("ATG") and stops == [len(letters) - 3]
