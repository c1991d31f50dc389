"""rnadomains compare"""

import json
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..batch import expand, over_inputs
from ..evaluation.comparison import (
    LARGEST_TABLE,
    USUAL_METHODS,
    Compared,
    compare_partitions,
    split_for_comparing,
)
from ..evaluation.documents import Comparison
from ..evaluation.settings import resolve
from ..export.tables import tsv_lines
from ..output.saving import save_figure
from ..structure import EXAMPLE, Selection, read_chains
from . import options
from .terminal import bold, printable, report_errors, strip, strip_width, table

_FULL_TABLE = 10  # rows


@click.command("compare", cls=options.WithMethodFlags)
@click.argument("inputs", nargs=-1)
@click.option("--example", is_flag=True, help="Use the 16S rRNA of PDB entry 3JBV.")
@options.lists
@options.methods
@options.selection
@options.output_format("text", "json", "tsv")
@options.figure
@options.workers
@options.method_flags
def command(
    inputs: tuple[str, ...],
    lists: tuple[str, ...],
    example: bool,
    methods: tuple[str, ...],
    form: str,
    figure: str | None,
    **given: Any,
) -> int:
    """Compare methods, or models or copies of one RNA.

    Without --method, one chain is split by several methods, and several chains or models by the
    default method. INPUTS may be folders.
    """
    parameters = options.take_parameters(given)
    sources = expand([*options.listed(inputs, lists), *[str(EXAMPLE)] * example])
    if not sources:
        raise click.UsageError("nothing to compare; give a file or a PDB id, or --example")
    jobs, scheduler = given.pop("jobs"), given.pop("scheduler")
    selection = Selection(**given)
    resolve(methods or USUAL_METHODS, selection.molecule, parameters)
    work = partial(_rows_of, selection, methods, len(sources) > 1, parameters)
    each, errors = over_inputs(work, sources, jobs, scheduler)
    if len(rows := [row for own in each for row in own]) < 2 and errors:
        return report_errors(errors)
    comparison = compare_partitions(rows, errors)
    if figure:
        save_figure(comparison, figure)
    if form == "json":
        click.echo(json.dumps(comparison))
    elif form == "tsv":
        names = [row["name"] for row in comparison["rows"]]
        if not comparison["agreement"]:
            raise click.UsageError(f"tsv lists the pairs of at most {LARGEST_TABLE} rows; use json")
        pairs = [
            {"one": one, "other": other, "iou": value}
            for one, values in zip(names, comparison["agreement"])
            for other, value in zip(names, values)
        ]
        click.echo(tsv_lines(pairs, ["one", "other", "iou"]), nl=False)
    else:
        many = len(comparison["rows"]) > _FULL_TABLE
        click.echo(_summary(comparison) if many else _describe(comparison))
    return report_errors(errors)


def _rows_of(
    selection: Selection,
    methods: tuple[str, ...],
    several: bool,
    parameters: dict[str, Any],
    path: Path,
    name: str,
) -> list[Compared]:
    chains = read_chains(path, selection, name)
    several |= len(chains) > 1
    return [row for c in chains for row in split_for_comparing(c, methods, several, parameters)]


def _summary(comparison: Comparison) -> str:
    rows, groups = comparison["rows"], comparison["groups"]
    shown = [(group, rows[group["typical"]]) for group in groups[:_FULL_TABLE]]
    width = strip_width(len(comparison["residues"]), 20)
    strips = [
        (len(group["rows"]), strip(row["labels"], width), f"{group['agreement']:.2f}")
        for group, row in shown
    ]
    examples = [(len(g["rows"]), printable(r["name"]), printable(r["ranges"])) for g, r in shown]
    shared = sorted(comparison["boundaries"], key=lambda own: -len(own["rows"]))[:_FULL_TABLE]
    shares = [(printable(own["before"]), f"{len(own['rows'])} of {len(rows)}") for own in shared]
    return "\n\n".join(
        [
            bold(f"{len(rows)} results in {len(groups)} group(s) of similar partitions")
            + f"; the largest {_FULL_TABLE} are shown" * (len(groups) > _FULL_TABLE),
            table(["Results", "Typical partition", "IoU"], strips, (1,)),
            table(["Results", "Such as", "Domains"], examples, (1, 2)),
            table(["Boundary before", "Shared by"], shares) if shares else bold("No boundary"),
            "IoU is agreement between partitions (here with the first group's), not closeness of\n"
            "structures. For that, use `rnadomains assess` or `rnadomains motion`.",
        ]
    )


def _describe(comparison: Comparison) -> str:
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
