"""The command line: parse, call the library, show."""

import gc
import io
import os
import sys
from importlib import import_module

import click

from ..errors import ParameterError, RnaDomainsError, explain
from ..version import VERSION

_COMMANDS = (
    "split",
    "assess",
    "motion",
    "methods",
    "compare",
    "score",
    "benchmark",
    "tune",
    "serve",
)


class _Commands(click.Group):
    """Each command is a module, imported only when it is called."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        gc.disable()  # imports make many objects and no garbage
        try:
            return import_module(f".{name}", __name__).command if name in _COMMANDS else None
        finally:
            gc.freeze()
            gc.enable()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="rnadomains")
def rnadomains() -> None:
    """Split RNA 3D structures into structural domains. Try: rnadomains split --example"""


def main() -> None:
    # Our matrices are small: BLAS threads only slow the start and compete with the pool.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["RNADOMAINS_COMMAND"] = "1"  # for the workers too: no user's code runs here
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(rnadomains.main(prog_name="rnadomains", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        message, status = error.format_message(), 2
    except click.ClickException as error:
        message, status = "error: " + " ".join(error.format_message().split()), 2
        if isinstance(error, click.NoSuchOption) and not error.option_name.startswith("--"):
            message += " For RNA3DClust's and BiHC's options, see docs/migrating.md."
    except click.Abort:
        message, status = "interrupted", 130
    except (RnaDomainsError, OSError, MemoryError) as error:
        message, status = f"error: {explain(error)}", 2 if isinstance(error, ParameterError) else 1
    click.echo(message, err=True)
    sys.exit(status)
