"""Sequences, dot-bracket, ligands and the user's own ranges."""

import csv
import json
from xml.etree import ElementTree

import gemmi
import numpy as np
import pytest
from Bio import SeqIO
from support import RIBOSE, pdb_text, residue, strand, three_lobes, write_pdb

from rnadomains import editing, read, save, split
from rnadomains.segmentation.constructs import Construct

SEQRES = "SEQRES   1 A   10    C   G   G PSU   U   C   G   A   C   C"


def records(path):
    return {
        record.id: (str(record.seq), record.description) for record in SeqIO.parse(path, "fasta")
    }


@pytest.mark.parametrize("later", [8, 5, 70])
def test_unresolved_residues_are_filled_in_whatever_the_numbering(tmp_path, later):
    lines = strand(["G", "G", "PSU"], 2), strand("AC", later, 9)
    (tmp_path / "x.pdb").write_text(pdb_text(SEQRES, *lines, "END"))
    result = split(read(tmp_path / "x.pdb")[0])
    save(result, tmp_path / "out")
    found = records(tmp_path / "out" / "x_A.fasta")
    assert {name: own[0] for name, own in found.items()} == {
        "x_A": "cGGUucgACc",
        "x_A_domain1": "GGUucgAC",
    }
    assert editing.set_ranges(result, f"2-2+{later}-{later + 1};3-4").domains[0].sequence == "G&AC"


def test_gap_of_unknown_sequence_is_named(tmp_path):
    (tmp_path / "x.pdb").write_text(pdb_text(strand("GGA"), strand("AC", 8, 9)))
    save(split(read(tmp_path / "x.pdb")[0]), tmp_path / "out")
    assert "unknown gap before 8" in records(tmp_path / "out" / "x_A.fasta")["x_A"][1]


@pytest.mark.parametrize(
    "name", ["4gxy_riboswitch.cif", "4gxy_riboswitch.pdb", "7uin_rna_dna_protein.cif"]
)
def test_real_chain_gets_its_entitys_sequence(data, tmp_path, name):
    (chain,) = read(data / "files" / name)
    (path,) = (path for path in save(split(chain), tmp_path) if path.suffix == ".fasta")
    sequence = next(iter(records(path).values()))[0]
    names = max(
        (
            e.full_sequence
            for e in gemmi.read_structure(chain.file).entities
            if "U" in e.full_sequence
        ),
        key=len,
    )
    assert sequence.upper() == "".join(name[0] for name in names)
    assert "".join(filter(str.isupper, sequence)) == chain.parent_sequence
    assert chain.molecule_name


def test_other_programs_read_each_domain(ribosomal, tmp_path):
    import RNA
    from rnapolis.annotator import extract_base_interactions
    from rnapolis.parser import read_3d_structure

    result = editing.set_ranges(split(ribosomal), "567-587+754-883;655-751")
    save(result, tmp_path)
    for domain in result.domains:
        stem = tmp_path / f"3jbv_16S_A_domain{domain.number}"
        _, sequence, marks = stem.with_suffix(".dbn").read_text().splitlines()
        assert list(map(len, sequence.split("&"))) == [
            stop - start for start, stop in domain.pieces
        ]
        table, letters = (
            RNA.ptable(marks.replace("&", ""), RNA.BRACKETS_ANY),
            sequence.replace("&", ""),
        )
        pairs = [letters[i - 1] + letters[j - 1] for i, j in enumerate(table) if 0 < i < j]
        assert set(pairs) <= {"AU", "UA", "GC", "CG", "GU", "UG"}
        assert 2 * len(pairs) == round(domain.paired * domain.size) > 30
        with stem.with_suffix(".cif").open() as stream:
            theirs = read_3d_structure(stream)
        assert "".join(own.one_letter_name for own in theirs.residues) == letters
        assert len(extract_base_interactions(theirs).base_pairs) >= len(pairs)
        picture = ElementTree.parse(f"{stem}_secondary.svg")
        assert "".join(t.text for t in picture.iterfind(".//{*}g/{*}g/{*}text")) == letters


