"""The partitions worth considering, and the features that tell them apart.

A few promising cuts divide the body into segments. A domain is then a set of segments, kept as
the bits of one integer, and a partition is any small set of cuts that do not cross.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry import radius_of_gyration
from .body import BEAD, Blocks, Body

MOST_DOMAINS = 4
FEATURES = {
    "cuts": "the number of cuts",
    "single": "how many of them cut the chain once, not twice",
    "near": "Σ over cuts of log(10 + severed contacts at 16 Å)",
    "interface": "Σ over cuts of the severed contacts at 16 Å, in hundreds",
    "far": "Σ over cuts of log(10 + severed contacts at 36 Å)",
    "exposed": "the share of all contacts at 36 Å that lie between domains",
    "width": "Σ over domains of share · log(spread along its second principal axis)",
    "entropy": "−Σ over domains of share · log(share)",
    "dominance": "Σ over domains of share²",
}
_CUTS = 30  # their ends must make at most 64 segments
_NEAR_TIE = 0.15  # relative difference in depth at which two cuts still share a basin
_LEAST_BASIN_SHARE = 0.03
_SHARE_IN_RANK = 0.4
_BALANCE = 0.3  # how far the search for cuts favours even parts
_SMALLEST_SHARE = 1 / 12  # of a long body; what is smaller is found when its part is split
_OVERLAP = 2  # blocks by which two cuts may cross


@dataclass(frozen=True, eq=False)
class Candidates:
    sizes: Ints  # residues in each segment
    domains: Floats  # (domains, segments), 0 or 1; the last is empty
    members: Ints  # (partitions, MOST_DOMAINS): its domains, padded with the empty one
    features: Floats  # (partitions, FEATURES), less those of the first, which is the whole body
    prior: Floats  # log weight of each partition before its features count

    @classmethod
    def of(cls, body: Body, least: int) -> Candidates:
        """`least` is the size of the smallest domain."""
        blocks = Blocks.of(body, max(1, min(BEAD, least // 2)))
        least = max(least, int(_SMALLEST_SHARE * len(body)))
        severed = _severed(blocks.near)
        starts, stops, share = _promising_cuts(blocks.edges, severed, least)

        ends = np.unique(np.concatenate([starts, stops, [0, len(blocks.edges) - 1]]))
        sizes = np.diff(blocks.edges[ends])
        inside = (starts[:, None] <= ends[:-1]) & (ends[:-1] < stops[:, None])
        tolerance = _OVERLAP * len(body) / len(blocks.near)
        masks, used = _enumerate(inside, sizes, least, tolerance)
        distinct, members = np.unique(np.append(masks, np.uint64(0)), return_inverse=True)
        domains = _unpack(distinct[::-1], len(sizes))
        members = len(distinct) - 1 - members[:-1].reshape(masks.shape)

        far = np.add.reduceat(np.add.reduceat(blocks.far, ends[:-1]), ends[:-1], axis=1)
        of_domain = _domain_features(domains[:-1], np.add.reduceat(blocks.moments, ends[:-1]), far)
        of_cut = np.column_stack(
            [
                np.ones(len(starts)),
                starts == 0,
                np.log(10 + severed[starts, stops]),
                severed[starts, stops] / 100,
                np.log(10 + _severed(blocks.far)[starts, stops]),
            ]
        )
        prior = used @ (share - _compactness(body))
        summed = np.vstack([of_domain, np.zeros(4)])[members].sum(axis=1)
        return cls(sizes, domains, members, np.hstack([used @ of_cut, summed - summed[0]]), prior)

    @property
    def counts(self) -> Ints:
        return self.features[:, 0].astype(int) + 1

    def segment_labels(self, partitions: Ints) -> Ints:
        return self.domains[self.members[partitions]].argmax(axis=-2)

    def labels(self, partition: int) -> Ints:
        return np.repeat(self.segment_labels(np.array(partition)), self.sizes)


def _compactness(body: Body) -> float:
    """Log odds against each cut of a body that is tighter than folded RNA usually is.

    The radius of gyration of folded RNA is about 5.5 · n^⅓ Å.
    """
    spread = radius_of_gyration(body.xyz) / (5.5 * len(body) ** (1 / 3))
    return float(np.clip(40 * (1 - spread), 0, 2.5))


def _severed(contacts: Floats) -> Floats:
    """[a, b]: the weight between blocks a to b − 1 and all the others."""
    prefix = np.zeros((len(contacts) + 1,) * 2)
    prefix[1:, 1:] = contacts.cumsum(axis=0).cumsum(axis=1)
    volume, corner = prefix[-1], prefix.diagonal()
    # Rounding keeps ties the same however the structure is turned.
    return np.abs((volume - corner) - (volume + corner)[:, None] + 2 * prefix).round(6)


def _promising_cuts(edges: Ints, severed: Floats, least: int) -> tuple[Ints, Ints, Floats]:
    """The deepest local minima of the severed weight, with a mild preference for even parts.

    Near ties are all kept and share their basin, so that noise cannot swap one for another.
    The third array is the log of each cut's share.
    """
    count, length = edges[-1], edges - edges[:, None]
    allowed = (length >= least) & (count - length >= least) & (edges < count)
    depth = np.zeros((len(edges) + 2,) * 2)
    inner = depth[1:-1, 1:-1]
    inner[allowed] = (length * (count - length))[allowed] ** _BALANCE / (1 + severed[allowed])
    sharp = depth ** (1 / _NEAR_TIE)
    around = sharp[:-2] + sharp[1:-1] + sharp[2:]
    around = around[:, :-2] + around[:, 1:-1] + around[:, 2:]
    starts, stops = np.nonzero(sharp[1:-1, 1:-1] > _LEAST_BASIN_SHARE * around)
    share = sharp[starts + 1, stops + 1] / around[starts, stops]
    best = np.argsort(-(inner[starts, stops] * share**_SHARE_IN_RANK), kind="stable")[:_CUTS]
    return starts[best], stops[best], np.log(share[best])


def _enumerate(inside: Mask, sizes: Ints, least: int, tolerance: float) -> tuple[Ints, Floats]:
    """Each partition's domains as bit masks, and the cuts that it uses."""
    cuts = len(inside)
    own, both = inside @ sizes, (inside * sizes) @ inside.T
    quarters = [both, own - both, own[:, None] - both, sizes.sum() - own - own[:, None] + both]
    may_follow = np.triu(np.min(quarters, axis=0) <= tolerance, 1)
    bits = np.uint64(1) << np.arange(len(sizes), dtype=np.uint64)
    cut_masks = (inside * bits).sum(axis=1, dtype=np.uint64)
    by_byte = (
        np.append(sizes, np.zeros(64 - len(sizes))).reshape(8, 8) @ _unpack(np.arange(256), 8).T
    )

    def size(masks: Ints) -> Floats:
        octets = masks.astype("<u8")[..., None].view(np.uint8)
        parts = (by_byte[i].take(octets[..., i]) for i in range(1, -(-len(sizes) // 8)))
        return sum(parts, by_byte[0].take(octets[..., 0]))

    masks = np.zeros((1, MOST_DOMAINS), np.uint64)
    masks[0, 0] = bits.sum()
    used, allowed = np.zeros((1, cuts)), np.ones((1, cuts), bool)
    levels = [(masks, used)]
    for count in range(1, MOST_DOMAINS):
        parent, cut = np.nonzero(allowed)
        taken = masks[parent, :count] & cut_masks[cut, None]
        smaller = np.minimum(size(taken), size(masks[parent, :count] ^ taken))
        fits = np.flatnonzero(smaller.max(axis=1) >= least)
        parent, cut, row = parent[fits], cut[fits], np.arange(len(fits))
        host = smaller[fits].argmax(axis=1)  # the domain that the cut divides
        masks, used, allowed = masks[parent], used[parent], allowed[parent] & may_follow[cut]
        masks[:, count] = taken[fits, host]
        masks[row, host] ^= masks[:, count]
        used[row, cut] = 1
        levels.append((masks, used))
    return np.vstack([level[0] for level in levels]), np.vstack([level[1] for level in levels])


def _unpack(masks: Ints, width: int) -> Floats:
    octets = masks.astype("<u8")[:, None].view(np.uint8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little").astype(float)


def _domain_features(domains: Floats, moments: Floats, far: Floats) -> Floats:
    sums = (domains @ moments).reshape(-1, 4, 4)
    share = sums[:, 0, 0] / moments[:, 0].sum()
    means = sums / sums[:, :1, :1]
    covariance = means[:, 1:, 1:] - means[:, 1:, :1] * means[:, :1, 1:]
    width = np.log(10 + np.abs(np.linalg.eigvalsh(covariance)[:, 1])) / 2
    exposed = ((domains @ far) * (1 - domains)).sum(axis=1) / max(far.sum(), 1)
    return np.column_stack([exposed, share * width, -share * np.log(share), share * share])
