import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree
from support import lobe

from rnadomains import METHODS, Chain, InputError, editing, read, split, to_record
from rnadomains.export.coordinates import CoordinateWriter
from rnadomains.secondary.layout import layout
from rnadomains.secondary.stems import dot_bracket, nested, stems_of
from rnadomains.secondary.tree import junctions_of


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


def f1(found, true):
    return 2 * sum(len(a & b) for a, b in zip(found, true)) / sum(map(len, [*found, *true]))


def pairings(size):
    return st.permutations(range(size)).map(
        lambda order: np.array(sorted(map(sorted, zip(order[::2], order[1::2]))))
    )


def test_pairs_from_bases_are_the_wwpdbs(paired):
    assert (
        f1([as_set(chain.base_pairs) for chain, _ in paired], [true for _, true in paired]) >= 0.965
    )


def test_pairs_from_the_backbone_hold_out(data, repository):
    command = [sys.executable, repository / "scripts" / "fit_pairs.py", data, "--atoms", "C3'"]
    printed = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    assert float(printed.split("held out: F1 ")[1][:5]) >= 0.88


@pytest.mark.parametrize("atom", ["C3'", "C4'", "C1'", "P"])
def test_reduced_models_of_an_unseen_rna(data, tmp_path, atom):
    (ribosomal,) = read(data / "labelled" / "4ybb_AA.cif.gz")
    lines = CoordinateWriter(ribosomal).pdb("x").decode().splitlines()
    (tmp_path / "x.pdb").write_text("\n".join(own for own in lines if own[12:16].strip() == atom))
    pairs = ribosomal.base_pairs
    stacked = {
        (s.start + k, s.end - k) for s in stems_of(pairs) if s.size > 1 for k in range(s.size)
    }
    assert f1([as_set(read(tmp_path / "x.pdb")[0].base_pairs)], [stacked]) >= 0.88


def test_modified_bases_pair_and_have_parents(data):
    (chain,) = read(data / "files" / "1ehz_modified.cif")
    sequence = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
    assert chain.parent_sequence == sequence
    assert {(9, 24), (29, 39), (48, 64), (18, 55)} <= as_set(chain.base_pairs)
    assert [
        len(junction) for junction in junctions_of(chain.base_pairs[nested(chain.base_pairs)])
    ] == [4]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(pairings(14))
def test_nested_set_is_the_largest(pairs):
    def crossing(own):
        return any(a < c < b < d for (a, b), (c, d) in itertools.permutations(own, 2))

    subsets = (own for k in range(8) for own in itertools.combinations(pairs.tolist(), k))
    assert not crossing(pairs[nested(pairs)].tolist())
    assert nested(pairs).sum() == max(len(own) for own in subsets if not crossing(own))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(pairings(30))
def test_viennarna_reads_the_dot_bracket(pairs):
    import RNA

    table = RNA.ptable(dot_bracket(pairs, 30), RNA.BRACKETS_ANY)
    assert {(i - 1, j - 1) for i, j in enumerate(table) if 0 < i < j} == as_set(pairs)


def test_nothing_overlaps_in_the_drawing(ribosomal):
    places = layout(ribosomal.base_pairs[nested(ribosomal.base_pairs)], len(ribosomal))
    xy = np.column_stack([places.real, places.imag])
    assert not cKDTree(xy).query_pairs(0.6)
    assert np.ptp(xy, axis=0).max() < 400


@pytest.mark.parametrize("count", [2, 3])
def test_asked_for_domains_keep_stems_whole(paired, count):
    whole = []
    for chain, true in (own for own in paired if len(own[0]) >= 90):
        pairs, result = np.array(sorted(true)), split(chain, domains=count)
        stems = [stem for stem in stems_of(pairs[nested(pairs)]) if stem.size >= 3]
        ends = result.labels[[(s.start + k, s.end - k) for s in stems for k in range(s.size)]]
        assert len(result.domains) == count
        whole.append((ends[:, 0] == ends[:, 1]).all())
    assert np.mean(whole) >= 0.9


def test_no_level_severs_a_stem(ribosomal):
    pairs = ribosomal.base_pairs
    stems = [stem for stem in stems_of(pairs[nested(pairs)]) if stem.size >= 3]
    stacked = {(s.start + k, s.end - k) for s in stems for k in range(s.size)}
    for result in (*split(ribosomal).levels, *(split(ribosomal, domains=k) for k in (3, 7, 9))):
        assert not as_set(result.severed_pairs) & stacked


