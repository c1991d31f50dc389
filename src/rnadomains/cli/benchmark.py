"""rnadomains benchmark"""

import json
from typing import Any

import click

from ..evaluation.benchmarking import BASELINE, benchmark
from ..evaluation.metrics import SCORES, TITLES
from ..export.tables import tsv_lines
from . import options
from .terminal import printable, progress_bar, report_errors, table

_ROW_COLUMNS = ("file", "chain", "kind", "length", "reference_domains", "method", *SCORES, "model")


@click.command("benchmark", cls=options.WithMethodFlags)
@click.argument("labels")
@options.methods
@click.option("--column", default="domains", metavar="NAME", help="Has the reference domains.")
@click.option("--level", default="1", metavar="N|best", help="The level to score.")
@options.molecule
@options.output_format("text", "json", "tsv")
@options.workers
@options.method_flags
def command(labels: str, methods: tuple[str, ...], form: str, **given: Any) -> int:
    """Score methods on a labelled set.

    LABELS is a table with the columns file, chain and domains; kind, family and model are optional.
    Text shows the means; tsv, a row per chain and method; json, both.
    """
    parameters = options.take_parameters(given)
    with progress_bar("Scoring") as advance:
        document = benchmark(labels, methods or None, progress=advance, **given, **parameters)
    if form == "json":
        click.echo(json.dumps(document))
    elif form == "tsv":
        click.echo(tsv_lines(document["chains"], _ROW_COLUMNS), nl=False)
    else:
        summaries = document["methods"] | {BASELINE: document["baseline"]}
        sections = [_means("All chains", summaries)] + [
            _means(
                group, {n: s["groups"][group] for n, s in summaries.items() if group in s["groups"]}
            )
            for group in document["baseline"]["groups"]
        ]
        note = "Means over the chains that every method split, with 95% bootstrap intervals."
        click.echo("\n\n".join([*sections, note]))
    return report_errors(document["errors"])


def _means(title: str, summaries: dict[str, Any]) -> str:
    rows = [
        [
            printable(name),
            means["chains"],
            *("{:.3f} ({:.2f}–{:.2f})".format(means[s], *means["intervals"][s]) for s in SCORES),
        ]
        for name, means in summaries.items()
    ]
    return table([printable(title), "n", *TITLES.values()], rows)
