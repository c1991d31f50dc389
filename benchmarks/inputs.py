"""Inputs of any length, made by joining real chains."""

from functools import cache
from pathlib import Path

import gemmi
import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

import rnadomains
from rnadomains.evaluation.labelled import read_labels
from rnadomains.export.coordinates import CoordinateWriter

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@cache
def labelled_chains():
    examples = read_labels(DATA / "labelled" / "labels.tsv")
    return {example.file.partition(".")[0]: example.load("rna")[0] for example in examples}


@cache
def unlabelled_chains():
    """Chains that no default was tuned on."""
    names = ("5g2x_intron_rnp.cif", "rosetta_casp16_413nt.pdb", "3j7a_ribosome_part.pdb")
    names += ("1y26_free_adenine.pdb", "3ivk_negative_fab.pdb")
    return [rnadomains.read(DATA / "files" / name, chain="longest")[0] for name in names]


def placements(chains, length, gap=6.0, seed=0):
    """(chain, rotation, shift) for chains laid end to end, each `gap` Å clear of the last few."""
    random, placed, total = np.random.default_rng(seed), [], 0
    while total < length:
        chain, turn = chains[len(placed) % len(chains)], Rotation.random(rng=random)
        xyz = turn.apply(chain.coordinates)
        shift = -xyz[0]
        if placed:
            tree = cKDTree(np.vstack(placed[-6:]))
            heading = np.array([1.0, 0, 0]) + random.normal(0, 0.3, 3)
            shift += placed[-1][-1]
            while tree.query(xyz + shift, distance_upper_bound=gap)[0].min() < gap:
                shift += 3 * heading
        placed.append(xyz + shift)
        total += len(xyz)
        yield chain, turn, shift


def joined(length, chains=None, gap=6.0):
    laid = placements(chains or unlabelled_chains(), length, gap)
    return np.vstack([turn.apply(chain.coordinates) + shift for chain, turn, shift in laid])[
        :length
    ]


def write_joined(path, length, as_one_chain=True, chains=None):
    """An all-atom mmCIF file of joined chains, cut to `length` residues."""
    structure, model, number = gemmi.Structure(), gemmi.Model(1), 0
    model.add_chain(gemmi.Chain("A"))
    for index, (chain, turn, shift) in enumerate(placements(chains or unlabelled_chains(), length)):
        text = CoordinateWriter(chain).mmcif("part", np.arange(len(chain))[: length - number])
        part = gemmi.make_structure_from_block(gemmi.cif.read_string(text.decode())[0])[0]
        part.transform_pos_and_adp(
            gemmi.Transform(gemmi.Mat33(turn.as_matrix().tolist()), gemmi.Vec3(*shift))
        )
        if index and not as_one_chain:
            model.add_chain(gemmi.Chain(f"B{index}"))
        for residue in part[0]:
            number += 1
            residue.seqid, residue.subchain = gemmi.SeqId(number, " "), model[len(model) - 1].name
            model[len(model) - 1].add_residue(residue)
    structure.add_model(model)
    structure.make_mmcif_document().write_file(str(path))
    return path


def bent(xyz, count, seed=0):
    """Conformations in which the chain's second half swings about its middle, with some noise."""
    random, middle = np.random.default_rng(seed), len(xyz) // 2
    for angle in np.linspace(0, 0.5, count):
        moved = xyz + random.normal(0, 0.3, xyz.shape)
        turn = Rotation.from_rotvec([0, 0, angle])
        moved[middle:] = turn.apply(moved[middle:] - xyz[middle]) + xyz[middle]
        yield moved


def write_trace(path, *frames):
    """An mmCIF file of C3′ atoms, with a model for each frame."""
    columns = "label_atom_id label_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z"
    tags = (f"_atom_site.{name}\n" for name in (*columns.split(), "pdbx_PDB_model_num"))
    rows = (
        f'"C3\'" A A {number} {x:.3f} {y:.3f} {z:.3f} {model}\n'
        for model, xyz in enumerate(frames, 1)
        for number, (x, y, z) in enumerate(xyz, 1)
    )
    path.write_text("".join(["data_long\nloop_\n", *tags, *rows]))
    return path
