import os
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from splicevar.cli import main
from splicevar.genome.store.registry import ReferenceChoice
from splicevar.scoring.models import Models
from splicevar.scoring.scorer import Scorer
from tests.helpers import FASTA, FROZEN, FROZEN_WITHOUT_CONTEXT, GTF, ROOT, Locus, parse, vcf_text

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Training takes longest, so it starts first and no worker is left waiting for it at the end."""
    items.sort(key=lambda item: item.path.parent.name != "training")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """The test genome is the one registered reference, and nothing touches the user's own folders."""
    folder = tmp_path_factory.mktemp("home")
    os.environ.update(SPLICEVAR_HOME=str(folder), XDG_CACHE_HOME=str(folder / "cache"), PYTHONPATH=str(ROOT))
    assert main(["index", "-q", "-f", str(FASTA), "-g", str(GTF), "--name", "test", "--threads", "2"]) == 0
    return folder


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLICEVAR_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def scorer(home):
    return Scorer(ReferenceChoice().open(), Models.load(FROZEN))


@pytest.fixture
def run(capfd):
    """The real command, in this process."""

    def run(*arguments, status=0):
        capfd.readouterr()
        code = main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        assert code == status, err
        assert status != 1 or err.count("\n") == 1, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(params="+-")
def locus(request):
    return Locus(request.param)


@pytest.fixture(params=[FROZEN, FROZEN_WITHOUT_CONTEXT], ids=["context", "motifs"])
def weights(request):
    return request.param


@pytest.fixture
def score(run, locus, weights, tmp_path):
    """Annotate records of `locus`, and return our fields. The weights are frozen."""

    def score(*records, gtf=None, sequence=None, options=()):
        (tmp_path / "in.vcf").write_text(vcf_text(records))
        files = locus.write(tmp_path, gtf, sequence)
        return parse(run("annotate", tmp_path / "in.vcf", *files, "--weights", weights, *options).out)

    return score


@pytest.fixture(scope="session")
def bcftools():
    if not (shutil.which("bcftools") and shutil.which("tabix")):
        assert not os.environ.get("CI"), "CI must have bcftools and tabix"
        pytest.skip("needs bcftools and tabix")
