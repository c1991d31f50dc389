"""Spectral clustering."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...geometry import squared_distance_blocks
from ..base import Method, Outcome, Points, shared
from ..parameters import declare, declare_seed
from ._cluster_count import CHOOSING_K, Counted, with_count
from .agglomerative import MATRIX_LIMIT
from .k_means import best_clusters

_STARTS = 10
_SHIFT = 1e-7  # makes the Laplacian invertible
_SPARE_VECTORS = 10
_MAX_STEPS = 100

DESCRIPTION = f"""\
Every two residues have the affinity A = exp(−`gamma` · d²). With D the diagonal of A's row sums,
the k eigenvectors of I − D^(−½) · A · D^(−½) with the least eigenvalues, times D^(−½), give each
residue new coordinates, and k-means divides those.
{CHOOSING_K}"""


@dataclass(frozen=True, kw_only=True)
class Spectral(Counted):
    gamma: float = declare(
        0.005,
        "How fast affinity falls with distance. Higher cuts at thinner places.",
        protein=0.02,
        unit="Å⁻²",
        above=0,
        grid=(0.002, 0.005, 0.01, 0.02),
    )
    seed: int = declare_seed()


def spectral(points: Points, parameters: Spectral) -> Outcome:
    p = parameters

    def cluster(count: int) -> Outcome:
        # Every k up to 5 takes its columns from one embedding.
        embedding = _embedding(points, p.gamma, min(max(count, 5), len(points)))[:, :count]
        return Outcome(best_clusters(embedding, count, _STARTS, p.seed)[0])

    return with_count(points, p.clusters, cluster)


@shared
def _embedding(points: Points, gamma: float, count: int) -> Floats:
    from scipy.linalg import cho_factor, cho_solve

    size = len(points)
    matrix = np.empty((size, size))
    for rows, squared in squared_distance_blocks(points.xyz, points.xyz):
        # The clip keeps out subnormal numbers, which slow the factorisation many times over.
        np.exp(np.clip(-gamma * squared, -60, 0), out=matrix[rows])
    np.fill_diagonal(matrix, 0)
    scale = 1 / np.sqrt(matrix.sum(axis=1))
    matrix *= -scale
    matrix *= scale[:, None]
    np.fill_diagonal(matrix, 1 + _SHIFT)
    factor = cho_factor(matrix.T, overwrite_a=True, check_finite=False)

    # Inverse iteration on a block: unlike ARPACK it finds the repeated zero of far-apart pieces.
    width = min(size, count + _SPARE_VECTORS)
    image, values = np.random.default_rng(0).normal(size=(size, width)), np.zeros(width)
    for _ in range(_MAX_STEPS):
        basis = np.linalg.qr(image)[0]
        image = cho_solve(factor, basis, check_finite=False)
        previous, (values, rotation) = values, np.linalg.eigh(basis.T @ image)
        if np.allclose(values[-count:], previous[-count:], rtol=1e-6):
            break
    embedding = (basis @ rotation[:, ::-1][:, :count]) * scale[:, None]
    return embedding / np.abs(embedding).max()


METHOD = Method(
    "spectral",
    "k-means on the slowest modes of a distance kernel.",
    DESCRIPTION,
    Spectral,
    spectral,
    limit=lambda parameters: MATRIX_LIMIT,
)
