import gzip
import io
import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicevar.annotate.stream import annotate
from splicevar.core.compression import BGZF_END
from splicevar.core.errors import SplicevarError
from splicevar.core.texts import Texts
from splicevar.vcf import bgzf, reader
from splicevar.vcf.reader import open_source
from splicevar.vcf.writer import Output
from tests.helpers import EXAMPLE, chr20, parse, read_bytes, records_of, vcf_text, without_ours

CLEAN = read_bytes(EXAMPLE)
DONOR = 398_574
"""The 0-based G of a GT in RBCK1."""
words = st.text("abcXYZ019_.:-+é ", min_size=1, max_size=8).filter(str.strip).map(str.strip)
infos = st.lists(
    words | st.sampled_from(["AF=3.618826", "P=2e-78", "X=70.0", "SPLICEVAR_MINE=1", "S=SPLICEVAR=1", "END=398700"]),
    max_size=4,
)
alts = st.lists(
    st.text("ACGTacgtN", min_size=1, max_size=9) | st.sampled_from(["*", "<DEL>", "<NON_REF>", "A]2:5]", "."]),
    min_size=1,
    max_size=4,
)


@st.composite
def records(draw):
    at = draw(st.integers(DONOR - 300, DONOR + 300) | st.integers(70_000, 990_000))
    columns = [
        draw(st.sampled_from(["20", "chr20", "other"])),
        at + 1,
        draw(words),
        chr20()[at : at + draw(st.integers(1, 9))],
        ",".join(draw(alts)),
    ]
    return "\t".join(map(str, [*columns, "1e2", draw(words), ";".join(draw(infos)) or ".", "GT", draw(words)]))


def annotated(data, scorer, folder):
    (folder / "in").write_bytes(data)
    with open_source(folder / "in") as source:
        annotate(source, Output(folder / "out.vcf"), scorer)
    return (folder / "out.vcf").read_bytes()


@given(st.lists(records(), max_size=8), st.sampled_from(["\n", "\r\n"]))
def test_removing_our_fields_gives_back_the_input_and_a_second_run_changes_nothing(scorer, tmp_path, lines, ending):
    data = vcf_text(lines, samples=["s"]).replace("\n", ending).encode()
    once = annotated(data, scorer, tmp_path)
    assert [without_ours(record) for record in records_of(once)] == records_of(data)
    assert annotated(once, scorer, tmp_path) == once


@given(
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 20),
            st.binary(max_size=4) | st.sampled_from([b"\t", b"\n", b",", b"9" * 14, b"<DEL>"]),
        ),
        max_size=4,
    )
)
def test_damage_never_gives_a_traceback(scorer, tmp_path, damage):
    data = CLEAN[:1500]
    for share, removed, added in damage:
        data = data[: (at := int(share * len(data)))] + added + data[at + removed :]
    try:
        assert b"##splicevarVersion" in annotated(data, scorer, tmp_path)
    except SplicevarError as error:
        assert str(error)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data + b"\n \n",
        lambda data: data.rstrip(),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"made-up", b"caf\xe9"),
        lambda data: data.replace(b"##contig=<ID=20,length=63025520>\n", b""),
        lambda data: data.replace(b"\t.\n", b"\t.\t\n"),
        gzip.compress,
        lambda data: bgzf.compress(memoryview(data), 1) + BGZF_END,
    ],
)
def test_files_as_people_save_them_score_the_same(scorer, tmp_path, change):
    assert parse(annotated(change(CLEAN), scorer, tmp_path)) == parse(annotated(CLEAN, scorer, tmp_path))


def test_order_chunking_and_threads_do_not_matter(run, tmp_path, monkeypatch):
    lines = records_of(run("saturate", f"20:{DONOR - 500}-{DONOR + 500}").out) + records_of(
        run("annotate", EXAMPLE).out
    )
    random.Random(0).shuffle(lines)
    (tmp_path / "in.vcf").write_text(vcf_text(map(without_ours, lines)))
    monkeypatch.setattr(reader, "READ_SIZE", 1000)
    monkeypatch.setattr(reader, "ALLELES_PER_CHUNK", 150)
    for threads in (1, 3):
        assert records_of(run("annotate", tmp_path / "in.vcf", "--threads", threads).out) == lines


