import json
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from splicevar.evaluation import evidence
from splicevar.evaluation.metrics import Ranking, classifier_metrics
from splicevar.genome.windows import LETTERS
from splicevar.training.score import examples
from tests.helpers import Locus, chr20, parse, vcf_text

META = [
    '##INFO=<ID=CLNSIG,Number=.,Type=String,Description="x">',
    '##INFO=<ID=PEER_X,Number=A,Type=Float,Description="x">',
]


@pytest.fixture
def labelled(split_reference, tmp_path):
    """Broken GTs are pathogenic and changes 40 nt into the intron benign. The peer scores only half of the first."""
    sites, contigs, lines = split_reference.annotation.sites, split_reference.genome.contigs, []
    for i, junction in enumerate(sites.junction[(sites.kind == 0) & (sites.strand > 0) & (sites.usage > 0.9)]):
        contig = contigs.at(junction)
        for offset, term in (
            (0, "Pathogenic/Likely_pathogenic"),
            (40, "Benign|other"),
            (41, "Conflicting_classifications_of_pathogenicity"),
        ):
            base = split_reference.genome.windows(np.array([junction + offset]), np.ones(1, np.int8), 1)[0, 1]
            peer = (
                f";PEER_X=0.9;SpliceAI={LETTERS[base - 1 if base else 1]}|X|0|0.1|0|0.9|5|5|5|5"
                if not offset and i % 2
                else ""
            )
            place = f"{contigs.names[contig]}\t{junction + offset + 1 - contigs.start[contig]}"
            lines.append(f"{place}\t.\t{LETTERS[base]}\t{LETTERS[base - 1 if base else 1]}\t.\t.\tCLNSIG={term}{peer}")
    (tmp_path / "set.vcf").write_text(vcf_text(lines, META))
    return tmp_path / "set.vcf"


def test_metrics_agree_with_scikit_learn_under_ties_and_weights():
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(0, 2, 500), rng.integers(0, 3, 500)
    scores = (labels * 0.3 + rng.random(500) * 0.7).round(1)
    expected = [
        f(labels, scores, sample_weight=weights) for f in (metrics.average_precision_score, metrics.roc_auc_score)
    ]
    assert Ranking(labels, scores).areas(weights) == pytest.approx(expected)
    assert classifier_metrics(labels, scores)["mcc"] == pytest.approx(metrics.matthews_corrcoef(labels, scores > 0.5))


def test_evaluate_reads_clinvar_terms_and_ranks_unscored_alleles_lowest(run, split_files, labelled, tmp_path):
    out = run(
        "evaluate",
        labelled,
        *split_files,
        "--compare",
        "PEER_*,SpliceAI",
        "--json",
        tmp_path / "e.json",
        "--plot",
        tmp_path / "e.png",
    ).out
    report = json.loads((tmp_path / "e.json").read_text())["set"]
    whole, count = report["strata"]["all"], report["unlabelled"]
    ours, peer = whole["scores"]["splicevar"], whole["scores"]["PEER_X"]
    assert (whole["variants"], whole["positives"], report["strata"]["intronic 1-2"]["positives"]) == (
        2 * count,
        count,
        count,
    )
    assert ours["ap"] > 0.98 and ours["coverage"] == 1
    assert (peer["coverage"], peer["auroc"]) == pytest.approx((0.25, 0.75), abs=0.02)
    assert whole["scores"]["SpliceAI"] == peer
    assert peer["ap_interval"][0] < peer["ap"] < peer["ap_interval"][1]
    assert "PEER_X" in out and (tmp_path / "e.png").stat().st_size


def test_a_file_without_labels_is_refused(run, split_files, labelled):
    assert "INFO/TRUTH" in run("evaluate", labelled, *split_files, "--label", "TRUTH", status=1).err


def test_a_fitted_score_is_monotone_and_annotates(run, split_files, labelled, tmp_path):
    run("train", "score", labelled, *split_files, "--window", 20, "-o", tmp_path / "w")
    events = json.loads((tmp_path / "w" / "score-20.json").read_text())["events"]
    for points in (points for event in events.values() for points in event["curves"].values()):
        steps = np.diff(np.array(points)[:, 1])
        assert (steps >= 0).all() or (steps <= 0).all()
    found = parse(run("annotate", labelled, *split_files, "--window", 20, "--weights", tmp_path / "w").out)
    assert (
        min(float(fields["SCORE"]) for fields in found[::3])
        > 0.5
        > np.median([float(fields["SCORE"]) for fields in found[1::3]])
    )


