"""Parts of a chain that stand alone whatever the model thinks, and are split one by one."""

from bisect import bisect

import numpy as np

from ...arrays import Mask, nearest_marked, renumber
from ...errors import InputError
from . import constants
from .body import Body

_MOST_PARTS = 3000


def far_apart(body: Body, drop_fragments: bool) -> list[Body]:
    """The parts with no contact between them."""
    if (body.near.second - body.near.first == 1).sum() == len(body) - 1:
        return [body]
    component = renumber(body.near.components())
    if component.max() >= _MOST_PARTS:
        raise InputError(
            f"the chain falls into {component.max() + 1:,} parts that do not touch; "
            "check that the coordinates are in ångströms"
        )
    parts = body.divided(component)
    return [part for part in parts if len(part) >= constants.LEAST_LINKER * drop_fragments] or parts


def at_loose_strands(body: Body, loose: Mask, least: int) -> list[Body]:
    """The folded parts that nothing but a loose strand connects."""
    folded, near = ~loose[body.positions], body.near
    if folded.all():
        return [body]
    component = near.select(folded.take(near.first) & folded.take(near.second)).components()
    anchors = folded & (np.bincount(component)[component] >= least)
    return (
        body.divided(renumber(component[anchors])[nearest_marked(anchors)])
        if anchors.any()
        else [body]
    )


def at_tethers(body: Body, least: int) -> list[Body]:
    """A long body, parted wherever a few contacts are all that joins two large stretches."""
    if len(body) < constants.LONG:
        return [body]
    crossing, edges = body.near.crossing.round(6), [0, len(body)]
    for place in sorted(
        np.flatnonzero(crossing < constants.TETHER * constants.MOST_TETHERED).tolist(),
        key=crossing.__getitem__,
    ):
        index = bisect(edges, place, hi=len(edges) - 1)
        held = min(place - edges[index - 1], edges[index] - place)
        if held >= max(least, constants.LEAST_TETHERED, crossing[place] / constants.TETHER):
            edges.insert(index, place)
    return body.divided(np.repeat(np.arange(len(edges) - 1), np.diff(edges)))