def test_every_result_lists_what_it_severs(ribosomal):
    results = [split(ribosomal, name) for name in METHODS if name != "spectral"]
    for result in (*results, editing.set_ranges(results[0], "5-700;701-1534")):
        record = to_record(result)
        labels = record["labels"]
        assert record["severed_pairs"] == [
            [i, j] for i, j in record["base_pairs"] if labels[i] != labels[j]
        ]
    assert len(record["severed_pairs"]) > 20


def test_pseudoknot_stays_in_one_domain(data):
    assert not len(split(read(data / "strands" / "4rzd.cif.gz")[0]).severed_pairs)


def test_strand_without_a_fold_is_not_cut():
    turn = np.arange(90) * 2 * np.pi / 11
    helix = np.column_stack([9 * np.cos(turn), 9 * np.sin(turn), 2.8 * np.arange(90)])
    assert len(split(helix).domains) == len(split(np.vstack([lobe(), helix + 17])).domains) == 1
    assert not len(Chain.from_coordinates(helix).base_pairs)


def test_duplex_with_another_chain_is_no_linker(ribosomal, tmp_path):
    """Helix 44, with one strand put into a chain of its own."""
    lines = CoordinateWriter(ribosomal).pdb("x", np.arange(915, 1490)).decode().splitlines()
    atoms = [own for own in lines if own.startswith("ATOM")]
    (tmp_path / "x.pdb").write_text(
        "\n".join(a[:21] + "AB"[int(a[22:26]) > 1451] + a[22:] for a in atoms)
    )
    chain, _ = read(tmp_path / "x.pdb")
    result = split(chain)
    assert len(chain.partner_chains["B"]) > 15
    assert -1 not in result.labels[chain.paired_outside]
    assert to_record(result)["paired_chains"][0]["chain"] == "B"
    assert [own.name for own in read(tmp_path / "x.pdb", chain="paired")] == ["A+B"]


def test_paired_strands_and_assemblies(data):
    assert [c.name for c in read(data / "strands" / "1m5k.cif.gz", chain="paired")] == [
        "A+B",
        "D+E",
    ]
    path = data / "strands" / "4r4v.cif.gz"
    (alone,), (dimer,) = read(path, chain="paired"), read(path, chain="paired", assembly=1)
    assert (dimer.name, len(dimer)) == ("A+A2", 2 * len(alone))
    assert len(dimer.base_pairs) == 2 * len(alone.base_pairs) + 6
    with pytest.raises(InputError, match="the file has 1"):
        read(path, assembly="9")


def test_backbone_gives_the_pairs_where_bases_are_askew(paired, tmp_path):
    found, random = [], np.random.default_rng(0)
    for chain, _ in paired:
        in_base = [b"'" not in name and b"P" not in name for name in chain.atoms.name]
        shifts = random.normal(0, 1.5, (len(chain), 3))[chain.residue_of_atom]
        atoms = replace(chain.atoms, position=chain.atoms.position + shifts * np.c_[in_base])
        (tmp_path / "x.cif").write_bytes(CoordinateWriter(replace(chain, atoms=atoms)).mmcif("x"))
        found.append(as_set(read(tmp_path / "x.cif")[0].base_pairs))
    assert f1(found, [true for _, true in paired]) >= 0.8


def test_superposed_copies_keep_their_own_pairs(ribosomal, tmp_path):
    (tmp_path / "one.pdb").write_bytes(CoordinateWriter(ribosomal).pdb("x", np.arange(562, 879)))
    (one,) = read(tmp_path / "one.pdb")
    atoms = replace(one.atoms, chain=np.full(len(one.atoms), b"B", "S8"))
    copy = CoordinateWriter(replace(one, atoms=atoms)).pdb("x")
    (tmp_path / "both.pdb").write_bytes((tmp_path / "one.pdb").read_bytes() + copy)
    chains = read(tmp_path / "both.pdb", chain="paired")
    assert [as_set(own.base_pairs) for own in chains] == [as_set(one.base_pairs)] * 2


def test_chosen_strands_pair_though_an_alternative_overlaps_one(data, tmp_path):
    path = data / "files" / "488d_numbers_out_of_order.pdb"
    lines = [own for own in path.read_text().splitlines() if own[21:22] not in ("B", "C")]
    (tmp_path / "x.pdb").write_text("\n".join(lines))
    (among,), (alone,) = read(path, chain="A+D"), read(tmp_path / "x.pdb", chain="A+D")
    assert as_set(among.base_pairs) == as_set(alone.base_pairs) != set()
