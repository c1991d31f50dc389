"""The fitted numbers. scripts/fit_arbor.py writes them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Model:
    weights: dict[str, float]  # of candidates.FEATURES, in that order
    linker_contacts: float  # a residue with fewer contacts than this is loose
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and offset, on the scale of log odds

    def confidence(self, support: Floats) -> Floats:
        """The chance of matching a reference domain, from the model's own belief in it."""
        slope, offset = self.calibration
        return 1 / (1 + np.exp(-slope * log_odds(support) - offset))


def log_odds(support: Floats) -> Floats:
    return np.log((support + 0.02) / (1.02 - support))


@cache
def fitted(molecule: str) -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_text())[molecule])
