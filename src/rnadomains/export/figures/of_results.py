"""Figures of one result."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ...arrays import Ints
from ...errors import InputError
from ...geometry import principal_components
from ...segmentation import Segmentation
from ...segmentation.palette import colour, rgb
from ..chain_view import contact_cells
from .style import (
    ONE_COLUMN,
    TWO_COLUMNS,
    add_legend,
    canvas,
    draw_strip,
    number_axis,
    strips,
    title_of,
)

_VECTOR_POINTS = 4000


def strip(result: Segmentation) -> Figure:
    levels = {
        f"Level {own.level}" if result.hierarchy else "Domains": own.labels
        for own in result.all_levels
    }
    rows = levels | {
        f"Alternative {other.rank} ({other.probability:.2f})": other.labels
        for other in result.alternatives
    }
    drawn, axes = canvas(TWO_COLUMNS, 1.2 + 0.3 * len(rows))
    strips(axes, rows, result.chain.residues, 9)
    if known := [(b.position, b.uncertainty) for b in result.boundaries if b.uncertainty]:
        places, widths = zip(*known)
        axes.errorbar(
            places,
            np.full(len(known), result.level - 1),
            xerr=widths,
            fmt="none",
            color="black",
            lw=0.7,
            capsize=2,
        )
    axes.set_title(title_of(result))
    add_legend(drawn, result, 3, confidence=True)
    return drawn


def contact_map(result: Segmentation) -> Figure:
    count = len(result.labels)
    size, rows, columns = contact_cells(result.chain)
    label = result.labels[(2 * np.arange(size) + 1) * count // (2 * size)]
    palette = np.array([rgb(value) for value in [*range(label.max() + 1), -1]])
    image = np.full((size, size, 3), 255, np.uint8)
    within = (label[rows] == label[columns])[:, None]
    image[rows, columns] = image[columns, rows] = np.where(within, palette[label[rows]], 30)
    drawn, axes = canvas(ONE_COLUMN, ONE_COLUMN + 0.45)
    axes.imshow(image, extent=(0, count, count, 0), interpolation="none")
    draw_strip(axes, result.labels, -0.025 * count, 0.03 * count)
    axes.set(
        ylim=(count, -0.045 * count), xlim=(0, count), ylabel="Residue", title=title_of(result)
    )
    axes.set_xlabel("Residue (black: contacts between domains)")
    for axis in (axes.xaxis, axes.yaxis):
        number_axis(axis, result.chain.residues, 5)
    add_legend(drawn, result, 3)
    return drawn


def components(result: Segmentation) -> Figure:
    plane = principal_components(result.chain.coordinates)
    drawn, axes = canvas(ONE_COLUMN, ONE_COLUMN)
    crowded = len(plane) > _VECTOR_POINTS
    backbone = np.insert(plane, result.chain.breaks, np.nan, axis=0)
    axes.plot(*backbone.T, color="#CCCCCC", lw=0.4, zorder=1, rasterized=crowded)
    for label in np.unique(result.labels).tolist():
        own = plane[result.labels == label]
        size = float(np.clip(55 / len(plane) ** 0.5, 0.8, 3.5))
        axes.plot(*own.T, "o", color=colour(label), ms=size, mew=0, rasterized=crowded)
    axes.set(xlabel="First principal component (Å)", ylabel="Second (Å)", title=title_of(result))
    axes.set_aspect("equal", adjustable="datalim")
    add_legend(drawn, result, 3)
    return drawn


def silhouette(result: Segmentation) -> Figure:
    if result.silhouette is None:
        raise InputError("a silhouette needs at least two domains")
    drawn, axes = canvas(ONE_COLUMN, 2.8)
    start = 0.0
    for domain in result.domains:
        values = np.sort(result.silhouettes[domain.positions])[::-1]
        axes.fill_between(start + np.arange(domain.size), values, color=domain.colour, lw=0)
        start += domain.size + 0.15 * len(result.labels) / (len(result.domains) + 8)
    axes.axhline(result.silhouette, color="black", lw=0.7, ls="--")
    axes.set(ylabel=f"Silhouette (mean {result.silhouette:.2f})", xticks=[], title=title_of(result))
    axes.set(xlabel="Residues of each domain, best first", ylim=(None, 1))
    add_legend(drawn, result, 3)
    return drawn


def dendrogram(result: Segmentation) -> Figure:
    """Splits and merges each form a tree, so a method with both gets two panels."""
    actions = list(dict.fromkeys(step.action for step in result.steps))
    if not actions:
        raise InputError(
            f"{result.method} made no tree of splits or merges here; try bihc or agglomerative"
        )
    drawn = Figure((TWO_COLUMNS, 0.6 + 2.4 * len(actions)), layout="constrained")
    for axes, action in zip(drawn.subplots(len(actions), squeeze=False)[:, 0], actions):
        steps = [step for step in result.steps if step.action == action]
        tree = _Tree(
            [(s.one, s.other, s.score) for s in (steps[::-1] if action == "split" else steps)]
        )
        axes.add_collection(LineCollection(tree.lines, colors="#444444", linewidths=0.7))
        readable = len(tree.leaves) <= 45
        for (x, y), score in tree.scores if readable else []:
            axes.annotate(f"{score:.3g}", (x, y), (2, 1.5), textcoords="offset points", fontsize=6)
        colours = [
            colour(int(np.bincount(result.labels[leaf] + 1).argmax()) - 1) for leaf in tree.leaves
        ]
        axes.scatter(
            range(len(colours)),
            np.zeros(len(colours)),
            30 if readable else 6,
            colours,
            marker="s",
            zorder=3,
        )
        axes.set_xticks(
            range(len(colours)) if readable else [],
            [str(len(leaf)) for leaf in tree.leaves if readable],
        )
        axes.set(
            yticks=[],
            xlabel="Residues in each part",
            title=f"{title_of(result)}: {action}s and their scores",
        )
        axes.spines["left"].set_visible(False)
        axes.margins(0.04, 0.1)
    add_legend(drawn, result, 6)
    return drawn


class _Tree:
    """A layout of joins that are given from the leaves up. Height counts levels."""

    def __init__(self, joins: list[tuple[Ints, Ints, float]]) -> None:
        self.leaves: list[Ints] = []
        self.lines: list[list[tuple[float, float]]] = []
        self.scores: list[tuple[tuple[float, float], float]] = []
        # Parts are disjoint or nested, so the first position and the size name one.
        forks = {(min(a[0], b[0]), len(a) + len(b)): (a, b, score) for a, b, score in joins}
        children = {(part[0], len(part)) for a, b, _ in joins for part in (a, b)}
        pending = [part for key in sorted(forks.keys() - children) for part in forks[key][:2]][::-1]
        place: dict[tuple[int, int], tuple[float, float]] = {}
        while pending:
            part = pending.pop()
            if (key := (part[0], len(part))) in forks:
                pending += sorted(forks[key][:2], key=lambda child: -child[0])
            else:
                place[key] = (len(self.leaves), 0)
                self.leaves.append(part)
        for key, (one, other, score) in forks.items():
            (left, low), (right, high) = (place[part[0], len(part)] for part in (one, other))
            top = max(low, high) + 1
            place[key] = ((left + right) / 2, top)
            self.lines.append([(left, low), (left, top), (right, top), (right, high)])
            self.scores.append((place[key], score))
