"""A run replaces only the earlier files of the same result, and the summary stays true."""

import csv
import errno
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import LOBES, pdb_text, residue, three_lobes, wait_until

import rnadomains
from rnadomains import OutputError, editing, read, save, split, split_many
from rnadomains.errors import explain
from rnadomains.ledger import digest

STORED = Path(__file__).parent / "stored" / "0.1.0"
COMMAND = [sys.executable, "-m", "rnadomains", "split"]


def rows(path):
    with open(path) as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in Path(folder).glob(pattern)}


def assert_summary_is_true(out):
    named = {row["domain_file"] for row in rows(out / "summary.tsv")} - {""}
    assert named == {f"{p.parent.name}/{p.name}" for p in out.glob("[!.]*/*_domain[0-9]*.cif")}


def test_other_chains_names_and_extras_stay(cli, two, tmp_path):
    cli("split", two, "--chain", "A", "--out", "r", "--report", "--figures", "svg")
    before = contents("r/two", "two_A*") | contents("r/two", "report.html")
    for options in (
        ["--chain", "B", "--report"],
        ["--chain", "A", "--name", "x"],
        ["--chain", "A"],
    ):
        assert cli("split", two, *options, "--out", "r")[0] == 0
        assert before.items() <= contents("r/two").items()
    assert [
        r["chain"] for r in json.loads(Path("r/two/result.json").read_text())["results"]
    ] == list("ABA")
    cli("split", two, "--chain", "A", "--out", "r", "--method", "k-means", "--clusters", 2)
    assert all(b"k-means" in contents("r/two")[name] for name in ("report.html", "two_A_strip.svg"))
    assert_summary_is_true(tmp_path / "r")


@pytest.mark.parametrize("name", [None, "mine"])
def test_corrections_outlive_every_run(cli, two, tmp_path, name):
    cli("split", two, "--out", "r")
    result = split(read(two)[0])
    save(editing.set_ranges(result, "1-90;91-180"), "r/two", name=name)
    assert_summary_is_true(tmp_path / "r")
    mine = contents("r/two", f"{name or 'two'}_A*")
    save(editing.set_ranges(result, "1-80;81-180"), "r/two", name=name)
    for options in ([], ["--method", "bihc"], ["--name", "mine"]):
        assert cli("split", two, "--out", "r", *options)[0] == 0
        assert mine.items() <= contents("r/two").items()
    edited = [row["end"] for row in rows("r/summary.tsv") if row["edited"]]
    assert edited == ["90", "180", "80", "180"]
    assert_summary_is_true(tmp_path / "r")


def test_save_replaces_its_own_files_and_adds_to_the_tables(two, tmp_path):
    chains = read(two)
    for count in (4, 2):
        for chain in chains:
            save(split(chain, "k-means", clusters=count, tidy=False), tmp_path / "r")
    assert len(contents(tmp_path / "r", "*_domain[0-9]*.cif")) == 4
    assert {(r["chain"], r["domain"]) for r in rows(tmp_path / "r" / "domains.tsv")} == {
        (chain, domain) for chain in "AB" for domain in "12"
    }


def test_saving_inside_a_batch_loop(two, tmp_path):
    for item in split_many(two, out=tmp_path / "r"):
        save(editing.merge_domains(split(read(two)[0]), 1, 2), item.folder, name="mine")
    assert_summary_is_true(tmp_path / "r")


def test_failed_and_changed_inputs_mark_their_old_files(cli, two, tmp_path):
    cli("split", two, "--out", "r")
    good = two.read_text()
    assert cli("split", "mistyped.pdb", "--out", "r")[0] == 1
    assert [bool(row["error"]) for row in rows("r/summary.tsv")] == [False] * 4 + [True]
    two.write_text("<html>")
    assert cli("split", two, "--out", "r")[0] == 1
    assert all(row["error"] for row in rows("r/summary.tsv"))
    assert "two_A: made from an earlier version" in Path("r/two/errors.txt").read_text()
    assert_summary_is_true(tmp_path / "r")
    two.write_text(good + "\n")
    cli("split", two, "--chain", "A", "--out", "r")
    assert {row["chain"] for row in rows("r/summary.tsv") if row["error"]} == {"B"}
    cli("split", two, "--out", "r")
    assert not Path("r/two/errors.txt").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_summary_is_true_after_a_stop(models, tmp_path, stop):
    out = tmp_path / "out"
    list(split_many(models, out=out))
    again = [
        *COMMAND,
        models,
        "--out",
        out,
        "--method",
        "k-means",
        "--clusters",
        "2",
        "--jobs",
        "1",
    ]
    with subprocess.Popen(again, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: "k-means" in (out / "summary.tsv").read_text())
        run.send_signal(stop)
    assert all((out / row["domain_file"]).exists() for row in rows(out / "summary.tsv"))
    if stop == signal.SIGINT:
        assert_summary_is_true(out)
    list(split_many(models, "k-means", clusters=2, out=out))
    assert_summary_is_true(out)
    assert not list(out.rglob(".rnadomains-partial*"))


