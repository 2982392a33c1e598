import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from splicevar.genome.fasta import Fasta
from splicevar.genome.reference import read_reference
from splicevar.genome.store.indexing import prepare
from splicevar.genome.windows import decode, has_core
from splicevar.variants.edits import to_edits
from splicevar.variants.haplotypes import Haplotypes
from splicevar.variants.pasted import Variant, as_alleles
from tests.helpers import Locus, reverse_complement


def test_windows_equal_slices_of_the_padded_contig(tmp_path):
    locus, short = Locus(), "acgtRYNnACGT" * 9
    _, fasta, _, gtf = locus.write(tmp_path)
    fasta.write_text(
        f">first more words\n{short}\n>c\n"
        + "".join(f"{locus.sequence[i : i + 60]}\n" for i in range(0, locus.length, 60))
    )
    genomes = Fasta(fasta), prepare(fasta, gtf, tmp_path / "prepared").open().genome
    contigs = [short.upper().replace("R", "N").replace("Y", "N"), locus.sequence]

    @given(
        st.lists(st.tuples(st.integers(0, 1), st.floats(0, 1), st.sampled_from([1, -1])), min_size=1),
        st.integers(1, 199) | st.integers(4_000, 20_000),
    )
    def check(places, half):
        places = [(contig, int(share * len(contigs[contig])), strand) for contig, share, strand in places]
        expected = [("N" * half + contigs[contig] + "N" * half)[at : at + 2 * half] for contig, at, _ in places]
        expected = [
            text if place[2] > 0 else reverse_complement(text) for text, place in zip(expected, places, strict=True)
        ]
        contig, at, strand = np.array(places).T
        for genome in genomes:
            assert [
                decode(row) for row in genome.windows(genome.contigs.start[contig] + at, strand.astype(np.int8), half)
            ] == expected

    check()


def test_real_sites_have_gt_and_ag_where_the_paper_puts_them(scorer):
    sites = scorer.reference.annotation.sites
    windows = scorer.reference.genome.windows(sites.junction, sites.strand, 20)
    for strand in (1, -1):
        for kind, columns, core in ((0, slice(20, 22), "GT"), (1, slice(18, 20), "AG")):
            rows = (sites.kind == kind) & (sites.strand == strand)
            found = [decode(window[columns]) == core for window in windows[rows]]
            assert np.mean(found) > 0.9 and has_core(windows[rows], sites.kind[rows]).tolist() == found


def test_a_haplotype_of_any_width_stops_at_its_contig(tmp_path):
    locus = Locus()
    _, fasta, _, gtf = locus.write(tmp_path)
    fasta.write_text(f">before\n{'A' * 9_000}\n>c\n{locus.sequence}\n>after\n{'C' * 9_000}\n")
    reference = read_reference(fasta, gtf)
    alleles = as_alleles([Variant("c", 5_001, locus.sequence[5_000], "GGG")], reference.genome.contigs)
    haplotypes, first = Haplotypes(to_edits(alleles, reference, 20)[0], 1), np.zeros(1, np.int64)
    (window,) = haplotypes.read(reference.genome, 15_000).windows(first, first, first + 1, 15_000)
    assert decode(window).strip("N") == locus.sequence[:5_000] + "GGG" + locus.sequence[5_001:]
