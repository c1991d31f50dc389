"""Options that several commands share. A method's flags come from its declarations."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ..batch import read_list
from ..ledger import ledger_of
from ..methods import DEFAULT, METHODS, Parameter
from ..methods.parameters import is_shared
from ..structure import MOLECULES

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_FLAGS: dict[str, Parameter] = {
    name: parameter
    for method in METHODS.values()
    for name, parameter in method.parameters.declared().items()
}


def _together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def output_format(*choices: str) -> Decorator:
    return click.option(
        "--format", "form", type=click.Choice(choices), default=choices[0], help="What to print."
    )


molecule = click.option(
    "--molecule",
    type=click.Choice(list(MOLECULES), case_sensitive=False),
    default="rna",
    help="The kind of chain, and the defaults that suit it.",
)


def _given_once(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> str | None:
    if len(set(values)) > 1:
        raise click.BadParameter("give it once; A+B joins chains, and without it all are taken")
    return values[0] if values else None


selection = _together(
    click.option(
        "--chain",
        metavar="ID|A+B|paired|longest",
        multiple=True,
        callback=_given_once,
        help="Default: every chain. paired joins base-paired strands. _ is a blank id.",
    ),
    click.option("--model", metavar="N|all", help="Default: the first."),
    click.option("--assembly", metavar="ID", help="Build this biological assembly first."),
    molecule,
    click.option("--atom", metavar="NAME", help="A residue's point. Default: C3' (protein: CA)."),
    click.option(
        "--plddt", is_flag=True, help="The B-factors are pLDDT, though the file does not say so."
    ),
)
level = click.option(
    "--level",
    type=click.IntRange(1),
    metavar="N",
    help="Of the nested levels, from 1, the coarsest.",
)
name = click.option("--name", metavar="NAME", help="With --out: start the files' names with this.")
ranges = click.option(
    "--ranges", metavar="RANGES", help="Your own domains, like '1-50+90-120;51-89'."
)
method = click.option("--method", metavar="NAME", help=f"Default: {DEFAULT}.")
parameter_file = click.option(
    "--parameters",
    "stored",
    metavar="FILE",
    help="A parameter file from `tune`. Flags override it.",
)
methods = click.option(
    "--method",
    "--parameters",
    "methods",
    metavar="NAME|FILE|all",
    multiple=True,
    help="A method, or a parameter file from `tune`. Repeat it for several.",
)


def _quiet_dask(context: click.Context, option: click.Parameter, address: str | None) -> str | None:
    """Dask logs a traceback for each thing that we report in a line."""
    if address:
        import logging

        logging.disable(logging.ERROR)
    return address


def _figure_file(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    """Refuse a name that cannot be written before the work starts, not after it."""
    if name:
        from ..output.saving import figure_format

        figure_format(Path(name))
        ledger_of(Path(name)).check([Path(name).name])
    return name


figure = click.option(
    "--figure", metavar="FILE", callback=_figure_file, help="Also draw it, as .svg, .png or .pdf."
)
lists = click.option(
    "--list", "lists", multiple=True, metavar="FILE", help="Inputs, one per line. Also: @FILE."
)
workers = _together(
    click.option(
        "--jobs", type=click.IntRange(1), metavar="N", help="Processes. Default: all cores."
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", callback=_quiet_dask, help="Run on this Dask scheduler."
    ),
)
method_flags = _together(
    *(
        click.option(
            f"{p.flag}/--no-{p.flag[2:]}" if p.kind is bool else p.flag,
            name,
            default=None,
            hidden=True,
        )
        for name, p in _FLAGS.items()
    )
)


class WithMethodFlags(click.Command):
    """Lists the flags by method, since one flag can mean different things to two methods."""

    def format_epilog(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        rows = [
            (
                m.name,
                " ".join(p.flag for n, p in m.parameters.declared().items() if not is_shared(n)),
            )
            for m in METHODS.values()
        ]
        shared = [p.flag for name, p in _FLAGS.items() if is_shared(name)]
        rows += [("all", " ".join(shared[:3])), ("tidying", " ".join(shared[3:]))]
        own = METHODS[DEFAULT].parameters.declared().values()
        with formatter.section(f"Flags of {DEFAULT}, the default method"):
            formatter.write_dl([(p.flag, p.help) for p in own])
        with formatter.section("Method flags (see `rnadomains methods NAME`)"):
            formatter.write_dl(rows)


def listed(inputs: Sequence[str], lists: Sequence[str]) -> list[str]:
    """The inputs, with those that @FILE and --list name."""
    sources = []
    for name in inputs:
        is_list = name.startswith("@") and not os.path.exists(name)
        sources += read_list(Path(name[1:])) if is_list else [name]
    return sources + [source for name in lists for source in read_list(Path(name))]


def take_parameters(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the method flags from `options`, and return those that were given."""
    return {name: value for name in _FLAGS if (value := options.pop(name)) is not None}


def one_method(options: dict[str, Any]) -> dict[str, Any]:
    """Take out --method, --parameters and the flags, as keyword arguments for `split`."""
    name, stored, given = options.pop("method"), options.pop("stored"), take_parameters(options)
    if stored is None:
        return {"method": name, **given}
    from ..evaluation.settings import load_parameters

    loaded = load_parameters(stored)
    if name not in (None, loaded["method"]):
        raise click.UsageError(f"{stored} is for {loaded['method']}, not {name}; drop --method")
    return loaded | given
