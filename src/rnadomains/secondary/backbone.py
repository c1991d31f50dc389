"""Base pairs from one backbone atom per residue, for models that have no bases.

Two residues pair if the five around one lie to the five around the other as in a helix. A small
network judges the 25 distances; scripts/fit_pairs.py fits one for each kind of atom.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..geometry import close_pairs
from .stems import best_first

NETWORKS_FILE = Path(__file__).with_name("networks.json")
# Å between the two residues of a pair, by atom, best first.
SPANS = {"C3'": (12.0, 15.5), "C4'": (13.3, 16.8), "C1'": (9.3, 12.0), "P": (15.0, 20.5)}
_STEPS = np.arange(-2, 3)
_LEAST_ODDS = -0.5  # below even, because lone pairs are dropped afterwards
_BLOCK = 4096  # candidates at a time
_PAIRING = np.zeros((256, 256), np.int8)  # 1 where two letters pair, −1 where they cannot
_PAIRING[np.ix_(list(b"ACGUT"), list(b"ACGUT"))] = -1
for _one, _other in (b"AU", b"AT", b"GC", b"GU", b"GT"):
    _PAIRING[_one, _other] = _PAIRING[_other, _one] = 1


@dataclass(frozen=True)
class Network:
    usual: Floats  # the 25 distances in a helix
    hidden: Floats  # the last row is the bias, here and below
    output: Floats

    def log_odds(self, features: Floats) -> Floats:
        hidden = features @ self.hidden[:-1]
        hidden += self.hidden[-1]
        return np.maximum(hidden, 0, out=hidden) @ self.output[:-1] + self.output[-1]


@cache
def fitted(atom: str) -> Network:
    stored = json.loads(NETWORKS_FILE.read_bytes())[atom]
    return Network(**{name: np.array(values, np.float32) for name, values in stored.items()})


class Candidates:
    """The residues that lie at a pair's distance, and whose bases could pair."""

    def __init__(self, xyz: Floats, joined: Mask, sequence: str, atom: str) -> None:
        low, high = SPANS[atom]
        one, two, squared = close_pairs(xyz, high)
        strand = np.append(0, np.cumsum(~joined))
        letters = np.frombuffer(sequence.upper().encode("ascii", "replace"), np.uint8)
        # One letter throughout is a placeholder.
        pairing = _PAIRING[letters[one], letters[two]] * (len(set(sequence)) > 1)
        keep = (
            (squared > low**2) & (pairing >= 0) & ((two - one > 3) | (strand[one] != strand[two]))
        )
        self.one, self.two, self.spelled = one[keep], two[keep], pairing[keep]
        around = (np.arange(len(xyz)) + _STEPS[:, None]).clip(0, len(xyz) - 1)
        self._there = (strand[around] == strand) & (around - np.arange(len(xyz)) == _STEPS[:, None])
        self._around = np.ascontiguousarray((xyz - xyz[0]).T, np.float32)[:, around]

    def distances(self, block: slice) -> Floats:
        """(5, 5, candidates)"""
        ours, theirs = (self._around.take(own[block], axis=2) for own in (self.one, self.two))
        gaps = ours[:, :, None] - theirs[:, None]
        gaps *= gaps
        return np.sqrt(gaps[0] + gaps[1] + gaps[2])

    def features(self, usual: Floats, block: slice = slice(None)) -> Floats:
        """How far each distance is off, which neighbours are missing, and whether letters fit."""
        ours, theirs = (self._there.take(own[block], axis=1) for own in (self.one, self.two))
        off = (self.distances(block) - usual.reshape(5, 5, 1)) * (ours[:, None] & theirs)
        rows = [
            off.reshape(25, -1),
            ~ours[[0, 1, 3, 4]],
            ~theirs[[0, 1, 3, 4]],
            [self.spelled[block]],
        ]
        return np.concatenate(rows, dtype=np.float32, casting="unsafe").T


def pairs_from_backbone(
    xyz: Floats, joined: Mask, sequence: str = "", atom: str = "C3'", network: Network | None = None
) -> Ints:
    """`joined` says which residues the backbone joins to the next. Lone pairs are left out."""
    network = network or fitted(atom)
    found = Candidates(xyz, joined, sequence or "N" * len(xyz), atom)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(found.one), _BLOCK)]
    odds = np.concatenate(
        [[], *(network.log_odds(found.features(network.usual, b)) for b in blocks)]
    )
    pairs = best_first(
        found.one[odds > _LEAST_ODDS],
        found.two[odds > _LEAST_ODDS],
        odds[odds > _LEAST_ODDS].round(3),
    )
    stacked = (np.diff(pairs, axis=0) == (1, -1)).all(axis=1)
    return pairs[np.append(stacked, False) | np.append(False, stacked)] if len(pairs) else pairs
