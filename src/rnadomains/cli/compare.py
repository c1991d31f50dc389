"""rnadomains compare"""

import json
from typing import Any

import click

from ..evaluation.comparison import compare
from ..export.saving import save_figure
from ..export.tables import tsv_lines
from ..structure import EXAMPLE
from . import options
from .terminal import bold, printable, strip, strip_width, table


@click.command("compare", cls=options.WithMethodFlags)
@click.argument("inputs", nargs=-1)
@click.option("--example", is_flag=True, help="Use the 16S rRNA of PDB entry 3JBV.")
@options.methods
@options.selection
@options.output_format("text", "json", "tsv")
@options.figure
@options.method_flags
def command(
    inputs: tuple[str, ...],
    example: bool,
    methods: tuple[str, ...],
    form: str,
    figure: str | None,
    **given: Any,
) -> None:
    """Compare methods, or models or copies of one RNA.

    Without --method, one chain is split by several methods, and several chains or models by the
    default method.
    """
    parameters, chains = options.take_parameters(given), []
    for source in [*inputs, *[str(EXAMPLE)] * example]:
        chains += options.read_selected(source, given)
    if not chains:
        raise click.UsageError("nothing to compare; give a file or a PDB id, or --example")
    comparison = compare(chains, methods, **parameters)
    if figure:
        save_figure(comparison, figure)
    if form == "json":
        click.echo(json.dumps(comparison))
    elif form == "tsv":
        names = [row["name"] for row in comparison["rows"]]
        rows = [
            {"one": one, "other": other, "iou": value}
            for one, values in zip(names, comparison["agreement"])
            for other, value in zip(names, values)
        ]
        click.echo(tsv_lines(rows, ["one", "other", "iou"]), nl=False)
    else:
        click.echo(_describe(comparison))


def _describe(comparison: dict[str, Any]) -> str:
    rows, residues = comparison["rows"], comparison["residues"]
    names = [printable(row["name"]) for row in rows]
    width = strip_width(len(residues), max(map(len, names)) + 4)
    axis = printable(residues[0]) + printable(residues[-1]).rjust(width - len(residues[0]))
    numbered = [f"{index} {name}" for index, name in enumerate(names, start=1)]
    shared = [
        (printable(boundary["before"]), printable(", ".join(boundary["rows"])))
        for boundary in comparison["boundaries"]
        if boundary["rows"][1:]
    ]
    return "\n\n".join(
        [
            table(["", axis], zip(names, (strip(row["labels"], width) for row in rows)), (0, 1)),
            table(["", "Domains"], zip(names, (printable(row["ranges"]) for row in rows)), (0, 1)),
            table(
                ["Agreement (IoU)", *map(str, range(1, len(rows) + 1))],
                (
                    [name, *(f"{v:.2f}" for v in own)]
                    for name, own in zip(numbered, comparison["agreement"])
                ),
            ),
            table(["Boundary before", "Shared by"], shared, (1,))
            if shared
            else bold("No shared boundary"),
        ]
    )
