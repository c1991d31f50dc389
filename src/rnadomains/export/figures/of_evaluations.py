"""Figures of a comparison, a tuning and an assessment."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ...arrays import Floats
from ...ensembles.assessment import Assessment
from ...errors import InputError
from ...evaluation.documents import Comparison, Tuning
from ...evaluation.metrics import TITLES
from ..wording import model_names
from .style import ONE_COLUMN, TWO_COLUMNS, canvas, strips

_LABELLED_CELLS = 400
_MOST_ROWS, _MOST_MODELS = 24, 40


def comparison(document: Comparison) -> Figure:
    """Of many rows, the typical one of each of the largest groups."""
    if len(document["rows"]) > _MOST_ROWS:
        drawn, axes = canvas(
            TWO_COLUMNS, 1.2 + 0.3 * len(groups := document["groups"][:_MOST_ROWS])
        )
        typical = [(document["rows"][group["typical"]], len(group["rows"])) for group in groups]
        named = {f"{size} like {row['name']}": np.array(row["labels"]) for row, size in typical}
        strips(axes, named, document["residues"], 6)
        return drawn
    rows = {
        f"{row['name']}  {i}": np.array(row["labels"]) for i, row in enumerate(document["rows"], 1)
    }
    drawn = Figure((TWO_COLUMNS, 0.9 + 0.3 * len(rows)), layout="constrained")
    left, right = drawn.subplots(1, 2, width_ratios=(12, min(8, len(rows))))
    strips(left, rows, document["residues"], 6)
    for boundary in document["boundaries"]:
        if boundary["rows"][1:]:
            left.axvline(boundary["position"], color="black", lw=0.5, ls=":")
    left.set_title("Domains (dotted: a shared boundary)")
    _heat_map(right, np.array(document["agreement"]), 0, 1)
    right.set_xticks(range(len(rows)), map(str, range(1, len(rows) + 1)))
    right.set(yticks=[], ylim=left.get_ylim(), title="Agreement (IoU)")
    return drawn


def tuning(document: Tuning) -> Figure:
    """The first two parameters; each cell has the best score over any others."""
    found = document["tuning"]
    score = TITLES[found["score"]]
    names = list(found["grid"][0]["parameters"])[:2]
    values = [list(dict.fromkeys(p["parameters"][name] for p in found["grid"])) for name in names]
    table = np.full([len(own) for own in values] + [1] * (2 - len(names)), -np.inf)
    for point in found["grid"]:
        cell = tuple(own.index(point["parameters"][name]) for name, own in zip(names, values))
        table[cell] = np.maximum(table[cell], point["score"])
    drawn, axes = canvas(max(ONE_COLUMN + 1, 1.6 + 0.4 * len(table)), 1.2 + 0.3 * table.shape[1])
    image = _heat_map(axes, table.T, table.min(), table.max())
    axes.set_yticks([])
    for axis, name, own in zip((axes.xaxis, axes.yaxis), names, values):
        axis.set_ticks(range(len(own)), [f"{v:g}" if isinstance(v, float) else str(v) for v in own])
        axis.set_label_text(name)
    column, row = divmod(int(table.argmax()), table.shape[1])
    axes.add_patch(
        Rectangle(
            (column - 0.5, row - 0.5), 1, 1, fill=False, color="#D55E00", lw=1.5, clip_on=False
        )
    )
    axes.set_title(f"{document['method']}: cross-validated {score} {found['cross_validated']:.3f}")
    drawn.colorbar(image, label=f"Mean {score} on all chains")
    return drawn


def assessment(document: Assessment) -> Figure:
    """The best models by domains, for each score."""
    models = sorted(document["models"], key=lambda model: model["rank"])[:_MOST_MODELS]
    if not models:
        raise InputError("no model could be assessed, so there is nothing to draw")
    parts = [[model, *model["domains"] * (len(model["domains"]) > 1)] for model in models]
    columns = ["All", *map(str, range(1, len(parts[0])))]
    drawn = Figure(
        (max(TWO_COLUMNS, 2.4 + 1.0 * len(columns)), 1.1 + 0.2 * len(models)), layout="constrained"
    )
    panels = drawn.subplots(1, 3, sharey=True)
    for axes, (key, title) in zip(
        panels, {"tm_score": "TM-score", "lddt": "lDDT", "rmsd": "RMSD (Å)"}.items()
    ):
        table = np.array([[own.get(key) for own in row] for row in parts], float)
        scale = (max(10.0, float(np.nanmax(table))), 0.0) if key == "rmsd" else (0.0, 1.0)
        _heat_map(axes, table, *scale, digits=1 if key == "rmsd" else 2)
        axes.set_xticks(range(len(columns)), columns)
        axes.set(title=title, xlabel="Domain")
        axes.tick_params(length=0)
    panels[0].set_yticks(range(len(models)), [name[-36:] for name in model_names(models)])
    return drawn


def _heat_map(axes: Axes, table: Floats, low: float, high: float, digits: int = 2) -> Any:
    """Darker towards `high`, which may be the smaller."""
    shades = "Blues" if low <= high else "Blues_r"
    image = axes.imshow(table, cmap=shades, vmin=min(low, high), vmax=max(low, high), aspect="auto")
    axes.spines[:].set_visible(False)
    if table.size <= _LABELLED_CELLS:
        for (row, column), value in np.ndenumerate(table):
            ink = "white" if abs(value - low) > 0.6 * abs(high - low) else "black"
            axes.text(
                column,
                row,
                f"{value:.{digits}f}".replace("nan", ""),
                ha="center",
                va="center",
                color=ink,
                fontsize=6.5,
            )
    return image
