"""The fitted numbers. scripts/fit_arbor.py writes them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ...arrays import Floats
from . import features

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
Weights = dict[str, float]


@dataclass(frozen=True)
class Model:
    weights: Weights  # of a partition's features
    free: Weights  # of the evidence for a domain of the first level
    chosen: Weights  # and for one at a chosen count or level

    @property
    def vector(self) -> Floats:
        return np.array([self.weights[name] for name in features.names()])


@cache
def fitted(molecule: str) -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_bytes())[molecule])
