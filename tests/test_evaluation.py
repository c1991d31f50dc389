import csv
import itertools
import json
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LOBES, three_lobes, write_pdb

import rnadomains
from rnadomains import InputError, benchmark, compare, editing, read, score, split, tune
from rnadomains.evaluation.labelled import read_labels
from rnadomains.evaluation.metrics import all_scores
from rnadomains.evaluation.tuning import assign_folds
from rnadomains.methods.tools import contacts
from rnadomains.structure.matching import match_residues


@pytest.fixture
def table(tmp_path):
    rows = ["file\tchain\tdomains\tkind"]
    for seed in range(6):
        write_pdb(tmp_path / f"{seed}.pdb", three_lobes(seed))
        rows.append(f"{seed}.pdb\tA\t" + (f"{LOBES}\tmodel" if seed else "1-180\tcrystal"))
    (tmp_path / "labels.tsv").write_text("\n".join(rows))
    return tmp_path / "labels.tsv"


def test_scores_equal_the_published_values(data, labelled):
    with (data / "labelled" / "bihc_scores.tsv").open() as stream:
        published = {row.pop("file"): row for row in csv.DictReader(stream, delimiter="\t")}
    for row, chain in labelled:
        ours = score(split(chain, "bihc"), row["domains"])
        for name, value in published[row["file"]].items():
            assert not value or ours[name] == pytest.approx(float(value), abs=6e-5)


def test_worked_example_with_linkers():
    # Reference: 1-40, a linker, 51-100. Prediction: 1-56, 57-90, a linker.
    assert score("1-56;57-90", "1-40;51-100") == pytest.approx(
        {
            "iou": (40 * 40 / 56 + 50 * 34 / 50) / 90,
            "ndo": ((80 - 40) + (68 - 50) + (80 - 56) + (68 - 34)) / 180,
            "csd": 1 - 3 / 20,  # for each run, one end is met and the other is 6 away
            "dbd": 1 - 6 / 20,
            "count": 1,
        }
    )
    assert score("1-45;46-100", "1-40;51-100")["dbd"] == 1
    assert score("11-100", "1-100")["dbd"] == 1


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3))), st.permutations(range(4)))
def test_scores_ignore_numbering(pairs, order):
    one, other = np.repeat([(0, 0), *pairs], 7, axis=0).T
    shuffle = np.array([*order, -1])
    assert all_scores(shuffle[one], other) == pytest.approx(all_scores(one, other))
    assert all_scores(one, shuffle[other]) == pytest.approx(all_scores(one, other))
    assert all_scores(one, one) == pytest.approx(dict.fromkeys(all_scores(one, one), 1))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 3))))
def test_iou_is_the_best_of_all_matchings(pairs):
    one, other = np.array([(0, 0), *pairs]).T

    def weighted(a, b):
        return (
            (other == b).sum()
            * ((one == a) & (other == b)).sum()
            / max(1, ((one == a) | (other == b)).sum())
        )

    best = max(sum(map(weighted, order, range(4))) for order in itertools.permutations(range(4)))
    assert all_scores(one, other)["iou"] == pytest.approx(best / (other >= 0).sum())


def test_score_reads_every_programs_json(cli, lobes, tmp_path):
    numbers, labels = list(range(1, 181)), [2] * 60 + [0] * 60 + [1] * 60
    (tmp_path / "ours.json").write_text(cli("split", lobes, "--format", "json")[1])
    for name, extra in (("clust", {}), ("bihc", {"res_labels": list(map(str, numbers))})):
        chains = {
            "chain_B": {"res": [1], "cluster": [0]},
            "chain_A": {"res": numbers, "cluster": labels, **extra},
        }
        (tmp_path / f"{name}.json").write_text(json.dumps({"lobes": chains}))
    for pair in (("ours.json", "clust.json"), (lobes, "bihc.json"), (LOBES, "ours.json")):
        status, out, _ = cli("score", *pair, "--format", "json")
        assert (status, set(json.loads(out).values())) == (0, {1})
    assert "0.111" in cli("score", "1-180", "--structure", lobes, "--reference", "ours.json")[1]
    assert "--chain" in cli("score", "clust.json", LOBES)[2]
    assert "not valid JSON" in cli("score", lobes, lobes)[2]


