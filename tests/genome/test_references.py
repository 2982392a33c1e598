import functools
import gzip
import hashlib
import http.server
import json
import os
import shutil
import threading

import numpy as np
import pysam
import pytest

from splicevar.core.files import cache_folder
from splicevar.genome.contigs import Contigs
from splicevar.genome.store.download import RELEASES
from splicevar.models.folder import shipped_folder
from splicevar.models.weights import Weights
from tests.helpers import EXAMPLE, FASTA, GTF, SPLICEVAR, Locus, parse, read_bytes, records_of, shell, vcf_text

LOCUS = Locus()
HIT = LOCUS.snv(LOCUS.donor)


@pytest.fixture
def vcf(tmp_path):
    (tmp_path / "in.vcf").write_text(vcf_text([HIT], [f"##contig=<ID=c,length={LOCUS.length}>"]))
    return tmp_path / "in.vcf"


@pytest.mark.parametrize(
    "names", [("1", "chr1", "NC_000001.11"), ("MT", "chrM", "NC_012920.1"), ("KI270706.1", "chr1_KI270706v1_random")]
)
def test_contigs_match_across_naming_schemes(names):
    for name in names:
        assert {Contigs({"chr11": 5, name: 5}).find(other) for other in names} == {1}


def test_the_output_keeps_the_vcfs_names(run, tmp_path):
    options = LOCUS.write(tmp_path, LOCUS.gtf().replace("c\ttest", "chr1\ttest"))
    options[1].write_text(f">NC_000001.11\n{LOCUS.sequence}\n")
    (tmp_path / "in.vcf").write_text(vcf_text(["1" + HIT[1:]]))
    out = run("annotate", tmp_path / "in.vcf", *options).out
    assert records_of(out)[0].startswith("1\t") and float(parse(out)[0]["SCORE"]) > 0.5


def test_a_prepared_reference_gives_what_its_files_give(run):
    assert records_of(run("annotate", EXAMPLE).out) == records_of(run("annotate", EXAMPLE, "-f", FASTA, "-g", GTF).out)


def test_what_index_stored_for_the_shipped_weights_is_not_used_for_others(run, home, tmp_path):
    assert len(list(home.glob("references/test/*-*.bin"))) == 3
    folder = shutil.copytree(shipped_folder(), tmp_path / "weights")
    for name, array in (
        ("sites-199.safetensors", "donor/conv4/1"),
        ("exons.safetensors", "dense/1"),
        ("context.safetensors", "nodes/1"),
    ):
        weights = Weights.load(folder / name)
        weights.arrays[array] += 0.2
        weights.save(folder / name)
    prepared, direct = (
        run("annotate", EXAMPLE, "--weights", folder, *files) for files in ([], ["-f", FASTA, "-g", GTF])
    )
    assert records_of(prepared.out) == records_of(direct.out) != records_of(run("annotate", EXAMPLE).out)


def test_cached_genes_follow_their_files_content(run, tmp_path, vcf, monkeypatch):
    monkeypatch.setattr("splicevar.genome.store.annotation_file.SMALLEST_CACHED", 0)
    for gene in ("ONE", "TWO", "ONE"):
        assert f"|{gene}|" in run("annotate", vcf, *LOCUS.write(tmp_path, LOCUS.gtf(gene=gene))).out
    assert len(list(cache_folder().glob("*.genes"))) >= 2


def test_the_wrong_assembly_stops_the_run(run, tmp_path):
    text = read_bytes(EXAMPLE).decode()
    (tmp_path / "lengths.vcf").write_text(text.replace("length=63025520", "length=64444167"))
    assert "different assemblies" in run("annotate", tmp_path / "lengths.vcf", status=1).err
    shifted = [line.split("\t") for line in records_of(text)]
    (tmp_path / "refs.vcf").write_text(vcf_text("\t".join([c[0], str(int(c[1]) + 7), *c[2:]]) for c in shifted[:20]))
    assert "another assembly" in run("annotate", tmp_path / "refs.vcf", "-o", tmp_path / "out.vcf", status=1).err
    assert not (tmp_path / "out.vcf").exists()


