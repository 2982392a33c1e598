"""No gene of a real gene file is lost, joined to another, or given another's name."""

import tracemalloc

import pytest

from splicevar.genome.building import build_annotation
from splicevar.genome.gtf import read_exons
from tests.helpers import Filled, Locus, chr20

CHAIN = ((100, 200), (500, 650), (900, 1_020))


def rows(exons, attributes, feature="exon", strand="+"):
    return "".join(f"c\tt\t{feature}\t{start + 1}\t{end}\t.\t{strand}\t0\t{attributes}\n" for start, end in exons)


def shifted(exons, by):
    return [(start + by, end + by) for start, end in exons]


@pytest.fixture
def build(tmp_path):
    def build(text, wanted=None, length=10**7, changes=()):
        (tmp_path / "genes").write_text(text)
        return build_annotation(read_exons(tmp_path / "genes"), Filled({"c": length}, "C", changes), wanted)

    return build


def genes(annotation):
    return list(zip(annotation.names[annotation.genes.name].tolist(), annotation.genes.coding.tolist(), strict=True))


def test_a_contig_without_genes_is_marked_but_not_one_that_was_narrowed_away(run, tmp_path):
    locus = Locus()
    files = locus.write(tmp_path, locus.gtf() + locus.gtf(gene="B", transcript="T2").replace("c\t", "d\t"))
    files[1].write_text("".join(f">{name}\n{locus.sequence}\n" for name in "cde"))
    (tmp_path / "in.vcf").write_text(
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        + "".join(f"{name}{locus.snv(locus.donor)[1:]}\n" for name in "cde")
    )
    done = run("annotate", tmp_path / "in.vcf", *files, "--transcripts", "GENE")
    assert [line.split("\t")[7][:16] for line in done.out.splitlines()[-3:]] == [
        "SPLICEVAR_SCORE=",
        ".",
        "SPLICEVAR_SKIP=n",
    ]
    assert "the gene file has nothing on e; alleles not assessed there: 1" in done.err


def test_canonical_keeps_the_best_transcript_of_an_unmarked_gene(build):
    text = rows(CHAIN, 'gene_id "A"; transcript_id "A1"; tag "MANE_Select";') + rows(
        CHAIN[:2], 'gene_id "A"; transcript_id "A2";'
    )
    for name, exons in (("B1", CHAIN[:2]), ("B2", CHAIN), ("B3", [(0, 5_000)])):
        text += rows(shifted(exons, 10_000), f'gene_id "B"; transcript_id "{name}";')
    found = build(text, ["canonical"])
    assert found.names[found.transcripts.name].tolist() == ["A1", "B2"]


@pytest.mark.parametrize("attributes", ['gene_id "G"; transcript_id "T";', "Parent=T"])
@pytest.mark.parametrize("beside_exons", [False, True])
def test_cds_and_utr_rows_stand_in_for_missing_exon_rows(build, attributes, beside_exons):
    text = rows([(100, 150)], attributes, "five_prime_UTR") + rows(
        [(150, 200), CHAIN[1], (900, 910)], attributes, "CDS"
    )
    text += (
        rows([(910, 1_020)], attributes, "3UTR")
        + rows(shifted(CHAIN, 5_000), attributes.replace("T", "U")) * beside_exons
    )
    found = build(text)
    assert found.chains.edges[:6].tolist() == [edge - 100 for exon in CHAIN for edge in exon]
    assert len(found.transcripts) == 1 + beside_exons and found.transcripts.cds_end[0] > 0


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("sign", ["the same chain", "the sequence", "exon numbers", "transcript rows", "distance"])
def test_copies_that_share_an_id_stay_apart(build, strand, sign):
    copies = [
        CHAIN,
        shifted(CHAIN if sign == "the same chain" else CHAIN[1:], 5 * 10**6 if sign == "distance" else 30_000),
    ]
    text, ids = "", 'gene_id "G"; transcript_id "T";'
    for exons in copies:
        text += rows([(exons[0][0], exons[-1][1])], ids, "transcript", strand) * (sign == "transcript rows")
        for number, exon in enumerate(exons[:: 1 if strand == "+" else -1], 1):
            text += rows([exon], ids + f' exon_number "{number}";' * (sign == "exon numbers"), strand=strand)
    found = build(text)
    assert found.transcripts.exon_count.tolist() == list(map(len, copies)) and found.sites.intron_length.max() == 300


