import numpy as np
import pytest

from splicevar.genome.reference import read_reference
from splicevar.genome.windows import has_core
from splicevar.models.backend import keras
from splicevar.models.engine import load_engine
from splicevar.models.weights import Weights
from splicevar.scoring.models import Models
from splicevar.training import fitting
from splicevar.training.exons.data import labelled_exons
from splicevar.training.sites.data import Sampler, SiteData
from splicevar.training.sites.networks import Compact
from tests.helpers import EXAMPLE, FASTA, GTF, Locus, metrics, parse


def test_a_reference_alone_gives_weights_that_annotate(run, tmp_path):
    run("train", "-f", FASTA, "-g", GTF, "-o", tmp_path, "--examples", 1000, "--epochs", 1, "--threads", 2)
    assert {path.name for path in tmp_path.iterdir()} == {
        "sites-20.safetensors",
        "sites-199.safetensors",
        "context.safetensors",
        "exons.safetensors",
        "score-20.json",
        "score-199.json",
    }
    assert Weights.load(tmp_path / "sites-199.safetensors").record["command"].startswith("splicevar train -f")
    done, shipped = run("annotate", EXAMPLE, "--weights", tmp_path), parse(run("annotate", EXAMPLE).out)
    by_score = {"EXON", "RNA"}
    assert [fields.keys() - by_score for fields in parse(done.out)] == [fields.keys() - by_score for fields in shipped]
    assert parse(done.out) != shipped and "warning" not in done.err
    own, exons = Weights.load(tmp_path / "context.safetensors").arrays, Weights.load(tmp_path / "exons.safetensors")
    assert (Models.load(tmp_path).context.engine.weights.arrays["nodes/0"] == own["nodes/0"]).all()
    assert (exons.of("context")["nodes/0"] == own["nodes/0"]).all()


def test_an_interrupted_run_resumes_to_the_same_weights(run, split_files, tmp_path, monkeypatch):
    command = ["train", "sites", *split_files, "--window", 20, "--examples", 20_000, "--held-out", "c", "-o"]
    found = metrics(run(*command, tmp_path / "whole").out)
    assert found["donor_auroc"] > 0.8

    draw, calls = Sampler.draw, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 100:
            raise KeyboardInterrupt
        return draw(*arguments)

    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(Sampler, "draw", interrupted)
    run(*command, tmp_path / "resumed", status=130)
    run(*command, tmp_path / "resumed")
    assert len(calls) < 170
    whole, resumed = (Weights.load(tmp_path / name / "sites-20.safetensors").arrays for name in ("whole", "resumed"))
    assert all(np.allclose(whole[name], resumed[name], atol=2e-2) for name in whole)


def test_the_training_network_is_the_cnn_4_that_it_exports():
    model, rng = Compact(120, 8), np.random.default_rng(0)
    inputs = (*rng.integers(0, 4, (2, 16, 120), np.int32), np.zeros(32, np.float32))
    for _ in range(3):
        model(inputs, training=True)
    engine = load_engine(Weights(model.arrays() | {"motifs": None}, {"architecture": "CNN_4", "window": 60}))
    np.testing.assert_allclose(
        engine.log_odds(np.repeat([0, 1], 16), np.concatenate(inputs[:2]).astype(np.uint8)), model(inputs), atol=1e-2
    )


def test_batches_hold_broken_cores_and_nothing_of_a_held_out_contig(split_reference):
    data = SiteData(split_reference.genome, split_reference.annotation, 20, np.array([0, 0, 1]), 0)
    drawn = Sampler(data, 0, [0], 3, plain=False).draw(4000, np.random.default_rng(0))
    negatives = drawn.windows[drawn.labels == 0]
    assert drawn.labels.mean() == pytest.approx(0.25, abs=0.03)
    assert 0.06 < 1 - has_core(negatives, np.zeros(len(negatives), int)).mean() < 0.14
    test = data.plain_examples(0, [1], 7, 0)
    real, held_out = ({window.tobytes() for window in each.windows[each.labels == 1]} for each in (drawn, test))
    assert test.labels.mean() == 1 / 8 and not real & held_out
    assert not real & {window.tobytes() for window in negatives}


@pytest.mark.parametrize("model", ["CNN_3", "CNN_LSTM"])
def test_the_papers_other_networks_train_and_annotate(run, tmp_path, model):
    run("train", "sites", "--model", model, "--window", 20, "--optimizer", "paper", "--examples", 300, "-o", tmp_path)
    done = run("annotate", EXAMPLE, "--weights", tmp_path, "--window", 20)
    assert sum("DONOR" in fields for fields in parse(done.out)) > 5 and "using the shipped" in done.err


@pytest.mark.parametrize("model", ["SVM", "RF"])
def test_the_classical_models_are_cross_validated(run, split_files, model):
    found = metrics(
        run("train", "sites", *split_files, "--model", model, "--window", 20, "--ratio", 1, "--folds", 3).out
    )
    assert (
        found["donor_auroc"] > 0.8
        and {"acceptor_auprc", "donor_precision", "donor_recall", "donor_mcc_se"} <= found.keys()
    )


