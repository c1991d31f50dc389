import gzip
import http.server
import io
import re
import threading

import gemmi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DEOXYRIBOSE, RIBOSE, lobe, manifest, pdb_text, residue, strand, write_pdb

import rnadomains
from rnadomains import InputError, read
from rnadomains.export.coordinates import CoordinateWriter
from rnadomains.structure import Selection, Structure
from rnadomains.structure.formats import parse
from rnadomains.structure.formats.fields import floats


@pytest.fixture
def from_lines(tmp_path):
    def load(*groups, **options):
        (path := tmp_path / "made.pdb").write_text(pdb_text(*groups))
        return read(path, **options)

    return load


@pytest.mark.parametrize("row", manifest(), ids=lambda row: row["file"])
def test_real_files_read_as_the_manifest_says(data, row):
    path = data / "files" / row["file"]
    if row["rna_chains"] == "-" or row["also_right"] == "refusal":
        with pytest.raises(InputError, match=r"no RNA chain|no atoms|merge conflict"):
            read(path)
        return
    found = [f"{c.name or '_'}:{len(c)}:{c.residues[0]}..{c.residues[-1]}" for c in read(path)]
    assert " ".join(found) == row["rna_chains"]
    assert len(read(path, model="all")) == len(found) * int(row["models"])


def test_every_format_gives_the_same_points(data):
    cif, *others = (
        read(data / "files" / f"4gxy_riboswitch.{ending}")[0]
        for ending in ("cif", "pdb", "bcif", "gro")
    )
    for other in others:
        assert other.residues == cif.residues
        np.testing.assert_allclose(other.coordinates, cif.coordinates, atol=0.006)


def test_example_is_the_16s_rrna(ribosomal):
    model = gemmi.read_structure(str(rnadomains.EXAMPLE))[0]
    expected = [item["C3'"][0].pos.tolist() for item in model["A"]]
    assert (len(ribosomal), ribosomal.residues[0], ribosomal.residues[-1]) == (1530, "5", "1534")
    np.testing.assert_array_equal(ribosomal.coordinates, expected)


@pytest.mark.parametrize(
    "change",
    [
        gzip.compress,
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: b"\n\n" + text + b"\n\n",
        lambda text: text.rstrip(),
    ],
)
@pytest.mark.parametrize("kind", ["pdb", "cif"])
def test_format_is_told_by_content_however_it_was_saved(lobes, change, kind):
    clean = read(lobes)[0]
    content = lobes.read_bytes() if kind == "pdb" else CoordinateWriter(clean).mmcif("x")
    (path := lobes.with_name("misnamed.txt")).write_bytes(change(content))
    np.testing.assert_array_equal(read(path)[0].coordinates, clean.coordinates)


def test_bonded_unknown_residue_counts_and_free_one_does_not(from_lines):
    (chain,) = from_lines(
        strand("GA"),
        strand(["XYZ"], 3, 2, record="HETATM"),
        strand(["SAM"], 101, 9, record="HETATM"),
        strand(["G"], 102, 20, record="HETATM"),
        residue("MG", 103, 30, {"MG": (0, 0, 0)}),
    )
    assert chain.residues == ["1", "2", "3"]


def test_free_nucleotide_under_its_own_id_is_no_chain(from_lines):
    chains = from_lines(strand("GA"), strand("A", 1, 20, chain="L", record="HETATM"))
    assert [chain.name for chain in chains] == ["A"]
    assert (
        len(from_lines(strand("GA", record="HETATM"), strand("U", 3, 9, record="HETATM"))[0]) == 3
    )


def test_unusual_but_complete_records(from_lines, tmp_path):
    first, last = (residue("G", i, i, {"P": (0, 0, 0)})[0] + " " * 11 + "P" for i in (1, 2))
    (tmp_path / "x.pdb").write_text(
        pdb_text(first.replace("   6.000", " 6.00001") + "1-", last).rstrip()
    )
    assert read(tmp_path / "x.pdb")[0].coordinates[:, 0].tolist() == [6.00001, 12]


def test_ligand_bonded_to_an_end_is_left_out_where_seqres_omits_it(from_lines):
    lines = strand("GA"), strand(["GTP"], 3, 2, record="HETATM")
    assert len(from_lines("SEQRES   1 A    2    G   A", *lines)[0]) == 2
    assert len(from_lines("SEQRES   1 A    3    G   A GTP", *lines)[0]) == 3


@pytest.mark.parametrize("names", [["RG5", "RA", "RU3"], ["GUA", "ADE", "URA"], ["G5", "A", "U3"]])
def test_force_field_names(from_lines, names):
    assert from_lines(strand(names))[0].sequence == "GAU"
    assert len(from_lines(strand(names, atoms={"P": (0, 0, 0)}))[0]) == 3
    with pytest.raises(InputError, match="no RNA"):
        from_lines(strand(names, atoms=DEOXYRIBOSE))


