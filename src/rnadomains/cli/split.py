"""rnadomains split"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ..batch import Batch, read_list, split_many
from ..export.bundle import DOMAIN_FORMATS, FIGURE_FORMATS
from ..export.document import Record, json_parts
from ..export.tables import COLUMNS, MEASURES, kept_domains, piece_rows, tsv_lines
from ..structure import EXAMPLE
from . import options
from .describe import describe
from .terminal import progress_bar, report_errors, say


@click.command("split", cls=options.WithMethodFlags)
@click.argument("inputs", nargs=-1)
@click.option("--example", is_flag=True, help="Split the 16S rRNA of PDB entry 3JBV.")
@click.option(
    "--list", "lists", multiple=True, metavar="FILE", help="Inputs, one per line. Also: @FILE."
)
@options.method
@options.parameter_file
@options.selection
@options.output_format("text", "json", "tsv")
@click.option("--out", metavar="DIR", help="Also write domain files, viewer scripts and tables.")
@click.option(
    "--domain-format", type=click.Choice(DOMAIN_FORMATS), default="cif", help="Of domain files."
)
@click.option(
    "--keep",
    multiple=True,
    metavar="TEST",
    help="Limit domain files and TSV rows by a test such as 'plddt>=70' on: " + ", ".join(MEASURES),
)
@click.option("--figures", type=click.Choice(FIGURE_FORMATS), help="With --out: draw figures too.")
@click.option("--name", metavar="NAME", help="With --out: start the files' names with this.")
@click.option("--report", is_flag=True, help="With --out: add an HTML page for each input.")
@click.option("--silhouette", is_flag=True, help="Add the mean and per-residue silhouette.")
@options.workers
@options.method_flags
def command(
    inputs: tuple[str, ...], example: bool, lists: tuple[str, ...], form: str, **given: Any
) -> int:
    """Split structures into domains.

    INPUTS are PDB, mmCIF, BinaryCIF or .gro files (gzipped or not), folders of them, or PDB ids.
    """
    sources = [str(EXAMPLE)] * example
    for name in inputs:
        is_list = name.startswith("@") and not os.path.exists(name)
        sources += read_list(Path(name[1:])) if is_list else [name]
    sources += [source for name in lists for source in read_list(Path(name))]
    if not sources:
        raise click.UsageError("nothing to split; give a file, a folder or a PDB id, or --example")
    if (given["figures"] or given["report"]) and not given["out"]:
        raise click.UsageError("--figures and --report write files; add --out DIR")
    batch = split_many(sources, **options.one_method(given), **given)

    errors: list[Record] = []
    records = _records(batch, errors, notes=form != "text")
    if form == "json":
        sys.stdout.writelines(json_parts(records, errors))
    elif form == "tsv":
        sys.stdout.write(tsv_lines([], COLUMNS))
        for record in records:
            sys.stdout.write(
                tsv_lines(piece_rows(record, batch.job.extras.keep), COLUMNS, header=False)
            )
    else:
        for record in records:
            if example and record["file"] == str(EXAMPLE):
                record["file"] = "16S rRNA (PDB 3JBV)"
            click.echo(describe(record))
    sys.stdout.flush()
    return int(bool(errors))


def _records(batch: Batch, errors: list[Record], notes: bool) -> Iterator[Record]:
    written = reused = failed = 0
    keep, domains, kept = batch.job.extras.keep, 0, 0
    measured: set[str] = set()
    with progress_bar("Splitting") as advance:
        for done, item in enumerate(batch, start=1):
            new = [{"file": item.file, "message": message} for message in item.errors]
            failed += report_errors(new)
            errors += new
            written += bool(item.folder) and not item.reused
            reused += item.reused
            for note in dict.fromkeys(
                n for record in item.results for n in record["notes"] if notes
            ):
                say(f"note: {item.file}: {note}")
            if item.results and sys.stdout.isatty() and sys.stderr.isatty():
                click.echo("\r\033[K", nl=False, err=True)  # make room where the bar is
            for record in item.results:
                domains += len(record["domains"])
                kept += len(kept_domains(record, keep))
                measured |= {k for d in record["domains"][:1] for k in MEASURES if d[k] is not None}
                yield record
            advance(done, len(batch))
    if keep:
        say(f"--keep: {kept} of {domains} domains pass")
    for measure in sorted({test.measure for test in keep} - measured):
        say(
            f"no input has a {measure}"
            + "; if the B-factors are pLDDT, add --plddt" * (measure == "plddt")
        )
    if written or reused:
        say(f"{batch.out}: {written} written, {reused} already done, {failed} failed")
