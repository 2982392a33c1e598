"""Each folder here holds a reference and weights as that format version stored them. Never regenerate one."""

from pathlib import Path

import pytest

from tests.helpers import parse


@pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
@pytest.mark.parametrize("narrowing", [[], ["--transcripts", "T1"]])
def test_what_users_stored_still_gives_its_scores(run, folder, narrowing):
    window = 20 if folder.name == "1" else 199
    stored = ["--reference", folder / "reference", "--weights", folder / "weights", "--window", window]
    found = parse(run("annotate", folder / "scored.vcf", *stored, *narrowing).out)
    for now, then in zip(found, parse((folder / "scored.vcf").read_text()), strict=True):
        assert now.keys() >= then.keys()
        assert [site["PCassette"] for site in now["sites"]] == [site["PCassette"] for site in then["sites"]]
        for name in then.keys() & {"SCORE", "DONOR", "ACCEPTOR"}:
            assert float(now[name]) == pytest.approx(float(then[name]), abs=2e-3)
