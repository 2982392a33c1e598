"""BCF, regions and indexes, held to the real bcftools."""

import random

import pytest

from splicevar.cli import main
from tests.helpers import EXAMPLE, SPLICEVAR, chr20, read_bytes, records_of, shell, vcf_text, without_ours

pytestmark = pytest.mark.usefixtures("bcftools")
META = [
    "##contig=<ID=20,length=63025520>",
    "##contig=<ID=21>",
    '##INFO=<ID=END,Number=1,Type=Integer,Description="End, with IDX=7 in quotes">',
    *(f'##INFO=<ID=K{i},Number=.,Type=String,Description="x">' for i in range(130)),
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="x">',
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """in.vcf.gz and in.bcf, indexed, and expected.vcf as bcftools prints it."""
    folder = tmp_path_factory.mktemp("formats")
    lines = [line.removesuffix(".") + "K129=a,b" for line in records_of(read_bytes(EXAMPLE))]
    lines += [
        "20\t398575\tsecond\tG\t*,A\t.\t.\t.",
        "20\t398300\t.\tN\t<DEL>\t.\t.\tEND=398700",
        "20\t398400\t.\tN\t.\t.\t.\t.",
    ]
    many = ",".join(chr20()[398_500] + "C" * i for i in range(20))
    lines += [f"20\t398501\tlong\t{chr20()[398_500:398_600]}\t{many}\t.\t.\t."]
    lines = [*sorted(lines, key=lambda line: int(line.split("\t")[1])), "21\t5\t.\tA\tC\t.\t.\t."]
    (folder / "in.vcf").write_text(vcf_text([f"{line}\tGT\t0/0" for line in lines], META, ["s"]))
    assert main(["annotate", "-q", str(folder / "in.vcf"), "-o", str(folder / "text.vcf")]) == 0
    shell(
        "bgzip -k in.vcf; tabix in.vcf.gz; bcftools view -Ob -o in.bcf in.vcf; bcftools index in.bcf; bcftools "
        "view -H text.vcf > expected",
        folder,
    )
    return folder


@pytest.mark.parametrize("output", "vzbu")
@pytest.mark.parametrize("source", "vzbu")
def test_every_format_in_and_out_through_a_pipe(folder, source, output):
    done = shell(f"bcftools view -O{source} in.vcf | {SPLICEVAR} annotate -q -O{output} | bcftools view -H", folder)
    assert done.stdout == (folder / "expected").read_text()
    assert "SPLICEVAR" not in done.stderr and "EOF" not in done.stderr


def test_bcf_keeps_a_record_whose_second_alt_alone_is_a_hit_and_can_be_annotated_twice(run, folder, tmp_path):
    run("annotate", folder / "in.bcf", "--window", 20, "-o", tmp_path / "out.bcf")
    run("annotate", tmp_path / "out.bcf", "-o", tmp_path / "out.bcf")
    assert "second" in shell("bcftools view -H -i 'SPLICEVAR_SCORE>0.5' out.bcf", tmp_path).stdout
    assert shell("bcftools view -H out.bcf", tmp_path).stdout == (folder / "expected").read_text()
    assert read_bytes(tmp_path / "out.bcf").count(b"<ID=SPLICEVAR_SCORE") == 1


def test_bcf_output_names_what_the_header_lacks(run, tmp_path):
    (tmp_path / "in.vcf").write_text(vcf_text(["20\t5\t.\tN\t.\t.\t.\tDP=1"]))
    assert "lacks INFO DP, contig 20" in run("annotate", tmp_path / "in.vcf", "-o", tmp_path / "out.bcf", status=1).err


def test_a_value_that_bcf_cannot_hold_is_an_error(run, tmp_path):
    (tmp_path / "in.vcf").write_text(vcf_text(["20\t3000000000\t.\tN\t.\t.\t.\t."], META))
    assert "cannot convert" in run("annotate", tmp_path / "in.vcf", "-o", tmp_path / "out.bcf", status=1).err


def test_damaged_bcf_never_crashes(folder, tmp_path):
    data, rng, statuses = read_bytes(folder / "in.bcf"), random.Random(0), set()
    start = data.index(b"#CHROM") + 60
    for _ in range(60):
        damaged = bytearray(data)
        for _ in range(3):
            damaged[rng.randrange(start, len(data))] = rng.randrange(256)
        (tmp_path / "in.bcf").write_bytes(damaged)
        statuses.add(
            main(["annotate", "-q", "--window", "20", str(tmp_path / "in.bcf"), "-o", str(tmp_path / "out.bcf")])
        )
    assert statuses == {0, 1}


@pytest.mark.parametrize("name", ["in.vcf.gz", "in.bcf"])
@pytest.mark.parametrize("regions", ["20:398550-398560,20:398570-398580", "21,20:1-200000", "20:398575", "20:900000-"])
@pytest.mark.parametrize("overlap", ["record", "pos"])
def test_regions_select_what_bcftools_selects(run, folder, name, regions, overlap):
    found = records_of(run("annotate", folder / name, "-r", regions, "--regions-overlap", overlap).out)
    expected = records_of(shell(f"bcftools view -r {regions} --regions-overlap {overlap} {name}", folder).stdout)
    assert [without_ours(record) for record in found] == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.bed", "track name=x\r\nchr20\t398574\t398575\tname\r\n"),
        ("r.txt", "\ufeffchrom\tpos\n20\t398575\n"),
        ("r.tsv", "20 398575 398575"),
        ("r.list", "chr20:398,575-398,575\n"),
    ],
)
def test_region_files(run, folder, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    expected = records_of(run("annotate", folder / "in.vcf.gz", "-r", "20:398575").out)
    assert records_of(run("annotate", folder / "in.vcf.gz", "-R", tmp_path / name).out) == expected != []


def test_bad_regions_are_refused(run, folder, tmp_path):
    (tmp_path / "r.csv").write_text("20,398375,398574")
    assert "line 1" in run("annotate", folder / "in.bcf", "-R", tmp_path / "r.csv", status=1).err
    assert "no contig '2O'" in run("annotate", folder / "in.bcf", "-r", "21,2O", "-q").err
    assert "need an index" in run("annotate", folder / "in.vcf", "-r", "20", status=1).err
    assert "no contig 'chr99'" in run("annotate", folder / "in.bcf", "-r", "chr99", status=1).err
    assert "before the start" in run("annotate", folder / "in.bcf", "-r", "20:9-2", status=1).err


def test_the_index_serves_tabix_and_a_stale_one_is_removed(run, folder, tmp_path):
    run("annotate", "-W=tbi", folder / "in.vcf", "-o", tmp_path / "out.vcf.bgz")
    assert "second" in shell("tabix out.vcf.bgz 20:398575-398575", tmp_path).stdout
    run("annotate", "-W", folder / "in.vcf", "-o", tmp_path / "out.vcf.bgz")
    assert {path.name for path in tmp_path.iterdir()} == {"out.vcf.bgz", "out.vcf.bgz.csi"}
    run("annotate", "-W", folder / "in.bcf", "-o", tmp_path / "out.bcf")
    assert "second" in shell("bcftools view -r 20:398575 out.bcf", tmp_path).stdout


def test_split_vep_picks_the_harmful_entry(run, tmp_path):
    run("saturate", "20:398300-398700", "-o", tmp_path / "out.vcf")
    query = "bcftools +split-vep -a SPLICEVAR -s worst -f '%SPLICEVAR_SCORE %Consequence\\n' out.vcf"
    rows = [line.split() for line in shell(query, tmp_path).stdout.splitlines()]
    harmful = [consequence for score, consequence in rows if float(score) > 0.2]
    assert len(harmful) > 12 and all("_loss" in consequence or "_gain" in consequence for consequence in harmful)
