import gzip
import io
import json
import os
import shlex
import shutil
import socket
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import httpx
import psutil
import pytest
from fastapi.testclient import TestClient
from pydantic import TypeAdapter
from support import LOBES, lobe, manifest, serving, slow_file, three_lobes, write_pdb

import rnadomains
from rnadomains.export.chain_view import ChainView
from rnadomains.web.answers import Answer, Contents
from rnadomains.web.app import create_app
from rnadomains.web.limits import Limits

SLOW = {"method": "mean-shift", "parameters": {"kernel": "gaussian", "mode": "adaptive"}}


def connect(address):
    return httpx.Client(base_url=address, timeout=60, trust_env=False)


@pytest.fixture
def client(server):
    with connect(server) as connection:
        yield connection


def upload(client, path, name=None):
    answer = client.post("/api/uploads", files={"file": (name or path.name, path.read_bytes())})
    return f"/api/uploads/{answer.raise_for_status().json()['id']}"


@pytest.mark.parametrize("name", [row["file"] for row in manifest()])
def test_library_command_and_api_agree(data, client, cli, name):
    path = data / "files" / name
    printed = json.loads(cli("split", path, "--format", "json")[1])
    answer = client.post("/api/split", files={"file": (name, path.read_bytes())})
    if printed["errors"]:
        assert (answer.status_code, answer.json()["message"]) == (
            400,
            printed["errors"][0]["message"],
        )
        return
    expected = [rnadomains.split(chain).labels.tolist() for chain in rnadomains.read(path)]
    for document in (printed, answer.json()):
        assert [result["labels"] for result in document["results"]] == expected


def test_split_takes_method_chain_and_parameters(client, lobes):
    fields = {"method": "k-means", "chain": "A", "parameters": '{"clusters": 1}'}
    document = client.post("/api/split", files={"file": lobes.read_bytes()}, data=fields).json()
    assert (document["schema"], document["errors"], document["results"][0]["ranges"]) == (
        1,
        [],
        "1-180",
    )
    assert "/api/split" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"method": "best"}, "one of"),
        ({"chain": "Q"}, "chains are A"),
        ({"parameters": "[1]"}, "JSON object"),
        ({"parameters": '{"min_size": NaN}'}, "min_size must be"),
        ({"molecule": "dna"}, "rna or protein"),
    ],
)
def test_bad_input_gets_a_message(client, lobes, fields, message):
    answer = client.post("/api/split", files={"file": lobes.read_bytes()}, data=fields)
    assert (answer.status_code, message in answer.json()["message"]) == (400, True)


def test_one_refused_chain_does_not_lose_the_others(client, lobes, tmp_path):
    whole = write_pdb(tmp_path / "b.pdb", lobe(), chain="B").read_bytes()
    both = lobes.read_bytes().removesuffix(b"END\n") + whole
    document = client.post(
        "/api/split", files={"file": both}, data={"parameters": '{"domains": 1}'}
    ).json()
    assert [result["chain"] for result in document["results"]] == ["B"]
    assert document["errors"][0]["message"].startswith("chain A: domains must be")


def test_no_request_names_a_path(client, lobes, tmp_path):
    (tmp_path / "result.json").write_text(json.dumps({"x": {"A": {"res": [1], "cluster": [0]}}}))
    address = upload(client, lobes)
    for path, body in (
        ("/api/uploads", {"data": {"pdb_id": str(lobes)}}),
        ("/api/split", {"data": {"file": str(lobes)}}),
        (f"{address}/scores", {"json": {"reference": str(tmp_path / "result.json")}}),
        (f"{address}/comparison", {"json": {"methods": [str(tmp_path / "result.json")]}}),
    ):
        assert client.post(path, **body).status_code in (400, 422)
    assert client.post("/api/uploads/0/result", json={}).status_code == 404


