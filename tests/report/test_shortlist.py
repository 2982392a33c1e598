import csv
import re

import pytest

from tests.helpers import EXAMPLE, Locus, parse, shell, vcf_text

META = [
    "##contig=<ID=c>",
    '##INFO=<ID=AF,Number=A,Type=Float,Description="">',
    '##INFO=<ID=NOTE,Number=1,Type=String,Description="">',
    '##INFO=<ID=END,Number=1,Type=Integer,Description="">',
    '##FILTER=<ID=low,Description="">',
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="">',
]
LOCUS = Locus()
RECORDS = [
    f"c\t3000\tsv\t{LOCUS.forward[2_999]}\t<DUP>\t.\t.\tEND=9000\tGT\t0/1\t0/0",
    f"{LOCUS.snv(4_000)}\tGT\t1/1\t1/1",
    f"{LOCUS.snv(LOCUS.acceptor - 1)}\tGT\t0/0\t./.",
    f"c\t{LOCUS.donor + 1}\t=1+1\tG\tA,C,T\t.\tlow\tAF=0.5,0.25,0;NOTE=@x\tGT\t1/2\t0|2",
    f"{LOCUS.snv(10_400)}\tGT\t1/1\t1/1",
]


@pytest.mark.parametrize("name", ["in.vcf", "in.bcf"])
def test_a_shortlist_has_what_is_carried_and_what_was_not_assessed(run, bcftools, tmp_path, name):
    (tmp_path / "in.vcf").write_text(vcf_text(RECORDS, META, ["mum", "dad"]))
    shell("bcftools view in.vcf -o in.bcf", tmp_path)
    files = LOCUS.write(tmp_path, LOCUS.gtf(gene="SEPT9") + LOCUS.cds(300, 9_700))
    run("explain", tmp_path / name, *files, "--info", "AF,NOTE", "-o", tmp_path / "hits.tsv")
    *hits, other = csv.DictReader((tmp_path / "hits.tsv").read_text().splitlines(), delimiter="\t")
    assert {(row["hgvs_c"], row["carriers"], row["AF"]) for row in hits} == {
        ("c.362+1G>A", "mum 1/2", "0.5"),
        ("c.362+1G>C", "mum 1/2; dad 0|2", "0.25"),
    }
    assert float(hits[0]["score"]) >= float(hits[1]["score"]) and "destroys the donor" in hits[0]["sentence"]
    same = {"gene": "'SEPT9", "id": "'=1+1", "NOTE": "'@x", "filter": "low", "exon": "intron 3 of 3", "band": "likely"}
    assert same.items() <= hits[0].items() and int(hits[0]["length_change"]) and hits[0]["protein"]
    assert (other["id"], other["not_assessed"], other["carriers"], other["score"]) == ("sv", "symbolic", "mum 0/1", "")
    assert "declares no INFO field AC" in run("explain", tmp_path / name, *files, "--info", "AC", status=1).err


def test_an_allele_without_any_call_is_listed_and_those_left_out_are_counted(run, tmp_path):
    records = [f"{LOCUS.snv(LOCUS.donor)}\tGT\t{calls}" for calls in ("./.\t.", "0/0\t./.")]
    (tmp_path / "in.vcf").write_text(vcf_text(records, META, ["mum", "dad"]))
    done = run("explain", tmp_path / "in.vcf", *LOCUS.write(tmp_path))
    assert done.out.count("\n") == 2 and "\tno call\t" in done.out and re.search(r"no sample carries them +1", done.err)


def test_a_report_accounts_for_every_allele(run, tmp_path):
    (tmp_path / "in.vcf").write_text(vcf_text(RECORDS, META, ["mum", "dad"]))
    run("explain", tmp_path / "in.vcf", *LOCUS.write(tmp_path), "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r"<li>(\d+) (\w+ \w+)", page) == [
        *(("2", "score 0"), ("1", "were not"), ("2", "would be"), ("1", "score less"), ("1", "lie outside"))
    ]
    assert "its sequence is not given" in page


def test_a_report_and_a_shortlist_list_what_annotate_scores(run, tmp_path):
    run("explain", EXAMPLE, "-o", tmp_path / "report.html", "--pictures", 2)
    passing = sum(
        len({site["Gene"] for site in fields["sites"] if float(site["Score"]) >= 0.5})
        for fields in parse(run("annotate", EXAMPLE).out)
    )
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<tbody data-gene"), page.count("<img")) == (passing, 2)
    assert run("explain", EXAMPLE).out.count("\tlikely\t") == passing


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
    assert "&lt;b&gt;" in page and "<b>" not in page and "<img" in page and "deletes exons 2 to 3" in page


def test_a_field_that_the_file_may_never_have_had_is_warned_of(run, tmp_path):
    (tmp_path / "in.vcf").write_text(
        "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n20\t419751\t.\tC\tT\t.\t.\t.\n"
    )
    assert "a blank under AF" in run("explain", tmp_path / "in.vcf", "--info", "AF", "-o", tmp_path / "hits.tsv").err