def test_compare_methods_and_copies(cli, lobes, tmp_path):
    document = compare(read(lobes)[0], ["bihc", "leiden", {"method": "k-means", "clusters": 1}])
    assert document["agreement"][0] == pytest.approx([1, 1, (1 / 3 + 1 / 9) / 2], abs=1e-4)
    assert [(b["before"], b["rows"]) for b in document["boundaries"]] == [
        ("61", ["bihc", "leiden"]),
        ("121", ["bihc", "leiden"]),
    ]
    shifted = write_pdb(tmp_path / "copy.pdb", three_lobes()[:170], range(501, 671))
    copies = compare([*read(lobes), *read(shifted)])
    assert (copies["agreement"][0][1], copies["rows"][1]["labels"][-11:-9]) == (1, [2, -2])
    assert "Agreement" in cli("compare", lobes)[1]


def test_benchmark(cli, table):
    table.write_text(table.read_text() + "\nabsent.pdb\tA\t1-5")
    status, out, _ = cli("benchmark", table, "--method", "bihc", "--format", "json")
    document = json.loads(out)
    means = document["methods"]["bihc"]
    assert (status, len(document["chains"]), document["errors"][0]["file"]) == (1, 6, "absent.pdb")
    assert means["iou"] == pytest.approx((5 + 1 / 3) / 6)
    assert means["intervals"]["iou"][0] < means["iou"] < means["intervals"]["iou"][1]
    assert means["groups"]["model"]["iou"] == means["groups"]["multi-domain"]["iou"] == 1
    assert document["baseline"]["groups"]["crystal"]["iou"] == 1
    assert "one domain" in cli("benchmark", table)[1]


@pytest.mark.parametrize(
    "text",
    [
        "file,chain,domains\na.pdb,A,1-5;6-9",
        '\ufeffMy labels;;\r\n;;\r\n File ;CHAIN;Domains\r\n\r\na.pdb;A;"1-5;6-9"\r\n;;\r\n',
        'sep=,\nnotes,domains,chain,file,\n"x, y", \'1-5;6-9, A, a.pdb,',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert [(e.file, e.chain, e.domains) for e in read_labels(tmp_path / "t.csv")] == [
        ("a.pdb", "A", "1-5;6-9")
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        *(
            (f"a;A;{date}", "cell C3 .* date")
            for date in ("Jan-76", "2-Feb", "1/1/2903", "01.02.2903", "2903-01-01", "366338")
        ),
        ("a;A;1-5;6-9", "row 3 has more cells"),
        ("a;A;1-5\na;A;6-9", "rows 3 and 4"),
        ("a;A;", "C3 .* empty"),
    ],
)
def test_ambiguous_tables_name_the_cell(tmp_path, row, message):
    (tmp_path / "t.csv").write_text(f"file;chain;domains\n\n{row}")
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "t.csv")


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text('a1-,;\t\n\r"\0 ', max_size=30))
def test_any_table_is_read_or_refused(tmp_path_factory, body):
    (path := tmp_path_factory.getbasetemp() / "fuzz.csv").write_text("file,chain,domains\n" + body)
    try:
        assert all(example.file and example.domains for example in read_labels(path))
    except InputError as error:
        assert "\n" not in str(error)


def test_tune_writes_a_file_that_split_accepts(cli, table, lobes):
    status, out, _ = cli(
        "tune",
        table,
        "--method",
        "k-means",
        "--grid",
        "clusters=1,2,3",
        "--out",
        "k.json",
        "--format",
        "json",
    )
    assert status == 0
    assert json.loads(out)["tuning"]["cross_validated"] == pytest.approx((5 + 1 / 3) / 6)
    result = json.loads(cli("split", lobes, "--parameters", "k.json", "--format", "json")[1])[
        "results"
    ][0]
    assert (result["method"], result["parameters"]["clusters"]) == ("k-means", 3)
    assert str(split(three_lobes(), **rnadomains.load_parameters("k.json"))) == LOBES
    assert list(benchmark(table, ["k.json", "bihc"])["methods"]) == ["k.json", "bihc"]
    assert "not written by rnadomains" in cli("tune", table, "--out", table)[2]


