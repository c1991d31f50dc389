import csv
import io
import json
import re
import shutil
import subprocess

import gemmi
import numpy as np
import pytest
from matplotlib.image import imread
from support import manifest, three_lobes, write_pdb

from rnadomains import OutputError, Segmentation, read, save, split, to_record
from rnadomains.arrays import renumber
from rnadomains.export.tables import COLUMNS, piece_rows, tsv_lines
from rnadomains.segmentation.palette import rgb

AWKWARD = [-3, -2, -1, 1, 2, "2A", "2B", 3, 3, 4, 114, 115, 11, 12, "12A", 13, 13, 13]


def striped(chain, width):
    """Boundaries everywhere, so that they fall beside every odd number."""
    return Segmentation(chain, renumber(np.arange(len(chain)) // width % 4 - 1), "test")


def awkward_chain(folder, chain="A"):
    xyz = np.outer(np.arange(len(AWKWARD)), [6, 0, 0])
    return read(write_pdb(folder / "odd; name.pdb", xyz, AWKWARD, chain))[0]


def assert_reads_back(result, folder, **options):
    paths = [
        path
        for path in save(result, folder, **options)
        if re.search(r"_domain\d+\.(cif|pdb)", path.name)
    ]
    assert len(paths) == len(result.domains)
    for path, domain in zip(paths, result.domains):
        (back,) = read(path)
        assert back.name == result.chain.name[: 1 if path.suffix == ".pdb" else None]
        assert back.residues == [result.chain.residues[i] for i in domain.positions]
        own = np.isin(result.chain.residue_of_atom, domain.positions)
        np.testing.assert_allclose(back.atoms.position, result.chain.atoms.position[own], atol=1e-3)


@pytest.mark.parametrize("chain", ["A", "", "%"])
@pytest.mark.parametrize("width", [1, 3])
def test_domain_files_read_back(tmp_path, chain, width):
    assert_reads_back(striped(awkward_chain(tmp_path, chain), width), tmp_path / "out")


@pytest.mark.parametrize("form", ["cif", "pdb"])
@pytest.mark.parametrize(
    "name",
    [
        row["file"]
        for row in manifest()
        if row["rna_chains"] != "-" and row["also_right"] != "refusal"
    ],
)
def test_real_domain_files_read_back(data, tmp_path, name, form):
    (chain,) = read(data / "files" / name, chain="longest")
    assert_reads_back(striped(chain, 5), tmp_path, domain_format=form)


def assert_pymol_colours(result, tmp_path):
    if not shutil.which("pymol"):
        pytest.skip("needs PyMOL")
    save(result, tmp_path / "before")
    (script,) = (tmp_path / "before").rename(tmp_path / "moved here").glob("*.pml")
    (tmp_path / "dump.py").write_text(
        "import json\nfrom pymol import cmd\nrows = []\n"
        "cmd.iterate('all', 'rows.append((ID, color))', space={'rows': rows})\n"
        "json.dump([cmd.get_color_tuple(c) for _, c in sorted(rows)], open('seen.json', 'w'))\n"
        "cmd.set('opaque_background', 0)\ncmd.png('view.png', 80, 80, ray=1)\n"
    )
    # Debian's launcher runs whichever python3 comes first, which must not be this environment's.
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    command = [shutil.which("pymol"), "-cq", script.relative_to(tmp_path), "dump.py"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Error" not in run.stdout + run.stderr
    seen = np.rint(255 * np.array(json.loads((tmp_path / "seen.json").read_text())))
    expected = [rgb(label) for label in result.labels[result.chain.residue_of_atom].tolist()]
    np.testing.assert_array_equal(seen, expected)
    assert imread(tmp_path / "view.png")[..., 3].any(), "nothing is drawn"


@pytest.mark.parametrize(("chain", "width"), [("A", 1), ("", 3), (";", 2)])
def test_pymol_colours_awkward_numbers(tmp_path, chain, width):
    assert_pymol_colours(striped(awkward_chain(tmp_path, chain), width), tmp_path)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("3ivk_negative_fab.pdb", {"chain": "C"}),
        ("1fjg_insertion_codes.pdb", {}),
        ("488d_numbers_out_of_order.pdb", {"chain": "D+A"}),
        ("1xnr_16s_duplicate_numbers.cif", {}),
        ("simrna_five_bead.pdb", {}),
        ("../labelled/8fru_4.cif.gz", {}),
        ("1e95_nmr_15_models.cif", {"model": 7}),
    ],
)
def test_pymol_colours_real_files(data, tmp_path, name, options):
    assert_pymol_colours(striped(read(data / "files" / name, **options)[0], 2), tmp_path)


def test_chimerax_script(tmp_path):
    labels = np.array([0] * 6 + [1] * 10 + [-1] * 2)
    save(Segmentation(awkward_chain(tmp_path), labels, "test"), tmp_path / "out")
    script = (tmp_path / "out" / "odd_name_A.cxc").read_text()
    assert "open odd_name_A.cif" in script
    assert (
        "domain1 #900/A:-3--1,1,2A | (#900 & @@serial_number>=37 & @@serial_number<=45 )" in script
    )
    assert "domain2 #900/A:2B,3,3-4,114-115,11-12,12A | (" in script


def test_molviewspec_is_valid_and_selects_the_domains(tmp_path):
    from molviewspec import nodes

    result = striped(awkward_chain(tmp_path), 2)
    save(result, tmp_path / "out")
    state = nodes.State.model_validate_json((tmp_path / "out" / "odd_name_A.mvsj").read_text())
    download = state.root.children[0]
    block = gemmi.cif.read(str(tmp_path / "out" / download.params["url"]))[0]
    positions = np.array(list(block.find_values("_atom_site.label_seq_id")), int)
    style = download.children[0].children[0].children[0].children[0]
    for node, domain in zip(style.children[1:], result.domains, strict=True):
        spans = [nodes.ComponentExpression(**item) for item in node.params["selector"]]
        chosen = np.any(
            [(positions >= s.beg_label_seq_id) & (positions <= s.end_label_seq_id) for s in spans],
            axis=0,
        )
        assert node.params["color"] == domain.colour
        assert set(result.chain.residue_of_atom[chosen]) == set(domain.positions)


def test_tsv_survives_a_spreadsheet(tmp_path):
    path = write_pdb(tmp_path / "x.pdb", three_lobes(), range(-9, 171))
    record = to_record(split(read(path)[0])) | {"file": "=cmd()\tx", "chain": "@"}
    rows = list(csv.DictReader(io.StringIO(tsv_lines(piece_rows(record), COLUMNS)), delimiter="\t"))
    assert [(row["start"], row["end"]) for row in rows] == [
        ("-9", "50"),
        ("51", "110"),
        ("111", "170"),
    ]
    assert (rows[0]["file"], rows[0]["chain"]) == ("'=cmd() x", "'@")


def test_only_our_unchanged_files_are_replaced(lobes, tmp_path):
    result, out = split(read(lobes)[0]), tmp_path / "out"
    out.mkdir()
    (out / "lobes_A.pml").write_text("mine")
    with pytest.raises(OutputError, match=r"lobes_A\.pml"):
        save(result, out)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("lobes_A.pml", "mine")]
    (out / "lobes_A.pml").unlink()
    assert save(result, out) == save(result, out)
    (out / "lobes_A.pml").write_text("edited")
    with pytest.raises(OutputError, match="changed"):
        save(result, out)
    assert (out / "lobes_A.pml").read_text() == "edited"
