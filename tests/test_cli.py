import json
import subprocess
import sys

import pytest
from support import LOBES

from rnadomains import METHODS


def test_example(cli):
    status, out, err = cli("split", "--example", "--method", "bihc")
    assert (status, err) == (0, "")
    assert "5-929+1390-1534  1070" in out
    assert "139 with 2" in out


def test_json_document_and_partial_failure(cli, lobes):
    lobes.with_name("notes.txt").write_text("hello")
    status, out, err = cli("split", "notes.txt", "lobes.pdb", "--format", "json", "--silhouette")
    document = json.loads(out)
    (result,) = document["results"]
    assert (status, document["schema"]) == (1, 1)
    assert (result["file"], result["model"], result["chain"]) == ("lobes.pdb", 1, "A")
    assert (result["ranges"], result["labels"][59:61], result["residues"][0]) == (
        LOBES,
        [0, 1],
        "1",
    )
    assert result["silhouette"] > 0.8
    assert err == f"error: notes.txt: {document['errors'][0]['message']}\n"


def test_method_flags_reach_the_method(cli, lobes):
    _, out, _ = cli(
        "split", lobes, "--method", "k-means", "--clusters", 9, "--no-tidy", "--format", "json"
    )
    assert len(json.loads(out)["results"][0]["domains"]) == 9


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.pdb"], 1, "No such file"),
        (["lobes.pdb", "--chain", "Q"], 1, "chains are A"),
        (["lobes.pdb", "--molecule", "protein"], 1, "--molecule rna"),
        (["lobes.pdb", "--out", "lobes.pdb"], 1, "exists"),
        (["@absent.txt"], 1, "No such file"),
        ([], 2, "--example"),
        (["lobes.pdb", "--method", "best"], 2, "one of"),
        (["lobes.pdb", "--method", "mean-shift", "--bandwidth", "-1"], 2, "above 0 Å; got '-1'"),
        (["lobes.pdb", "--method", "bihc", "--gamma", "1"], 2, "no parameter 'gamma'"),
        (["lobes.pdb", "--model", "x"], 2, "a number or all"),
        (["lobes.pdb", "--keep", "size"], 2, "plddt>=70"),
        (["lobes.pdb", "--nonsense"], 2, "--nonsense"),
    ],
)
def test_errors_are_one_line(cli, lobes, arguments, status, message):
    code, out, err = cli("split", *arguments)
    assert (code, out, err.count("\n")) == (status, "", 1)
    assert message in err


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_listed_explained_and_printed(cli, lobes, method):
    assert method in cli("methods")[1]
    assert "--min-length" in cli("methods", method)[1]
    assert f"3 domains by {method}" in cli("split", lobes, "--method", method)[1]


def test_default_command_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "rnadomains", "split", "--example"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "gemmi" in loaded
    assert not loaded & {"scipy", "igraph", "biotite", "matplotlib", "fastapi", "loky"}


@pytest.mark.parametrize("call", ["split --method leiden", "compare"])
def test_commands_that_use_igraph_do_not_load_matplotlib(call):
    command = [sys.executable, "-X", "importtime", "-m", "rnadomains", *call.split(), "--example"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " igraph.drawing" in log and " matplotlib." not in log


def test_second_chain_option_and_trajectory_are_not_passed_over(cli, lobes):
    assert "give it once" in cli("split", lobes, "--chain", "A", "--chain", "B")[2]
    assert "rnadomains motion" in cli("split", "run.xtc")[2]


def test_second_set_of_ranges_says_where_it_went(cli, lobes):
    cli("split", lobes, "--ranges", "1-40", "--out", "o")
    assert "lobes_A_edited*" in cli("split", lobes, "--ranges", "1-50", "--out", "o")[2]
