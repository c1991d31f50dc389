"""Base pairs, model scores and trajectories, each beside biotite."""

import timing  # isort: skip
import gzip
import tempfile
import warnings
from pathlib import Path

import numpy as np
from biotite import structure as rival
from biotite.structure.io import pdb, pdbx, xtc
from inputs import DATA, bent, joined, write_trace

import rnadomains
from rnadomains.ensembles.assessment import Reference
from rnadomains.ensembles.copies import Finder


def base_pairs():
    file = DATA / "labelled" / "4ybb_AA.cif.gz"
    with gzip.open(file, "rt") as stream:
        atoms = pdbx.get_structure(pdbx.CIFFile.read(stream), model=1)
    chains = [rnadomains.read(file)[0] for _ in range(5)]
    ours = timing.best_time(lambda: chains.pop().base_pairs)
    theirs = timing.best_time(lambda: rival.base_pairs(atoms), 1)
    timing.row(
        "Base pairs of the 16S rRNA",
        f"{1000 * ours:.1f} ms, {theirs / ours:.0f} × faster than `base_pairs`",
    )


def model_scores():
    files = [
        DATA / "models" / f"7_{name}_rpr_only_A.pdb.gz" for name in ("0_soluton_4r4v", "Das_1")
    ]
    atoms = [pdb.PDBFile.read(gzip.open(file, "rt")).get_structure(1) for file in files]  # noqa: SIM115
    atoms = [own[rival.filter_intersection(own, other)] for own, other in (atoms, atoms[::-1])]
    reference, model = (rnadomains.read(file)[0] for file in files)
    judge = Reference(rnadomains.split(reference))
    ours = timing.best_time(lambda: judge.assess(Finder(reference).match(model)), 9)
    theirs = timing.best_time(lambda: rival.lddt(*atoms))
    timing.row(
        f"Every score of a {len(model)}-nt model",
        f"{1000 * ours:.1f} ms, {ours / theirs:.2f} of the time of `lddt` alone",
    )


def trajectory(folder):
    xyz, frames = joined(1500), xtc.XTCFile()
    frames.set_coord(np.array([own.astype(np.float32) for own in bent(xyz, 10_000)]))
    frames.write(file := str(folder / "frames.xtc"))
    start = write_trace(folder / "start.cif", xyz)
    ours, ratio = timing.against(
        lambda: rnadomains.motion(start, trajectory=file), lambda: xtc.XTCFile.read(file)
    )
    peak = timing.measure(timing.COMMAND, "motion", start, "--trajectory", file)[1]
    timing.row(
        "`motion` on 10,000 frames of 1,500 C3′ atoms",
        f"{ours:.1f} s, {ratio:.1f} × reading them; {peak} MB",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    timing.header("Job", "Cost")
    base_pairs()
    model_scores()
    with tempfile.TemporaryDirectory() as scratch:
        trajectory(Path(scratch))
