"""Methods over a labelled set."""

import os
from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from ..arrays import Floats
from ..errors import InputError, ParameterError
from ..structure import Selection
from ..version import SCHEMA
from .documents import Benchmark, Means, Scores
from .labelled import read_labels
from .metrics import SCORES
from .settings import Named, resolve
from .trials import Progress, run_trials

BASELINE = "one domain"
_RESAMPLES = 2000


def benchmark(
    labels: str | os.PathLike[str],
    methods: Named | Iterable[Named] | None = None,
    *,
    column: str = "domains",
    level: int | str = 1,
    molecule: str = "rna",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> Benchmark:
    """Score methods on a table with the columns file, chain and domains.

    methods: names, "all", parameter files, or mappings such as {"method": "leiden", "seed": 1}.
    column: the one that holds the reference domains.
    level: the one that is scored, or "best" for the one with the highest IoU in each chain.

    Returns the document that `--format json` prints: means under "methods" and "baseline", each
    with 95% bootstrap intervals and by group; a row per chain and method under "chains"; "errors".
    """
    if level != "best" and not (str(level).isdecimal() and int(level)):
        raise ParameterError(f"level must be a number from 1, or best; got {level!r}", "level")
    settings = resolve(methods, Selection(molecule=molecule).molecule, parameters)
    trials, errors = run_trials(
        read_labels(labels, column),
        settings,
        list(SCORES),
        molecule,
        jobs,
        scheduler,
        progress,
        level,
    )
    rows: dict[str, list[dict[str, Any]]] = {setting.name: [] for setting in settings}
    baseline = []
    for trial in trials:
        example = trial.example
        about = {
            "file": example.file,
            "chain": example.chain,
            "model": example.model,
            "row": example.row,
            "kind": example.kind,
            "length": trial.length,
            "reference_domains": trial.reference_domains,
        }
        baseline.append(about | trial.whole)
        for name, outcome in zip(rows, trial.outcomes):
            if isinstance(outcome, str):
                errors.append({"file": example.file, "message": f"{name}: {outcome}"})
            else:
                rows[name].append(about | {"method": name} | outcome)
    rows = {name: own for name, own in rows.items() if own}
    # Means stand side by side, so they are over the chains that no method refused.
    shared = set.intersection(*({row["row"] for row in own} for own in (baseline, *rows.values())))
    if not shared:
        raise InputError("every chain is refused by some method; benchmark the methods one by one")
    return {
        "schema": SCHEMA,
        "methods": {name: _summary(own, shared) for name, own in rows.items()},
        "baseline": _summary(baseline, shared),
        "chains": [row for own in rows.values() for row in own],
        "errors": errors,
    }


def _summary(rows: list[dict[str, Any]], shared: set[int]) -> Means:
    rows = [row for row in rows if row["row"] in shared]
    kinds = sorted({row["kind"] for row in rows} - {""})
    groups = {kind: [row for row in rows if row["kind"] == kind] for kind in kinds}
    groups["single-domain"] = [row for row in rows if row["reference_domains"] == 1]
    groups["multi-domain"] = [row for row in rows if row["reference_domains"] > 1]
    means = _means(rows)
    means["groups"] = {name: _means(own) for name, own in groups.items() if own}
    return means


def _means(rows: list[dict[str, Any]]) -> Means:
    values = {name: np.array([row[name] for row in rows]) for name in SCORES}
    scores = cast(Scores, {name: float(column.mean()) for name, column in values.items()})
    intervals = {name: bootstrap_interval(column) for name, column in values.items()}
    return {**scores, "chains": len(rows), "intervals": intervals}


def bootstrap_interval(values: Floats) -> list[float]:
    """The 95% interval of the mean, by resampling the chains."""
    draws = np.random.default_rng(0).integers(len(values), size=(_RESAMPLES, len(values)))
    return list(np.quantile(values[draws].mean(axis=1), [0.025, 0.975]).tolist())
