import os
import sys

import pytest

from tests.helpers import EXAMPLE, ROOT, SPLICEVAR, chr20, read_bytes, records_of, shell


@pytest.mark.usefixtures("bcftools")
@pytest.mark.parametrize("kind", ["vcf.gz", "bcf"])
def test_parts_join_into_a_single_runs_records_and_a_failed_one_is_redone_alone(run, tmp_path, kind):
    edges = [(399_990, 30), (399_999, 1), (400_000, 1)]
    lines = "".join(
        f"20\t{at + 1}\tedge\t{chr20()[at : at + size]}\t{'C' if chr20()[at] != 'C' else 'A'}\t.\t.\t.\n"
        for at, size in edges
    )
    telomere = "20\t0\tedge\tN\t.[20:5[\t.\t.\t.\n" if kind == "bcf" else ""
    (tmp_path / "raw.vcf").write_text(read_bytes(EXAMPLE).decode() + lines + telomere)
    shell(f"bcftools sort -O{'b' if kind == 'bcf' else 'z'} -o in.{kind} raw.vcf; bcftools index in.{kind}", tmp_path)
    (tmp_path / "splicevar").write_text(
        f'#!/bin/sh\necho "$4" >> calls\ncase "$4" in *1.bed) mkdir failed 2>/dev/null && exit 1;; esac\nexec '
        f'{SPLICEVAR} "$@"\n'
    )
    (tmp_path / "splicevar").chmod(0o755)
    command = (
        f"PATH={tmp_path}{os.pathsep}$PATH {sys.executable} -m snakemake -s {ROOT}/workflow/Snakefile --cores 2 "
        f"--keep-going "
        f"--scheduler greedy --config inputs=in.{kind} part_size=400000 threads=1"
    )
    assert shell(command, tmp_path, check=False).returncode
    first_calls = (tmp_path / "calls").read_text().split()
    shell(command, tmp_path)
    assert len(first_calls) == 3
    assert (tmp_path / "calls").read_text().split()[3:] == ["annotated/regions/in/000001.bed"]
    run("annotate", tmp_path / f"in.{kind}", "-o", tmp_path / f"single.{kind}")
    joined, single = (shell(f"bcftools view {name}.{kind}", tmp_path).stdout for name in ("annotated/in", "single"))
    assert records_of(joined) == records_of(single) and joined.count("\tedge\t") == 3 + bool(telomere)
