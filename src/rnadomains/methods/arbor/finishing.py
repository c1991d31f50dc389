"""From a partition of blocks to one of residues: exact boundaries, then linkers."""

import numpy as np

from ...arrays import LINKER, Ints, Mask, renumber, runs
from . import constants
from .body import Body
from .helices import keep_helices_whole


def polished(body: Body, rough: Ints, least: int) -> Ints:
    """Exact boundaries that keep helices whole. Domains are lost rather than helices severed."""
    for labels in (sharpen(body, rough), rough):
        labels = keep_helices_whole(body, labels)
        if np.bincount(labels, minlength=rough.max() + 1).min() >= least:
            return labels
    return renumber(labels)


def sharpen(body: Body, labels: Ints) -> Ints:
    """Drop slivers between cuts, and move each boundary to where it severs the fewest contacts."""
    labels = labels.copy()
    sizes = np.bincount(labels)
    for start, stop in runs(labels):
        if (
            stop - start < constants.BLOCK + 1 < sizes[labels[start]] / 2
            and start
            and stop < len(labels)
        ):
            middle = (start + stop) // 2
            labels[start:middle], labels[middle:stop] = labels[start - 1], labels[stop]
    spans = runs(labels)
    if len(spans) == 1:
        return labels
    sharp = labels.copy()
    for (start, middle), (_, stop) in zip(spans, spans[1:]):  # noqa: RUF007
        before, after = labels[start], labels[middle]
        low, high = (
            middle - min(constants.BLOCK, (middle - start) // 3),
            middle + min(constants.BLOCK, (stop - middle) // 3),
        )
        gain = np.zeros(high - low + 1)
        body.pull(labels, slice(low, high), before, after).cumsum(out=gain[1:])
        best = low + int(gain.round(6).argmax())
        sharp[low:best], sharp[best:high] = before, after
    return sharp


def loose_residues(body: Body) -> Mask:
    """Those in stretches that touch little but their neighbours in the chain."""
    graph = body.near
    contacts = graph.select(graph.second - graph.first >= constants.LOCAL).degree
    window = np.ones(constants.LEAST_LINKER // 2) / (constants.LEAST_LINKER // 2)
    padded = contacts.take(np.arange(len(body) + len(window) - 1) - len(window) // 2, mode="clip")
    return np.convolve(padded, window, "valid") < constants.LOOSE


def without_unfolded(body: Body, labels: Ints) -> Ints:
    """A strand with no fold is no domain: it joins the domain that it leaves."""
    graph, shifted = body.near, labels + 1
    distant = graph.select(graph.second - graph.first >= constants.LEAST_LINKER).inside(shifted)
    folded = distant >= constants.FOLDED * np.bincount(shifted)
    if folded[1:].all():
        return labels
    labels, touching = labels.copy(), graph.crossing > 1e-6
    for start, stop in runs(labels):
        if labels[start] != LINKER and not folded[labels[start] + 1]:
            hosts = [
                labels[beside]
                for beside, cut in ((start - 1, start), (stop, stop))
                if 0 <= beside < len(labels) and touching[cut] and labels[beside] != LINKER
            ]
            if hosts:
                labels[start:stop] = max(hosts, key=lambda host: folded[host + 1])
    return labels


def mark_linkers(labels: Ints, loose: Mask, least: int) -> Ints:
    """A loose stretch is a linker where it ends the chain or joins two domains; else a loop.

    A domain that this would leave too small becomes linker if it mostly is, and else stays.
    """
    marked = labels.copy()
    for start, stop in runs(loose):
        if not loose[start] or stop - start < constants.LEAST_LINKER:
            continue
        low, high = max(0, start - constants.BLOCK), min(len(labels), stop + constants.BLOCK)
        start, stop = start if low else 0, stop if high < len(labels) else high
        changes = low + 1 + np.flatnonzero(np.diff(labels[low:high]))
        if len(changes) or start == 0 or stop == len(labels):
            marked[changes.min(initial=start) : changes.max(initial=stop)] = LINKER
    before = np.bincount(labels + 1)
    after = np.bincount(marked + 1, minlength=len(before))
    too_small = np.where(2 * after < before, LINKER, np.arange(len(before)) - 1)[labels + 1]
    return np.where((after < least)[labels + 1], too_small, marked)
