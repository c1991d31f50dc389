"""rnadomains assess"""

import json
import shutil
import textwrap
from typing import Any

import click

from ..batch.assessing import assess
from ..ensembles.assessment import AssessedModel, Assessment
from ..export.superposed import COLUMNS, by_rank, score_rows
from ..export.tables import tsv_lines
from ..export.wording import counted, model_names
from ..structure import shown_id
from . import options
from .terminal import bold, printable, report_errors, say, table

_SHOWN, _DETAILED = 30, 3  # models
_SCORES = {
    "rmsd": ("RMSD", 1),
    "tm_score": ("TM", 2),
    "lddt": ("lDDT", 2),
    "pairs_kept": ("Pairs", 2),
}


@click.command("assess")
@click.argument("reference")
@click.argument("models", metavar="MODEL...", nargs=-1)
@options.lists
@options.ranges
@options.level
@options.selection
@options.output_format("text", "json", "tsv")
@click.option(
    "--out", metavar="DIR", help="Also write tables, a figure and the best models, superposed."
)
@click.option("--report", is_flag=True, help="With --out: add an HTML page.")
@options.workers
def command(
    reference: str, models: tuple[str, ...], lists: tuple[str, ...], form: str, **given: Any
) -> int:
    """Score predicted models against a reference, domain by domain.

    A MODEL is a file, a folder, an @LIST or a PDB id. Residues are matched by sequence. --chain
    and its like choose the reference, which by default is the longest chain.
    """
    if not (sources := options.listed(models, lists)):
        raise click.UsageError("nothing to assess; give models after the reference")
    if given["report"] and not given["out"]:
        raise click.UsageError("--report writes a file; add --out DIR")
    document = assess(reference, sources, **given)
    if form == "json":
        click.echo(json.dumps(document))
    elif form == "tsv":
        click.echo(tsv_lines(score_rows(document), COLUMNS), nl=False)
    elif document["models"]:
        click.echo(_describe(document))
    if given["out"] and document["models"]:
        say(f"wrote the tables, the figure and the best models to {given['out']}")
    return report_errors(document["errors"])


def _describe(document: Assessment) -> str:
    reference, models = document["reference"], by_rank(document)
    width = max(shutil.get_terminal_size().columns, 80)
    names = dict(zip(map(id, models), model_names(models)))
    title = (
        f"{reference['file']}  chain {shown_id(reference['chain'])}  "
        f"{reference['length']} residues  "
        f"{counted(len(reference['domains']), 'domain')} by {reference['origin']}"
    )

    def name(model: AssessedModel, room: int) -> str:
        text = printable(names[id(model)])
        return (
            text if len(text) <= room else f"{text[: room // 2]}…{text[-(room - 1 - room // 2) :]}"
        )

    def fitted(header: list[str], rows: list[list[Any]], column: int, left: tuple[int, ...]) -> str:
        """The model's name takes the room that the other columns leave."""
        blank = [[*row[:column], "", *row[column + 1 :]] for row in rows]
        room = max(
            12, width - max(map(len, click.unstyle(table(header, blank, left)).splitlines())) + 4
        )
        return table(
            header, [[*r[:column], name(r[column], room), *r[column + 1 :]] for r in rows], left
        )

    titles = [heading for heading, _ in _SCORES.values()]
    whole = [
        [m["rank"], m, *_cells(m), f"{m['matched'] / reference['length']:.0%}", m["verdict"][:24]]
        for m in models[:_SHOWN]
    ]
    sections = [
        bold(printable(title)),
        fitted(["#", "Model", *titles, "Matched", "Verdict"], whole, 1, (1, 7)),
    ]
    sections += [f"… and {len(models) - _SHOWN} more; see --format tsv"] * (len(models) > _SHOWN)
    if reference["domains"][1:]:
        for label, domain in enumerate(reference["domains"]):
            best = by_rank(document, label)
            rows = [
                [m["rank"], m, *_cells(m["domains"][label]), _placed(m, label + 1)]
                for m in best[:_DETAILED]
            ]
            heading = textwrap.shorten(
                printable(f"Best for domain {label + 1}: {domain['ranges']}"), width
            )
            sections.append(
                bold(heading)
                + "\n"
                + fitted(["#", "Model", *titles, "Turned, shifted"], rows, 1, (1, 6))
            )
    return "\n\n".join(
        [
            *sections,
            "RMSD is in Å. Pairs: the share of the reference's base pairs that the model has.",
        ]
    )


def _cells(scores: Any) -> list[str]:
    return [
        "-" if scores[k] is None else f"{scores[k]:.{digits}f}"
        for k, (_, digits) in _SCORES.items()
    ]


def _placed(model: AssessedModel, number: int) -> str:
    """Against the neighbour that it is turned most from."""
    own = [p for p in model["placements"] if p["moved"] == number]
    if not own:
        return "-"
    worst = max(own, key=lambda placement: placement["angle"])
    return f"{worst['angle']:.0f}°, {worst['shift']:.1f} Å from {worst['fitted']}"
