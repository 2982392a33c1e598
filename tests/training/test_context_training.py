import numpy as np
import pytest

from splicevar.core.errors import ModelError
from splicevar.genome.windows import N, decode
from splicevar.training import fitting
from splicevar.training.context.data import UNSCORED, Tape
from splicevar.training.context.network import Batches
from splicevar.training.context.weak_labels import read_weak_labels
from tests.helpers import chr20, metrics
from tests.training.conftest import CUTS

TRAINED = np.array([True, True, False])


def test_it_learns_sites_from_a_teacher_and_resumes_where_it_stopped(run, split_files, tmp_path, monkeypatch):
    command = [
        "train",
        "context",
        *split_files,
        "--examples",
        4_800,
        "--teachers",
        1,
        "--held-out",
        "c",
        "-o",
        tmp_path / "out",
    ]
    draw, steps = Batches.draw, []

    def interrupted(self, step):
        steps.append(step)
        if step == 120 and steps.count(120) == 2:
            raise KeyboardInterrupt
        monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0 if step == 110 else 999)
        return draw(self, step)

    monkeypatch.setattr(Batches, "draw", interrupted)
    run(*command, status=130)
    found = metrics(run(*command).out)
    # About 1 in 500 candidates is a site.
    assert found["donor_ap"] > 0.02 and found["acceptor_ap"] > 0.01
    assert [steps.count(step) for step in (100, 115, 149)] == [2, 3, 2]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["context.safetensors"]


def test_the_tape_has_its_sites_along_the_transcript_and_nothing_held_out(split_reference):
    tape, held_out = Tape(split_reference, TRAINED, None, 0), Tape(split_reference, ~TRAINED, None, 0)

    def around(each):
        return [(key % 2, decode(each.codes[key // 2 - 20 : key // 2 + 20] % UNSCORED)) for key in each.keys]

    cores = [letters[20:22] == "GT" if kind == 0 else letters[18:20] == "AG" for kind, letters in around(tape)]
    assert len(cores) > 100 and np.mean(cores) > 0.97 and not set(around(tape)) & set(around(held_out))


def test_n_and_noise_say_nothing_of_the_labels(split_reference):
    batches, masked, scored = Batches(Tape(split_reference, TRAINED, None, 0), 0, 0.02), [], []
    for step in range(30):
        inputs, _ = batches.draw(step)
        masked.append((inputs["bases"][:, 48:-48] == N).mean(1))
        row, at = inputs["donor"][(inputs["donor_targets"][:, 0] == 1) & (inputs["donor_targets"][:, 2] == 1)].T
        scored += [decode(inputs["bases"][r, 48 + a : 48 + a + 2]) for r, a in zip(row, at, strict=True)]
    around_sites, anywhere = np.split(np.array(masked), 2, 1)
    assert around_sites.mean() == pytest.approx(anywhere.mean(), abs=0.03) and anywhere.mean() > 0.04
    assert len(scored) > 200 and set(scored) <= {"GT", "GC"}


def test_rna_seq_sites_become_weak_labels_and_bad_tables_are_refused(split_reference, tmp_path):
    letters, path = chr20()[slice(*CUTS["a"])], tmp_path / "sites.tsv"
    gt, ac, ag = (letters.index(core, 393_000) for core in ("GT", "AC", "AG"))
    rows = [
        ("a", gt + 1, "+", "donor"),
        ("a", ag + 2, "+", "Acceptor"),
        ("a", ac + 2, "-", "donor"),
        ("chrUn", 5, "+", "donor"),
    ]

    def read(rows):
        path.write_text(
            "\r\n".join("\t".join(map(str, row)) for row in [("#Chrom", "pos", "strand", "kind"), *rows]), "utf-8-sig"
        )
        return read_weak_labels(path, split_reference)

    labels = read(rows)
    assert (labels.junction - split_reference.genome.contigs.start[0]).tolist() == [gt, ag + 2, ac + 2]
    tape = Tape(split_reference, TRAINED, labels, 0)
    assert tape.targets[tape.targets[:, 0] < 1].tolist() == [pytest.approx([0.6, 0])] * 2
    with pytest.raises(ModelError, match="1-based"):
        read([(name, pos - 1, *rest) for name, pos, *rest in rows])
    with pytest.raises(ModelError, match="no rows"):
        read([])
    with pytest.raises(ModelError, match="donor or acceptor"):
        read([("a", 5, "+", "5ss")])
