"""Every method and every limit at full size, as a command capped at 2 GiB of address space."""

import timing  # isort: skip
import gzip
import tempfile
from pathlib import Path

import numpy as np
from inputs import joined

from rnadomains import METHODS

CAP = 2 << 30
CASES = [
    *((method, count) for method in ("arbor", "bihc") for count in (52_000, 100_000)),
    *((method, 20_000) for method in METHODS if method not in ("arbor", "bihc", "spectral")),
    ("k-means --clusters silhouette", 20_000),
    ("agglomerative --linkage single", 20_000),
    ("mean-shift --kernel gaussian", 20_000),
    ("mean-shift --mode adaptive", 20_000),
    ("mean-shift --mode dynamic", 20_000),
    *((method, 30_000) for method in ("agglomerative", "hypersphere --mode grow")),
    *((method, 100_000) for method in ("domgen", "leiden", "louvain", "cnm", "dbscan")),
    *((method, 8_000) for method in ("spectral", "agglomerative --linkage complete")),
    ("unidoc", 50_000),
    ("spectral", 8_001),
    ("mean-shift", 30_001),
    ("arbor", 100_001),
]


def write_trace(path, xyz):
    columns = "label_atom_id label_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z"
    head = "data_long\nloop_\n" + "".join(f"_atom_site.{name}\n" for name in columns.split())
    rows = (f'"C3\'" A A {i} {x:.3f} {y:.3f} {z:.3f}\n' for i, (x, y, z) in enumerate(xyz, 1))
    path.write_text(head + "".join(rows))
    return path


def report(name, size, *arguments):
    seconds, peak, message = timing.measure(timing.COMMAND, "split", *arguments, limit=CAP)
    timing.row(name, size, seconds, peak, message.split(": ", 2)[-1][:60] or "split")


if __name__ == "__main__":
    timing.header("Method", "Residues", "Seconds", "Peak MB", "Outcome")
    longest = joined(100_001)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "long.cif")
        for call, count in CASES:
            report(
                call, f"{count:,}", write_trace(file, longest[:count]), "--method", *call.split()
            )
        report("arbor, all at one point", "50,000", write_trace(file, np.zeros((50_000, 3))))
        file.write_bytes(gzip.compress(b" " * (64 << 20)) * 48)
        report("a gzip file of 3 GiB", "", file)
