"""rnadomains score"""

import json
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..batch import expand, over_inputs
from ..errors import about
from ..evaluation.metrics import SCORES, TITLES
from ..evaluation.partitions import is_json
from ..evaluation.scoring import is_ranges, score_with_note
from ..export.tables import Row, tsv_lines
from ..records import Failure
from ..segmentation import Numbering, Recipe, Segmentation
from ..structure import Chain, Selection, read_chains
from ..structure.reading import one_chain
from ..version import SCHEMA
from . import options
from .terminal import printable, report_errors, say, table


@click.command("score", cls=options.WithMethodFlags)
@click.argument("prediction")
@click.argument("second", metavar="[REFERENCE]", required=False)
@click.option("--reference", metavar="RANGES|JSON", help="The same as REFERENCE.")
@click.option("--structure", metavar="FILE", help="The structure that predicted ranges refer to.")
@options.method
@options.parameter_file
@options.level
@options.selection
@options.output_format("text", "json", "tsv")
@options.workers
@options.method_flags
def command(
    prediction: str,
    second: str | None,
    reference: str | None,
    structure: str | None,
    form: str,
    level: int | None,
    jobs: int | None,
    scheduler: str | None,
    **given: Any,
) -> int:
    """Score a partition against a reference.

    Either is ranges such as '1-50+90-120;51-89', or a result JSON of rnadomains, RNA3DClust or
    BiHC. PREDICTION may also be a structure, which is split first, or a folder or @LIST of them.
    """
    if (second is None) == (reference is None):
        raise click.UsageError("give one reference, as ranges or as a result JSON")
    true, settings = second or reference or "", options.one_method(given)
    selection = Selection(**given)
    recipe = Recipe.of(molecule=selection.molecule, level=level, **settings)
    model = int(given["model"]) if str(given["model"]).isdecimal() else None
    if os.path.isdir(prediction) or (prediction.startswith("@") and not os.path.exists(prediction)):
        sources = expand(options.listed([prediction], []))
        work = partial(
            _scored, selection, recipe, true if is_ranges(true) else Path(true).absolute()
        )
        rows, errors = over_inputs(work, sources, jobs, scheduler)
        for row in (row for row in rows if row["note"]):
            say(f"note: {row['file']}: {row['note']}")
        _print_many(rows, errors, form)
        return report_errors(errors)
    predicted: Any = prediction
    if is_ranges(prediction):
        if structure:
            chain = _named_chain(structure, selection)
            labels = Numbering(chain.residues).parse_reference(prediction)
            predicted = Segmentation(chain, labels, "ranges")
    elif not is_json(prediction):
        predicted = recipe.split(_named_chain(prediction, selection))
    scores, note = score_with_note(
        predicted,
        true,
        chain=given["chain"],
        model=model,
        level=None if isinstance(predicted, Segmentation) else level,
    )
    if note:
        say(f"note: {note}")
    if form == "json":
        click.echo(json.dumps(scores))
    elif form == "tsv":
        click.echo(tsv_lines([scores], list(SCORES)), nl=False)
    else:
        click.echo(table(list(TITLES.values()), [_cells(scores)], left=range(5)))
    return 0


def _cells(scores: Mapping[str, Any]) -> list[str]:
    values = [f"{scores[name]:.3f}" for name in ("iou", "ndo", "csd", "dbd")]
    return [*values, "yes" if scores["count"] else "no"]


def _print_many(rows: list[Row], errors: list[Failure], form: str) -> None:
    if form == "json":
        click.echo(json.dumps({"schema": SCHEMA, "results": rows, "errors": errors}))
    elif form == "tsv":
        click.echo(tsv_lines(rows, [*SCORES, "file", "chain"]), nl=False)
    elif rows:
        means = [f"{sum(row[name] for row in rows) / len(rows):.3f}" for name in SCORES]
        lines = [[printable(row["file"]), *_cells(row)] for row in rows]
        click.echo(table(["File", *TITLES.values()], [*lines, ["Mean", *means]]))


def _scored(
    selection: Selection, recipe: Recipe, reference: str | Path, path: Path, name: str
) -> Row:
    chain = one_chain(read_chains(path, selection, name))
    scores, note = score_with_note(recipe.split(chain), reference)
    return {"file": name, "chain": chain.name, **scores, "note": note}


def _named_chain(source: str, selection: Selection) -> Chain:
    with about(source):
        return one_chain(read_chains(source, selection))
