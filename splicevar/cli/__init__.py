"""The `splicevar` command: finds the subcommand, and turns errors into one line and an exit status."""

import errno
import gc
import io
import os
import re
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from splicevar import __version__
from splicevar.core.errors import SplicevarError
from splicevar.core.extras import naming_extras
from splicevar.core.tables import printable

COMMANDS = ("annotate", "index", "explain", "saturate", "exons", "serve", "evaluate", "train", "motifs")


class Commands(click.Group):
    """Imports only the command that was chosen."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"splicevar.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
)
@click.version_option(__version__, prog_name="splicevar")
def splicevar() -> None:
    """Find the variants in a VCF that break RNA splicing.

    \b
    Example:
      splicevar index GRCh38
      splicevar annotate in.vcf.gz -o out.vcf.gz
    """


def main(arguments: list[str]) -> int:
    """Run a command and return its exit status. SPLICEVAR_DEBUG=1 lets tracebacks through."""
    # bcftools spells the index type -W=tbi, which click cannot tell from a following file name.
    expanded = [re.sub(r"^(?:-W=?|--write-index=)(csi|tbi)$", r"--index-type=\1", word) for word in arguments]
    try:
        with naming_extras(), splicevar.make_context("splicevar", expanded, obj=["splicevar", *arguments]) as context:
            splicevar.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as exit_:
        return exit_.exit_code
    except click.ClickException as error:
        error.show(text := io.StringIO())
        print(*map(printable, text.getvalue().rstrip().split("\n")), sep="\n", file=sys.stderr)
        return error.exit_code
    except (KeyboardInterrupt, click.Abort):
        return _fail("interrupted", 130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SplicevarError as error:
        return _fail(error)
    except OSError as error:
        if error.errno == errno.EBADF:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _fail("standard output is closed; name a file with -o")
        return _fail(
            f"{os.fsdecode(error.filename)}: {error.strerror}"
            if isinstance(error.filename, str | bytes | os.PathLike)
            else error
        )
    return 0


def _fail(reason: object, status: int = 1) -> int:
    if os.environ.get("SPLICEVAR_DEBUG"):
        raise
    print(f"splicevar: error: {printable(' '.join(str(reason).split()))}", file=sys.stderr)
    return status


def run() -> NoReturn:
    # A scheduler's signal unwinds like Ctrl-C, so that no draft file stays behind.
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    # Python has no stream where the caller closed one. Results then fail to be written, and messages go nowhere.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    # Importing Numba makes many objects and no garbage; searching them takes a fifth of a small job's time.
    gc.set_threshold(200_000)
    status = main(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
