"""How the command behaves as a process among others."""

import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest

from splicevar.cli import COMMANDS
from tests.helpers import EXAMPLE, FASTA, GTF, ROOT, SPLICEVAR, parse, read_bytes, shell


def test_annotate_needs_none_of_the_heavy_libraries():
    imported = shell(f"{sys.executable} -X importtime -m splicevar annotate {EXAMPLE}").stderr
    assert "numba" in imported and not any(name in imported for name in ("tensorflow", "keras", "polars", "matplotlib"))


@pytest.mark.parametrize("command", [*COMMANDS, "train sites", "train exons", "train score"])
def test_each_help_has_an_example(run, command):
    assert "Example" in run(*command.split(), "--help").out


@pytest.mark.parametrize("arguments", [["-f", FASTA], ["-Ox"], ["-W"], ["--window", 50], ["--summary", EXAMPLE]])
def test_bad_usage_exits_with_2(run, arguments):
    assert "Usage" in run("annotate", EXAMPLE, *arguments, status=2).err


def test_a_closed_pipe_ends_the_run_quietly():
    done = shell(f"{SPLICEVAR} saturate RBCK1 | head -1")
    assert (done.stdout, done.stderr) == ("##fileformat=VCFv4.2\n", "")


def test_the_input_can_be_the_output(run, tmp_path):
    path = shutil.copy(EXAMPLE, tmp_path / "same.vcf.gz")
    run("annotate", path, "-o", path)
    assert parse(read_bytes(path)) == parse(run("annotate", EXAMPLE).out)


def test_a_full_disk_is_an_error_and_leaves_nothing(tmp_path):
    done = shell(f"ulimit -f 8; {SPLICEVAR} annotate {EXAMPLE} -o out.vcf", tmp_path, check=False)
    assert (done.returncode, done.stderr.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])


@pytest.mark.parametrize(
    ("sent", "status"),
    [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGUSR1, 128 + signal.SIGUSR1)],
)
def test_an_interrupt_leaves_the_earlier_output(tmp_path, sent, status):
    (tmp_path / "out.vcf").write_text("earlier")
    command = shlex.split(f"{SPLICEVAR} saturate 20 --threads 2 -o out.vcf")
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not any(path.stat().st_size for path in tmp_path.glob(".*.part")):
            time.sleep(0.05)
        process.send_signal(sent)
    assert process.returncode == status
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_one_thread_uses_one_cpu(tmp_path):
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    subprocess.run(
        shlex.split(f"{SPLICEVAR} saturate -q RBCK1 -o out.vcf.gz"), cwd=tmp_path, env=environment, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime < 1.1 * (time.monotonic() - started)


@pytest.mark.parametrize(
    ("library", "command", "extra"),
    [("keras", "train sites", "train"), ("matplotlib", "explain 20:398575:G:A -o x.png", "report")],
)
def test_a_missing_extra_is_named(tmp_path, library, command, extra):
    code = f"import sys; sys.modules['{library}'] = None; from splicevar.cli import run; run()"
    done = shell(f'{sys.executable} -c "{code}" {command}', tmp_path, check=False)
    assert done.returncode == 1 and f"pip install '.[{extra}]'" in done.stderr


def test_the_wheel_annotates_outside_the_checkout(run, tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build")
    )
    shell(f"{sys.executable} -m pip install -q --no-deps --no-build-isolation --target site {source}", tmp_path)
    shutil.rmtree(source)
    program = "import splicevar.cli as cli; assert '/site/' in cli.__file__; cli.run()"
    installed = shell(
        f'PYTHONPATH=site {sys.executable} -c "{program}" annotate {EXAMPLE} -f {FASTA} -g {GTF}', tmp_path
    )
    assert parse(installed.stdout) == parse(run("annotate", EXAMPLE).out)
    assert (tmp_path / "site/splicevar/report/templates/page.js").exists()


def test_a_closed_standard_output_and_a_dead_reader_are_errors(tmp_path):
    for command in (f"annotate -q {EXAMPLE} >&-", "exons RBCK1 >&-"):
        done = shell(f"{SPLICEVAR} {command}", check=False)
        assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "closed" in done.stderr
    shell(f"{SPLICEVAR} annotate {EXAMPLE} -o out.vcf >&- 2>&- <&-; grep -q SPLICEVAR_SCORE= out.vcf", tmp_path)
    done = shell(
        f"mkfifo pipe; head -c 10 pipe & {SPLICEVAR} saturate 20:395000-400000 --window 20 -o pipe", tmp_path, False
    )
    assert done.returncode == 1 and "stopped before the end" in done.stderr


def test_a_damaged_or_foreign_cache_of_kernels_only_costs_time(tmp_path):
    code = "import numpy; from splicevar.core.arrays import best_rows as f; "
    code += "print(f(numpy.zeros(2, int), numpy.arange(2.), 1), len(f.stats.cache_hits))"

    def hits(environment=""):
        found = shell(f"NUMBA_CACHE_DIR=cache {environment} {sys.executable} -c '{code}'", tmp_path).stdout.split()
        assert found[0] == "[1]"
        return int(found[1])

    assert [hits(), hits(), hits("NUMBA_CPU_NAME=generic"), hits()] == [0, 1, 0, 1]
    for path in tmp_path.glob("cache/*/kernels-*/*"):
        path.write_bytes(b"")
    assert [hits(), hits()] == [0, 1]
