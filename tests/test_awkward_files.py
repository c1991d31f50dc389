"""Files as simulation and modelling programs save them."""

import bz2
import gzip
import http.server
import io
import itertools
import lzma
import threading

import gemmi
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import manifest, pdb_text, residue, strand

from rnadomains import InputError, read, save, split
from rnadomains.export.coordinates import CoordinateWriter
from rnadomains.segmentation.constructs import Construct
from rnadomains.structure import Selection, Structure, download, load
from rnadomains.structure.formats import parse

CELL = "CRYST1  200.000  200.000  200.000  90.00  90.00  90.00 P 1           1"
REFUSALS = {"zero_tail.pdb.gz": "incomplete", "nanometres.cif.gz": "nanometres"}


@pytest.fixture
def from_text(tmp_path):
    def reading(content, **options):
        (tmp_path / "x").write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / "x", **options)

    return reading


@pytest.fixture(scope="module")
def part(ribosomal):
    """A hundred residues of the example, as PDB lines."""
    text = CoordinateWriter(ribosomal).pdb("x", np.arange(100)).decode()
    return [line for line in text.splitlines() if line.startswith("ATOM")]


def gro(chain, xyz, box, decimals=3, title="made"):
    atoms, width = chain.atoms, decimals + 5
    lines = [
        f"{number:5}{name.decode():<5}{atom.decode():>5}{row:5}"
        + "".join(f"{value:{width}.{decimals}f}" for value in at / 10)
        for row, (number, name, atom, at) in enumerate(
            zip(atoms.number, atoms.residue_name, atoms.name, xyz)
        )
    ]
    edges = np.ravel(box)[[0, 4, 8, 1, 2, 3, 5, 6, 7]] / 10
    return "\n".join([title, str(len(lines)), *lines, " ".join(map(str, edges)), ""])


def assert_same_shape(one, other, tolerance=0.011):
    assert (one.residues, one.breaks) == (other.residues, other.breaks)
    assert np.ptp(one.coordinates - other.coordinates, axis=0).max() < tolerance


@pytest.mark.parametrize("row", manifest("awkward"), ids=lambda row: row["file"])
def test_as_the_manifest_says(data, row):
    path = data / "awkward" / row["file"]
    if not row["chains"]:
        with pytest.raises(InputError, match=REFUSALS[row["file"]]):
            read(path)
        return
    chains = read(path)
    assert " ".join(str(len(chain)) for chain in chains) == row["chains"]
    assert not any(chain.breaks for chain in chains)
    assert len(load(path).models) == int(row["models"])


@pytest.mark.parametrize(
    "name", ["1ehz_modified.pdb", "6las_free_sam.cif", "1e95_nmr_15_models.cif"]
)
def test_every_atom_is_as_gemmi_reads_it(data, name):
    path = data / "files" / name
    theirs = load(gemmi.read_structure(str(path), merge_chain_parts=False))
    for ours, other in zip(load(path).frames.values(), theirs.frames.values(), strict=True):
        for column in ("chain", "number", "name", "residue_name", "altloc", "position", "hetero"):
            np.testing.assert_array_equal(getattr(ours.atoms, column), getattr(other.atoms, column))
        np.testing.assert_allclose(ours.atoms.b_factor, other.atoms.b_factor, rtol=1e-6)


def test_molecules_after_end(from_text):
    protein = [line for i in range(1, 4) for line in residue("ALA", i, i + 50, {"CA": (0, 0, 0)})]
    (chain,) = from_text(pdb_text(protein, "END", strand("GGA"), "END"))
    assert (chain.name, len(chain)) == ("A", 3)
    both = from_text(pdb_text(strand("GGA"), "END", strand("CCUU", at=20), "END"), model="all")
    assert [(c.model, c.name, c.sequence) for c in both] == [(1, "A", "GGA"), (1, "A2", "CCUU")]
    assert len(from_text(pdb_text(strand("GGA"), "END", strand("CC", 4, 3)))[0]) == 5


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("", "END\n"),
        ("", "TER\n"),
        ("", ""),
        ("MODEL 1\n", "ENDMDL\n"),
        ("MODEL\n", ""),
        ("", "ENDMDL\n"),
    ],
)
def test_frames_however_they_are_marked(from_text, opening, closing):
    frames = [pdb_text(strand("GGAU", at=0.1 * frame)) for frame in range(3)]
    chains = from_text("".join(opening + frame + closing for frame in frames), model="all")
    assert [(c.model, len(c), c.coordinates[0, 0]) for c in chains] == [
        (1, 4, 0),
        (2, 4, 0.6),
        (3, 4, 1.2),
    ]


