"""Every sh and python block of the manual runs, on files made from the example."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import gemmi
import numpy as np
import pytest
from biotite.structure.io.xtc import XTCFile
from support import lobe, pdb_text, residue, serving

import rnadomains
from rnadomains.export.coordinates import CoordinateWriter

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def desk(tmp_path, ribosomal, monkeypatch):
    """The files that the manual speaks of."""
    for folder in ("models", "docs"):
        (tmp_path / folder).mkdir()
    shutil.copy(rnadomains.EXAMPLE, tmp_path / "3jbv.cif.gz")
    (tmp_path / "rrna.cif").write_bytes(gzip.decompress(rnadomains.EXAMPLE.read_bytes()))
    (tmp_path / "more.txt").write_text("3JBV\n")
    rows = ["file,chain,domains"]
    for index, (start, stop) in enumerate(((0, 300), (560, 880), (930, 1200)), start=1):
        text = CoordinateWriter(ribosomal).mmcif("part", np.arange(start, stop)).decode()
        confident = re.sub(r"(\.\d{3} \S+) \S+( \S+ \S+ \d+ A 1\n)", r"\1 85\2", text)
        (tmp_path / "models" / f"part{index}_model.cif").write_text(confident)
        tokens = {
            "token_chain_ids": ["A"] * (stop - start),
            "token_res_ids": list(range(start + 5, stop + 5)),
        }
        tokens["pae"] = np.full((stop - start,) * 2, 5).tolist()
        (tmp_path / "models" / f"part{index}_confidences.json").write_text(json.dumps(tokens))
        rows.append(f"models/part{index}_model.cif,A,{start + 5}-{stop + 4}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))

    ensemble = gemmi.read_structure(str(tmp_path / "models" / "part1_model.cif"))
    ensemble[0].add_chain(ensemble[0][0].clone()).name = "B"
    ensemble.add_model(ensemble[0].clone())
    ensemble.renumber_models()
    ensemble.make_mmcif_document().write_file(str(tmp_path / "ensemble.cif"))
    shutil.copy(tmp_path / "models" / "part1_model.cif", tmp_path / "native.cif")
    (tmp_path / "predictions").mkdir()
    shutil.copy(tmp_path / "ensemble.cif", tmp_path / "predictions")
    start = gemmi.read_structure(str(tmp_path / "native.cif"))
    start.write_pdb(str(tmp_path / "start.pdb"))
    xyz, run = np.array([own.atom.pos.tolist() for own in start[0].all()]), XTCFile()
    run.set_coord(
        np.array([xyz + step * (xyz[:, :1] > xyz[:, 0].mean()) for step in range(4)], "f")
    )
    run.write(str(tmp_path / "run.xtc"))
    trace = (residue("ALA", i, at * 0.69, {"CA": (0, 0, 0)}) for i, at in enumerate(lobe(), 1))
    (tmp_path / "protein.pdb").write_text(pdb_text(*trace))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RNADOMAINS_CACHE", str(tmp_path))
    monkeypatch.setenv("RNADOMAINS_PDB_URL", "http://127.0.0.1:1")
    return tmp_path


def local_cluster():
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


@contextmanager
def slurm_stand_in(**options):
    """dask-jobqueue must accept the options; a local cluster then does the work."""
    from dask_jobqueue.slurm import SLURMJob

    assert "#SBATCH" in SLURMJob("tcp://127.0.0.1:1", name="x", **options).job_script()
    with local_cluster() as cluster:
        yield SimpleNamespace(scale=lambda jobs: None, scheduler_address=cluster.scheduler_address)


def run_command(line, stack, state):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    if line.startswith("python3 -m venv"):
        # .ci/run does the install itself. What follows it is the tests, or the example.
        if (line := line.rpartition(".venv/bin/")[2]).startswith("pytest"):
            return
    elif line.startswith("rnadomains serve"):
        options = re.sub(r"--port \d+|#.*", "", line).replace("0.0.0.0", "127.0.0.1").split()[2:]
        state["server"] = stack.enter_context(serving(*options, "--jobs", "1"))
        return
    elif line.startswith("pymol"):
        if not shutil.which("pymol"):
            return
        line = (
            line.replace("pymol", shutil.which("pymol"), 1) + " && test -s rrna.pse -a -s rrna.png"
        )
        environment["PATH"] = "/usr/bin:/bin"
    elif "$SCHEDULER" in line:
        environment["SCHEDULER"] = stack.enter_context(local_cluster()).scheduler_address
    line = line.replace("http://127.0.0.1:8000/", f"{state.get('server')}/")
    run = subprocess.run(
        line, shell=True, env=environment | {"no_proxy": "*"}, capture_output=True, text=True
    )
    assert run.returncode == 0, f"{line}\n{run.stderr}"


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(sh|python)", p.read_text())],
    ids=lambda page: page.name,
)
def test_examples_run(page, desk, monkeypatch):
    monkeypatch.setattr("dask_jobqueue.SLURMCluster", slurm_stand_in)
    state = {"__name__": __name__}
    with ExitStack() as stack:
        for language, block in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL):
            if language == "python":
                exec(block, state)
            else:
                for line in block.replace("\\\n", "").splitlines():
                    run_command(line, stack, state)
    if "METHOD" in state:
        monkeypatch.setitem(rnadomains.METHODS, "slabs", state["METHOD"])
        assert len(rnadomains.split(rnadomains.read("rrna.cif")[0], "slabs").domains) > 1


def test_printed_results_are_true(desk, cli):
    printed = cli("split", "rrna.cif")[1]
    shown = re.search(
        r"```text\n(.*?)```", (ROOT / "docs" / "splitting.md").read_text(), re.DOTALL
    )[1]
    assert all(line in printed for line in shown.splitlines()[1:])
    assert (
        f"# {rnadomains.split(rnadomains.read('rrna.cif')[0]).at_level(2)}\n"
        in PAGES[0].read_text()
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
