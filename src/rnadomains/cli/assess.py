"""rnadomains assess"""

import json
import shutil
from typing import Any

import click

from ..batch.assessing import assess
from ..ensembles.assessment import Assessment
from ..export.presentation import Table, presented_assessment
from ..export.superposed import COLUMNS, score_rows
from ..export.tables import tsv_lines
from ..export.wording import counted
from ..structure import shown_id
from . import options
from .terminal import bold, printable, report_errors, say, table

_SHOWN, _DETAILED = 30, 3  # models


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
@options.name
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
    for note in document["reference"]["notes"]:
        say(f"note: {note}")
    if form == "json":
        click.echo(json.dumps(document))
    elif form == "tsv":
        click.echo(tsv_lines(score_rows(document), COLUMNS), nl=False)
    elif document["models"]:
        click.echo(_describe(document))
    if "written" in document:
        say(f"the tables, the figure and the best models are {document['written']}*")
    return report_errors(document["errors"])


def _describe(document: Assessment) -> str:
    reference, width = document["reference"], max(shutil.get_terminal_size().columns, 80)
    title = (
        f"{reference['file']}  chain {shown_id(reference['chain'])}  {reference['length']} "
        f"residues  {counted(len(reference['domains']), 'domain')} by {reference['origin']}"
    )
    whole, *each = presented_assessment(document)["tables"].values()
    sections = [bold(printable(title)), _fitted(whole, _SHOWN, width)]
    if (rest := len(whole["rows"]) - _SHOWN) > 0:
        sections.append(f"… and {rest} more; see --format tsv")
    for domain, own in zip(reference["domains"], each):
        heading = printable(f"Best for domain {domain['number']}: {domain['ranges']}")[:width]
        sections.append(f"{bold(heading)}\n{_fitted(own, _DETAILED, width)}")
    if len(reference["domains"]) == 1 and (finer := reference["finer_domains"]):
        sections.append(f"One domain hides how its parts lie; with --level 2 there are {finer}.")
    return "\n\n".join([*sections, "RMSD is in Å. Pairs is the share of base pairs that are kept."])


def _fitted(own: Table, count: int, width: int) -> str:
    """A model's name takes the room that the other columns leave."""
    header = ["#", *(heading["title"] for heading in own["headings"][1:])]
    rows = [[printable(cell) for cell in row] for row in own["rows"][:count]]
    widths = [max(map(len, column)) + 2 for column in zip(header, *rows)]
    room = max(12, width - sum(widths) + widths[1])
    for row in rows:
        if len(row[1]) > room:
            row[1] = f"{row[1][: room * 2 // 3]}…{row[1][room * 2 // 3 + 1 - room :]}"
    return table(header, rows, (1, len(header) - 1))
