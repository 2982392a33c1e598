"""The context model in the scorer: both engines against an oracle, the gate, the stored tracks, and what it finds."""

import random
import shutil

import numpy as np
import pytest

from splicevar.core.texts import Texts
from splicevar.genome.reference import read_reference
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.genome.windows import encode
from splicevar.models.context import Candidates
from splicevar.models.context_network import ContextNetwork, network_inputs
from splicevar.models.cpu.context import CpuContext
from splicevar.models.folder import CONTEXT_FILE, shipped_folder
from splicevar.models.keras_context import KerasContext
from splicevar.models.weights import Weights
from splicevar.scoring.looking import Looks, look
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from splicevar.variants.edits import to_edits
from splicevar.variants.haplotypes import Haplotypes
from splicevar.variants.pasted import Variant, as_alleles, every_snv
from tests.helpers import EXAMPLE, FASTA, FROZEN, FROZEN_WITHOUT_CONTEXT, GTF, Locus, chr20, parse, records_of

GENE = Locus().forward


def whole_sequence(network, letters):
    """{(kind, junction): log-odds}, with a node at the first base."""
    codes = encode(letters + "N" * (11_200 - len(letters)))[None]
    found = Candidates.of(Texts.of_rows(codes), 2)
    outputs = network.predict_on_batch(network_inputs(codes, found))
    return {
        (kind, at): row
        for kind in (0, 1)
        for at, row in zip(found.junction[found.kind == kind], outputs[kind], strict=False)
    }


@pytest.mark.parametrize("engine", ["cpu", "keras"])
def test_both_engines_match_keras_on_the_whole_edited_sequence(tmp_path, locus, engine):
    """Upstream of an indel the grid is the reference's. Downstream it is moved along with the sequence.

    The CPU engine rounds to 16-bit integers.
    """
    context, rng = Models.load(FROZEN).context.engine, random.Random(0)
    network = ContextNetwork().with_arrays(context.weights.arrays)
    context = KerasContext(context.weights, "cpu") if engine == "keras" else context
    edits = [
        (at, at + removed, new)
        for removed, new in ((1, "G"), (2, "TA"), (3, ""), (0, "CAGGTAAGT"), (90, "AG"))
        for at in rng.sample(range(7_700, 8_400), 3)
    ]
    edits = [(start, end, new) for start, end, new in edits if GENE[start:end] != new]
    reference, columns = (
        read_reference(*locus.write(tmp_path)[1::2]),
        [locus.record(*edit).split("\t") for edit in edits],
    )
    alleles = as_alleles([Variant("c", int(c[1]), c[3], c[4]) for c in columns], reference.genome.contigs)
    haplotypes, strand, count = (
        Haplotypes(to_edits(alleles, reference, 199)[0], len(edits)),
        int(f"{locus.strand}1"),
        len(edits),
    )
    looks = Looks(np.arange(count), np.full(count, strand), np.full(count, 300), np.full(count, 150))
    changes = look(haplotypes.read(reference.genome, looks.flank), looks, context).changes
    before = whole_sequence(network, GENE)

    for allele, (start, end, new) in enumerate(edits):
        edited, growth, own = (
            GENE[:start] + new + GENE[end:],
            len(new) - (end - start),
            changes[changes.allele == allele],
        )
        on_plus = haplotypes.origin[allele] - reference.genome.contigs.start[0] + own.x
        found = {
            (kind, at): row
            for row, (kind, at) in enumerate(
                zip(own.kind, on_plus if strand > 0 else len(edited) - on_plus, strict=True)
            )
        }
        upstream, downstream = whole_sequence(network, edited), whole_sequence(network, "N" * (-growth % 8) + edited)
        left = [site for site in upstream if start - 280 < site[1] < start - 10]
        right = [site for site in upstream if end + growth + 10 < site[1] < end + growth + 130]
        expected = [(before[site], upstream[site]) for site in left]
        expected += [(before[kind, at - growth], downstream[kind, at + -growth % 8]) for kind, at in right]
        rows = [found[site] for site in left + right]
        assert len(rows) > 20
        np.testing.assert_allclose(
            np.stack([own.ref[rows], own.alt[rows]], 1),
            np.clip(expected, -20, 20),
            atol=0.03 if engine == "cpu" else 1e-3,
        )


@pytest.fixture(scope="module")
def snvs(scorer):
    return every_snv(scorer.reference.genome, 0, 391_000, 397_500)


