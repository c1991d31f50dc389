"""rnadomains tune"""

import json
from typing import Any

import click

from ..evaluation.documents import Search
from ..evaluation.metrics import SCORES, TITLES
from ..evaluation.tuning import tune
from ..methods import get_method
from ..output.saving import save_figure
from . import options
from .terminal import progress_bar, report_errors, say, table

_SHOWN = 5


@click.command("tune", cls=options.WithMethodFlags)
@click.argument("labels")
@options.method
@click.option(
    "--grid",
    multiple=True,
    metavar="NAME=A,B,C",
    help="Values to try. Default: the declared grids.",
)
@click.option("--score", type=click.Choice(list(SCORES), case_sensitive=False), default="iou")
@click.option("--out", metavar="FILE", help="The parameter file. Default: METHOD-tuned.json.")
@options.molecule
@options.output_format("text", "json")
@options.figure
@options.workers
@options.method_flags
def command(
    labels: str,
    method: str | None,
    grid: tuple[str, ...],
    out: str | None,
    form: str,
    figure: str | None,
    **given: Any,
) -> int:
    """Search a method's parameters on a labelled set.

    The search is cross-validated in five folds by family. A method flag holds its parameter
    fixed. Use the result with `split --parameters FILE`.
    """
    if not all("=" in item for item in grid):
        raise click.UsageError("write --grid as NAME=A,B,C, such as resolution=0.05,0.1")
    values: dict[str, list[str]] = {}
    for name, _, listed in (item.partition("=") for item in grid):
        values.setdefault(name.strip("- ").replace("-", "_"), []).extend(listed.split(","))
    out = out or f"{get_method(method).name}-tuned.json"
    fixed = options.take_parameters(given)
    with progress_bar("Tuning") as advance:
        document = tune(labels, method, grid=values, out=out, progress=advance, **given, **fixed)
    if figure:
        save_figure(document, figure)
    untuned = "your flags and otherwise the defaults" if fixed else "the defaults"
    click.echo(json.dumps(document) if form == "json" else _describe(document["tuning"], untuned))
    say(f"wrote {out}, for: rnadomains split FILE --parameters {out}")
    if document["tuning"]["cross_validated"] <= document["tuning"]["defaults"]:
        say(f"in cross-validation tuning did no better than {untuned}, so you may keep those")
    return report_errors(document["errors"])


def _describe(tuning: Search, untuned: str) -> str:
    best = sorted(tuning["grid"], key=lambda point: -point["score"])[:_SHOWN]
    rows = [[*point["parameters"].values(), f"{point['score']:.3f}"] for point in best]
    low, high = tuning["interval"]
    return (
        f"The best of {len(tuning['grid'])} settings on {tuning['chains']} chains:\n"
        f"{table([*best[0]['parameters'], TITLES[tuning['score']]], rows, left=())}\n\n"
        f"Cross-validated {TITLES[tuning['score']]}: {tuning['cross_validated']:.3f} "
        f"(95% interval {low:.2f}–{high:.2f}). With {untuned}: {tuning['defaults']:.3f}."
    )
