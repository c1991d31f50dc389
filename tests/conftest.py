import csv
import signal
import sys
from pathlib import Path

import pytest
from support import DATA, lobe, serving, three_lobes, write_pdb

import rnadomains
from rnadomains.cli import main


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A job in the background ignores it, and so would the commands that the tests start."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return DATA


def _labelled(folder, molecule="rna"):
    with (folder / "labels.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    return [
        (row, rnadomains.read(folder / row["file"], chain=row["chain"], molecule=molecule)[0])
        for row in rows
    ]


@pytest.fixture(scope="session")
def labelled(data):
    return _labelled(data / "labelled", "rna")


@pytest.fixture(scope="session")
def paired(data):
    """Chains with wwPDB's pairs, as positions."""
    found = []
    for row, chain in _labelled(data / "paired"):
        ends = (sorted(map(chain.residues.index, pair.split(":"))) for pair in row["pairs"].split())
        found.append((chain, set(map(tuple, ends))))
    return found


@pytest.fixture(scope="session")
def subunits(data):
    return _labelled(data / "ribosomal")


@pytest.fixture(scope="session")
def textbook(data):
    return _labelled(data / "textbook")


@pytest.fixture(scope="session")
def proteins(data):
    return _labelled(data / "protein", "protein")


@pytest.fixture(scope="session")
def ribosomal():
    return rnadomains.read(rnadomains.EXAMPLE)[0]


@pytest.fixture(scope="session")
def fragments(ribosomal):
    """Real coordinates that are always at hand: stretches of the 16S rRNA."""
    return [
        ribosomal.coordinates[a:b] for a, b in ((0, 300), (560, 880), (930, 1200), (1280, 1530))
    ]


@pytest.fixture
def lobes(tmp_path):
    """A PDB file of three far-apart lobes of 60 nucleotides."""
    return write_pdb(tmp_path / "lobes.pdb", three_lobes())


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Run the command line in this process: (status, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rnadomains", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def server():
    with serving() as address:
        yield address


@pytest.fixture
def models(tmp_path):
    for seed in range(40):
        write_pdb(tmp_path / "models" / f"run{seed % 2}" / f"m{seed // 2}.pdb", three_lobes(seed))
    return tmp_path / "models"


@pytest.fixture
def two(tmp_path):
    """Chains A and B."""
    other = write_pdb(tmp_path / "two.pdb", lobe() - 200, chain="B").read_text()
    path = write_pdb(tmp_path / "two.pdb", three_lobes())
    path.write_text(path.read_text().removesuffix("END\n") + other)
    return path
