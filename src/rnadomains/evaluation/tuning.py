"""A grid search over a method's parameters, cross-validated by family."""

import itertools
import json
import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Ints
from ..errors import InputError, ParameterError
from ..ledger import ledger_of
from ..methods import get_method, make_parameters
from ..records import Failure
from ..structure import Selection
from ..version import SCHEMA
from .benchmarking import bootstrap_interval
from .documents import Tuning
from .labelled import read_labels
from .metrics import SCORES
from .settings import Setting
from .trials import Progress, run_trials

FOLDS = 5
MAX_GRID = 20_000


def assign_folds(families: Sequence[str], seed: int = 0) -> Ints:
    """A fold for each chain. A family stays together, and the folds are of similar size."""
    sizes = Counter(families)
    names = sorted(sizes)
    shuffled = [names[index] for index in np.random.default_rng(seed).permutation(len(names))]
    load, fold = np.zeros(FOLDS), {}
    for family in sorted(shuffled, key=lambda name: -sizes[name]):
        fold[family] = int(load.argmin())
        load[fold[family]] += sizes[family]
    return np.array([fold[family] for family in families])


def tune(
    labels: str | os.PathLike[str],
    method: str | None = None,
    *,
    grid: Mapping[str, Sequence[Any]] | None = None,
    score: str = "iou",
    out: str | os.PathLike[str] | None = None,
    molecule: str = "rna",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **fixed: Any,
) -> Tuning:
    """Find the parameters with the best mean score on a labelled table.

    grid: the values to try, by parameter. Default: the declared grids of those not `fixed`.
    out: where to write the returned document, which is a parameter file for `split`.

    "parameters" are the best on all chains. "tuning"["cross_validated"] is the figure to report:
    each fifth of the families is scored with the best of the other four fifths.
    """
    if score not in SCORES:
        raise ParameterError(f"score must be one of {', '.join(SCORES)}; got {score!r}", "score")
    chosen, molecule = get_method(method), Selection(molecule=molecule).molecule
    declared = chosen.parameters.declared()
    if both := sorted(fixed.keys() & (grid or {}).keys()):
        raise ParameterError(f"{both[0]} is both fixed and in the grid; leave one out", "grid")
    if not grid:
        grid = {n: p.grid_for(molecule) for n, p in declared.items() if p.grid and n not in fixed}
    if not 0 < (size := math.prod(map(len, grid.values()))) <= MAX_GRID:
        raise ParameterError(f"the grid must have 1 to {MAX_GRID:,} points; got {size:,}", "grid")
    points = [dict(zip(grid, values)) for values in itertools.product(*grid.values())]
    settings = [
        Setting("", chosen.name, make_parameters(chosen, molecule, fixed | point).as_dict())
        for point in [*points, {}]
    ]
    if out is not None:
        ledger_of(Path(out)).check([Path(out).name])

    trials, errors = run_trials(
        read_labels(labels), settings, [score], molecule, jobs, scheduler, progress
    )
    families = [trial.example.family for trial in trials]
    if len(set(families)) < 2:
        raise InputError("cross-validation needs at least two families; label more structures")
    # A setting that a chain refuses, such as a radius wider than the chain, scores nothing there.
    table = np.array([[0 if isinstance(o, str) else o[score] for o in t.outcomes] for t in trials])
    table, defaults = table[:, :-1], table[:, -1]
    folds = assign_folds(families)
    picks = {fold: int(table[folds != fold].mean(axis=0).argmax()) for fold in np.unique(folds)}
    held_out = table[np.arange(len(table)), [picks[fold] for fold in folds]]
    means = table.mean(axis=0)

    best = int(means.argmax())
    refusals = [
        (t.example.file, t.outcomes[best]) for t in trials if isinstance(t.outcomes[best], str)
    ]
    if len(refusals) == len(trials):
        raise ParameterError(f"every chain refuses the grid's settings: {refusals[0][1]}", "grid")
    errors += [Failure(file=file, message=f"the best setting: {why}") for file, why in refusals]

    def varied(index: int) -> dict[str, Any]:
        return {name: settings[index].parameters[name] for name in grid}

    document: Tuning = {
        "schema": SCHEMA,
        "kind": "tuning",
        "method": chosen.name,
        "parameters": settings[best].parameters,
        "tuning": {
            "molecule": molecule,
            "score": score,
            "chains": len(trials),
            "cross_validated": float(held_out.mean()),
            "interval": bootstrap_interval(held_out),
            "best_on_all": float(means.max()),
            "defaults": float(defaults.mean()),
            "folds": [
                {"parameters": varied(pick), "score": float(held_out[folds == fold].mean())}
                for fold, pick in picks.items()
            ],
            "grid": [
                {"parameters": varied(i), "score": float(mean)} for i, mean in enumerate(means)
            ],
        },
        "errors": errors,
    }
    if out is not None:
        text = json.dumps(document, indent=1) + "\n"
        ledger_of(Path(out)).write({Path(out).name: text.encode()})
    return document
