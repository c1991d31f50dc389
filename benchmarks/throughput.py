"""Start-up, a batch of 2,000 files, and a file the size of a ribosome."""

import timing  # isort: skip
import os
import sys
import tempfile
from pathlib import Path

import gemmi
from inputs import DATA, joined, unlabelled_chains, write_joined

import rnadomains

FILES = 2000


def start_up():
    file = DATA / "labelled" / "4ybb_AA.cif.gz"
    whole, ratio = timing.against(
        lambda: timing.run(timing.COMMAND, "split", file),
        lambda: timing.run(sys.executable, "-c", "import numpy, gemmi"),
    )
    timing.row(
        "The whole command on the 16S rRNA",
        f"{whole:.2f} s, {ratio:.1f} × importing NumPy and gemmi",
    )
    return whole


def small_chains():
    files = sorted((DATA / "paired").glob("*.cif.gz"))
    whole, ratio = timing.against(
        lambda: list(rnadomains.split_many(files, jobs=1)),
        lambda: [gemmi.read_structure(str(file)) for file in files],
    )
    timing.row(
        f"`split_many` on the {len(files)} small chains of `paired/`",
        f"{whole:.2f} s, {ratio:.1f} × gemmi's parsing",
    )


def longest_chain():
    xyz = joined(100_000)
    seconds = timing.best_time(lambda: rnadomains.split(xyz).all_levels)
    timing.row("`split` with every level on 100,000 points", f"{seconds:.1f} s")


def batch(folder, start):
    models = [
        write_joined(folder / f"{i}.cif", 300, chains=[c])
        for i, c in enumerate(unlabelled_chains()[:4])
    ]
    for name, count in (("all", FILES), ("some", FILES // 10)):
        (folder / name).mkdir()
        for index in range(count):
            os.link(models[index % len(models)], folder / name / f"m{index}.cif")
    parse = timing.best_time(
        lambda: all(gemmi.read_structure(str(f)) for f in (folder / "all").iterdir())
    )

    def command(name, *options):
        seconds, peak, _ = timing.measure(timing.COMMAND, "split", folder / name, *options)
        return seconds - start, peak

    for method in ("bihc", "arbor"):
        one, _ = command("all", "--method", method, "--jobs", 1)
        timing.row(
            f"{FILES:,} files of 300 nt, {method}, one process",
            f"{one:.1f} s, {one / parse:.1f} × gemmi's parsing",
        )
    two, _ = command("all", "--jobs", 2)
    timing.row("The same, two processes", f"{two:.1f} s, {one / two:.2f} × the throughput")
    (_, few), (seconds, many) = (
        command(name, "--out", folder / f"out_{name}", "--jobs", 1) for name in ("some", "all")
    )
    timing.row(
        "One process with `--out`",
        f"{seconds:.1f} s, {seconds / one:.1f} × without; {many} MB ({few} MB for a tenth)",
    )
    timing.row(
        "A rerun with nothing to do", f"{command('all', '--out', folder / 'out_all')[0]:.1f} s"
    )


def ribosome(folder, start):
    file = write_joined(folder / "ribosome.cif", 11_000, as_one_chain=False)
    atoms, chains = gemmi.read_structure(str(file))[0].count_atom_sites(), rnadomains.read(file)
    parse = timing.best_time(lambda: gemmi.read_structure(str(file)))
    method = timing.best_time(lambda: [rnadomains.split(chain) for chain in chains])
    rest = timing.best_time(lambda: timing.run(timing.COMMAND, "split", file)) - start - method
    timing.row(
        f"{atoms:,} atoms in {len(chains)} chains",
        f"{method:.2f} s in the method, plus {rest / parse:.1f} × gemmi's parsing",
    )


if __name__ == "__main__":
    timing.header("Job", "Cost")
    start_up()
    small_chains()
    longest_chain()
    start = timing.best_time(lambda: timing.run(timing.COMMAND, "split", "--help"))
    with tempfile.TemporaryDirectory() as scratch:
        ribosome(Path(scratch), start)
        batch(Path(scratch), start)
