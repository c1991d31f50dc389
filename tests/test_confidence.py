import json
import lzma
import shutil
import sys
from importlib import import_module

import numpy as np
import pytest
from support import lobe, pdb_text, residue, three_lobes, write_pdb

from rnadomains import read, split

PLDDT = [90.0] * 60 + [30.0] * 60 + [70.0] * 60


def alphafold(folder, model, companion, xyz, pae):
    """A model whose chain comes after a ligand's two tokens."""
    path = write_pdb(folder / model, xyz, b=PLDDT[: len(xyz)])
    ligand = residue("LIG", 1, -9, {"C1": (0, 0, 0), "C2": (1, 0, 0)}, "L", "HETATM")
    path.write_text(pdb_text(ligand) + path.read_text())
    tokens = {
        "token_chain_ids": ["L", "L"] + ["A"] * len(xyz),
        "token_res_ids": [1, 1, *range(1, len(xyz) + 1)],
        "pae": np.pad(pae, (2, 0), constant_values=31).tolist(),
    }
    (folder / companion).write_text(json.dumps(tokens))
    return path


@pytest.mark.parametrize(
    "names",
    [("fold_x_model_0.cif", "fold_x_full_data_0.json"), ("x_model.cif", "x_confidences.json")],
)
def test_alphafold_confidence_by_domain(tmp_path, names):
    pae = np.kron(np.diag([-18, -12, -15]) + 20, np.ones((60, 60)))
    (chain,) = read(alphafold(tmp_path, *names, three_lobes(), pae))
    assert [(d.plddt, d.pae) for d in split(chain).domains] == [(90, 2), (30, 8), (70, 5)]
    assert str(split(chain, min_plddt=50)) == "1-60;121-180"
    assert split(chain, min_plddt=99).domains == []


def test_high_pae_drops_contacts(tmp_path):
    xyz = np.vstack([lobe(), lobe(seed=1) + np.array([8, 8, 8])])
    pae = np.kron([[2, 25], [25, 2]], np.ones((60, 60)))
    (chain,) = read(alphafold(tmp_path, "x_model.cif", "x_confidences.json", xyz, pae))
    for method in (None, "bihc", "leiden", "unidoc"):
        assert str(split(chain, method)) == "1-120"
        assert str(split(chain, method, max_pae=10)) == "1-60;61-120"


def test_b_factors_are_not_plddt_unless_someone_says_so(tmp_path):
    path = write_pdb(tmp_path / "crystal_model.pdb", three_lobes(), b=PLDDT)
    result = split(read(path)[0], min_plddt=50)
    assert [domain.plddt for domain in result.domains] == [None] * 3
    assert "no pLDDT" in result.notes[0]
    assert read(path, plddt=True)[0].plddt.tolist() == PLDDT


def test_foreign_companion_is_not_used(tmp_path):
    path = write_pdb(tmp_path / "x_model.cif", three_lobes())
    (tmp_path / "x_confidences.json").write_text('{"token_chain_ids": [], "token_res_ids": []}')
    (chain,) = read(path)
    assert (chain.plddt, chain.pae) == (None, None)
    assert "another model" in chain.notes[0]


def test_boltz_tokens_skip_ligand_atoms(tmp_path):
    path = alphafold(tmp_path, "x.cif", "unrelated", three_lobes(), np.zeros((180, 180)))
    np.savez(tmp_path / "plddt_x.npz", plddt=np.arange(182) / 200)
    (tmp_path / "pae_x.npz").write_bytes(b"")
    assert read(path)[0].notes == ("pae_x.npz is unreadable or made for another model",)
    np.testing.assert_allclose(read(path)[0].plddt, np.arange(2, 182) / 2)


def test_real_boltz_output(data, tmp_path):
    stem = data / "files" / "boltz_protein_dna"
    expected = np.load(f"{stem}_plddt.npz")["plddt"][:586] * 100
    (chain,) = read(f"{stem}.cif", molecule="protein")
    np.testing.assert_allclose(chain.plddt, expected, rtol=1e-5)
    np.testing.assert_allclose(chain.pae, np.load(f"{stem}_pae.npz")["pae"][:586, :586])
    # On its own the file has B = 1 throughout, and the values in ma_qa_metric_local.
    (alone,) = read(shutil.copy(f"{stem}.cif", tmp_path), molecule="protein")
    np.testing.assert_allclose(alone.plddt, expected, atol=0.06)