def test_a_score_is_the_same_to_the_bit_alone_and_among_neighbours(scorer, snvs):
    together = scorer.assess(snvs).score
    rows = np.argsort(-together)[:300:10]
    assert [scorer.assess(snvs[row : row + 1]).score[0] for row in rows] == together[rows].tolist()


def test_stored_tracks_are_the_computed_ones_and_a_damaged_file_only_costs_time(run, home, tmp_path):
    stored = Scorer(ReferenceChoice(transcripts=["canonical"]).open(), Models.load()).unedited.tracks
    computed = Scorer(read_reference(FASTA, GTF), Models.load()).unedited.tracks
    junctions = stored._genome.contigs.start[0] + np.arange(58_000, 1_000_000, 4_999)
    for strand in (1, -1):
        nodes = stored.node_at(0 * junctions, junctions, np.full(len(junctions), strand))[0]
        assert stored._spans.size > 20 and (stored.at(nodes) == computed.at(nodes)).all()
    folder = shutil.copytree(home / "references/test", tmp_path / "copy")
    (path,) = folder.glob("tracks-*")
    path.write_bytes(path.read_bytes()[:-9])
    assert records_of(run("annotate", EXAMPLE, "--reference", folder).out) == records_of(run("annotate", EXAMPLE).out)


def test_a_folder_without_a_context_model_is_never_lent_one(run, tmp_path):
    own = shutil.copytree(FROZEN_WITHOUT_CONTEXT, tmp_path / "own")
    expected = records_of(run("annotate", EXAMPLE, "--weights", own).out)
    (own / "score-199.json").unlink()
    (own / "exons.safetensors").unlink()
    assert Models.load(own).context is None and not Models.load(own).exons.weights.of("context")
    assert records_of(run("annotate", EXAMPLE, "--weights", own).out) == expected
    shutil.copy(shipped_folder() / "score-199.json", own)
    assert CONTEXT_FILE in run("annotate", EXAMPLE, "--weights", own, status=1).err
    shutil.copy(FROZEN_WITHOUT_CONTEXT / "score-199.json", own)
    shutil.copy(shipped_folder() / CONTEXT_FILE, own)
    shutil.copy(FROZEN_WITHOUT_CONTEXT / "exons.safetensors", own)
    done = run("annotate", EXAMPLE, "--weights", own)
    assert records_of(done.out) == expected and "train score" in done.err


@pytest.mark.parametrize("weights", [FROZEN], ids=["context"])
class TestWhatItFinds:
    """Each test spoils a real exon in the reference, and leaves it out of the gene file. The variant mends it."""

    @staticmethod
    def restored(score, locus, changes, start, end, new, exons=None):
        changed = Locus(locus.strand, changes=tuple(changes.items()))
        gtf = locus.gtf(exons or [locus.exons[0], locus.exons[3]])
        (fields,) = score(changed.record(start, end, new), gtf=gtf, sequence=changed.sequence)
        return float(fields["SCORE"]), fields["sites"][0]

    def test_a_new_gc_donor(self, score, locus):
        at = locus.donor
        found, entry = self.restored(score, locus, {at - 3: "CAGGAAAGT"}, at + 1, at + 2, "C")
        assert found > 0.5 and (entry["Consequence"], entry["LengthChange"]) == ("splice_donor_gain_pseudoexon", "199")

    def test_a_cryptic_donor_that_has_its_gt_already(self, score, locus):
        at, exons = locus.donor, [*locus.exons[:2], (locus.acceptor, locus.donor + 40), locus.exons[3]]
        found, entry = self.restored(score, locus, {at - 3: "CTTGTAACT"}, at + 4, at + 5, "G", exons)
        assert found > 0.2 and (entry["Consequence"], entry["LengthChange"], entry["Offset"]) == (
            "splice_donor_gain",
            "-40",
            "5",
        )

    def test_a_pseudoexon_of_over_300_nt(self, score, locus):
        """The exon is lengthened with the coding sequence of two others."""
        body = GENE[7_875:7_957] + GENE[9_700:9_805] + GENE[locus.acceptor + 20 : locus.donor + 60]
        changes, donor = {7_860: "T" * 110, locus.acceptor + 20: body}, locus.donor + 187
        found, entry = self.restored(score, locus, changes | {donor: "A"}, donor, donor + 1, "G")
        assert found > 0.2 and (entry["Consequence"], entry["LengthChange"]) == ("splice_donor_gain_pseudoexon", "386")

    def test_a_dormant_exon_whose_silencer_is_broken(self, score, locus):
        changes = {7_860: "T" * 110, locus.donor - 3: "CAGGTACTC", locus.donor - 60: "TAGGGTTAGGGATAGGG"}
        found, entry = self.restored(score, locus, changes, locus.donor - 60, locus.donor - 43, "GAAGAAGACGAAGAAGA")
        assert found > 0.2 and "pseudoexon" in entry["Consequence"] and abs(int(entry["Offset"])) > 40

    def test_harmless_intron_inserted_in_an_intron_is_rarely_called(self, score, locus):
        pieces = [chr20()[start : start + 3_000] for start in range(100_000, 120_000, 1_000)]
        found = score(
            *(locus.record(at, at, piece) for at, piece in zip(range(3_000, 5_000, 100), pieces, strict=True))
        )
        assert sum(float(fields["SCORE"]) >= 0.5 for fields in found) <= 3