def test_segment_ids_part_molecules_but_not_a_joined_chain(from_text):
    def segment(name, lines):
        return [f"{line:<72}{name}" for line in lines]

    apart = from_text(
        pdb_text(segment("RNAA", strand("GGA")), segment("RNAB", strand("GGA", at=9)))
    )
    assert [chain.name for chain in apart] == ["RNAA", "RNAB"]
    (one,) = from_text(pdb_text(segment("S1", strand("GGA")), segment("S2", strand("CC", 4, 3))))
    assert (one.name, len(one)) == ("A", 5)


def test_any_order_of_atoms_or_direction_gives_the_same_chain(from_text, part):
    (clean,) = from_text(pdb_text(part))
    bases_last = sorted(part, key=lambda line: "'" not in line and "P" not in line[12:16])
    backwards = sorted(part, key=lambda line: -int(line[22:26]))
    for lines in (bases_last, backwards, sorted(part, key=lambda line: line[12:16])):
        (chain,) = from_text(pdb_text(lines))
        assert_same_shape(chain, clean)
        assert len(chain.atoms) == len(clean.atoms)


@pytest.mark.parametrize(
    "box", [np.diag([190.0, 180, 200]), [[200, 0, 0], [60, 190, 0], [-60, 90, 170]]]
)
@pytest.mark.parametrize("seed", range(3))
def test_frame_cut_by_the_box_is_made_whole(from_text, part, box, seed):
    (clean,) = from_text(pdb_text([line for line in part if not 40 < int(line[22:26]) < 50]))
    centred = clean.atoms.position - clean.coordinates[20 * seed]
    wrapped = centred @ np.linalg.inv(box) % 1 @ box
    assert_same_shape(from_text(gro(clean, wrapped, box))[0], clean)


def cut(lines, chain):
    wrapped = (chain.atoms.position - chain.coordinates.mean(axis=0)) % 200
    return [f"{a[:30]}{x:8.3f}{y:8.3f}{z:8.3f}{a[54:]}" for a, (x, y, z) in zip(lines, wrapped)]


def test_cut_pdb_frame_needs_its_box(from_text, part):
    (clean,) = from_text(pdb_text(part))
    lines = cut(part, clean)
    assert_same_shape(from_text(pdb_text(CELL, lines))[0], clean)
    with pytest.raises(InputError, match="periodic box"):
        from_text(pdb_text(lines))