@pytest.mark.parametrize(
    ("predicted", "saved", "expected"),
    [
        ("AB", "BA", {"B": 2, "A": 9}),
        ("BA", "AB", {"B": 2, "A": 9}),
        ("YX", "AB", {"A": 2, "B": 9}),
    ],
)
def test_token_chains_go_by_order_where_ids_say_nothing(tmp_path, predicted, saved, expected):
    path = write_pdb(tmp_path / "x_model.cif", lobe(), chain=saved[0])
    other = write_pdb(tmp_path / "other", lobe() + 99, chain=saved[1]).read_text()
    path.write_text(path.read_text().removesuffix("END\n") + other)
    tokens = {
        "token_chain_ids": np.repeat(list(predicted), 60).tolist(),
        "token_res_ids": [*range(1, 61)] * 2,
        "pae": np.kron([[2, 30], [30, 9]], np.ones((60, 60))).tolist(),
    }
    (tmp_path / "x_confidences.json").write_text(json.dumps(tokens))
    assert {chain.name: chain.pae.mean() for chain in read(path)} == expected


def test_trimmed_model_keeps_its_pae_unless_it_may_be_renumbered(tmp_path):
    pae = np.arange(180.0**2).reshape(180, 180)
    path = alphafold(tmp_path, "x_model.cif", "x_confidences.json", three_lobes(), pae)
    write_pdb(path, three_lobes()[20:], range(21, 181))
    assert read(path)[0].pae.tolist() == pae[20:, 20:].tolist()
    (chain,) = read(write_pdb(path, three_lobes()[20:]))
    assert (chain.pae, "another model" in chain.notes[0]) == (None, True)


@pytest.mark.parametrize(
    ("model", "companion", "key"),
    [
        ("x_sample_0.cif", "x_full_data_sample_0.json", "token_pair_pae"),
        ("x_seed_101_sample_0.cif", "x_full_data_sample_0.json", "token_pair_pae"),
        ("x_sample_1_model.cif", "x_sample_1_confidences.json.xz", "pae"),
        ("x_model.cif.zst", "x_confidences.json.zst", "pae"),
        ("pred.rank_0.cif", "pae.rank_0.npy", None),
    ],
)
def test_other_predictors(tmp_path, model, companion, key):
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    pae = np.arange(182.0**2).reshape(182, 182)
    path = alphafold(tmp_path, model, "unused", three_lobes(), pae[2:, 2:])
    if key:
        (tmp_path / companion).write_text(json.dumps({key: pae.tolist()}))
    else:
        np.save(tmp_path / companion, pae)
    for file in (path, tmp_path / companion):
        if library := {".zst": zstd, ".xz": lzma}.get(file.suffix):
            file.write_bytes(library.compress(file.read_bytes()))
    (chain,) = read(path)
    assert (chain.pae.tolist(), chain.plddt.tolist()) == (pae[2:, 2:].tolist(), PLDDT)


def test_openfold_companion_without_pae(tmp_path):
    path = write_pdb(tmp_path / "x_model.cif", lobe())
    (tmp_path / "x_confidences.json").write_text(json.dumps({"plddt": [77] * 540, "pde": [[1]]}))
    (chain,) = read(path)
    assert (chain.pae, set(chain.plddt), chain.notes) == (None, {77}, ())


def test_openfold_companion_with_both(tmp_path):
    path = write_pdb(tmp_path / "x_model.cif", lobe())
    np.savez(tmp_path / "x_confidences.npz", plddt=[77] * 540, pae=np.full((60, 60), 4))
    (chain,) = read(path)
    assert (chain.pae.mean(), set(chain.plddt)) == (4, {77})
    np.savez(tmp_path / "x_confidences.npz", plddt=[77] * 541, pae=np.full((60, 60), 4))
    assert read(path)[0].pae.mean() == 4
