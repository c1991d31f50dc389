"""rnadomains split"""

import json
import sys
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

import click

from ..batch import Batch, split_many
from ..export.bundle import DOMAIN_FORMATS, FIGURE_FORMATS
from ..export.document import json_parts
from ..export.tables import COLUMNS, MEASURES, kept_domains, piece_rows, tsv_lines
from ..records import Failure, Record
from ..structure import EXAMPLE
from . import options
from .describe import describe
from .terminal import outliving_readers, progress_bar, report_errors, say


@click.command("split", cls=options.WithMethodFlags)
@click.argument("inputs", nargs=-1)
@click.option("--example", is_flag=True, help="Split the 16S rRNA of PDB entry 3JBV.")
@options.lists
@options.method
@options.parameter_file
@options.level
@options.ranges
@options.selection
@options.output_format("text", "json", "tsv")
@click.option(
    "--out",
    metavar="DIR",
    help="Also write domain files, sequences, pictures, viewer scripts and tables.",
)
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
@options.name
@click.option("--report", is_flag=True, help="With --out: add an HTML page for each input.")
@click.option(
    "--ligands", is_flag=True, help="With --out: keep ligands and ions with the nearest domain."
)
@click.option("--silhouette", is_flag=True, help="Add the mean and per-residue silhouette.")
@options.workers
@options.method_flags
def command(
    inputs: tuple[str, ...], example: bool, lists: tuple[str, ...], form: str, **given: Any
) -> int:
    """Split structures into domains.

    INPUTS are PDB, mmCIF, BinaryCIF or .gro files (gzipped or not), folders of them, or PDB ids.
    """
    sources = [str(EXAMPLE)] * example + options.listed(inputs, lists)
    if not sources:
        raise click.UsageError("nothing to split; give a file, a folder or a PDB id, or --example")
    if (given["figures"] or given["report"] or given["ligands"]) and not given["out"]:
        raise click.UsageError("--figures, --report and --ligands write files; add --out DIR")
    batch = split_many(sources, **options.one_method(given), **given)

    errors: list[Failure] = []
    records = _records(batch, errors, notes=form != "text")
    with outliving_readers(batch.out is not None), closing(records):
        for text in _texts(records, errors, form, batch):
            click.echo(text, nl=False)
    return int(bool(errors))


def _texts(
    records: Iterator[Record], errors: list[Failure], form: str, batch: Batch
) -> Iterator[str]:
    if form == "json":
        yield from json_parts(map(json.dumps, records), errors)
        return
    if form == "tsv":
        yield tsv_lines([], COLUMNS)
    for record in records:
        if form == "tsv":
            yield tsv_lines(piece_rows(record, batch.job.options.keep), COLUMNS, header=False)
        else:
            name = "16S rRNA (PDB 3JBV)" if record["file"] == str(EXAMPLE) else record["file"]
            yield describe(record, name) + "\n"


def _records(batch: Batch, errors: list[Failure], notes: bool) -> Generator[Record, None, None]:
    written = reused = failed = 0
    keep, domains, kept = batch.job.options.keep, 0, 0
    measured: set[str] = set()
    with progress_bar("Splitting") as advance:
        for done, item in enumerate(batch, start=1):
            failed += report_errors(item.failures)
            errors += item.failures
            written += bool(item.folder) and not item.reused
            reused += item.reused
            if len(batch) == 1 and batch.job.recipe.ranges is not None:
                # An earlier correction may have the plain name.
                for script in (name for name in item.written if name.endswith(".pml")):
                    say(f"the files of these ranges are {item.folder}/{script[:-4]}*")
            for note in dict.fromkeys(
                n for record in item.results for n in record["notes"] if notes
            ):
                say(f"note: {item.file}: {note}")
            if item.results and sys.stdout.isatty() and sys.stderr.isatty():
                click.echo("\r\033[K", nl=False, err=True)  # make room where the bar is
            for record in item.results:
                domains += len(record["domains"])
                kept += len(kept_domains(record, keep))
                measured |= {
                    k for d in record["domains"][:1] for k in MEASURES if d.get(k) is not None
                }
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
