"""Files as PLINK, long-read callers and bcftools' users make them."""

import os
import shutil

import pytest

from tests.helpers import Locus, chr20, parse, records_of, shell, vcf_text

LOCUS = Locus()
HIT = LOCUS.snv(LOCUS.donor)


@pytest.fixture
def annotate(run, tmp_path):
    def annotate(records, *options, meta=(), status=0):
        (tmp_path / "in.vcf").write_text(vcf_text(records, meta))
        return run("annotate", tmp_path / "in.vcf", *LOCUS.write(tmp_path), *options, status=status)

    return annotate


def wrong(base):
    return f"c\t{base + 1}\t.\t{'AC'[LOCUS.forward[base] == 'A']}\tG\t.\t.\t."


@pytest.mark.parametrize("length", [LOCUS.donor + 2, LOCUS.length - 3, LOCUS.length + 1, 2_147_483_645])
def test_a_declared_length_that_proves_nothing_leaves_it_to_the_refs(annotate, length):
    meta = [f"##contig=<ID=c,length={length}>"]
    assert float(parse(annotate([HIT], meta=meta).out)[0]["SCORE"]) > 0.5
    assert "another assembly" in annotate([HIT, *map(wrong, range(8_300, 8_304))], meta=meta, status=1).err


@pytest.mark.parametrize("first", [8_300, 10_400], ids=["in a gene", "between genes"])
def test_a_few_records_whose_refs_are_all_wrong_stop_the_run(annotate, tmp_path, first):
    assert "5 of 5" in annotate(map(wrong, range(first, first + 5)), "-o", tmp_path / "out.vcf", status=1).err
    assert not (tmp_path / "out.vcf").exists()
    assert "differs from the FASTA in 1 of 201" in annotate([*map(LOCUS.snv, range(10_100, 10_300)), wrong(first)]).err


def test_n_in_place_of_the_anchor_of_a_long_read_call(score, locus):
    def but_allele(fields):
        return fields["SCORE"], [site["HGVSc"] for site in fields["sites"]], fields["RNA"][0]["LengthChange"]

    genes = locus.gtf() + locus.cds(300, 9_700)
    _, pos, _, ref, *_ = (deletion := locus.record(locus.donor - 30, locus.donor + 40)).split("\t")
    spellings = [
        (pos, ref, "N", "."),
        (pos, ref, "N", "SVLEN=-70"),
        (int(pos) + 1, ref[1:], "N", "SVLEN=-70"),
        (pos, ref[1:], "N", "SVLEN=-70"),
    ]
    found = score(deletion, *("c\t{}\t.\t{}\t{}\t.\t.\t{}".format(*each) for each in spellings), gtf=genes)
    assert all(but_allele(each) == but_allele(found[0]) for each in found)

    _, pos, _, _, alt, *_ = (insertion := locus.record(8_200, 8_200, "TTCAGGTAAGTATC" * 3)).split("\t")
    spellings = [(alt, "."), ("N" + alt[1:], "."), (alt, "SVLEN=42"), (alt[1:], "SVLEN=42")]
    found = score(insertion, *(f"c\t{pos}\t.\tN\t{new}\t.\t.\t{info}" for new, info in spellings), gtf=genes)
    assert all(but_allele(each) == but_allele(found[0]) for each in found)


