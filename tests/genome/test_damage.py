"""A file that is cut or damaged gives an error, and never other scores."""

import json
import os
import random
import shutil

import pysam
import pytest

from splicevar.cli import main
from splicevar.core.compression import BGZF_END
from tests.helpers import FROZEN_WITHOUT_CONTEXT, SPLICEVAR, Locus, records_of, shell, vcf_text

LOCUS = Locus()
pytestmark = pytest.mark.usefixtures("empty_home")


@pytest.fixture
def vcf(tmp_path):
    (tmp_path / "in.vcf").write_text(vcf_text(LOCUS.snv(base) for base in range(100, 10_400, 25)))
    return tmp_path / "in.vcf"


@pytest.mark.parametrize("which", [1, 3])
def test_bgzip_cut_between_blocks_is_refused(run, tmp_path, vcf, which):
    files = LOCUS.write(tmp_path)
    pysam.tabix_compress(str(files[which]), str(cut := tmp_path / "cut.gz"))
    cut.write_bytes(cut.read_bytes().removesuffix(BGZF_END))
    files[which] = cut
    assert "its end is missing" in run("index", "-q", *files, status=1).err
    assert "its end is missing" in run("annotate", vcf, *files, status=1).err


@pytest.mark.parametrize("kept", [0, 3, 9, "a line"])
def test_a_cut_fai_is_not_used(run, tmp_path, vcf, kept):
    files = LOCUS.write(tmp_path)
    files[1].write_text(f">b\nACGT\n>c\n{LOCUS.sequence}\n")
    expected = records_of(run("annotate", vcf, *files).out)
    pysam.faidx(str(files[1]))
    text = (fai := tmp_path / "locus.fa.fai").read_text()
    fai.write_text(text.splitlines(keepends=True)[0] if kept == "a line" else text[: -kept - 1])
    assert records_of(run("annotate", vcf, *files).out) == expected


def test_no_damage_to_a_prepared_reference_changes_a_score(run, capfd, tmp_path, vcf):
    run("index", "-q", *LOCUS.write(tmp_path), "--name", "one")
    expected, rng = records_of(run("annotate", vcf).out), random.Random(0)
    for path in sorted((tmp_path / "home/references/one").iterdir()):
        whole, refused = path.read_bytes(), 0
        for trial in range(8):
            data, at = bytearray(whole), rng.randrange(len(whole))
            data[at : at + (600 if trial % 2 else 1)] = (
                bytes(len(data[at : at + 600])) if trial % 2 else [data[at] ^ 1 << rng.randrange(8)]
            )
            path.write_bytes(data)
            status = main(["annotate", "-q", str(vcf), *["--transcripts", "T1"] * (path.suffix == ".parquet")])
            out, err = capfd.readouterr()
            assert "run 'splicevar index' again" in err if status else records_of(out) == expected, (path.name, at)
            refused += status
        assert refused, path.name
        path.write_bytes(whole)


def test_indexing_again_through_a_link_works_and_a_failure_keeps_the_old(run, tmp_path, vcf):
    files, link = LOCUS.write(tmp_path), tmp_path / "home/references/one"
    run("index", "-q", *files, "--name", "one")
    link.symlink_to(shutil.move(link, tmp_path / "elsewhere"))
    run("index", "-q", *LOCUS.write(tmp_path, LOCUS.gtf(gene="NEW")), "--name", "one")
    (tmp_path / "bad.fa").write_text(">c\nACGT\n")
    run("index", "-q", "-f", tmp_path / "bad.fa", *files[2:], "--name", "one", status=1)
    assert link.is_symlink() and "|NEW|" in run("annotate", vcf).out


def test_pipes_are_read_or_refused_for_the_true_reason(run, tmp_path, vcf):
    expected = records_of(run("annotate", vcf, *LOCUS.write(tmp_path)).out)
    indexed = (
        f"{SPLICEVAR} index -q -f <(gzip < locus.fa) -g <(cat locus.gtf) --name one && {SPLICEVAR} annotate in.vcf"
    )
    for command in (
        indexed,
        f"{SPLICEVAR} annotate in.vcf -f locus.fa -g <(gzip < locus.gtf) --transcripts <(echo T1)",
    ):
        assert records_of(shell(command, tmp_path).stdout) == expected
    os.mkfifo(tmp_path / "pipe")
    assert "is a pipe" in run("annotate", vcf, "-f", tmp_path / "pipe", "-g", tmp_path / "locus.gtf", status=1).err


def test_the_summary_holds_every_allele_and_every_warning(run, tmp_path):
    (weights := tmp_path / "weights").mkdir()
    shutil.copy(FROZEN_WITHOUT_CONTEXT / "sites-199.safetensors", weights)
    records = [LOCUS.snv(LOCUS.donor).replace("\tA\t", "\tA,*,<DUP>,G\t"), LOCUS.snv(10_400), "d\t5\t.\tA\tC\t.\t.\t."]
    (tmp_path / "in.vcf").write_text(vcf_text(records))
    err = run(
        "annotate", tmp_path / "in.vcf", *LOCUS.write(tmp_path), "--weights", weights, "--summary", tmp_path / "s.json"
    ).err
    found = json.loads((tmp_path / "s.json").read_text())
    assert [found[key] for key in ("alleles", "scored", "outside_genes", "no_change")] == [6, 1, 1, 2]
    assert (
        found["skipped"] == {"symbolic": 1, "unknown_contig": 1} and len(found["warnings"]) == err.count("warning") == 2
    )