@pytest.mark.parametrize("names", [["DG", "DA", "DC"], ["GUA", "THY", "ADE"]])
def test_reduced_dna_is_not_rna(from_lines, names):
    with pytest.raises(InputError, match="no RNA"):
        from_lines(strand(names, atoms={"P": (0, 0, 0)}))


def test_dna_strand_under_the_same_blank_id_is_left_out(from_lines):
    dna = strand(["DG"] * 8, 5, 20, atoms=DEOXYRIBOSE, chain="")
    assert from_lines(strand("GGAU", chain=""), "TER", dna)[0].residues == ["1", "2", "3", "4"]


@pytest.mark.parametrize("separator", ["TER", []])
def test_strands_that_restart_their_numbers_keep_file_order(from_lines, separator):
    (chain,) = from_lines(strand("GGA"), separator, strand("GGA", at=10))
    assert chain.residues == ["1", "2", "3"] * 2
    assert chain.coordinates[:, 0].tolist() == [0, 6, 12, 60, 66, 72]
    assert chain.breaks == [3]


def test_strands_that_a_converter_calls_ligands(tmp_path):
    structure = gemmi.read_pdb_string(
        pdb_text(strand("GGA"), "TER", strand(["RC5", "RC", "RU3"], 4, 9))
    )
    structure.setup_entities()
    structure.make_mmcif_document().write_file(str(tmp_path / "x.cif"))
    assert len(read(tmp_path / "x.cif")[0]) == 6


def test_one_number_is_one_residue_only_as_alternative_locations(from_lines):
    alternatives = residue("A", 2, 1, altloc="A"), residue("G", 2, 1.05, altloc="B")
    assert from_lines(strand("G"), *alternatives)[0].residues == ["1", "2"]
    assert from_lines(strand("GA"), residue("A", 2, 2))[0].residues == ["1", "2", "2"]


def test_missing_atom_falls_back_and_then_takes_the_neighbour(from_lines):
    (chain,) = from_lines(
        strand("G"), residue("A", 2, 1, {"P": RIBOSE["P"]}), residue("A", 3, 2, {"N1": (0, 0, 0)})
    )
    assert chain.atoms_used == ["C3'", "P", ""]
    result = rnadomains.split(chain)
    assert result.labels.tolist() == [0, 0, 0]
    assert rnadomains.to_record(result)["other_atoms"] == {"2": "P", "3": "neighbour"}


def test_choosing_chain_model_and_atom(from_lines):
    model = [*strand("GA"), *strand("GAC", at=9, chain="B")]
    lines = "MODEL        1", model, "ENDMDL", "MODEL        2", model, "ENDMDL"
    assert [(c.model, c.name) for c in from_lines(*lines, model="all", chain="longest")] == [
        (1, "B"),
        (2, "B"),
    ]
    (joined,) = from_lines(*lines, chain="B+A", model=2, atom="p")
    assert joined.residues == ["B:1", "B:2", "B:3", "A:1", "A:2"]
    assert joined.coordinates[0, 0] == 51
    for option, message in (
        ({"chain": "Z"}, "chains are A, B"),
        ({"model": 3}, "models 1 to 2"),
        ({"atom": "CA"}, "no atom named CA"),
    ):
        with pytest.raises(InputError, match=message):
            from_lines(*lines, **option)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: b"", "empty"),
        (lambda text: b"<html>404</html>", "no atoms"),
        (lambda text: text[:1040], "truncated"),
        (lambda text: gzip.compress(text)[:500], "truncated"),
        (lambda text: b"HEADER    RNA\nSEQRES   1 A    1    G\n" + text[:670], "truncated"),
        (lambda text: text[:97] + b"     nan" + text[105:], "line 2 .* non-finite"),
        (lambda text: text[:97] + b"********" + text[105:], "line 2 .* non-finite"),
        (lambda text: b"data_x\nloop_\n_atom_site.id\n_atom_site.Cartn_x\n1", "truncated"),
    ],
)
def test_bad_files_name_their_cause(lobes, damage, message):
    lobes.write_bytes(damage(lobes.read_bytes()))
    with pytest.raises(InputError, match=message):
        read(lobes)


def test_non_finite_mmcif_coordinates_name_the_residue(lobes):
    chain = read(lobes)[0]
    text = CoordinateWriter(chain).mmcif("x").decode()
    lobes.write_text(re.sub(" {:.3f} +{:.3f} ".format(*chain.coordinates[6, :2]), " ? 0 ", text))
    with pytest.raises(InputError, match="residue 7 has non-finite"):
        read(lobes)