def test_foreign_host_and_origin_are_refused(client, server):
    for headers in (
        {"Host": "lab.example"},
        {"Origin": "http://lab.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert client.get("/api/methods", headers=headers).status_code == 403
    assert client.get("/api/methods", headers={"Origin": server}).status_code == 200


def test_edits_and_names_in_the_download(client, lobes):
    address = upload(client, lobes, "../<b>=x;y\\.pdb")
    edits = [
        {"action": "move", "start": "61", "to": "51"},
        {"action": "split", "start": "151"},
        {"action": "merge", "one": 1, "other": 4},
    ]
    answer = client.post(f"{address}/download", json={"edits": edits})
    assert (
        answer.headers["content-disposition"] == 'attachment; filename="b_x_y_edited_domains.zip"'
    )
    archive = zipfile.ZipFile(io.BytesIO(answer.content))
    (record,) = json.loads(archive.read("result.json"))["results"]
    assert (record["ranges"], record["edited"]) == ("1-50+151-180;51-120;121-150", True)
    assert b"then edited" in archive.read("b_x_y_A.pml")
    assert not any("/" in name for name in archive.namelist())
    refused = client.post(f"{address}/result", json={"edits": [edits[0] | {"to": "170"}]})
    assert "from 1 to 120" in refused.json()["message"]


def test_command_repeats_the_run(client, cli, lobes):
    question = {"method": "k-means", "parameters": {"clusters": "7", "tidy": False}}
    answer = client.post(f"{upload(client, lobes)}/result", json=question).json()
    printed = json.loads(cli(*shlex.split(answer["command"])[1:], "--format", "json")[1])
    assert printed["results"][0]["labels"] == answer["result"]["labels"]


def test_oversize_upload_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2])), 10) as link:
        link.sendall(
            b"POST /api/split HTTP/1.1\r\nHost: localhost\r\nContent-Length: 201000000\r\n"
            b"Content-Type: multipart/form-data; boundary=x\r\n\r\n"
        )
        assert link.recv(100).startswith(b"HTTP/1.1 413")


def test_uploads_expire_and_streams_are_counted(lobes):
    app = create_app(Limits(upload_bytes=200_000, upload_seconds=0.5), workers=1)
    with TestClient(app, base_url="http://localhost") as client:
        address = upload(client, lobes)
        time.sleep(0.6)
        assert client.post(f"{address}/result", json={}).status_code == 404
        head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        headers = {"Content-Type": "multipart/form-data; boundary=x"}
        assert (
            client.post(
                "/api/split", content=iter([head, b"0" * 300_000]), headers=headers
            ).status_code
            == 413
        )


def test_pdb_id_comes_from_the_cache(lobes, tmp_path):
    (tmp_path / "1abc.cif.gz").write_bytes(gzip.compress(lobes.read_bytes()))
    environment = os.environ | {
        "RNADOMAINS_CACHE": str(tmp_path),
        "RNADOMAINS_PDB_URL": "http://127.0.0.1:1",
    }
    with serving("--jobs", "1", environment=environment) as address, connect(address) as client:
        opened = client.post("/api/uploads", data={"pdb_id": " 1ABC "}).json()
        assert opened["chains"] == {"rna": [{"name": "A", "length": 180}]}


def test_time_limit_and_full_queue(lobes, tmp_path):
    with (
        serving("--jobs", "1", "--time-limit", "12", "--queue-length", "0") as address,
        connect(address) as client,
    ):
        quick, slow = upload(client, lobes), upload(client, slow_file(tmp_path / "slow.pdb"))
        with ThreadPoolExecutor(2) as threads:
            answers = list(
                threads.map(lambda _: client.post(f"{slow}/result", json=SLOW), range(2))
            )
        assert sorted(answer.status_code for answer in answers) == [422, 503]
        assert any("limit of 12 s" in answer.text for answer in answers)
        assert client.post(f"{quick}/result", json={}).json()["result"]["ranges"] == LOBES


def test_closing_the_connection_frees_the_worker(lobes, tmp_path):
    with serving("--jobs", "1") as address, connect(address) as client:
        quick, slow = upload(client, lobes), upload(client, slow_file(tmp_path / "slow.pdb"))
        with pytest.raises(httpx.ReadTimeout):
            client.post(f"{slow}/result", json=SLOW, timeout=0.5)
        assert client.post(f"{quick}/result", json={}).status_code == 200


def test_stopping_the_server_during_a_job_is_quiet(tmp_path):
    with (
        ThreadPoolExecutor(2) as threads,
        serving("--jobs", "1", "--queue-length", "0") as address,
    ):
        client = connect(address)
        slow = upload(client, slow_file(tmp_path / "slow.pdb"))
        answers = as_completed(
            [threads.submit(client.post, f"{slow}/result", json=SLOW) for _ in range(2)]
        )
        assert "queue is full" in next(answers).result().text  # so the other one is running
    assert "shutting down" in next(answers).result().text


def test_twenty_clients_beside_a_long_job(server, client, lobes, tmp_path):
    def visit(_):
        with connect(server) as own:
            own.get("/").raise_for_status()
            return own.post(f"{upload(own, lobes)}/result", json={}).json()["result"]["ranges"]

    path, body = upload(client, slow_file(tmp_path / "slow.pdb")), json.dumps(SLOW)
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2]))) as long_job:
        head = f"POST {path}/result HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
        long_job.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        with ThreadPoolExecutor(20) as threads:
            assert list(threads.map(visit, range(20))) == [LOBES] * 20


