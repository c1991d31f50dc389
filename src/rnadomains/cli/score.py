"""rnadomains score"""

import json
from typing import Any

import click

from ..errors import InputError
from ..evaluation.metrics import SCORES, TITLES
from ..evaluation.partitions import Partition, is_json
from ..evaluation.scoring import is_ranges, score
from ..export.tables import tsv_lines
from ..segmentation import Numbering, split
from ..structure import Chain
from . import options
from .terminal import table


@click.command("score", cls=options.WithMethodFlags)
@click.argument("prediction")
@click.argument("second", metavar="[REFERENCE]", required=False)
@click.option("--reference", metavar="RANGES|JSON", help="The same as REFERENCE.")
@click.option("--structure", metavar="FILE", help="The structure that predicted ranges refer to.")
@options.method
@options.parameter_file
@options.selection
@options.output_format("text", "json", "tsv")
@options.method_flags
def command(
    prediction: str,
    second: str | None,
    reference: str | None,
    structure: str | None,
    form: str,
    **given: Any,
) -> None:
    """Score a partition against a reference.

    Either is ranges such as '1-50+90-120;51-89', or a result JSON of rnadomains, RNA3DClust or
    BiHC. PREDICTION may also be a structure, which is split first.
    """
    if (second is None) == (reference is None):
        raise click.UsageError("give one reference, as ranges or as a result JSON")
    settings = options.one_method(given)
    predicted: Any = prediction
    if is_ranges(prediction):
        if structure:
            chain = _one_chain(structure, given)
            predicted = Partition(
                chain.residues, Numbering(chain.residues).parse(prediction), chain.name
            )
    elif not is_json(prediction):
        predicted = split(_one_chain(prediction, given), **settings)
    model = int(given["model"]) if str(given["model"]).isdecimal() else None
    scores = score(predicted, second or reference or "", chain=given["chain"], model=model)
    if form == "json":
        click.echo(json.dumps(scores))
    elif form == "tsv":
        click.echo(tsv_lines([scores], list(SCORES)), nl=False)
    else:
        values = [f"{scores[name]:.3f}" for name in ("iou", "ndo", "csd", "dbd")]
        row = [*values, "yes" if scores["count"] else "no"]
        click.echo(table(list(TITLES.values()), [row], left=range(5)))


def _one_chain(source: str, selection: dict[str, Any]) -> Chain:
    chains = options.read_selected(source, selection)
    if chains[1:]:
        names = ", ".join(dict.fromkeys(chain.name or "_" for chain in chains))
        raise InputError(
            f"{source} has several chains or models ({names}); choose one with --chain"
        )
    return chains[0]