@pytest.mark.parametrize("moment", range(1, 40, 4))
def test_ctrl_c_leaves_no_folder_half_changed(lobes, tmp_path, monkeypatch, moment):
    out, replace, calls = tmp_path / "out", os.replace, itertools.count(1)
    inputs = [shutil.copy(lobes, tmp_path / name) for name in ("a.pdb", "b.pdb", "c.pdb")]
    list(split_many(inputs, out=out))

    def interrupted(*paths):
        if next(calls) == moment:
            signal.raise_signal(signal.SIGINT)
        replace(*paths)

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        list(split_many(inputs, "k-means", clusters=2, out=out, jobs=1))
    assert_summary_is_true(out)
    assert not any(row["error"] for row in rows(out / "summary.tsv"))


def test_busy_folder_is_refused(models, tmp_path):
    running = iter(split_many(models, out=tmp_path / "out"))
    next(running)
    second = subprocess.run([*COMMAND, models, "--out", tmp_path / "out"], capture_output=True)
    assert (second.returncode, b"busy" in second.stderr) == (1, True)
    with pytest.raises(OutputError, match="busy"):
        list(split_many(models, out=tmp_path / "out"))
    assert len(list(running)) == 39
    assert_summary_is_true(tmp_path / "out")


@pytest.mark.parametrize("ending", ["| head -1", "2>&1 | true", ">&-"])
def test_closed_output_does_not_stop_the_files(models, tmp_path, ending):
    line = f"{' '.join(COMMAND)} models --out out --format json {ending}"
    run = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert "Error" not in run.stderr
    assert len(rows(tmp_path / "out" / "summary.tsv")) == 120


def test_parallel_run_ends_without_outside_programs(models):
    command = [*COMMAND, models, "--jobs", "2"]
    subprocess.run(
        command, env=os.environ | {"PATH": ""}, capture_output=True, timeout=60, check=True
    )


def test_every_file_says_where_it_comes_from(fragments, ribosomal, tmp_path):
    result = split(ribosomal)
    for own, word in (
        (result.alternatives[0], b"alternative"),
        (editing.merge_domains(result, 1, 2), b"edited"),
    ):
        for path in save(own, tmp_path / word.decode(), figures="svg", domain_format="pdb"):
            if path.suffix == ".tsv":
                assert all(row[word.decode()] for row in rows(path))
            elif path.suffix not in (".mvsx", ".json"):
                assert word in path.read_bytes(), path


def test_linked_and_unreadable_subfolders(models, tmp_path, monkeypatch):
    (tmp_path / "top" / "shut").mkdir(parents=True)
    (tmp_path / "top" / "link").symlink_to(models / "run0")
    (tmp_path / "top" / "loop").symlink_to(tmp_path / "top")

    def guarded(real):
        def listing(path):
            if str(path).endswith("shut"):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return real(path)

        return listing

    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    errors = [item.errors for item in split_many(tmp_path / "top")]
    assert (len(errors), "Permission denied" in errors[0][0]) == (21, True)


def test_full_disk_says_so():
    assert explain(OSError(errno.ENOSPC, "No space left")).startswith("No space left; make room")