@pytest.mark.usefixtures("bcftools")
class TestBesideBcftools:
    @pytest.mark.parametrize("letter", "vzbu")
    def test_the_name_and_the_type_give_the_same_format(self, annotate, tmp_path, letter):
        for name in ("x.vcf", "x.vcf.gz", "x.VCF.bgz", "x.bcf", "x.gz", "x.txt"):
            annotate([HIT], f"-O{letter}", "-o", tmp_path / name, meta=["##contig=<ID=c>"])
            ours, theirs = shell(
                f"htsfile {name}; bcftools view in.vcf -O{letter} -o {name}; htsfile {name}", tmp_path
            ).stdout.splitlines()
            assert ours == theirs or ((letter, name) == ("u", "x.bcf") and "BCF" in ours)

    @pytest.mark.parametrize("name", ["in.vcf.gz", "in.bcf"])
    def test_regions_hold_every_record_whatever_the_index_says(self, run, tmp_path, name):
        def write(positions):
            records = [
                "20\t0\t.\tN\t.[20:5[\t.\t.\t.",
                *(f"20\t{pos}\t.\t{chr20()[pos - 1]}\t.\t.\t.\t." for pos in positions),
            ]
            (tmp_path / "in.vcf").write_text(vcf_text(records, ["##contig=<ID=20>"]))
            shell(f"bcftools view in.vcf -o {name}", tmp_path)

        write(range(100_000, 200_000, 100))
        shell(f"bcftools index {name}", tmp_path)
        os.utime(tmp_path / f"{name}.csi", (0, 0))
        done = run("annotate", tmp_path / name, "-r", "20", "-q")
        assert len(records_of(done.out)) == 1001 and not done.err
        write(range(100_000, 900_000, 100))
        for when in (0, 2**31 - 1):
            os.utime(tmp_path / f"{name}.csi", (when, when))
            done = run("annotate", tmp_path / name, "-r", "20", "--regions-overlap", "0")
            assert len(records_of(done.out)) == 8001 and "does not fit its file" in done.err

    @pytest.mark.parametrize("overlap", ["0", "1", "2", "variant"])
    def test_each_kind_of_overlap(self, run, tmp_path, overlap):
        records = [
            LOCUS.record(*edit)
            for edit in ((1_000, 1_001, "N"), (1_010, 1_020), (1_030, 1_030, "TT"), (1_040, 1_041, "N", 2, 2))
        ]
        (tmp_path / "in.vcf").write_text(vcf_text(records, ["##contig=<ID=c>"]))
        shell("bcftools view in.vcf -o in.vcf.gz; bcftools index in.vcf.gz", tmp_path)
        for regions in (
            "c:1001",
            "c:1010",
            "c:1011",
            "c:1010,c:1020",
            "c:1021",
            "c:1030",
            "c:1031",
            "c:1030-1031",
            "c:1039",
            "c:1041",
            "c:1043",
        ):
            options = ["-r", regions, "--regions-overlap", overlap]
            theirs = shell(f"bcftools view in.vcf.gz {' '.join(options)}", tmp_path).stdout
            ours = run("annotate", tmp_path / "in.vcf.gz", *LOCUS.write(tmp_path), "--window", 20, *options).out
            assert [line[:8] for line in records_of(ours)] == [line[:8] for line in records_of(theirs)], regions


def test_output_through_a_link_removes_its_targets_index(annotate, tmp_path):
    annotate([HIT], "-o", tmp_path / "real.vcf.gz", "-W=tbi")
    (tmp_path / "link.vcf.gz").symlink_to("real.vcf.gz")
    annotate([HIT, HIT], "-o", tmp_path / "link.vcf.gz")
    assert (tmp_path / "link.vcf.gz").is_symlink() and not list(tmp_path.glob("*.tbi"))


def test_advice_that_works(annotate, run, tmp_path):
    far = [HIT, "big\t600000000\t.\tA\tC\t.\t.\t."]
    assert "write a .csi" in annotate(far, "-o", tmp_path / "out.vcf.gz", "-W=tbi", status=1).err
    annotate(far, "-o", tmp_path / "out.vcf.gz", "-W")
    (tmp_path / "old.bcf").write_bytes(b"BCF\x02\x01" + bytes(20))
    assert "gatk" in run("annotate", tmp_path / "old.bcf", status=1).err


def test_latin_1_file_names_work(run, tmp_path):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    files = [
        shutil.move(each, f"{each}{folder.name}") if each.__class__ is not str else each for each in LOCUS.write(folder)
    ]
    (folder / "in.vcf").write_text(vcf_text([HIT], ["##contig=<ID=c>"]))
    for name in ("out.vcf.gz", "out.bcf"):
        run("annotate", folder / "in.vcf", *files, "-o", folder / name, "-W", "--summary", folder / "summary.json")
        assert len(records_of(run("annotate", folder / name, *files, "-r", "c").out)) == 1
    run("explain", folder / name, *files, "-o", folder / "report.html")
    assert "caf%E9" in run("annotate", folder / "missing.vcf", status=1).err


def test_users_text_stays_text_in_tables_and_terminals(run, tmp_path):
    files = LOCUS.write(tmp_path, LOCUS.gtf(gene="=1+1\x1b[2J"))
    assert "\t'=1+1%1B[2J\t" in run("exons", *files).out
    (tmp_path / "in.vcf").write_text(vcf_text([HIT, "\x1b[2J\t5\t.\tA\tC\t.\t.\t."]))
    shown = run("explain", HIT, *files).out, run("annotate", tmp_path / "in.vcf", *files).err
    shown += (run("explain", "\x1b[2J", *files, status=1).err,)
    assert "%07.txt" in run("annotate", "--transcripts", "\x07.txt", status=2).err
    assert [text for text in shown if "%1B[2J" not in text or "\x1b" in text] == []