def test_tuning_reports_refusals(table):
    with pytest.raises(rnadomains.ParameterError, match="every chain refuses"):
        tune(table, "hypersphere", grid={"radius": [5000]})


def test_score_picks_chain_and_model(cli, tmp_path):
    results = [
        {
            "file": "x",
            "chain": "A",
            "model": model,
            "residues": ["1", "2"],
            "labels": [0, model - 1],
        }
        for model in (1, 2)
    ]
    (tmp_path / "results.txt").write_text(json.dumps({"schema": 1, "results": results}))
    assert "no" in cli("score", "results.txt", "1-2", "--model", 2)[1].split()
    assert "--model" in cli("score", "results.txt", "1-2")[2]
    assert cli("score", "results.txt", "1-2", "--model", 1, "--chain", "Z")[0] == 1


def test_tuning_never_scores_a_chain_with_its_own_pick(table):
    table.write_text("\n".join(table.read_text().splitlines()[:3]))
    tuning = tune(table, "k-means", grid={"clusters": [1, 3]})["tuning"]
    assert tuning["cross_validated"] == pytest.approx((1 / 3 + 1 / 9) / 2)
    assert tuning["best_on_all"] == pytest.approx(2 / 3)


def test_a_family_is_one_however_it_is_typed(tmp_path):
    rows = "".join(
        f"{name},A,1-5,{name}\n" for name in ("5S rRNA é", "5s  RRNA e\u0301.", "５S rRNA é")
    )
    (tmp_path / "t.csv").write_text("file,chain,domains,family\n" + rows)
    assert len({example.family for example in read_labels(tmp_path / "t.csv")}) == 1


def test_families_stay_in_one_fold():
    families = list("aaabbcdefgghaa")
    folds = assign_folds(families).tolist()
    assert (len(set(zip(families, folds))), set(folds)) == (8, set(range(5)))


def test_grid_points_share_the_contact_search(table, monkeypatch):
    calls, search = [], contacts.close_pairs
    monkeypatch.setattr(contacts, "close_pairs", lambda *a: calls.append(1) or search(*a))
    assert len(tune(table, "bihc", jobs=1)["tuning"]["grid"]) == 60
    assert len(calls) == 6


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_windows_encodings(cli, tmp_path, encoding):
    write_pdb(tmp_path / "modèle.pdb", three_lobes())
    Path("list.txt").write_text("modèle.pdb\r\n", encoding)
    Path("t.csv").write_text(
        f"file,chain,domains\r\nmodèle.pdb,A,{LOBES.replace('-', '–')}", encoding
    )
    Path("r.json").write_text(cli("split", "@list.txt", "--format", "json")[1], encoding)
    Path("p.json").write_text('{"method": "bihc", "parameters": {}}', encoding)
    assert benchmark("t.csv", "p.json")["methods"]["p.json"]["iou"] == 1
    assert cli("score", "r.json", LOBES)[1].count("1.000") == 4


def test_rows_are_neither_lost_nor_doubled(tmp_path):
    (tmp_path / "t.csv").write_text(
        'id,file,chain,domains,model,notes\n# a comment\n#1,a,A,1-5,,"5 inch\n2,b,A,1-5,,x\n'
        '3,b,A,1-5,1,again\n4,b,A,1-9,2,"two\nlines"\n5,c,A,1-5,,'
    )
    found = [(e.file, e.model, e.row) for e in read_labels(tmp_path / "t.csv")]
    assert found == [("a", None, 3), ("b", None, 4), ("b", 2, 6), ("c", None, 7)]


def test_spilled_domains_and_workbooks_are_refused(tmp_path):
    (tmp_path / "t.csv").write_text("file;chain;domains;kind\na;A;2-920+1401-1534;921-1400")
    with pytest.raises(InputError, match="row 2 has more cells"):
        read_labels(tmp_path / "t.csv")
    (tmp_path / "t.csv").write_text("file,chain,domains,other\na,A,1-90,1-50")
    assert read_labels(tmp_path / "t.csv", "other")[0].domains == "1-50"
    (tmp_path / "t.csv").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="xlsx"):
        read_labels(tmp_path / "t.csv")


