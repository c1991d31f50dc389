"""Figures of the secondary structure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ...arrays import Floats
from ...errors import InputError
from ...segmentation import Segmentation
from ...segmentation.palette import SEVERED_COLOUR, colour
from ..secondary import MAX_DRAWN, Drawing, is_drawable
from ..wording import counted
from .style import (
    TWO_COLUMNS,
    add_legend,
    canvas,
    strips,
    title_of,
)


def secondary(result: Segmentation) -> Figure:
    drawn, axes = canvas(TWO_COLUMNS, 6)
    _draw_secondary(axes, result, _drawing(result), TWO_COLUMNS - 0.6, 5.2)
    axes.set_title(title_of(result))
    add_legend(drawn, result, 6)
    return drawn


def levels(result: Segmentation) -> Figure:
    """The secondary structure once for each level, above the levels' strips."""
    every, drawing = result.all_levels, _drawing(result)
    columns = min(len(every), 2)
    rows, width = -(-len(every) // columns), TWO_COLUMNS / columns
    height = width * float(np.clip(np.ptp(drawing.places.imag) / drawing.extent, 0.4, 0.9)) + 0.3
    drawn = Figure((TWO_COLUMNS, rows * height + 0.7 + 0.25 * len(every)), layout="constrained")
    grid = drawn.add_gridspec(
        rows + 1, columns, height_ratios=[height] * rows + [0.25 * len(every)]
    )
    for index, level in enumerate(every):
        axes = drawn.add_subplot(grid[divmod(index, columns)])
        _draw_secondary(axes, level, drawing, width - 0.4, height - 0.4, numbers=columns == 1)
        axes.set_title(f"Level {level.level}: {counted(len(level.confidences), 'domain')}")
    named = {f"Level {level.level}": level.labels for level in every}
    strips(drawn.add_subplot(grid[-1, :]), named, result.chain.residues, 9)
    drawn.suptitle(title_of(result), x=0.01, ha="left", fontsize=9)
    return drawn


def _drawing(result: Segmentation) -> Drawing:
    if not is_drawable(result.chain):
        raise InputError(f"a secondary structure is drawn of RNA of at most {MAX_DRAWN:,} residues")
    return Drawing.of(result.chain)


def _draw_secondary(
    axes: Axes, result: Segmentation, d: Drawing, width: float, height: float, numbers: bool = True
) -> None:
    xy, labels = np.column_stack([d.places.real, -d.places.imag]), result.labels
    unit = 72 * min(width / (np.ptp(xy[:, 0]) + 4), height / (np.ptp(xy[:, 1]) + 4), 0.15)  # points
    lettered = numbers and unit >= 5
    severed = labels[d.pairs[:, 0]] != labels[d.pairs[:, 1]]
    for own, ink, style, thickness in (
        (d.is_nested & ~severed, "#777777", "-", max(0.12 * unit, 0.2)),
        (~d.is_nested & ~severed, "#999999", "--", 0.4),
        (severed, SEVERED_COLOUR, "-", min(0.6, 0.12 * unit)),
    ):
        _lines(axes, xy[d.pairs[own]], color=ink, linestyle=style, linewidth=thickness)
    steps, paints = np.flatnonzero(d.joined), np.array([colour(label) for label in labels.tolist()])
    thickness = max((0.15 if lettered else 0.7) * unit, 0.8)
    for paint in dict.fromkeys(paints.tolist()):
        links = steps[paints[steps] == paint, None] + np.arange(2)
        _lines(axes, xy[links], color=paint, linewidth=thickness, solid_capstyle="round")
    if lettered:
        axes.scatter(
            xy[:, 0],
            xy[:, 1],
            s=(0.87 * unit) ** 2,
            c="white",
            edgecolors=paints.tolist(),
            linewidths=0.13 * unit,
            zorder=3,
        )
        for (x, y), letter in zip(xy, result.chain.sequence):
            axes.text(x, y, letter, size=0.6 * unit, ha="center", va="center_baseline")
    for position, spot in zip(d.numbered, d.number_places) if numbers else []:
        name = result.numbering.names[position]
        axes.text(spot.real, -spot.imag, name, size=6, color="#555555", ha="center", va="center")
    centre, half = (xy.max(axis=0) + xy.min(axis=0)) / 2, np.array([width, height]) * 36 / unit
    axes.set(
        xlim=centre[0] + half[0] * np.array([-1, 1]),
        ylim=centre[1] + half[1] * np.array([-1, 1]),
        aspect="equal",
    )
    axes.set_axis_off()


def _lines(axes: Axes, segments: Floats, **style: Any) -> None:
    """As one path with gaps: a collection is written to PDF and SVG segment by segment."""
    gaps = np.full((len(segments), 1, 2), np.nan)
    axes.add_line(Line2D(*np.hstack([segments, gaps]).reshape(-1, 2).T, **style))
