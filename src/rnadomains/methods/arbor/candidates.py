"""The partitions worth considering, and the features that tell them apart.

A few promising cuts divide the body into segments. A domain is then a set of segments, kept as
the bits of one integer, and a partition is any small set of cuts that do not cross.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from math import log

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...geometry import folded_radius, principal_variances, radius_of_gyration
from . import constants, features
from .blocks import Blocks, severed
from .body import Body

_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[None], 0, bitorder="little") * 1.0


@dataclass(frozen=True, eq=False)
class Candidates:
    sizes: Ints  # residues in each segment
    domains: Floats  # (domains, segments), 0 or 1; the last is empty
    members: Ints  # (partitions, 4): its domains, padded with the empty one
    counts: Ints  # of its domains
    features: Floats  # (partitions, features), less those of the first, which is the whole body
    prior: Floats  # log weight of each partition before its features count

    @classmethod
    def of(cls, body: Body, least: int) -> Candidates:
        """`least` is the size of the smallest domain."""
        blocks = Blocks.of(body, max(1, min(constants.BLOCK, least // 2)))
        near = severed(blocks.near)
        starts, stops, share = _promising_cuts(blocks.edges, near, least)

        ends = np.array(sorted({*starts.tolist(), *stops.tolist(), 0, len(blocks.edges) - 1}))
        sizes = np.diff(blocks.edges[ends])
        inside = (starts[:, None] <= ends[:-1]) & (ends[:-1] < stops[:, None])
        masks, used = _enumerate(inside, sizes, least)
        distinct, members = np.unique(np.append(masks, np.uint64(0)), return_inverse=True)
        domains = _unpack(distinct[::-1], len(sizes))
        members = len(distinct) - 1 - members[:-1].reshape(masks.shape)

        far, knots = (severed(own)[starts, stops] for own in (blocks.far, blocks.knots))
        cuts = features.Cuts(starts == 0, near[starts, stops], far)
        of_cut = np.array([feature(cuts) for feature in features.OF_CUTS]).T
        shapes = _shapes(domains[:-1], blocks, ends[:-1], body.molecule)
        of_domain = np.zeros((len(domains), len(features.OF_DOMAINS)))
        of_domain[:-1].T[:] = [feature(shapes) for feature in features.OF_DOMAINS]
        summed = of_domain.take(members.T, axis=0).sum(axis=0)
        values = np.hstack([used @ of_cut, summed - summed[0]])
        prior = used @ (share - constants.KNOT_PENALTY * knots - _tightness(body))
        return cls(sizes, domains, members, used.sum(axis=1).astype(int) + 1, values, prior)

    def segment_labels(self, partitions: Ints) -> Ints:
        return self.domains[self.members[partitions]].argmax(axis=-2)

    def labels(self, partition: int) -> Ints:
        return np.repeat(self.segment_labels(np.array(partition)), self.sizes)


def _tightness(body: Body) -> float:
    """Log odds against each cut of a body that is tighter than folded RNA usually is."""
    looseness = radius_of_gyration(body.xyz) / folded_radius(len(body))
    return min(max(constants.TIGHT_SLOPE * (1 - looseness), 0), constants.TIGHT_PENALTY)


def _promising_cuts(edges: Ints, weight: Floats, least: int) -> tuple[Ints, Ints, Floats]:
    """The deepest local minima of the severed weight, with a mild preference for even parts.

    Near ties are all kept and share their basin, so that noise cannot swap one for another.
    The third array is the log of each cut's share.
    """
    count, length = edges[-1], edges - edges[:, None]
    allowed = (length >= least) & (count - length >= least) & (edges < count)
    depth = np.zeros((len(edges) + 2,) * 2)
    inner = depth[1:-1, 1:-1]
    inner[allowed] = (length * (count - length))[allowed] ** constants.BALANCE / (
        1 + weight[allowed]
    )
    sharp = depth ** (1 / constants.NEAR_TIE)
    around = sharp[:-2] + sharp[1:-1] + sharp[2:]
    around = around[:, :-2] + around[:, 1:-1] + around[:, 2:]
    starts, stops = np.nonzero(sharp[1:-1, 1:-1] > constants.LEAST_BASIN_SHARE * around)
    share = sharp[starts + 1, stops + 1] / around[starts, stops]
    best = np.argsort(-(inner[starts, stops] * share**constants.SHARE_IN_RANK), kind="stable")[
        : constants.CUTS
    ]
    return starts[best], stops[best], np.log(share[best])


def _enumerate(inside: Mask, sizes: Ints, least: int) -> tuple[Ints, Floats]:
    """Each partition's domains as bit masks, and the cuts that it uses."""
    order = np.arange(cuts := len(inside))
    weighted = inside * sizes.astype(float)
    own, both = weighted.sum(axis=1), weighted @ inside.T
    quarters = [both, own - both, own[:, None] - both, sizes.sum() - own - own[:, None] + both]
    may_follow = (reduce(np.minimum, quarters) == 0) & (order[:, None] < order)
    bits = np.uint64(1) << np.arange(len(sizes), dtype=np.uint64)
    cut_masks = (inside * bits).sum(axis=1, dtype=np.uint64)
    by_byte = np.append(sizes, np.zeros(64 - len(sizes))).reshape(8, 8) @ _BITS_OF_BYTES

    def size(masks: Ints) -> Floats:
        octets = masks.astype("<u8")[..., None].view(np.uint8)
        parts = (by_byte[i].take(octets[..., i]) for i in range(1, -(-len(sizes) // 8)))
        return sum(parts, by_byte[0].take(octets[..., 0]))

    masks = np.zeros((1, constants.MOST_DOMAINS), np.uint64)
    masks[0, 0] = bits.sum()
    used, allowed = np.zeros((1, cuts)), np.ones((1, cuts), bool)
    levels = [(masks, used)]
    for count in range(1, constants.MOST_DOMAINS):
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


def _shapes(domains: Floats, blocks: Blocks, starts: Ints, molecule: str) -> features.Domains:
    sums = (domains @ np.add.reduceat(blocks.moments, starts)).reshape(-1, 4, 4)
    means = sums / sums[:, :1, :1]
    covariance = means[:, 1:, 1:] - means[:, 1:, :1] * means[:, :1, 1:]
    far = np.add.reduceat(np.add.reduceat(blocks.far, starts), starts, axis=1)
    exposed = ((domains @ far) * (1 - domains)).sum(axis=1) / max(far.sum(), 1)
    length = int(blocks.edges[-1])
    variances = np.abs(principal_variances(covariance))
    largeness = log(min(max(length, constants.LONG), constants.LARGEST) / constants.LONG)
    return features.Domains(
        sums[:, 0, 0] / length, variances, exposed, largeness * (molecule == "rna")
    )
