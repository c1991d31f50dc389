import csv
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from support import LOBES, free_port, three_lobes, wait_until, write_pdb

from rnadomains import benchmark, split_many, tune
from rnadomains.parallel import Crash, map_in_order

SPLIT = [sys.executable, "-m", "rnadomains", "split"]


def records(batch):
    return [record for item in batch for record in item.results]


def test_folders_lists_and_same_names(cli, models, tmp_path):
    (models / "run0" / "broken.cif").write_text("data_x")
    (models / "list.txt").write_text("# mine\r\nrun0/m0.pdb\r\n\r\nrun1/m0.pdb\r\n")
    assert cli("split", "@models/list.txt")[1].count("3 domains") == 2
    for expected in ("40 written, 0 already done", "0 written, 40 already done"):
        status, _, err = cli("split", "models", "--out", "models/out", "--jobs", 1)
        assert (status, f"{expected}, 1 failed" in err) == (1, True)
    with (models / "out" / "summary.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    assert [row["file"] for row in rows if row["error"]] == ["models/run0/broken.cif"]
    files = {row["domain_file"] for row in rows if not row["error"]}
    assert len(files) == 120
    assert all((models / "out" / file).is_file() for file in files)


def test_earlier_output_is_no_input_and_hides_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pdb(tmp_path / "x" / "x.pdb", three_lobes())
    for source, out, reused in ((".", ".", False), (tmp_path, ".", True), (".", "again", False)):
        (item,) = split_many(source, out=out)
        assert (item.file, item.reused) == (os.path.join(source, "x", "x.pdb"), reused)
    assert len(split_many("again")) == 4


def test_later_run_does_not_take_another_inputs_folder(models, tmp_path):
    first, second = (
        next(iter(split_many(models / run / "m0.pdb", out=tmp_path / "out")))
        for run in ("run0", "run1")
    )
    assert first.folder != second.folder
    assert "run0" in (first.folder / "result.json").read_text()


def test_rerun_does_only_what_changed(models, tmp_path):
    def redone(**options):
        batch = split_many(models / "run0", "k-means", out=tmp_path / "out", jobs=1, **options)
        return [os.path.basename(item.file) for item in batch if not item.reused]

    assert len(redone(clusters=3)) == 20
    write_pdb(models / "run0" / "m3.pdb", three_lobes(99))
    (tmp_path / "out" / "m5" / "m5_A.pml").unlink()
    assert redone(clusters=3) == ["m3.pdb", "m5.pdb"]
    assert len(redone(clusters=2)) == 20
    assert not list((tmp_path / "out").rglob("*domain3*"))


def test_keep_limits_the_domain_files(tmp_path):
    path = write_pdb(tmp_path / "x.pdb", three_lobes(), b=[90] * 60 + [40] * 120)
    (item,) = split_many(path, out=tmp_path / "out", plddt=True, keep=["plddt>=70", "spread<1"])
    assert [file.name for file in item.folder.glob("*domain[0-9]*.cif")] == ["x_A_domain1.cif"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resume_after_a_stop(models, tmp_path, stop):
    out, last = tmp_path / "out", tmp_path / "last.pdb"
    os.mkfifo(last)  # a worker waits on it for ever, so the run cannot end before the stop
    command = [*SPLIT, models, last, "--out", out, "--jobs", "2", "--format", "json"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            wait_until((out / "m0" / "result.json").exists)
            workers = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(stop)
            assert "Traceback" not in run.communicate(timeout=60)[1]
        finally:
            run.kill()
    wait_until(lambda: not any(map(is_alive, workers)))
    done = len(list(out.glob("m*/result.json")))
    last.unlink()
    write_pdb(last, three_lobes())
    again = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [result["ranges"] for result in json.loads(again.stdout)["results"]] == [LOBES] * 41
    assert f"{41 - done} written, {done} already done" in again.stderr


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_crash_fails_only_its_input():
    results = list(map_in_order(lambda n: os._exit(9) if n == 50 else n, range(200), jobs=2))
    assert results == [*range(50), Crash(), *range(51, 200)]


def test_small_job_starts_no_pool():
    assert set(map_in_order(lambda _: os.getpid(), range(20))) == {os.getpid()}


@pytest.fixture
def cluster(tmp_path_factory):
    from distributed import Client

    port, home = free_port(), tmp_path_factory.mktemp("dask")
    address = f"tcp://127.0.0.1:{port}"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    calls = [
        ["scheduler", "--port", str(port)],
        *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2,
    ]
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "dask", *call, *common], cwd=home, stderr=subprocess.DEVNULL
        )
        for call in calls
    ]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1], processes[0]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_same_results_serially_pooled_and_on_dask(models, cluster, monkeypatch):
    address, worker, _ = cluster
    monkeypatch.chdir(models)
    serial = records(split_many(".", jobs=1))
    assert records(split_many(".", jobs=2)) == serial

    on_dask = []
    for item in split_many(".", scheduler=address, out="../out"):
        worker.kill()  # midway: after the first of 40 results
        on_dask += item.results
    assert on_dask == serial

    rows = "".join(f"run0/m{i}.pdb,A,{LOBES}\n" for i in range(5))
    (models / "labels.csv").write_text("file,chain,domains\n" + rows)
    assert benchmark("labels.csv", scheduler=address) == benchmark("labels.csv", jobs=1)
    assert tune("labels.csv", "cnm", scheduler=address) == tune("labels.csv", "cnm", jobs=1)


def test_lost_scheduler_gives_one_line(models, cluster):
    address, _, scheduler = cluster
    command = [*SPLIT, models, "--scheduler", address]
    slow = ["--out", models.parent / "out", "--figures", "png"]
    with subprocess.Popen([*command, *slow], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        scheduler.kill()
        lines = run.communicate(timeout=120)[1].splitlines()
    assert (run.returncode, len(lines), b"scheduler was lost" in lines[0]) == (1, 1, True), lines
