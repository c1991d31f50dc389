"""From a partition of blocks to one of residues: exact boundaries, then linkers."""

import numpy as np

from ...arrays import LINKER, Ints, Mask, runs
from .body import BEAD, Body

_LEAST_PIECE = BEAD + 1
_LEAST_LINKER = 10
_LOCAL = 5  # residues this close in sequence touch whatever the fold


def sharpen(body: Body, labels: Ints) -> Ints:
    """Drop slivers between cuts, and move each boundary to where it severs the fewest contacts."""
    labels = labels.copy()
    sizes = np.bincount(labels)
    for start, stop in runs(labels):
        if stop - start < _LEAST_PIECE < sizes[labels[start]] / 2 and start and stop < len(labels):
            middle = (start + stop) // 2
            labels[start:middle], labels[middle:stop] = labels[start - 1], labels[stop]
    spans = runs(labels)
    if len(spans) == 1:
        return labels
    graph, count = body.near, len(sizes)
    forward, backward = (
        np.bincount(one * count + labels.take(other), graph.weight, len(body) * count)
        for one, other in ((graph.first, graph.second), (graph.second, graph.first))
    )
    pull = (forward + backward).reshape(-1, count)
    sharp = labels.copy()
    for (start, middle), (_, stop) in zip(spans, spans[1:]):  # noqa: RUF007
        before, after = labels[start], labels[middle]
        low, high = (
            middle - min(BEAD, (middle - start) // 3),
            middle + min(BEAD, (stop - middle) // 3),
        )
        gain = np.append(0, np.cumsum(pull[low:high, before] - pull[low:high, after]))
        best = low + int(gain.round(6).argmax())
        sharp[low:best], sharp[best:high] = before, after
    return sharp


def loose_residues(body: Body, threshold: float) -> Mask:
    """Those in stretches that touch little but their neighbours in the chain."""
    graph = body.near
    contacts = graph.select(graph.second - graph.first >= _LOCAL).degree
    window = np.ones(_LEAST_LINKER // 2) / (_LEAST_LINKER // 2)
    return np.convolve(np.pad(contacts, len(window) // 2, "edge"), window, "valid") < threshold


def mark_linkers(labels: Ints, loose: Mask, least: int) -> Ints:
    """A loose stretch is a linker where it ends the chain or joins two domains; else a loop.

    A domain that this would leave too small becomes linker if it mostly is, and else stays.
    """
    marked = labels.copy()
    for start, stop in runs(loose):
        if not loose[start] or stop - start < _LEAST_LINKER:
            continue
        low, high = max(0, start - BEAD), min(len(labels), stop + BEAD)
        start, stop = start if low else 0, stop if high < len(labels) else high
        changes = low + 1 + np.flatnonzero(np.diff(labels[low:high]))
        if len(changes) or start == 0 or stop == len(labels):
            marked[changes.min(initial=start) : changes.max(initial=stop)] = LINKER
    before = np.bincount(labels + 1)
    after = np.bincount(marked + 1, minlength=len(before))
    too_small = np.where(2 * after < before, LINKER, np.arange(len(before)) - 1)[labels + 1]
    return np.where((after < least)[labels + 1], too_small, marked)
