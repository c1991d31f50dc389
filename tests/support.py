"""Small made-up structures, and where the public data lies."""

import csv
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LOBES = "1-60;61-120;121-180"
# Offsets from C3′ that make consecutive residues 6 Å apart along x bond O3′ to P.
RIBOSE = {
    "P": (-3, 0, 0),
    "O5'": (-2, 1, 0),
    "C4'": (-1, 1, 1),
    "C3'": (0, 0, 0),
    "O3'": (1.4, 0, 0),
    "C2'": (0, -1, 1),
    "O2'": (0, -2.3, 1),
    "C1'": (-1, -1, 2),
    "N1": (-1, -1, 3.5),
}
DEOXYRIBOSE = {name: offset for name, offset in RIBOSE.items() if name != "O2'"}


def manifest(folder="files"):
    if not DATA.is_dir():
        return []
    with (DATA / folder / "manifest.tsv").open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def lobe(count=60, seed=0):
    """A chain folded into a block, 5.5 Å from residue to residue."""
    index = np.arange(count)
    layer, row = index // 16, index // 4 % 4
    x = np.where(index // 4 % 2, 3 - index % 4, index % 4)
    grid = np.column_stack([x, np.where(layer % 2, 3 - row, row), layer])
    return 5.5 * grid + np.random.default_rng(seed).normal(0, 0.4, (count, 3))


def three_lobes(seed=0):
    corners = np.array([[0, 0, 0], [130, 0, 0], [40, 140, 0]])
    return np.vstack([lobe(seed=seed + i) + corner for i, corner in enumerate(corners)])


def residue(name, number, at, atoms=RIBOSE, chain="A", record="ATOM", altloc=" ", b=20.0):
    """PDB lines. `number` may end in an insertion code; `at` is a point or a step along x."""
    at = np.array([6.0 * at, 0, 0]) if np.isscalar(at) else at
    digits, code = (
        (str(number)[:-1], str(number)[-1]) if str(number)[-1].isalpha() else (number, " ")
    )
    return [
        f"{record:<6}##### {' ' + atom if len(atom) < 4 else atom:<4}{altloc}{name:>3}{chain:>2}"
        f"{digits:>4}{code}   {x:8.3f}{y:8.3f}{z:8.3f}  1.00{b:6.2f}"
        for atom, (x, y, z) in ((atom, at + offset) for atom, offset in atoms.items())
    ]


def strand(names, first=1, at=0, **options):
    return [
        line for i, name in enumerate(names) for line in residue(name, first + i, at + i, **options)
    ]


def pdb_text(*groups):
    lines = [line for group in groups for line in ([group] if isinstance(group, str) else group)]
    return "".join(line.replace("#####", f"{i:5d}") + "\n" for i, line in enumerate(lines, 1))


def write_pdb(path, xyz, numbers=None, chain="A", b=None):
    numbers = numbers or range(1, len(xyz) + 1)
    b = [20.0] * len(xyz) if b is None else b
    bases = np.random.default_rng(0).choice(list("ACGU"), len(xyz))
    path.parent.mkdir(parents=True, exist_ok=True)
    groups = [residue(*row[:3], chain=chain, b=row[3]) for row in zip(bases, numbers, xyz, b)]
    path.write_text(pdb_text(*groups, "END"))
    return path


def groups(labels):
    """A partition, whatever its numbering."""
    labels = np.asarray(labels)
    return {frozenset(np.flatnonzero(labels == k).tolist()) for k in set(labels.tolist()) - {-1}}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


@contextmanager
def serving(*options, environment=None):
    """The address of a real `rnadomains serve`."""
    command = [sys.executable, "-m", "rnadomains", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield re.search(r"http://\S+(?=/ )", process.stderr.readline())[0]
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


def slow_file(path):
    """A chain that keeps Mean Shift busy for minutes."""
    xyz = np.random.default_rng(0).uniform(0, 400, (27_000, 3))
    lines = (residue("A", i % 9000, at, {"C3'": (0, 0, 0)}) for i, at in enumerate(xyz))
    path.write_text(
        pdb_text(
            *(
                line
                for i, group in enumerate(lines)
                for line in group + ["TER"] * (i % 9000 == 8999)
            )
        )
    )
    return path
