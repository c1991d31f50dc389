"""Timers and tables. Import it first: it holds the libraries to one thread."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

COMMAND = Path(sys.executable).with_name("rnadomains")


def best_time(work, repeats=5, budget=3.0):
    """The least of several runs, in seconds. Slow work is run fewer times."""
    times = []
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def against(work, rival, repeats=15):
    """Median seconds of `work`, and its median ratio. They take turns, as the machine drifts."""
    pairs = [(best_time(work, 1), best_time(rival, 1)) for _ in range(repeats)]
    return median(own for own, _ in pairs), median(own / theirs for own, theirs in pairs)


def run(*command):
    subprocess.run(list(map(str, command)), capture_output=True, check=True)


def measure(*command, limit=None):
    """Seconds, peak memory in MB and messages of a command, under a cap in bytes if given."""
    import resource

    def cap():
        if limit:
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))

    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), preexec_fn=cap, **quiet) as process:
        peak = 0
        status = Path(f"/proc/{process.pid}/status")
        while process.poll() is None:
            lines = [line for line in status.read_text().splitlines() if line.startswith("VmHWM")]
            peak = int(lines[0].split()[1]) // 1024 if lines else peak
            time.sleep(0.005)
        message = process.stderr.read().strip()
    return time.perf_counter() - start, peak, message


def row(*cells):
    print(
        "|",
        " | ".join(
            f"{cell:.3g}"
            if isinstance(cell, float) and cell < 100
            else f"{cell:,.0f}"
            if isinstance(cell, float)
            else str(cell)
            for cell in cells
        ),
        "|",
        flush=True,
    )


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
