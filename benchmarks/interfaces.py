"""Every library call, command and web action at three sizes, on chains not used for tuning."""

import timing  # isort: skip
import itertools
import shutil
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
from inputs import bent, unlabelled_chains, write_joined

import rnadomains

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support import serving, slow_file

SIZES = (100, 1_500, 15_000)
fresh = itertools.count()


def measure(name, work, subjects):
    timing.row(name, *(1000 * timing.best_time(lambda s=s: work(s), 3, 1.5) for s in subjects))


def library(files, folder):
    chains = [rnadomains.read(file)[0] for file in files]
    results = [rnadomains.split(chain, "k-means", clusters=2) for chain in chains]
    measure("`read`", rnadomains.read, files)
    measure("`read` and `split`", lambda file: rnadomains.split(rnadomains.read(file)[0]), files)
    measure("`assess`", lambda chain: rnadomains.assess(chain, chain), chains[:2])
    frames = [np.array(list(bent(chain.coordinates, 20))) for chain in chains]
    measure("`motion`, 20 conformations", rnadomains.motion, frames)
    measure("`save`", lambda result: rnadomains.save(result, folder / str(next(fresh))), results)
    for kind in ("strip", "contacts", "components", "silhouette", "secondary", "levels"):
        measure(
            f"`save_figure`, {kind}",
            lambda r, k=kind: rnadomains.save_figure(r, folder / "f.png", k),
            results,
        )


def commands(files, folder):
    for call in (
        "split",
        "split --out",
        "split --report --out",
        "split --figures pdf --out",
        "compare",
        "score --reference 1-100",
    ):

        def work(file, call=call):
            out = [folder / str(next(fresh))] * call.endswith("--out")
            timing.run(timing.COMMAND, *call.split(), *out, file)

        measure(f"`rnadomains {call}`", work, files)
    for call, count in (("assess", 2), ("motion", 3)):
        measure(
            f"`rnadomains {call}`, two files",
            lambda file, call=call: timing.run(
                timing.COMMAND, call, file, shutil.copy(file, folder / "copy.cif")
            ),
            files[:count],
        )


def web(files, client):
    def upload(file):
        answer = client.post("/api/uploads", files={"file": file.read_bytes()})
        return f"/api/uploads/{answer.raise_for_status().json()['id']}"

    def asking(topic, **body):
        return lambda address: client.post(f"{address}/{topic}", json=body).raise_for_status()

    measure("Web: upload", upload, files)
    addresses = [upload(file) for file in files]
    measure(
        "Web: a new parameter",
        lambda a: asking("result", parameters={"granularity": next(fresh) / 1e5})(a),
        addresses,
    )
    measure("Web: the chain for drawing", asking("view"), addresses)
    split_at = [{"action": "split", "start": "40"}]
    measure("Web: an edit", asking("result", edits=split_at), addresses)
    measure("Web: silhouette", asking("silhouettes", edits=split_at), addresses)
    measure("Web: scores", asking("scores", reference="1-100"), addresses)
    measure("Web: download", asking("download"), addresses)

    example = f"/api/uploads/{client.post('/api/uploads', data={'example': 'true'}).json()['id']}"
    chain = rnadomains.read(rnadomains.EXAMPLE)[0]
    served = timing.best_time(
        lambda: asking("result", method="bihc", parameters={"cutoff": 15 + next(fresh) / 1e6})(
            example
        ),
        9,
    )
    called = timing.best_time(lambda: rnadomains.split(chain, "bihc"), 9)
    print(
        f"\nA new bihc parameter on the 16S rRNA: {1000 * served:.0f} ms; "
        f"the library call: {1000 * called:.0f} ms."
    )

    def long_job():
        body = {"method": "mean-shift", "parameters": {"kernel": "gaussian"}}
        with suppress(httpx.TransportError):
            client.post(f"{slow}/result", json=body, timeout=10)

    def visit(_):
        start = time.perf_counter()
        client.get("/").raise_for_status()
        page = time.perf_counter() - start
        asking("result", method="bihc", parameters={"cutoff": 15 + next(fresh) / 1e6})(example)
        return page, time.perf_counter() - start - page

    slow = upload(slow_file(files[0].with_name("slow.pdb")))
    threading.Thread(target=long_job).start()
    with ThreadPoolExecutor(20) as threads:
        pages, answers = zip(*threads.map(visit, range(200)))
    print(
        f"20 clients beside a long job: slowest page {max(pages):.2f} s, "
        f"slowest result {max(answers):.2f} s, none failed."
    )


if __name__ == "__main__":
    timing.header("Milliseconds", *(f"{size:,} nt" for size in SIZES))
    with tempfile.TemporaryDirectory() as scratch:
        chains = unlabelled_chains()[::-1]
        files = [write_joined(Path(scratch, f"{size}.cif"), size, chains=chains) for size in SIZES]
        library(files, Path(scratch))
        commands(files, Path(scratch))
        with (
            serving() as address,
            httpx.Client(base_url=address, timeout=120, trust_env=False) as client,
        ):
            web(files, client)
