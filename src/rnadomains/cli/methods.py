"""rnadomains methods"""

import json
import textwrap

import click

from ..export.method_reference import catalogue, parameter_rows, reference_page
from ..methods import DEFAULT, METHODS, get_method
from . import options
from .terminal import bold, table


@click.command("methods")
@click.argument("name", required=False)
@options.output_format("text", "json", "markdown")
def command(name: str | None, form: str) -> None:
    """List the methods, or explain one and its flags."""
    chosen = [get_method(name)] if name else list(METHODS.values())
    if form == "json":
        click.echo(json.dumps({"default": DEFAULT, "methods": catalogue(chosen)}, indent=1))
    elif form == "markdown":
        click.echo(reference_page(chosen), nl=False)
    elif name:
        click.echo(f"{bold(chosen[0].name)}\n\n{chosen[0].description}")
        for flag, default, allowed, meaning, _ in parameter_rows(
            chosen[0].parameters.declared().values()
        ):
            text = textwrap.fill(f"{meaning} Takes {allowed}.", 94)
            click.echo(f"{bold(flag)}  (default: {default})\n{textwrap.indent(text, '    ')}")
    else:
        rows = [(m.name + " (default)" * (m.name == DEFAULT), m.summary) for m in chosen]
        click.echo(table(["Method", "What it does"], rows, left=(0, 1)))
        click.echo("\nFor a method's formulas and flags: rnadomains methods NAME")
