"""rnadomains motion"""

import json
import textwrap
from pathlib import Path
from typing import Any

import click

from ..batch.inputs import folder_names
from ..batch.moving import find_motion
from ..export.bundle import FIGURE_FORMATS
from ..export.document import json_parts, to_record
from ..export.tables import COLUMNS, piece_rows, tsv_lines
from ..export.wording import facts, motion_rows, subject
from ..output.saving import save
from ..output.summary import own_summary
from ..records import Record
from ..structure import Selection
from . import options
from .describe import strips
from .terminal import bold, printable, report_errors, say, table


@click.command("motion")
@click.argument("inputs", nargs=-1)
@options.lists
@click.option(
    "--trajectory",
    multiple=True,
    metavar="FILE",
    help="xtc, trr, dcd or NetCDF frames of the one INPUT.",
)
@click.option(
    "--stride", type=click.IntRange(1), default=1, metavar="N", help="Take every Nth frame."
)
@click.option("--domains", type=click.IntRange(1), metavar="N", help="Default: as many as move.")
@options.selection
@options.output_format("text", "json", "tsv")
@click.option(
    "--out", metavar="DIR", help="Also write what `split` does, and the fitted conformations."
)
@click.option("--figures", type=click.Choice(FIGURE_FORMATS), help="With --out: draw figures too.")
@click.option("--report", is_flag=True, help="With --out: add an HTML page.")
@options.name
@options.workers
def command(
    inputs: tuple[str, ...], lists: tuple[str, ...], form: str, out: str | None, **given: Any
) -> int:
    """Find the parts that move as rigid bodies.

    INPUTS are files, folders, @LISTs or PDB ids. Every model and every copy of the first input's
    longest chain is a conformation. --chain takes that chain of each. A trajectory follows one
    chain. Residues are matched by sequence.
    """
    if not (sources := options.listed(inputs, lists)):
        raise click.UsageError(
            "no conformations; give an ensemble, several files, or a --trajectory"
        )
    exports = {name: given.pop(name) for name in ("figures", "report", "name")}
    if any(exports.values()) and not out:
        raise click.UsageError("--figures, --report and --name are for files; add --out DIR")
    settings = {
        key: given.pop(key) for key in ("domains", "trajectory", "stride", "jobs", "scheduler")
    }
    result, errors = find_motion(sources, selection=Selection(**given), **settings)
    if out:
        with own_summary(Path(out)) as summary:
            folder = Path(out, *folder_names([result.chain.file], summary.path))
            (script,) = (own for own in save(result, folder, **exports) if own.suffix == ".pml")
        say(f"the files are {script.with_suffix('')}*")
    for note in result.notes:
        if not note.startswith("left out"):  # those are reported as errors
            say(f"note: {note}")
    record = to_record(result)
    if form == "json":
        click.echo("".join(json_parts([json.dumps(record)], errors)), nl=False)
    elif form == "tsv":
        parts = {part["number"]: part for part in record["details"]["parts"]}
        rows = [row | parts[row["domain"]] for row in piece_rows(record)]
        click.echo(tsv_lines(rows, (*COLUMNS, "rmsd", "angle", "shift")), nl=False)
    else:
        click.echo(_describe(record))
    return report_errors(errors)


def _describe(record: Record) -> str:
    count, (header, *rows) = len(record["domains"]), motion_rows(record)
    verdict = "one rigid body" if count == 1 else f"{count} rigid parts"
    body = [*strips(record), table(header, [list(map(printable, row)) for row in rows], (0, 1))]
    body += [f"{name}: {printable(text)}" for name, text in facts(record).items() if name != "Note"]
    title = "  ".join([record["file"], *subject(record), verdict])
    return bold(printable(title)) + "\n" + textwrap.indent("\n".join(body), "  ")