def test_no_stale_value_survives(scorer, tmp_path):
    stale = [
        "20\t65000\t.\tN\t.\t.\t.\tSPLICEVAR_SCORE=0.9",
        "20\t65000\t.\tN\t.\t.\t.\tA=1;SPLICEVAR=x|y;SPLICEVAR_SKIP=gap;B",
    ]
    assert [line.split("\t")[7] for line in records_of(annotated(vcf_text(stale).encode(), scorer, tmp_path))] == [
        ".",
        "A=1;B",
    ]


def test_the_largest_real_records_pass(scorer, tmp_path):
    samples = [f"s{i}" for i in range(100_000)]
    many = ",".join("G" + format(i, "010b").translate(str.maketrans("01", "AC")) for i in range(1000))
    lines = [
        f"20\t{DONOR + 1}\t.\tG\t{alt}\t.\t.\t.\tGT" + "\t0/1" * len(samples) for alt in (many, "G" + "ACGT" * 250_000)
    ]
    out = annotated(vcf_text(lines, samples=samples).encode(), scorer, tmp_path)
    assert [without_ours(record) for record in records_of(out)] == lines
    assert (
        parse(out)[0]["SCORE"].count("0.") + parse(out)[0]["SCORE"].count("1.0000") == 1000
        and parse(out)[1]["SKIP"] == "too_long"
    )


def test_a_line_past_the_limit_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "LONGEST_RECORD", 1 << 20)
    (tmp_path / "in.vcf").write_text(vcf_text(["x" * (3 << 20)]))
    assert "line 3 is longer than" in run("annotate", tmp_path / "in.vcf", status=1).err


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN + b"20\t5\t.\tA\n" + CLEAN, "line 214: expected 8 columns"),
        (CLEAN + b"20\t1e5\t.\tA\tC\t.\t.\t.\n", "line 214: POS"),
        (CLEAN + CLEAN, "line 214: a header line"),
        (vcf_text(["20\t5\t.\tA\tC\t.\t.\t.\tGT\t0/1"], samples="ab").encode(), "line 3: expected 11 columns"),
        (gzip.compress(CLEAN)[:-300], "truncated"),
        (EXAMPLE.read_bytes()[:-28], "truncated after line 213"),
        (b"", "empty"),
        (CLEAN.decode().encode("utf-16"), "not VCF"),
        (CLEAN.replace(b"\t", b" "), "separated by tabs"),
    ],
    ids=range(9),
)
def test_bad_input_is_named_and_an_existing_output_survives(run, tmp_path, data, message):
    (tmp_path / "in").write_bytes(data)
    (tmp_path / "out.vcf.gz").write_text("earlier")
    assert message in run("annotate", tmp_path / "in", "-o", tmp_path / "out.vcf.gz", status=1).err
    assert (tmp_path / "out.vcf.gz").read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_a_header_alone_is_written_and_the_summary_says_why(run, tmp_path):
    (tmp_path / "in.vcf").write_text(vcf_text([]))
    assert "##INFO=<ID=SPLICEVAR_SCORE" in run("annotate", tmp_path / "in.vcf", "--summary", tmp_path / "run.json").out
    assert json.loads((tmp_path / "run.json").read_text())["nothing_scored_because"] == "the input has no records"


def test_a_file_name_cannot_add_header_lines(run, tmp_path):
    (path := tmp_path / "a\n##evil=1.vcf").write_bytes(CLEAN)
    assert "\n##evil" not in run("annotate", path).out


@given(st.lists(st.floats(-1e6, 1e6)), st.integers(0, 4))
def test_numbers_are_fixed_point_and_zero_has_no_sign(values, digits):
    expected = [f"{np.round(value, digits) + 0:.{digits}f}" for value in values]
    assert Texts.of_numbers(np.array([*values, np.nan]), digits, missing=True).tolist() == [*expected, "."]


def test_bgzf_holds_data_that_does_not_compress():
    data = random.Random(0).randbytes(200_000)
    for level in (0, 4, 9):
        assert gzip.GzipFile(fileobj=io.BytesIO(bgzf.compress(memoryview(data), level) + BGZF_END)).read() == data