def test_out_of_fold_no_variant_is_scored_by_a_fit_that_saw_its_contig(
    run, split_files, labelled, tmp_path, monkeypatch
):
    """The stand-in fit knows nothing but the contigs that it was shown: it calls their every event harmful."""
    shown = []

    def fit_to(sets, shape, annotation, used):
        (each,) = sets
        shown.append(seen := np.unique(each.alleles.contig[used[0]]).tolist())
        return SimpleNamespace(
            latent_scores=lambda features: 0.01,
            scores=lambda events: np.isin(each.alleles.contig[events.allele], seen) * 0.9 + 0.05,
        )

    def evaluate(*options):
        run("evaluate", labelled, *split_files, "--json", tmp_path / "e.json", "--resamples", 1, *options)
        return json.loads((tmp_path / "e.json").read_text())["set"]

    refitted, shipped = evaluate("--out-of-fold"), evaluate()
    assert (
        refitted["strata"]["all"]["scores"]["splicevar"]["ap"] > 0.95
        and refitted["thresholds"] != shipped["thresholds"]
    )
    monkeypatch.setattr(examples, "fit_to", fit_to)
    assert [row["sensitivity"] for row in evaluate("--out-of-fold")["thresholds"]] == [0] * 4
    assert sorted(shown) == [[0], [2]]


def test_a_labelled_copy_number_loss_is_scored_as_annotate_scores_it(run, tmp_path):
    locus = Locus()
    lines = [
        f"c\t8000\t.\t{locus.sequence[7999]}\t<CN0>\t.\t.\tEND=8400;LABEL=1",
        "c\t9\t.\tA\t.\t.\t.\tLABEL=1",
        locus.snv(4_000)[:-1] + "LABEL=0",
    ]
    (tmp_path / "set.vcf").write_text(vcf_text(lines))
    run("evaluate", tmp_path / "set.vcf", *locus.write(tmp_path), "--json", tmp_path / "e.json")
    ours = json.loads((tmp_path / "e.json").read_text())["set"]["strata"]["all"]["scores"]["splicevar"]
    assert (ours["coverage"], ours["ap"]) == (1, 1)


def test_likelihood_ratios_and_false_alarms_by_hand():
    """Deep: 8 of 10 positives and 10 of 1,000 negatives score high, 9 of them higher than all but one positive."""
    scores = np.array([0.99, *[0.6] * 7, 0.05, np.nan, *[0.9] * 9, 0.55, *[0.01] * 990])
    labels, distance = np.arange(1010) < 10, np.full(1010, 500)
    (row,) = evidence.false_alarms(labels, scores, distance)
    assert (row["region"], row["sensitivity_at"]) == ("deep", {"0.001": 0.1, "0.01": 0.9})
    assert row["at_or_above"]["0.5"] == {"sensitivity": 0.8, "false_alarms": 0.01}
    low, _, empty, high = evidence.likelihood_ratios(labels, scores, distance)
    assert (low["lr"], high["lr"]) == pytest.approx((1 / 9 / 0.99, 8 / 9 / 0.01))
    interval = stats.contingency.relative_risk(8, 9, 10, 1000).confidence_interval()
    assert (
        high["lr_interval"] == pytest.approx(interval, rel=1e-3)
        and empty["lr_interval"][0] < 3 < empty["lr_interval"][1]
    )


def test_presumed_harmless_variants_set_the_false_alarms_and_join_the_fit(run, split_files, labelled, tmp_path):
    places = range(391_000, 398_000, 13)
    common = [f"a\t{at}\t.\t{chr20()[at - 1]}\t{'G' if chr20()[at - 1] != 'G' else 'T'}\t.\t.\t." for at in places]
    (tmp_path / "common.vcf").write_text(vcf_text(common))
    (tmp_path / "deep.vcf").write_text(vcf_text(["a\t395236\t.\tT\tG\t.\t.\tLABEL=1"] * 2))
    sets = [labelled, tmp_path / "deep.vcf", "--harmless", tmp_path / "common.vcf", *split_files]
    assert "found at 1 in 100" in run("evaluate", *sets, "--json", tmp_path / "e.json").out
    (row,) = json.loads((tmp_path / "e.json").read_text())["common.vcf"]["false_alarms"]
    scores = np.array(
        [float(fields["SCORE"]) for fields in parse(run("annotate", tmp_path / "common.vcf", *split_files).out)]
    )
    assert (row["positives"], row["harmless"], row["sensitivity_at"]) == (1, len(places), {"0.01": 1})
    assert row["at_or_above"]["0.1"]["false_alarms"] == np.mean(scores >= 0.1)

    run("train", "score", *sets, "-o", tmp_path / "w")
    assert "latent" in json.loads((tmp_path / "w/score-199.json").read_text())["events"]
    found = parse(run("annotate", tmp_path / "common.vcf", *split_files, "--weights", tmp_path / "w").out)
    assert np.mean([float(fields["SCORE"]) >= 0.2 for fields in found]) < 0.02