def test_no_field_is_ignored(client, lobes):
    address, file = upload(client, lobes), ("file", lobes.read_bytes())
    for path, body, named in (
        ("/api/split", {"files": [file], "data": {"domains": "4"}}, "domains"),
        ("/api/split", {"files": [file, file]}, "file"),
        ("/api/split?method=bihc", {"files": [file]}, "method"),
        (f"{address}/result", {"json": {"methd": "bihc"}}, "methd"),
        (
            f"{address}/result",
            {"json": {"edits": [{"action": "split", "start": "9", "x": 1}]}},
            "x",
        ),
    ):
        answer = client.post(path, **body)
        assert (answer.status_code, answer.json()["parameter"]) == (422, named)


def test_answers_fit_their_schemas(client, lobes):
    address, paths = upload(client, lobes), client.get("/openapi.json").json()["paths"]
    for name, kind in (("result", Answer), ("view", ChainView), ("contents", Contents)):
        TypeAdapter(kind).validate_json(client.post(f"{address}/{name}", json={}).text, strict=True)
        answers = paths[f"/api/uploads/{{key}}/{name}"]["post"]["responses"]
        named = [
            answers[status]["content"]["application/json"]["schema"]["$ref"]
            for status in ("200", "422")
        ]
        assert [own.rpartition("/")[2] for own in named] == [kind.__name__, "Refused"]


def test_strands_and_assemblies(data, client):
    file = {"file": (data / "strands" / "4r4v.cif.gz").read_bytes()}
    answer = client.post("/api/split", files=file, data={"assembly": "1", "chain": "paired"})
    assert [own["chain"] for own in answer.json()["results"]] == ["A+A2"]
    address = upload(client, data / "strands" / "4r4v.cif.gz")
    assert (
        client.post(f"{address}/contents", json={"assembly": "1"}).json()["paired"][0]["name"]
        == "A+A2"
    )


def test_models_numbered_from_zero_and_edits_are_in_the_command(client, cli, lobes):
    model = lobes.read_text().removesuffix("END\n")
    lobes.write_text(f"MODEL 0\n{model}ENDMDL\nMODEL 1\n{model}ENDMDL\n")
    asked = {"model": 1, "edits": [{"action": "split", "start": "30"}]}
    answer = client.post(f"{upload(client, lobes)}/result", json=asked).json()
    (printed,) = json.loads(cli(*shlex.split(answer["command"])[1:], "--format", "json")[1])[
        "results"
    ]
    assert (printed["model"], printed["ranges"]) == (1, answer["result"]["ranges"])


def test_worker_that_died_while_idle_blames_no_upload(lobes):
    before = set(psutil.Process().children(recursive=True))
    with serving("--jobs", "1") as address, connect(address) as client:
        upload(client, lobes)
        for process in set(psutil.Process().children(recursive=True)) - before:
            if "popen_loky" in " ".join(process.cmdline()):
                process.kill()
                before = None
        assert before is None
        upload(client, lobes)


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("1x8w_four_copies_gaps.pdb", {}),
        ("1x8w_four_copies_gaps.pdb", {"chain": "C"}),
        ("1e95_nmr_15_models.cif", {"model": 3}),
    ],
)
def test_copied_motion_command_gives_what_is_shown(client, cli, data, tmp_path, name, asked):
    address = upload(client, Path(shutil.copy(data / "files" / name, tmp_path)))
    answer = client.post(f"{address}/result", json={"method": "motion", **asked}).json()
    printed = json.loads(cli(*shlex.split(answer["command"])[1:], "--format", "json")[1])
    assert printed["results"][0]["details"] == answer["result"]["details"]


def test_assessment_has_its_command_and_its_references_name(client, cli, lobes, tmp_path):
    other = write_pdb(tmp_path / "native.pdb", three_lobes(7))
    files = [("file", (own.name, own.read_bytes())) for own in (lobes, other)]
    address = f"/api/uploads/{client.post('/api/uploads', files=files).json()['id']}"
    answer = client.post(f"{address}/assessment", json={"file": 1}).json()
    (printed,) = json.loads(cli(*shlex.split(answer["command"])[1:], "--format", "json")[1])[
        "models"
    ]
    assert printed["domains"] == answer["assessment"]["models"][0]["domains"]
    archive = client.post(f"{address}/download", json={"file": 1, "assessment": True})
    assert "native_assessment.zip" in archive.headers["Content-Disposition"]
