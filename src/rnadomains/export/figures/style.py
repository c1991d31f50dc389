"""What the figures share."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...arrays import LINKER, Ints, runs
from ...segmentation import Segmentation
from ...segmentation.palette import colour
from ...structure import shown_id

ONE_COLUMN, TWO_COLUMNS = 3.5, 7.2  # inches
_IN_LEGEND = 12
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "savefig.dpi": 300,
    # Text stays editable, a name with $ in it stays a name, and reruns give the same bytes.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "svg.hashsalt": "rnadomains",
}


def canvas(width: float, height: float) -> tuple[Figure, Axes]:
    drawn = Figure((width, height), layout="constrained")
    return drawn, drawn.add_subplot()


def number_axis(axis: Axis, residues: Sequence[str], ticks: int) -> None:
    """Positions along the axis; on the ticks, round author numbers where the chain has them."""
    rough = max(1, len(residues) / ticks)
    step = min(s for e in range(7) for m in (1, 2, 5) if (s := m * 10**e) >= rough)
    places = [0]
    for place, name in enumerate(residues):
        number = name.rpartition(":")[2]
        gap = place - places[-1]
        if (number.isdecimal() and int(number) % step == 0 and gap > step / 2) or gap > 1.3 * step:
            places.append(place)
    axis.set_ticks(np.add(places, 0.5), [residues[place] for place in places])


def draw_strip(axes: Axes, labels: Ints, centre: float, height: float = 0.7) -> None:
    """Domains as boxes, linkers as a thin line, and absent residues not at all."""
    spans = [(start, stop - start, int(labels[start])) for start, stop in runs(labels)]
    for own, thickness in (
        ([span for span in spans if span[2] > LINKER], height),
        ([span for span in spans if span[2] == LINKER], height / 4),
    ):
        colours = [colour(span[2]) for span in own]
        axes.broken_barh(
            [span[:2] for span in own], (centre - thickness / 2, thickness), facecolors=colours
        )


def strips(axes: Axes, rows: dict[str, Ints], residues: Sequence[str], ticks: int) -> None:
    for place, labels in enumerate(rows.values()):
        draw_strip(axes, labels, place)
    axes.set(xlim=(0, len(residues)), ylim=(len(rows) - 0.4, -0.6), xlabel="Residue")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    number_axis(axes.xaxis, residues, ticks)


def title_of(result: Segmentation) -> str:
    chain = result.chain
    name = f"{PurePath(chain.file).name} chain {shown_id(chain.name)}, " if chain.file else ""
    return name + result.origin


def add_legend(drawn: Figure, result: Segmentation, columns: int, confidence: bool = False) -> None:
    handles = [
        Patch(
            color=domain.colour,
            label=f"Domain {domain.number}"
            + (
                f" (confidence {domain.confidence:.2f})" if confidence and domain.confidence else ""
            ),
        )
        for domain in result.domains
    ]
    if 0 < len(handles) <= _IN_LEGEND:
        drawn.legend(handles=handles, loc="outside lower center", ncols=columns, handlelength=1)
