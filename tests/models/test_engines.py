import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

from splicevar.core.errors import ModelError
from splicevar.exons.features import ExonInputs, plain_features
from splicevar.genome.windows import one_hot
from splicevar.models.architectures import cnn_4, exon_network, get_arrays, set_arrays
from splicevar.models.backend import has_gpu
from splicevar.models.cpu.sites import CpuEngine, _Trunk
from splicevar.models.folder import shipped_folder
from splicevar.models.keras_context import KerasContext
from splicevar.models.keras_engine import KerasEngine
from splicevar.models.weights import Weights
from tests.helpers import EXAMPLE, FROZEN


def random_job(half, count):
    rng = np.random.default_rng(half)
    windows = rng.choice(5, (count, 2 * half), p=[0.245] * 4 + [0.02]).astype(np.uint8)
    windows[::5, : half - 3] = 4
    parents = rng.integers(0, count, count)
    variants = windows[parents]
    variants[np.arange(count), rng.integers(0, 2 * half, count)] = rng.integers(0, 4, count)
    return rng.integers(0, 2, count), windows, variants, parents


def test_cnn_4_has_the_shape_of_the_papers_table():
    shapes = [array.shape for name, array in get_arrays(cnn_4(398)).items() if name.endswith("/0")]
    assert shapes == [(3, 4, 70), (3, 70, 100), (3, 100, 100), (3, 100, 200), (97 * 200, 512), (512, 2)]


@pytest.mark.parametrize("half", [20, 21, 40])
def test_the_engines_agree_on_unconstrained_weights_and_on_n(half):
    arrays = {
        f"{kind}/{name}": 2 * a for kind in ("donor", "acceptor") for name, a in get_arrays(cnn_4(2 * half)).items()
    }
    weights, job = Weights(arrays | {"motifs": None}, {"architecture": "CNN_4", "window": half}), random_job(half, 100)
    for ours, theirs in zip(CpuEngine(weights).compare(*job), KerasEngine(weights, "cpu").compare(*job), strict=True):
        assert ours.std() > 0.05
        np.testing.assert_allclose(ours, theirs, atol=1e-2)


def test_a_result_is_the_same_to_the_bit_in_a_small_job_and_a_large_one():
    weights = Weights.load(shipped_folder() / "sites-199.safetensors")
    for kind in ("donor", "acceptor"):
        weights.arrays[f"{kind}/conv1/1"] += 0.001  # So that no other test has built this trunk's table.
    engine, (kinds, windows, _, _) = CpuEngine(weights), random_job(199, 1000)
    small = engine.log_odds(kinds[:20], windows[:20])
    assert (engine.log_odds(kinds, windows)[:20] == small).all()


def test_the_exon_model_agrees_with_keras(scorer):
    model = scorer.models.exons
    inputs, record = ExonInputs.of(scorer.reference.annotation.exons, scorer.reference.genome), model.weights.record
    sites = KerasEngine(Weights(model.weights.of("sites"), record["sites"]), "cpu")
    context = KerasContext(Weights(model.weights.of("context"), {}), "cpu")
    numbers = (plain_features(inputs, record["lengths"], sites, context) - record["mean"]) / record["deviation"]
    network = set_arrays(exon_network(("acceptor", "donor"), 140, numbers.shape[1], 64, 4), model.weights.arrays)
    odds = np.exp(
        network.predict_on_batch(
            {"acceptor": one_hot(inputs.acceptor), "donor": one_hot(inputs.donor), "numbers": numbers}
        )
    )
    np.testing.assert_allclose(model.probabilities(inputs), odds / odds.sum(1, keepdims=True), atol=5e-3)


def test_a_score_that_is_not_finite_is_an_error():
    weights = Weights.load(shipped_folder() / "sites-20.safetensors")
    weights.arrays["donor/dense/1"][:] = np.nan
    with pytest.raises(ModelError, match="finite"):
        CpuEngine(weights).compare(*random_job(20, 10))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("missing", "--window 199 needs"),
        ("renamed", "±20 nt"),
        ("newer", "upgrade"),
        ("cut", "damaged"),
        ("nan", "not finite"),
    ],
)
def test_unusable_weights_are_refused(run, tmp_path, damage, message):
    folder = shutil.copytree(shipped_folder(), tmp_path / "weights")
    path = folder / "sites-199.safetensors"
    weights = Weights.load(path)
    if damage == "missing":
        path.unlink()
    elif damage == "renamed":
        shutil.copy(folder / "sites-20.safetensors", path)
    elif damage == "newer":
        safetensors.numpy.save_file(weights.arrays, path, {"splicevar": json.dumps(weights.record | {"format": 99})})
    elif damage == "cut":
        path.write_bytes(path.read_bytes()[:-100])
    else:
        weights.arrays["donor/conv1/0"][0] = np.nan
        weights.save(path)
    assert message in run("annotate", EXAMPLE, "--weights", folder, status=1).err


@pytest.mark.skipif(has_gpu(), reason="there is a GPU")
def test_asking_for_a_gpu_that_is_not_there_is_an_error(run):
    assert "no usable GPU" in run("annotate", EXAMPLE, "--device", "gpu", status=1).err
    assert "no usable GPU" in run("train", "sites", "--device", "gpu", status=1).err


def test_the_table_is_kept_and_a_damaged_one_is_built_anew(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    arrays = Weights.load(FROZEN / "sites-20.safetensors").of("donor")
    assert not len(_Trunk(arrays).for_rows(10_000).table)
    built = _Trunk(arrays).for_rows(10**6).table.tobytes()
    assert _Trunk(arrays).for_rows(10_000).table.tobytes() == built
    (path,) = tmp_path.rglob("*.table")
    with path.open("r+b") as file:
        file.write(bytes(100))
    assert not len(_Trunk(arrays).for_rows(10_000).table) and _Trunk(arrays).for_rows(10**6).table.tobytes() == built
