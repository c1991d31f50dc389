"""Every method and every limit at full size, as a command capped at 2 GiB of address space."""

import timing  # isort: skip
import gzip
import re
import sys
import tempfile
from pathlib import Path

import gemmi
import numpy as np
from inputs import bent, joined, write_joined, write_trace

CAP = 2 << 30
CASES = [
    *((method, count) for method in ("arbor", "bihc") for count in (52_000, 100_000)),
    *((method, 20_000) for method in ("mean-shift", "k-means", "hypersphere")),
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


def report(name, size, *arguments, command="split"):
    seconds, peak, message = timing.measure(timing.COMMAND, command, *arguments, limit=CAP)
    timing.row(name, size, seconds, peak, "refused" if message.startswith("error") else "done")
    if message:
        print(message, file=sys.stderr)


def ensembles(file, longest):
    for count in (10_000, 10_001):
        full = write_joined(file, count)
        report("`assess`, all atoms", f"{count:,}", full, full, command="assess")
    write_trace(file, *bent(longest[:100_000], 2))
    report("`motion`, 2 conformations", "100,000", file, command="motion")
    for count in (20_000, 100_000):
        out = ("--out", file.with_name(str(count)))
        report("arbor with `--out`", f"{count:,}", write_trace(file, longest[:count]), *out)


def first_model(folder):
    """Of 500 MB of models, in either format."""
    structure = gemmi.read_structure(str(write_joined(folder / "one.cif", 1500)))
    head, mark, rows = structure.make_mmcif_document().as_string().rpartition("_model_num\n")
    atoms = "".join(re.findall(r"(?m)^(?:ATOM|HETATM).*\n", structure.make_pdb_string()))
    for name, start, model in (
        ("many.cif", head + mark, lambda number: rows.replace(" 1\n", f" {number}\n")),
        ("many.pdb", "", lambda number: f"MODEL {number:8}\n{atoms}ENDMDL\n"),
    ):
        with (folder / name).open("w") as stream:
            stream.write(start)
            for number in range(1, 500_000_000 // len(model(1)) + 1):
                stream.write(model(number))
        report(f"The first model of 500 MB of `.{name[-3:]}`", "1,500", folder / name)
        (folder / name).unlink()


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
        ensembles(file, longest)
        first_model(Path(scratch))