def test_gro_at_any_precision_and_title(from_text, part):
    (clean,) = from_text(pdb_text(part))
    text = gro(clean, clean.atoms.position, 900 * np.eye(3), 6, "2024")
    chains = from_text(2 * text, model="all")
    assert len(chains) == 2
    assert_same_shape(chains[1], clean, 1e-4)
    with pytest.raises(InputError, match="truncated"):
        from_text(text[: len(text) // 2])


def test_fields_out_of_their_columns(from_text, part):
    (clean,) = from_text(pdb_text(part))
    pqr = [" ".join([*line[:54].replace("-", " -").split(), "-0.3210", "1.9080"]) for line in part]
    shifted = [f"{line[:21]}R1{line[22:]}" for line in part]
    for lines, name in ((pqr, "A"), (shifted, "R1")):
        (chain,) = from_text(pdb_text(lines))
        assert_same_shape(chain, clean)
        assert chain.name == name


def test_flaws_in_what_is_not_needed_are_harmless(from_text, part):
    (clean,) = from_text(pdb_text(part))
    water = residue("HOH", 900, 0, {"O": (0, 0, 0)}, record="HETATM")[0].replace(
        "   0.000", "*" * 8
    )
    cif = CoordinateWriter(clean).mmcif("x").decode()
    for text in (
        pdb_text("SEQRES nonsense", "HELIX  x", part, water),
        cif + "loop_\n_other.a\n_other.b\n1 2 3\n_other.a 'open\n",
        cif.removesuffix("#\n") + "HETATM 1 MG MG . MG B 2 . ? 0 0\n#\n",
        cif.replace("\nATOM", "\n# note\n\nATOM", 3).replace(" ? ", " ?\n", 50),
        cif.replace("_entity.type", "_entity.type\n_entity.missing"),
    ):
        assert_same_shape(from_text(text)[0], clean)
    with pytest.raises(InputError, match=r"line \d+ does not have"):
        from_text(cif.replace(" 1.00 ", " ", 1))


def test_zeros_units_and_empty_objects(from_text, part, ribosomal):
    whole = pdb_text(part, "END").encode()
    assert len(from_text(whole + bytes(999))[0]) == 100
    for content in (whole[:8100] + bytes(999), whole[:8100] + bytes(999) + whole[9099:]):
        with pytest.raises(InputError, match="incomplete"):
            from_text(content)
    with pytest.raises(InputError, match="nanometres"):
        split(ribosomal.coordinates / 10)
    with pytest.raises(InputError, match="no atoms"):
        read(gemmi.Structure())


@pytest.mark.parametrize(
    "pack", [lzma.compress, bz2.compress, lambda content: content.decode().encode("utf-16")]
)
def test_packed_or_saved_by_powershell(from_text, part, pack):
    assert len(from_text(pack(pdb_text(part).encode()))[0]) == 100


def test_listed_cap_is_a_residue(from_text):
    cap = residue("GTG", 1, 0, {"PA": (0, 0, 0), "C3D": (1, 0, 0)}, record="HETATM")
    (chain,) = from_text(pdb_text("SEQRES   1 A    3  GTG   G   A", cap, strand("GA", 2, 1)))
    assert (
        chain.residues == from_text(CoordinateWriter(chain).mmcif("x"))[0].residues == list("123")
    )
    assert len(from_text(pdb_text(cap, strand("GA", 2, 1)))[0]) == 2


def test_written_pdb_keeps_chains_and_strands_apart(from_text, tmp_path):
    lines = strand("GGA"), strand("CC", 4, 9), strand("UUU", at=20, chain="B7")
    (chain,) = from_text(pdb_text(*lines), chain="A+B7")
    save(split(chain), tmp_path / "out", domain_format="pdb")
    text = (tmp_path / "out" / "x_A_B7_domain1.pdb").read_text()
    assert text.count("\nTER") == 3
    assert {line[20:22] for line in text.splitlines() if line.startswith("ATOM")} == {" A", " B"}
    entities = gemmi.read_pdb_string(text).entities
    assert [list(entity.full_sequence) for entity in entities] == [list("GGACC"), list("UUU")]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 1700), st.integers(0, 30), st.binary(max_size=6))))
def test_damaged_gro_gives_chains_or_an_input_error(edits):
    (chain,) = Structure("x", *parse(io.BytesIO(pdb_text(strand("GACU")).encode()))).chains(
        Selection()
    )
    content = gro(chain, chain.atoms.position, 90 * np.eye(3)).encode()
    for start, length, insert in edits:
        content = content[:start] + insert + content[start + length :]
    try:
        assert Structure("x", *parse(io.BytesIO(content))).chains(Selection(model="all"))
    except InputError as error:
        assert "\n" not in str(error)


def test_download_retries_and_keeps_only_what_is_whole(lobes, tmp_path, monkeypatch):
    packed = gzip.compress(lobes.read_bytes())
    answers = [(200, packed[:999]), (429, b""), (503, b""), (200, packed), (200, packed)]

    class Server(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers.pop(0)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

    monkeypatch.setattr(download, "_PAUSES", (0, 0))
    monkeypatch.setenv("RNADOMAINS_CACHE", str(tmp_path / "cache"))
    with http.server.HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("RNADOMAINS_PDB_URL", f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(InputError, match="cut short"):
            read("1abc")
        assert len(read("1abc")[0]) == 180
        (tmp_path / "cache" / "1abc.cif.gz").write_bytes(packed[:999])
        assert (len(read("1abc")[0]), answers) == (180, [])
        server.shutdown()


@pytest.fixture(scope="module")
def binary_cif(part):
    from biotite.structure.io import pdb, pdbx

    file, stream = pdbx.BinaryCIFFile(), io.BytesIO()
    pdbx.set_structure(file, pdb.PDBFile.read(io.StringIO("\n".join(part[:300]))).get_structure(1))
    pdbx.compress(file).write(stream)
    return stream.getvalue()


def test_binary_cif_as_biotite_packs_it(from_text, part, binary_cif):
    (ours,), (clean,) = from_text(binary_cif), from_text(pdb_text(part[:300]))
    assert_same_shape(ours, clean, 1e-3)
    assert ours.atoms.name.tolist() == clean.atoms.name.tolist()


@settings(max_examples=400, deadline=None, derandomize=True)
@given(edits=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), max_size=4))
def test_damaged_binary_cif_gives_chains_or_an_input_error(binary_cif, edits):
    content = bytearray(binary_cif)
    for place, byte in edits:
        content[int(place * len(content))] = byte
    try:
        assert Structure("x", *parse(io.BytesIO(content))).chains(Selection())
    except InputError as error:
        assert "\n" not in str(error)