def test_what_0_1_0_stored_carries_on(cli, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert rnadomains.score("out/one/result.json", "1-32;33-64")["iou"] == 1
    assert str(split(three_lobes(), **rnadomains.load_parameters("tuned.json"))) != LOBES
    mine = contents("out/two", "mine*")
    assert cli("split", "one.pdb", "--method", "k-means", "--clusters", 1, "--out", "out")[0] == 0
    assert_summary_is_true(tmp_path / "out")
    for name in ("two", "mine"):
        assert cli("split", "two.pdb", "--name", name, "--out", "out")[0] == 0
    assert mine.items() <= contents("out/two").items()
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == ["one", "summary.tsv", "two"]
    assert [row["end"] for row in rows("out/summary.tsv") if row["edited"]] == ["20", "64"]
    assert_summary_is_true(tmp_path / "out")


@pytest.mark.parametrize("names", [("res0.05", "res0.3"), ("g+2", "g-2"), ("α", "β")])
def test_names_that_give_one_file_name_are_still_two_results(cli, lobes, names):
    for name, count in zip(names * 2, (3, 4, 5, 6)):
        cli("split", lobes, "--domains", count, "--name", name, "--out", "r")
    results = json.loads(Path("r/lobes/result.json").read_text())["results"]
    assert [len(own["domains"]) for own in results] == [5, 6]
    assert len(contents("r/lobes", "*.pml")) == 2


def test_rerun_takes_no_ligand_or_domain_from_a_correction(cli, lobes):
    ion = residue("MG", 900, read(lobes)[0].coordinates[0] + 2, {"MG": (0, 0, 0)}, record="HETATM")
    lobes.write_text(lobes.read_text().replace("END\n", pdb_text(ion)))
    cli("split", lobes, "--ranges", "1-20;21-180", "--ligands", "--out", "r")
    before = contents("r/lobes", "*_domain?.cif")
    assert b"MG" in before["lobes_A_domain1.cif"]
    cli("split", lobes, "--ranges", "1-20;21-180", "--keep", "size>=50", "--out", "r")
    assert contents("r/lobes", "*_domain?.cif") == before


def test_results_saved_side_by_side_outlive_a_later_one(lobes, tmp_path):
    results = [split(read(lobes)[0], method) for method in ("arbor", "bihc", "leiden")]
    for own in (results, results, results[1], editing.merge_domains(results[0], 1, 2)):
        save(own, tmp_path / "r")
    saved = json.loads((tmp_path / "r" / "result.json").read_text())["results"]
    assert [(own["method"], own["edited"]) for own in saved] == [
        ("leiden", False),
        ("bihc", False),
        ("arbor", True),
    ]
    assert rnadomains.score(tmp_path / "r" / "result.json", LOBES)["count"] == 0


def test_another_input_of_one_name_leaves_what_0_1_0_saved(cli, lobes, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    before = contents("out/two", "*_A*")
    Path("other").mkdir()
    save(split(read(shutil.copy(lobes, "other/two.pdb"))[0]), "out/two")
    assert before.items() <= contents("out/two").items()
    assert {row["note"] for row in rows("out/summary.tsv")} == {"", "made by rnadomains 0.1.0"}


@pytest.mark.parametrize("name", ["one", "x_model1"])
def test_rerun_replaces_0_1_0s_result_whatever_its_name_and_without_its_script(cli, tmp_path, name):
    shutil.copy(STORED / "one.pdb", f"{name}.pdb")
    (folder := tmp_path / "out" / name).mkdir(parents=True)
    sums = {}
    for file in (STORED / "out" / "one").glob("[!.]*"):
        own, content = file.name.replace("one", name), file.read_bytes()
        content = content.replace(b'"one.pdb"', f'"{name}.pdb"'.encode())
        (folder / own).write_bytes(content)
        sums[own] = [digest(content)]
    (folder / ".rnadomains.json").write_text(json.dumps({"files": sums, "notes": {}}))
    (folder / "one_A.mvsj").unlink(missing_ok=True)
    cli("split", f"{name}.pdb", "--out", "out")
    assert list(contents(folder, "*.pml")) == [f"{name}_A.pml"]
    assert {row["method"] for row in rows("out/summary.tsv")} == {"arbor"}


def test_piped_inputs_do_not_replace_each_other(models, tmp_path):
    for name in ("m0", "m1", "m2", "m0"):
        piped = (models / "run0" / f"{name}.pdb").read_bytes()
        subprocess.run([*COMMAND, "/dev/stdin", "--out", tmp_path / "r"], input=piped, check=True)
    assert len(rows(tmp_path / "r" / "summary.tsv")) == 9


def test_of_results_side_by_side_only_the_same_is_replaced(lobes, tmp_path):
    results = [split(read(lobes)[0], "k-means", clusters=count) for count in (1, 2, 3)]
    save(results, tmp_path / "r")
    save(results[2], tmp_path / "r")
    saved = json.loads((tmp_path / "r" / "result.json").read_text())["results"]
    assert [len(own["domains"]) for own in saved] == [1, 2, 3]


def test_folder_that_has_moved_keeps_its_inputs(cli, models, tmp_path):
    cli("split", "models", "--out", "r", "--jobs", 1)
    (tmp_path / "archive").mkdir()
    moved = (tmp_path / "r").rename(tmp_path / "archive" / "r")
    assert "40 already done" in cli("split", "models", "--out", moved, "--jobs", 1)[2]
    cli("split", "models", "--out", moved, "--method", "k-means", "--clusters", 2, "--jobs", 1)
    assert len(rows(moved / "summary.tsv")) == 80


def test_score_takes_the_correction_after_a_rerun(cli, lobes):
    for options in (["--ranges", "1-90;91-180"], []):
        cli("split", lobes, "--out", "r", *options)
    assert rnadomains.score("r/lobes/result.json", "1-90;91-180")["iou"] == 1
