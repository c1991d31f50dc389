import json

import numpy as np
import pytest
from support import three_lobes

from rnadomains import benchmark, read, save, score, split
from rnadomains.arrays import overlaps
from rnadomains.secondary.stems import nested, stems_of

CLASSICAL = "5-559+913-920;560-912;921-1398;1399-1534"


def best_level(result, ranges):
    return max(score(level, ranges)["iou"] for level in result.levels)


def test_the_16s_rrna_has_its_four_domains(ribosomal):
    result = split(ribosomal)
    assert result.levels[0] is result
    assert score(result.levels[1], CLASSICAL)["iou"] > 0.92


def test_classical_domains(subunits, textbook):
    results = [(row, split(chain)) for row, chain in subunits]
    for kind, floor in (("SSU", 0.94), ("LSU", 0.87)):
        own = [(row, result) for row, result in results if row["kind"] == kind]
        assert np.mean([best_level(result, row["textbook"]) for row, result in own]) >= floor
        assert np.mean([score(result, row["domains"])["iou"] >= 0.9 for row, result in own]) >= 0.95
    assert np.mean([best_level(split(chain), row["domains"]) for row, chain in textbook]) >= 0.88


def assert_nested_and_counted(chain):
    levels = split(chain).levels
    assert len(levels) <= 4
    for coarse, fine in zip(levels, levels[1:]):  # noqa: RUF007
        assert len(fine.domains) > len(coarse.domains)
        assert ((overlaps(fine.labels, coarse.labels)[0] > 0).sum(axis=1) == 1).all()
        assert ((fine.labels < 0) == (coarse.labels < 0)).all()
    for level in levels:
        assert str(split(chain, domains=len(level.domains))) == str(level)


def test_levels_nest_and_agree_with_a_count(ribosomal, fragments):
    for chain in (ribosomal, *fragments):
        assert_nested_and_counted(chain)


def test_levels_of_real_chains_nest(paired, labelled, proteins):
    for chain in [own for own, _ in paired] + [own for _, own in labelled[::2] + proteins[::3]]:
        assert_nested_and_counted(chain)
    assert np.mean([len(split(chain).levels) > 1 for _, chain in proteins]) > 0.5


def test_a_trna_or_a_hairpin_has_one_level(data, ribosomal):
    assert len(split(read(data / "files" / "1ehz_modified.cif")[0]).levels) == 1
    assert len(split(ribosomal.coordinates[1395:1498]).levels) == 1


def test_stand_in_atom_does_not_move_the_boundaries(data):
    def agrees(path):
        return score(split(read(path)[0]), split(read(path, atom="C4'")[0]))["iou"] >= 0.9

    assert agrees(data / "labelled" / "5f9r_A.cif.gz")
    assert np.mean([agrees(path) for path in (data / "paired").glob("*.gz")]) > 0.95


def test_no_confidence_where_nothing_was_judged(ribosomal):
    for size in (20, 50):
        assert split(ribosomal.coordinates[:size]).confidences == [None]
    assert split(ribosomal, domains=1).confidences == [None]
    assert None not in split(ribosomal).confidences + split(ribosomal, level=2).confidences


def test_level_is_what_is_tabulated_exported_and_scored(cli, ribosomal, tmp_path):
    out = cli("split", "--example", "--level", 2, "--format", "json", "--out", "r")[1]
    (record,) = json.loads(out)["results"]
    assert [level["ranges"] for level in record["levels"]] == list(
        map(str, split(ribosomal).levels)
    )
    assert (record["level"], record["ranges"]) == (2, record["levels"][1]["ranges"])
    assert len(list(tmp_path.glob("r/*/*_domain*.cif"))) == len(record["domains"]) == 4
    assert cli("split", "--example")[1].count("\n  Level ") == len(record["levels"]) + 1
    (tmp_path / "r.json").write_text(out)
    for prediction in (ribosomal.file, "r.json"):
        scores = [
            json.loads(cli("score", prediction, CLASSICAL, "--level", k, "--format", "json")[1])
            for k in (1, 2)
        ]
        assert scores[0]["iou"] < 0.6 < 0.9 < scores[1]["iou"]
    assert "one level" in cli("split", "--example", "--level", 2, "--method", "bihc")[2]
    assert "no level 3" in split(three_lobes(), level=3).notes[0]


def test_viewers_get_a_scene_for_each_level(ribosomal, tmp_path):
    from zipfile import ZipFile

    from molviewspec import nodes

    result = split(ribosomal)
    files = {path.suffix: path for path in save(result, tmp_path)}
    assert files[".pml"].read_text().count("\nscene level") == len(result.levels)
    assert files[".cxc"].read_text().count("\nalias show_level") == len(result.levels)
    states = nodes.States.model_validate_json(ZipFile(files[".mvsx"]).read("index.mvsj"))
    assert len(states.snapshots) == len(result.levels) + 1
    assert result._repr_html_().count(">Level ") == len(result.levels)


def test_benchmark_scores_the_best_level_against_any_column(ribosomal, tmp_path):
    (tmp_path / "t.tsv").write_text(f"file\tchain\tfour\n{ribosomal.file}\tA\t{CLASSICAL}")
    means = benchmark(tmp_path / "t.tsv", column="four", level="best")["methods"]["arbor"]
    assert means["iou"] == pytest.approx(best_level(split(ribosomal), CLASSICAL))


def test_finer_levels_keep_nested_stems_whole(labelled, paired):
    for chain in [chain for _, chain in labelled] + [chain for chain, _ in paired]:
        stems = stems_of(chain.base_pairs[nested(chain.base_pairs)])
        pairs = [(s.start + k, s.end - k) for s in stems if s.size >= 3 for k in range(s.size)]
        for level in split(chain).levels:
            assert set(pairs).isdisjoint(map(tuple, level.severed_pairs.tolist())), chain.file


def test_level_0_and_a_list_of_chains_are_refused(lobes):
    with pytest.raises(ValueError, match="at least 1"):
        split(read(lobes)[0]).at_level(0)
    with pytest.raises(ValueError, match="chain must be text"):
        read(lobes, chain=["A"])