def entry(title, names, first=1, at=0, missing=0):
    """A PDB file of chain A, whose last residues may be unresolved."""
    protein = len(names[0]) == 3
    atoms = {"atoms": {"CA": (0, 0, 0)}} if protein else {}
    return pdb_text(
        "HEADER    TEST",
        f"COMPND    MOL_ID: 1; MOLECULE: {title}; CHAIN: A;",
        f"SEQRES   1 A {len(names):4d}  " + " ".join(f"{name:>3}" for name in names),
        strand(names[: len(names) - missing], first, at, **atoms),
        "END",
    )


@pytest.mark.parametrize("first", [1, 101])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_joined_files_keep_their_own_sequences_and_names(from_text, order, first):
    files = [
        entry("ONE", "GGGAAACCCU", missing=1),
        entry("TWO", "UUCGUUCGAAGG", first, 50, missing=2),
        entry("PROTEIN", ["LYS", "VAL", "PHE"] * 4, at=100),
    ]
    chains = from_text("".join(files[k] for k in order))
    assert {own.molecule_name: Construct.of(own).sequence for own in chains} == {
        "ONE": "GGGAAACCCu",
        "TWO": "UUCGUUCGAAgg",
    }


def test_sequence_that_is_listed_twice_counts_once(from_text):
    lines = entry("ONE", "GGGAAACCCU", missing=1).splitlines(True)
    (chain,) = from_text("".join(lines[:3] + lines[2:]))
    assert Construct.of(chain).sequence == "GGGAAACCCu"


def test_entry_without_end_is_truncated_only_if_residues_are_missing(from_text):
    assert len(from_text(entry("ONE", "GGGAAACCCU").removesuffix("END\n"))[0]) == 10
    with pytest.raises(InputError, match="truncated"):
        from_text(entry("ONE", "GGGAAACCCU", missing=3).removesuffix("END\n"))


def test_box_is_used_beside_a_sequence_and_from_biotite(from_text, part, tmp_path):
    from biotite.structure.io import load_structure

    (clean,) = from_text(pdb_text(part))
    (tmp_path / "b.pdb").write_text(
        text := pdb_text("SEQRES   1 A    1    G", CELL, cut(part, clean))
    )
    assert_same_shape(from_text(text)[0], clean)
    assert_same_shape(read(load_structure(tmp_path / "b.pdb"))[0], clean)


def test_insert_that_was_sorted_to_the_end_goes_back(from_text, part):
    def renumbered(line):
        number = int(line[22:26])
        return f"{line[:22]}{number + 700 * (40 <= number < 50):4}{line[26:]}"

    lines = list(map(renumbered, part))
    by_number = sorted(lines, key=lambda line: int(line[22:26]))
    assert_same_shape(from_text(pdb_text(by_number))[0], from_text(pdb_text(lines))[0])


def test_hammerhead_numbering_is_put_in_order_again(from_text, data):
    lines = (data / "files" / "488d_numbers_out_of_order.pdb").read_text().splitlines()
    atoms = [own for own in lines if own.startswith("ATOM") and own[21] == "D"]
    by_number = sorted(atoms, key=lambda line: (int(line[22:26]), line[26]))
    assert by_number != atoms
    assert from_text(pdb_text(by_number))[0].residues == from_text(pdb_text(atoms))[0].residues