def test_reference_in_another_numbering_is_refused(tmp_path, ribosomal):
    result = split(read(write_pdb(tmp_path / "x.pdb", three_lobes(), range(102, 282)))[0])
    for ranges in ("1-180", "1-120;121-180", "90-269", "102-900"):
        with pytest.raises(InputError, match=r"ranges run from .* numbered from 102 to 281"):
            score(result, ranges)
    assert score(result, "95-161;162-221;222-290")["iou"] == 1
    for other in (split(ribosomal), split(three_lobes())):
        with pytest.raises(InputError, match="from 102 to 281, the other"):
            score(result, other)


def test_residues_that_one_side_omits_are_not_scored(lobes, tmp_path):
    numbers = [number for number in range(1, 181) if number % 6 != 3]
    entry = {"res": numbers, "cluster": [(number - 1) // 60 for number in numbers]}
    (tmp_path / "bihc.json").write_text(json.dumps({"x": {"A": entry}}))
    assert set(score(split(read(lobes)[0]), tmp_path / "bihc.json").values()) == {1}


def test_means_are_over_the_same_chains(table, tmp_path):
    write_pdb(tmp_path / "small.pdb", three_lobes()[:60])
    table.write_text(table.read_text() + "\nsmall.pdb\tA\t1-60")
    document = benchmark(table, ["bihc", {"method": "hypersphere", "radius": 60}])
    counts = [means["chains"] for means in (*document["methods"].values(), document["baseline"])]
    assert (counts, len(document["errors"])) == ([6, 6, 6], 1)


def test_folders_are_compared_in_summary_and_scored(cli, models):
    status, out, _ = cli("compare", models)
    assert (status, "40 results in 1 group" in out, "not closeness" in out) == (0, True, True)
    assert len(out.splitlines()) < 20
    assert cli("score", models, LOBES)[1].splitlines()[-1].split() == ["Mean", *["1.000"] * 5]


def test_matching_follows_the_sequence(data, ribosomal):
    (other,) = read(data / "files" / "1xnr_16s_duplicate_numbers.cif")
    ours, theirs = match_residues(ribosomal, other)
    assert len(ours) > 1400
    # Both are numbered as E. coli's is.
    assert (
        np.mean([ribosomal.residues[a] == other.residues[b] for a, b in zip(ours, theirs)]) > 0.85
    )
    chains = [read(path)[0] for path in sorted((data / "paired").glob("[235-7]*.gz"))]
    for pair in itertools.combinations(chains, 2):
        with pytest.raises(InputError, match="different molecules"):
            match_residues(*pair)


@pytest.mark.parametrize("seed", range(10))
def test_matching_survives_gaps_mutations_and_renumbering(ribosomal, seed):
    random = np.random.default_rng(seed)
    kept = np.delete(np.arange(300), (random.integers(280, size=(3, 1)) + np.arange(7)).ravel())
    letters = np.array(list(ribosomal.sequence))[kept]
    letters[random.integers(len(kept), size=4)] = "A"
    names = [str(900 + n) for n in kept]
    copy = SimpleNamespace(residues=names, sequence="".join(letters), breaks=[])
    assert match_residues(ribosomal, copy)[0].tolist() == kept.tolist()


def test_reference_from_1_is_refused_for_a_chain_with_gaps(tmp_path):
    path = write_pdb(tmp_path / "x.pdb", three_lobes(), [*range(96, 246), *range(385, 415)])
    with pytest.raises(InputError, match="from 1 to 319, but the chain is numbered from 96 to 414"):
        score(split(read(path)[0]), "1-200;201-319")


def test_ranges_in_two_numberings_are_refused():
    for other in ("11-110;111-168", "103-202;203-260", "201-250;251-300"):
        with pytest.raises(InputError, match="one numbering"):
            score("1-100;101-158", other)
    assert score("1-100", "1-100;101-158")["count"] == 0


def test_rows_as_r_numbers_them_and_a_repeat_without_its_chain(lobes, tmp_path):
    rows = f'"1"\t"lobes.pdb"\t"A"\t"{LOBES}"\n"2"\t"lobes.pdb"\t""\t"{LOBES}"\n'
    (tmp_path / "r.tsv").write_text('"file"\t"chain"\t"domains"\n' + rows)
    (example,) = read_labels(tmp_path / "r.tsv")
    assert (example.file, example.chain, example.domains) == ("lobes.pdb", "A", LOBES)


def test_shared_boundary_is_where_most_have_it(lobes):
    result = split(read(lobes)[0], "bihc")
    rows = [editing.move_boundary(result, "61", to) for to in ("57", "62", "67", "67", "67")]
    assert compare(rows)["boundaries"][0]["before"] == "67"


def test_gaps_of_a_renumbered_copy_are_placed_at_its_breaks(paired):
    wrong, random = 0, np.random.default_rng(0)
    for chain, _ in paired:
        start = random.integers(10, len(chain) - 20)
        kept = np.delete(np.arange(len(chain)), range(start, start + 9))
        copy = SimpleNamespace(
            residues=[str(n + 1) for n in range(len(kept))],
            sequence="".join(np.array(list(chain.sequence))[kept]),
            breaks=[start],
        )
        wrong += match_residues(chain, copy)[0].tolist() != kept.tolist()
        wrong += match_residues(copy, chain)[1].tolist() != kept.tolist()
    assert wrong == 0


def test_renumbered_copies_with_gaps_of_their_own_match(paired):
    random = np.random.default_rng(0)

    def with_gaps(sequence):
        starts = random.integers(5, len(sequence) - 12, (3, 1))
        kept = np.delete(np.arange(len(sequence)), (starts + np.arange(8)).ravel())
        return kept, SimpleNamespace(
            residues=[str(n + 1) for n in range(len(kept))],
            sequence="".join(np.array(list(sequence))[kept]),
            breaks=(np.flatnonzero(np.diff(kept) > 1) + 1).tolist(),
        )

    right = []
    for chain, _ in paired:
        (first, one), (second, other) = with_gaps(chain.sequence), with_gaps(chain.sequence)
        with suppress(InputError):
            ours, theirs = match_residues(one, other)
            right.append(first[ours] == second[theirs])
    # Two tRNAs that each lack a third may share too little to tell from chance,
    # and a few letters between two gaps may fit in several places.
    assert len(right) >= 0.95 * len(paired)
    assert np.concatenate(right).mean() > 0.985
    for (chain, _), (other, _) in itertools.pairwise(paired):
        with pytest.raises(InputError, match="different molecules"):
            match_residues(with_gaps(chain.sequence)[1], with_gaps(other.sequence)[1])


@pytest.mark.parametrize(
    "text",
    [
        "file;chain;domains;kind\na;A+B;A:1-A:21;B:1-B:92",
        "file;chain;domains;kind\na;A;600-700;700-785",
        "file\tchain\tdomains\tkind\na\tA\t1-50\t51-89",
        "file\tchain\tdomains\t\na\tA\t1-50\t51-89",
    ],
)
def test_domain_in_the_next_cell_is_refused(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(InputError, match="row 2 has more cells"):
        read_labels(tmp_path / "t.txt")


@pytest.mark.parametrize("ranges", ["1-200;201-281", "102-200;201-360"])
def test_reference_that_overhangs_one_end_far_is_refused(tmp_path, ranges):
    result = split(read(write_pdb(tmp_path / "x.pdb", three_lobes(), range(102, 282)))[0])
    with pytest.raises(InputError, match="numbered from 102 to 281"):
        score(result, ranges)


def test_score_says_when_a_fragment_is_all_that_was_scored(cli, lobes, tmp_path):
    (tmp_path / "whole.json").write_text(cli("split", lobes, "--format", "json")[1])
    part = write_pdb(tmp_path / "parts" / "part.pdb", three_lobes()[:60])
    for prediction in (part, part.parent):
        assert (
            "60 residues that both sides have, of 180" in cli("score", prediction, "whole.json")[2]
        )


def test_tune_joins_grids_and_refuses_one_for_a_fixed_parameter(cli, table):
    common = ["tune", table, "--method", "leiden", "--grid", "resolution=0.1,0.2"]
    out = cli(*common, "--grid", "resolution=0.5", "--cutoff", 12)[1]
    assert ("best of 3 settings" in out, "With your flags" in out) == (True, True)
    assert "both fixed and in the grid" in cli(*common, "--resolution", 0.3)[2]
