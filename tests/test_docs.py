"""The manual's commands run, and its generated and listed parts match the code."""

import re
import shutil

import pytest

from docs.make_cli import text
from splicevar.annotate.columns import DETAIL_COLUMNS, FIELDS, PER_OUTCOME
from splicevar.annotate.entries import CONSEQUENCES
from splicevar.outcomes.protein import Protein
from splicevar.outcomes.ranking import Kind
from splicevar.variants.alleles import Skip
from tests.helpers import EXAMPLE, FASTA, GTF, ROOT, SPLICEVAR, chr20, shell


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_command_reference_is_current():
    assert (ROOT / "docs/cli.md").read_text("utf-8").split() == text().split(), "run: python docs/make_cli.py"


def test_every_field_column_and_term_is_documented():
    page = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("fields", "outcomes"))
    terms = [
        *(field.id for field in FIELDS),
        *DETAIL_COLUMNS,
        *CONSEQUENCES,
        *PER_OUTCOME,
        *(each.name for each in (*Kind, *Protein)),
        *(reason.name for reason in Skip if reason),
    ]
    assert [term for term in terms if f"`{term}`" not in page] == []


@pytest.mark.usefixtures("bcftools")
def test_the_recipes_run_in_order_and_each_finds_a_broken_donor(tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "in.vcf.gz")
    (tmp_path / "panel.bed").write_text("20\t400000\t450000\n")
    (tmp_path / "genome.fa").write_text(f">20\n{chr20()}\n")
    for recipe in blocks("docs/recipes.md", "sh"):
        assert "419751" in shell(f'set -e; splicevar() {{ {SPLICEVAR} "$@"; }}\n{recipe}', tmp_path).stdout, recipe


def test_the_readme_shows_a_real_result(run):
    (shown,) = blocks("README.md", "text")
    out = run("annotate", EXAMPLE, "-f", FASTA, "-g", GTF).out
    assert [word for word in re.split(r"[\s;]+", shown) if word.removesuffix("…") not in out] == []


def test_the_python_example_runs(capsys):
    exec(blocks("docs/python.md", "python")[0], {})
    assert "splice_donor_loss" in capsys.readouterr().out