def test_a_binary_exon_model_is_cross_validated(run, split_files):
    command = [
        "train",
        "exons",
        *split_files,
        "--model",
        "CON-ES",
        "--lengths",
        "raw",
        "--no-strengths",
        "--epochs",
        1,
        "--folds",
        2,
    ]
    found = metrics(run(*command).out)
    assert 0 < found["cassette_auc"] == found["constitutive_auc"] < 1


def test_the_exon_model_learns_a_rule_that_holds_on_a_held_out_contig(run, split_reference, split_files, tmp_path):
    """The rule is made up: the shorter half of the exons are cassettes."""
    exons, contigs = split_reference.annotation.exons, split_reference.genome.contigs
    contig, lengths = contigs.at(exons.start), exons.end - exons.start
    rows = zip(
        np.array(contigs.names)[contig],
        exons.start - contigs.start[contig],
        exons.end - contigs.start[contig],
        np.where(exons.strand > 0, "+", "-"),
        np.where(lengths < np.median(lengths), "cassette", "constitutive"),
        strict=True,
    )
    (tmp_path / "t.tsv").write_text(
        "".join("\t".join(map(str, row)) + "\n" for row in [("chrom", "start", "end", "strand", "class"), *rows])
    )
    options = [
        "--model",
        "CON-ES",
        "--no-sequence",
        "--no-strengths",
        "--epochs",
        150,
        "--held-out",
        "b",
        "-o",
        tmp_path,
    ]
    assert (
        metrics(run("train", "exons", *split_files, "--exon-labels", tmp_path / "t.tsv", *options).out)["cassette_auc"]
        > 0.8
    )


def test_isoforms_give_the_four_classes(tmp_path, locus):
    first, second, third, last = locus.exons
    others = {
        0: [first, second, third, last],
        1: [first, second, last],
        2: [first, second, (third[0] + 9, third[1]), last],
        3: [first, second, (third[0], third[1] + 9), last],
    }
    for label, exons in others.items():
        found, _ = labelled_exons(
            read_reference(*locus.write(tmp_path, locus.gtf() + locus.gtf(exons, transcript="T2"))[1::2]), None
        )
        assert (
            dict(zip(found.inputs.lengths[:, 1].tolist(), found.label.tolist(), strict=True)).items()
            >= {94: 0, 199: label}.items()
        )


@pytest.mark.parametrize(
    ("counts", "label"),
    [
        ("30 0 0 0 0", 0),
        ("15 0 0 0 5", 1),
        ("9 4 0 0 0", 2),
        ("9 0 4 0 0", 3),
        ("9 0 3 0 0", None),
        ("30 5 0 0 5", None),
        ("19 0 0 0 0", None),
    ],
)
def test_hexevent_counts_give_the_class_under_the_papers_filters(tmp_path, counts, label):
    locus = Locus()
    rows = [
        "chromo strand start end count alt3 alt5 alt3+5 skip",
        "c + 7869 7963 50 0 0 0 0",
        "d + 7869 7963 50 0 0 0 0",
        f"c + 8075 8274 {counts}",
    ]
    (tmp_path / "table.txt").write_text("\r\n".join(rows).replace(" ", "\t"))
    found, left_out = labelled_exons(read_reference(*locus.write(tmp_path)[1::2]), tmp_path / "table.txt")
    assert left_out == {"rows_not_in_fasta": 1, "rows_filtered": label is None}
    assert found.label.tolist() == ([0] if label is None else [0, label])
    assert found.inputs.lengths[0].tolist() == [7500, 94, 112]


@pytest.mark.parametrize("rows", ["", "d\t7869\t7963\t+\tcassette\n"])
def test_exon_labels_of_which_none_is_in_the_fasta_are_refused(run, tmp_path, rows):
    (tmp_path / "table.txt").write_text(f"chrom\tstart\tend\tstrand\tclass\n{rows}")
    command = (
        "train",
        "exons",
        *Locus().write(tmp_path),
        "--exon-labels",
        tmp_path / "table.txt",
        "-o",
        tmp_path / "out",
    )
    assert "no exon of" in run(*command, status=1).err


@pytest.mark.parametrize("policies", [("mixed_float16", "float32"), ("float32", "mixed_float16")])
def test_a_run_resumes_in_another_precision(tmp_path, monkeypatch, policies):
    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
    for steps, policy in zip((3, 5), policies, strict=True):
        model = keras.Sequential([keras.layers.Dense(1, dtype=policy)])
        optimizer = keras.optimizers.Adam()
        model.compile(keras.optimizers.LossScaleOptimizer(optimizer, 2.0) if "mixed" in policy else optimizer, "mse")
        asked = []
        ones = np.ones((2, 1), np.float32)
        fitting.fit(
            model,
            lambda step, asked=asked, ones=ones: asked.append(step) or (ones, ones),
            steps,
            tmp_path / "state",
            "",
            True,
        )
    assert asked == [0, 3, 4] and int(optimizer.iterations) == 5