def test_the_exon_class_is_the_likeliest_of_those_printed(run):
    entries = [
        entry
        for fields in parse(run("saturate", "20:398000-403000").out)[::50]
        for entry in fields["sites"]
        if entry["ExonClass"]
    ]
    assert len({entry["Position"] for entry in entries}) > 8
    for entry in entries:
        shares = {name.lower(): float(entry[f"P{name}"]) for name in ("Constitutive", "Cassette", "Alt3", "Alt5")}
        assert shares[entry["ExonClass"]] == max(shares.values())


def test_a_long_deletion_scores_the_same_whatever_lies_inside_it(scorer):
    def deletion(flank):
        return Variant("20", 398_375 - flank, chr20()[398_374 - flank : 398_574 + flank], chr20()[398_374 - flank])

    inside, contigs = (
        [Variant("20", at, chr20()[at - 1], "C") for at in (398_375, 398_575)],
        scorer.reference.genome.contigs,
    )
    alone = scorer.assess(as_alleles([deletion(50)], contigs)).score[0]
    assert scorer.assess(as_alleles([deletion(50), *inside], contigs)).score[0] == alone > 0.9


@pytest.mark.parametrize("factor", [1, 1000, 0.001])
def test_the_cpu_engine_is_as_exact_whatever_the_size_of_the_activations(scorer, factor):
    """Every layer is made so many times as large, and the last reads it as much smaller, which changes no log-odds."""
    weights, junctions = Models.load().context.engine.weights, scorer.reference.annotation.sites.junction
    arrays = {name: array.astype(np.float32) for name, array in weights.arrays.items()}
    for name, array in arrays.items():
        if "_out" in name:
            array /= factor if name.endswith("/0") else 1
        elif name.endswith(("/1", "motifs/0", "_hidden/0")):
            array *= factor
    stretches = scorer.reference.genome.texts(junctions - 1_200, junctions + 1_200)
    ours = CpuContext(Weights(arrays, weights.record)).score(stretches)
    assert len(ours) > 20_000
    np.testing.assert_allclose(ours.log_odds, KerasContext(weights, "cpu").score(stretches).log_odds, atol=0.02)


def test_an_exon_deleted_from_a_tandem_repeat_drops_by_its_own_strength_in_any_company(tmp_path):
    """Its sites keep a place, in the other copy, whose narrow window is unchanged."""
    locus, models = Locus(changes=((8_350, GENE[8_000:8_350]),)), Models.load(FROZEN)
    scorer = Scorer(read_reference(*locus.write(tmp_path)[1::2]), models)
    columns = [locus.record(*edit).split("\t") for edit in ((8_000, 8_350), (8_274, 8_275, "A"))]
    alleles = as_alleles([Variant("c", int(c[1]), c[3], c[4]) for c in columns], scorer.reference.genome.contigs)
    window = scorer.reference.genome.windows(scorer.reference.genome.contigs.start + locus.donor, np.ones(1, int), 20)
    for some in (alleles[:1], alleles):
        events = scorer.assess(some).events
        (drop,) = events.features["core_drop"][(events.allele == 0) & events.deleted & (events.kind == 0)]
        assert drop == pytest.approx(20 + models.core.log_odds(np.zeros(1, int), window)[0])


def test_a_pseudoexon_is_told_on_the_canonical_transcript_though_another_has_a_longer_intron(run):
    (among_all,), (alone,) = (
        run("explain", "20:395236:T:G", *options).out.splitlines()[:1]
        for options in ((), ("--transcripts", "canonical"))
    )
    assert "NM_031229" in among_all and among_all == alone