def test_limits(lobes):
    columns = "label_atom_id label_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z"
    head = "data_x\nloop_\n" + "".join(f"_atom_site.{name}\n" for name in columns.split())
    rows = "".join(f"P A A {number} 0 0 0\n" for number in range(400_000))
    with pytest.raises(InputError, match="400,000 residues"):
        Structure("x", *parse(io.BytesIO((head + rows).encode()))).chains(Selection())
    for content in (lobes.read_bytes(), gzip.compress(lobes.read_bytes())):
        with pytest.raises(InputError, match="limit"):
            parse(io.BytesIO(content), max_bytes=1000)
    with pytest.raises(InputError, match="100,000"):
        rnadomains.split(np.zeros((100_001, 3)))


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.booleans(),
    st.lists(st.tuples(st.integers(0, 2400), st.integers(0, 30), st.binary(max_size=6))),
)
def test_damaged_files_give_a_result_or_an_input_error(as_cif, edits):
    def chains(content):
        return Structure("x", *parse(io.BytesIO(content))).chains(Selection(model="all"))

    content = pdb_text(strand("GACU")).encode()
    if as_cif:
        content = CoordinateWriter(chains(content)[0]).mmcif("x")
    for start, length, insert in edits:
        content = content[:start] + insert + content[start + length :]
    try:
        found = chains(content)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        for chain in found:
            assert len(rnadomains.to_record(rnadomains.split(chain))["labels"]) == len(chain)


def test_loaded_structures_read_as_their_file(lobes):
    from Bio.PDB import PDBParser
    from biotite.structure.io.pdb import PDBFile

    expected, by_gemmi = read(lobes)[0], gemmi.read_structure(str(lobes))
    by_biopython = PDBParser(QUIET=True).get_structure("x", lobes)
    with pytest.warns(UserWarning, match="guessed"):
        by_biotite = PDBFile.read(lobes).get_structure()
    for loaded in (by_gemmi, by_biopython, by_biotite):
        for part in (loaded, loaded[0], *([] if loaded is by_biotite else [loaded[0]["A"]])):
            (chain,) = read(part)
            assert (chain.name, chain.residues) == ("A", expected.residues)
            np.testing.assert_array_equal(chain.coordinates, expected.coordinates)


def test_pdb_id_is_downloaded_once(lobes, tmp_path, monkeypatch):
    (tmp_path / "1abc.cif.gz").write_bytes(gzip.compress(lobes.read_bytes()))
    (tmp_path / "2abc.cif.gz").write_text("<html>Please log in</html>")
    server = http.server.HTTPServer(
        ("127.0.0.1", 0), lambda *a: http.server.SimpleHTTPRequestHandler(*a, directory=tmp_path)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("RNADOMAINS_PDB_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("RNADOMAINS_CACHE", str(tmp_path / "cache"))
    try:
        assert len(read("1ABC")[0]) == 180
        for missing, message in (("9zzz", "no entry"), ("2abc", "no structure")):
            with pytest.raises(InputError, match=message):
                read(missing)
    finally:
        server.shutdown()
        server.server_close()
    assert read("1abc")[0].file == "1abc"
    assert [file.name for file in (tmp_path / "cache").iterdir()] == ["1abc.cif.gz"]
    with pytest.raises(InputError, match="could not download"):
        read("3abc")


@given(
    st.lists(st.text("0123456789-. +e", max_size=8), max_size=3), st.integers(1, 4), st.booleans()
)
def test_columns_of_decimals_are_read_as_python_reads_them(odd, decimals, padded):
    numbers = np.random.default_rng(0).uniform(-99, 999, 500)
    column = [f"{number:{8 * padded}.{decimals}f}" for number in numbers] + odd

    def value(text):
        try:
            return float(text)
        except ValueError:
            return np.nan

    np.testing.assert_array_equal(floats(np.array(column, "S8")), list(map(value, column)))


@pytest.mark.parametrize(
    ("objects", "found"),
    [
        (["protein", "rna"], [(1, "A", 60)]),
        (["rna", "other", "protein"], [(1, "A", 60), (1, "A2", 40)]),
        (["rna", "rna"], [(1, "A", 60), (2, "A", 60)]),
    ],
)
def test_every_data_block_is_read(tmp_path, objects, found):
    trace = (residue("ALA", i, at * 0.69, {"CA": (0, 0, 0)}, "P") for i, at in enumerate(lobe(), 1))
    texts = {
        "protein": pdb_text(*trace),
        "rna": write_pdb(tmp_path / "a.pdb", lobe()).read_text(),
        "other": write_pdb(tmp_path / "b.pdb", lobe(40) + 50).read_text(),
    }
    blocks = (gemmi.read_pdb_string(texts[name]).make_mmcif_document() for name in objects)
    (tmp_path / "x.cif").write_text("".join(own.as_string() for own in blocks))
    assert [(c.model, c.name, len(c)) for c in read(tmp_path / "x.cif", model="all")] == found


@pytest.mark.parametrize("place", [0, 9999, 9999.999])
def test_atoms_that_a_builder_did_not_place_are_unresolved(tmp_path, place):
    unplaced = residue("A", 4, np.full(3, place), dict.fromkeys(RIBOSE, (0, 0, 0)))
    (tmp_path / "x.pdb").write_text(pdb_text(strand("GGG", 1, 5), unplaced, strand("CC", 5, 9)))
    assert read(tmp_path / "x.pdb")[0].residues == ["1", "2", "3", "5", "6"]