@pytest.mark.parametrize("form", ["cif", "pdb"])
def test_ligands_go_with_the_nearest_domain(cli, tmp_path, form):
    xyz = three_lobes()
    ions = [
        residue("MG", 900 + k, at, {"MG": (0, 0, 3)}, record="HETATM")
        for k, at in enumerate([xyz[70], xyz[71], xyz[170], xyz[0] - 50])
    ]
    water = residue("HOH", 999, xyz[0], {"O": (0, 0, 3)}, record="HETATM")
    path = write_pdb(tmp_path / "x.pdb", xyz)
    path.write_text(path.read_text().removesuffix("END\n") + pdb_text(*ions, water))
    assert cli("split", path, "--out", "r", "--ligands", "--domain-format", form)[0] == 0
    files = sorted(tmp_path.glob(f"r/x/*domain?.{form}"))
    kept = [
        [r.seqid.num for c in gemmi.read_structure(str(f))[0] for r in c if r.seqid.num > 200]
        for f in files
    ]
    assert kept == [[], [900, 901], [902]]
    assert [len(read(file)[0]) for file in files] == [60] * 3


def test_own_ranges_are_exported_as_a_correction(cli, lobes, tmp_path):
    out = cli("split", lobes, "--ranges", "101-180;1-90", "--out", "r", "--format", "json")[1]
    (record,) = json.loads(out)["results"]
    assert (record["ranges"], record["linkers"], record["edited"]) == (
        "1-90;101-180",
        "91-100",
        True,
    )
    cli("split", lobes, "--out", "r")
    assert len(read(tmp_path / "r" / "lobes" / "lobes_A_domain1.cif")[0]) == 90
    assert cli("split", lobes, "--ranges", "1-9", "--method", "bihc")[0] == 2


def test_paired_share_is_a_column_and_a_test(cli):
    out = cli(
        "split",
        "--example",
        "--format",
        "tsv",
        "--ranges",
        "5-1000;1492-1505",
        "--keep",
        "paired>=0.3",
    )[1]
    (row,) = csv.DictReader(out.splitlines(), delimiter="\t")
    assert (row["end"], 0.3 < float(row["paired"]) < 0.7, list(row).index("edited")) == (
        "1000",
        True,
        16,
    )


NO_PHOSPHATE = {name: at for name, at in RIBOSE.items() if name != "P"}


@pytest.mark.parametrize(
    ("following", "strands"),
    [
        (strand("CC", 4, 3.6), "GGGCC"),  # a backbone that a predictor did not close
        (strand("CC", 40, 3.6), "GGGCC"),
        (["TER", *strand("CC", 40, 3.6)], "GGG&CC"),
        (strand("CC", 1, 3.6), "GGG&CC"),
        (strand("CC", 4, 9), "GGG&CC"),
        (residue("C", 4, 3.6, NO_PHOSPHATE) + strand("C", 5, 4.6), "GGG&CC"),
    ],
)
def test_which_breaks_start_a_strand(tmp_path, following, strands):
    (tmp_path / "x.pdb").write_text(pdb_text(strand("GGG"), following))
    (chain,) = read(tmp_path / "x.pdb")
    assert (chain.breaks, Construct.of(chain).sequence) == ([3], strands)


def test_modified_residue_with_its_own_atom_names_is_no_break(data):
    assert read(data / "paired" / "1yfg_A.cif.gz")[0].breaks == []


@pytest.mark.parametrize("edges", [0, 1, -2])
def test_ions_stay_with_the_domain_that_they_touch_in_any_box(cli, tmp_path, edges):
    xyz = three_lobes()
    ions = [
        residue(
            "MG", 900 + at, xyz[at] + (2 + 400 * edges, 2, 2), {"MG": (0, 0, 0)}, record="HETATM"
        )
        for at in (10, 150)
    ]
    cell = "CRYST1  400.000  400.000  400.000  90.00  90.00  90.00 P 1           1\n"
    path = write_pdb(tmp_path / "x.pdb", xyz)
    path.write_text(cell + path.read_text().replace("END\n", pdb_text(*ions)))
    cli("split", path, "--ranges", "1-60", "--ligands", "--out", "r")
    model = gemmi.read_structure(str(tmp_path / "r" / "x" / "x_A_domain1.cif"))[0]
    (ion,) = (own.atom.pos.tolist() for own in model.all() if own.atom.name == "MG")
    assert np.allclose(ion, xyz[10] + 2, atol=0.01)