def test_genes_that_do_not_fit_the_fasta_stop_the_run(run, tmp_path, vcf):
    shifted = LOCUS.gtf([(start + 1, end + 1) for start, end in LOCUS.exons])
    assert "GT or AG" in run("annotate", vcf, *LOCUS.write(tmp_path, shifted), status=1).err
    assert (
        "(c) and the genes (scaffold9)"
        in run("annotate", vcf, *LOCUS.write(tmp_path, LOCUS.gtf().replace("c\ttest", "scaffold9\tx")), status=1).err
    )


def test_a_vcf_with_no_contig_in_common_stops_unless_it_is_mitochondrial(run, tmp_path, vcf):
    assert "the VCF (c) and the FASTA (20)" in run("annotate", vcf, status=1).err
    vcf.write_text(
        vcf_text(["chrM\t73\t.\tA\tG\t.\t.\t.", "chrM\t99\t.\tA\tG\t.\t.\t."], ["##contig=<ID=chrM,length=16569>"])
    )
    done = run("annotate", vcf)
    assert [fields["SKIP"] for fields in parse(done.out)] == ["unknown_contig"] * 2
    assert done.err.count("warning") == 1 and "there: 2" in done.err and "nothing was scored" in done.err


@pytest.mark.parametrize("bgzipped", [False, True])
def test_jobs_share_a_fasta_without_an_index_and_write_nothing_beside_it(tmp_path, vcf, bgzipped):
    (folder := tmp_path / "reference").mkdir()
    _, fasta, _, gtf = LOCUS.write(folder)
    if bgzipped:
        pysam.tabix_compress(str(fasta), fasta := f"{fasta}.gz")
    before = set(folder.iterdir())
    folder.chmod(0o555)
    shell(f"seq 5 | xargs -P5 -I@ {SPLICEVAR} annotate -q {vcf} -f {fasta} -g {gtf} -o {tmp_path}/out@.vcf")
    folder.chmod(0o755)
    assert set(folder.iterdir()) == before
    assert [float(parse(path.read_text())[0]["SCORE"]) > 0.5 for path in tmp_path.glob("out*.vcf")] == [True] * 5


def test_an_index_of_an_earlier_fasta_is_not_trusted(run, tmp_path, vcf):
    options = LOCUS.write(tmp_path)
    expected = run("annotate", vcf, *options).out
    pysam.faidx(str(options[1]))
    os.utime(f"{options[1]}.fai", (1, 1))
    options[1].write_text(f">c with a longer title\n{LOCUS.sequence}\n")
    assert run("annotate", vcf, *options).out == expected