@pytest.mark.parametrize("sign", ["GT and AG", "unlike exons", "numbers from 0", "one row", "overlapping rows"])
def test_a_real_transcript_of_like_exons_far_apart_is_not_taken_for_copies(build, sign):
    exons, ids = [(start, start + 54) for start in (100, 30_000, 60_000, 90_000)], 'transcript_id "T";'
    text = "".join(
        rows([exon], ids + f' exon_number "{i}";' * (sign == "numbers from 0")) for i, exon in enumerate(exons)
    )
    text += rows(
        [(100, 90_054), (30_000, 60_054)][: {"one row": 1, "overlapping rows": 2}.get(sign, 0)], ids, "transcript"
    )
    changes = [change for start, end in exons for change in ((start - 2, "AG"), (end, "GT"))] * (sign == "GT and AG")
    changes += [(start, chr20()[start + 100_000 : end + 100_000]) for start, end in exons] * (sign == "unlike exons")
    assert build(text, changes=changes).transcripts.exon_count.tolist() == [4]


def test_rows_that_tell_no_transcript_make_none(build):
    text = (
        rows([(100, 1_020)], "ID=G", "gene") + rows([(100, 1_020)], "ID=T;Parent=G", "mRNA") + rows(CHAIN, "Parent=T")
    )
    text += rows([(150, 200), (900, 910)], "Parent=G", "CDS") + "# cut before ##FASTA\n"
    text += rows([(2_000, 2_003)], "Parent=U", "start_codon") + rows([(3_000, 3_003)], "Parent=U", "stop_codon")
    found = build(text + rows(shifted(CHAIN, 5_000), "Parent=V"))
    assert found.names[found.transcripts.name].tolist() == ["T", "V"]


def test_each_transcript_of_a_stringtie_locus_keeps_its_own_gene(build):
    text = rows(CHAIN, 'gene_id "S.1"; transcript_id "1"; ref_gene_name "ABC";')
    text += rows(shifted(CHAIN, 850), 'gene_id "S.1"; transcript_id "2"; ref_gene_name "XYZ";')
    text += rows(shifted(CHAIN, 9_000), 'gene_id "S.2"; transcript_id "3"; ref_gene_name "DEF";')
    text += rows(shifted(CHAIN[1:], 9_000), 'gene_id "S.2"; transcript_id "4";')
    assert [name for name, _ in genes(build(text))] == ["ABC", "XYZ", "DEF"]


def test_types_and_names_of_refseq_and_flybase(build):
    text = rows([(100, 1_020)], 'gene_id "A"; transcript_id ""; gene_biotype "lncRNA";', "gene") + rows(
        CHAIN, 'gene_id "A"; transcript_id "1";'
    )
    text += rows(shifted(CHAIN, 2_000), 'gene_id "B"; transcript_id "2"; transcript_biotype "mRNA";')
    text += rows(shifted(CHAIN, 4_000), 'gene_id "C"; transcript_id "3"; transcript_biotype "lnc_RNA";')
    text += rows(shifted(CHAIN, 6_000), 'gene_id "FBgn1"; gene_symbol "w"; transcript_id "4";')
    assert genes(build(text)) == [("A", False), ("B", True), ("C", False), ("w", True)]


def test_a_feature_may_run_past_the_origin_of_a_circular_contig(build):
    text = (
        rows(CHAIN, "Parent=T")
        + rows([(1_900, 2_100)], "Parent=U")
        + rows([(1_500, 1_600), (1_950, 2_050), (2_200, 2_300)], "Parent=V")
    )
    assert build(text, length=2_000).transcripts.exon_count.tolist() == [3, 2]


def test_memory_is_linear_in_a_genes_transcripts(build):
    def peak(count):
        text = "".join(
            rows([(i, 6_000), (10_000 + i, 20_000 + i), (30_000 + i, 40_000)], f'gene_id "G"; transcript_id "{i}";')
            + rows([(0, 5_000 + i % 7), (30_000 + i, 40_000)], f'gene_id "G"; transcript_id "s{i}";')
            for i in range(count)
        )
        tracemalloc.start()
        assert build(text).exons.skipped.all()
        return (tracemalloc.get_traced_memory()[1], tracemalloc.stop())[0]

    assert peak(2_400) < 6 * peak(600)