@pytest.mark.usefixtures("empty_home")
class TestRegistry:
    def test_plain_gzip_needs_index_and_the_message_says_so(self, run, tmp_path, vcf):
        _, fasta, _, gtf = LOCUS.write(tmp_path)
        (packed := tmp_path / "genome.fa.gz").write_bytes(gzip.compress(fasta.read_bytes().replace(b"\n", b"\r\n")))
        assert f"splicevar index -f {packed}" in run("annotate", vcf, "-f", packed, "-g", gtf, status=1).err
        assert "splicevar index" in run("annotate", vcf, status=1).err
        run("index", "-f", packed, "-g", gtf)
        assert parse(run("annotate", vcf).out) == parse(run("annotate", vcf, "-f", fasta, "-g", gtf).out)

    def test_the_reference_is_picked_by_contig_lengths(self, run, tmp_path, vcf):
        run("index", *LOCUS.write(tmp_path), "--name", "one")
        (other := tmp_path / "other").mkdir()
        run("index", *LOCUS.write(other, LOCUS.gtf(gene="OTHER"), LOCUS.sequence + "A"), "--name", "two")
        assert "|GENE|" in run("annotate", vcf).out
        vcf.write_text(vcf_text([HIT]))
        assert "--reference" in run("annotate", vcf, status=1).err
        assert "|OTHER|" in run("annotate", vcf, "--reference", "two").out
        run("index", "--remove", "one")
        listing = run("index", "--list").out.split("state")[1]
        assert "two" in listing and "one" not in listing
        assert "cannot name" in run("index", "--remove", "..", status=1).err

    def test_a_changed_source_is_refused_but_a_touched_or_removed_one_is_not(self, run, tmp_path, vcf):
        options = LOCUS.write(tmp_path)
        run("index", *options)
        os.utime(options[1], (1, 1))
        run("annotate", vcf)
        options[3].write_text(LOCUS.gtf(gene="NEW"))
        assert "has changed" in run("annotate", vcf, status=1).err
        run("index", *options)
        options[1].unlink()
        assert "|NEW|" in run("annotate", vcf).out

    def test_a_failed_index_leaves_the_old_reference_and_a_newer_format_is_refused(self, run, tmp_path, vcf):
        run("index", *LOCUS.write(tmp_path), "--name", "kept")
        run("index", "-f", tmp_path / "locus.gtf", "-g", tmp_path / "locus.gtf", "--name", "kept", status=1)
        (folder,) = (tmp_path / "home" / "references").iterdir()
        run("annotate", vcf, "--reference", shutil.copytree(folder, tmp_path / "moved"))
        manifest = json.loads((folder / "manifest.json").read_text())
        (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
        assert "newer" in run("annotate", vcf, status=1).err

    @pytest.mark.parametrize("assembly", RELEASES)
    def test_a_download_is_checked_against_the_publishers_sums(self, run, tmp_path, vcf, assembly):
        release = RELEASES[assembly]
        (folder := tmp_path / "site" / release.folder).mkdir(parents=True)
        files = {
            release.fasta: gzip.compress(f">c\n{LOCUS.sequence}\n".encode()),
            release.gtf: gzip.compress(LOCUS.gtf().encode()),
        }
        (folder / "MD5SUMS").write_text(
            "".join(f"{hashlib.md5(data).hexdigest()}  {name}\n" for name, data in files.items())
        )

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                pass

        with http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "site")
        ) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            command = ("index", assembly, "-q", "--mirror", f"http://127.0.0.1:{server.server_port}")
            for name, data in files.items():
                (folder / name).write_bytes(data[:-1])
            assert "MD5" in run(*command, status=1).err
            for name, data in files.items():
                (folder / name).write_bytes(data)
            run(*command)
            server.shutdown()
        assert float(parse(run("annotate", vcf, "--reference", assembly).out)[0]["SCORE"]) > 0.5


def test_a_prepared_reference_and_its_files_agree_on_every_kind_of_allele(run, locus, tmp_path, empty_home):
    """A prepared reference is read in whole blocks, so this fails wherever an excerpt is taken to be exact."""
    rng, records = np.random.default_rng(0), []
    for _ in range(60):
        start, end = locus.exons[rng.integers(1, 3)]
        at, size = rng.choice([start, end]) + rng.integers(-40, 40), rng.choice([1, 5, 60, 300, 1_500])
        low, high = start - rng.integers(3, 200), end + rng.integers(3, 200)
        records += [
            locus.record(low, low, locus.forward[low:high]),
            locus.record(at, at, locus.forward[at : at + size]),
            locus.record(at, at + size),
            locus.record(at, at + size, "".join(rng.choice(list("ACGT"), 7))),
        ]
    (tmp_path / "in.vcf").write_text(vcf_text(records))
    files = locus.write(tmp_path, locus.gtf() + locus.cds(300, 9_700))
    run("index", *files, "--name", "locus")
    prepared, direct = (run("annotate", tmp_path / "in.vcf", *how).out for how in (["--reference", "locus"], files))
    assert records_of(prepared) == records_of(direct)
    assert {fields.get("SKIP") for fields in parse(prepared)[::4]} == {"duplication"}
