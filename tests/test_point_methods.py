"""Against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist, pdist
from sklearn import cluster, metrics
from support import LOBES, groups, three_lobes

from rnadomains import ParameterError, split
from rnadomains.geometry import close_pairs


def raw(xyz, method, **parameters):
    return split(xyz, method, tidy=False, **parameters)


@pytest.mark.parametrize("seed", range(20))
def test_close_pairs_equal_a_kd_tree(seed):
    random = np.random.default_rng(seed)
    xyz = random.normal(size=(random.integers(2, 900), 3)) * 10 ** random.uniform(-1, 3, 3)
    xyz = xyz.round() if seed % 2 else xyz
    radius = random.choice([0.01, 1, 5, 15, 400])
    first, second, _ = close_pairs(xyz, radius)
    assert sorted(zip(first, second)) == sorted(cKDTree(xyz).query_pairs(radius))


@pytest.mark.parametrize(("quantile", "orphans"), [(0.2, False), (0.07, True)])
def test_mean_shift(fragments, quantile, orphans):
    for xyz in fragments[:2]:
        bandwidth = cluster.estimate_bandwidth(xyz, quantile=quantile)
        expected = cluster.MeanShift(bandwidth=bandwidth, cluster_all=not orphans).fit(xyz)
        result = raw(xyz, "mean-shift", quantile=quantile, orphans=orphans)
        assert result.details["bandwidth"] == pytest.approx(bandwidth)
        assert groups(result.labels) == groups(expected.labels_)


def test_mean_shift_on_a_long_chain(ribosomal):
    xyz = ribosomal.coordinates[:1100]
    expected = cluster.MeanShift(bandwidth=30).fit(xyz).labels_
    assert groups(raw(xyz, "mean-shift", bandwidth=30).labels) == groups(expected)


def test_mean_shift_on_labelled_chains(labelled):
    for _, chain in [item for item in labelled if len(item[1]) < 400][::8]:
        bandwidth = cluster.estimate_bandwidth(chain.coordinates, quantile=0.2)
        expected = cluster.MeanShift(bandwidth=bandwidth).fit(chain.coordinates).labels_
        assert groups(raw(chain, "mean-shift").labels) == groups(expected)


@pytest.mark.parametrize("mode", ["static", "dynamic", "adaptive"])
@pytest.mark.parametrize("kernel", ["flat", "gaussian"])
def test_mean_shift_variants_equal_their_plain_definition(fragments, kernel, mode):
    xyz = fragments[1]
    rank = int(0.1 * len(xyz))
    seeds, moving, mass = xyz.copy(), np.ones(len(xyz), bool), np.zeros(len(xyz))
    start = width = np.sort(cdist(xyz, xyz))[:, rank - 1].mean()
    for _ in range(301):
        gaps = cdist(seeds, xyz)
        if mode == "adaptive":
            width = np.sort(gaps)[:, :rank].mean(axis=1, keepdims=True)
        weights = gaps <= width if kernel == "flat" else np.exp(-(gaps**2) / (2 * width**2))
        mass[moving] = weights.sum(axis=1)[moving]
        moved = np.where(
            mass[:, None] > 0, weights @ xyz / np.maximum(mass, 1e-300)[:, None], seeds
        )
        step = np.linalg.norm(moved - seeds, axis=1)
        seeds[moving] = moved[moving]
        moving &= step > 1e-3 * start
        if mode == "dynamic":
            width = np.sort(cdist(seeds, seeds))[:, rank - 1].mean()
    modes = []
    for _, seed in sorted(zip(mass, seeds.tolist()), reverse=True):
        if not modes or cdist([seed], modes).min() > start:
            modes.append(seed)
    result = raw(xyz, "mean-shift", quantile=0.1, kernel=kernel, mode=mode)
    assert metrics.adjusted_rand_score(result.labels, cdist(xyz, modes).argmin(axis=1)) > 0.98


@pytest.mark.parametrize("linkage", ["ward", "complete", "average", "single"])
def test_agglomerative(fragments, linkage):
    reach = {"ward": 200, "complete": 60, "average": 35, "single": 6.1}[linkage]
    for xyz in fragments:
        by_count = cluster.AgglomerativeClustering(4, linkage=linkage).fit(xyz)
        by_distance = cluster.AgglomerativeClustering(
            None, linkage=linkage, distance_threshold=reach
        ).fit(xyz)
        assert groups(raw(xyz, "agglomerative", linkage=linkage, clusters=4).labels) == groups(
            by_count.labels_
        )
        result = raw(xyz, "agglomerative", linkage=linkage, distance=reach)
        assert groups(result.labels) == groups(by_distance.labels_)
        assert result.steps[-1].score == pytest.approx(by_distance.distances_[-1])
        assert len(result.steps[-1].one) + len(result.steps[-1].other) == len(xyz)


def test_k_means_inertia(fragments, ribosomal):
    ratios = []
    for xyz in [*fragments, ribosomal.coordinates]:
        for k in (2, 3, 5, 9):
            result = raw(xyz, "k-means", clusters=k)
            own = sum(d.size * d.radius_of_gyration**2 for d in result.domains)
            assert result.details["inertia"] == pytest.approx(own, rel=1e-3)
            ratios.append(own / cluster.KMeans(k, n_init=10, random_state=0).fit(xyz).inertia_)
    assert np.mean(ratios) < 1.01


def test_k_by_silhouette_and_by_mean_shift(fragments):
    xyz = fragments[1]
    expected = {
        k: metrics.silhouette_score(xyz, cluster.AgglomerativeClustering(k).fit_predict(xyz))
        for k in range(2, 6)
    }
    result = raw(xyz, "agglomerative", clusters="silhouette")
    assert result.details["silhouettes"] == pytest.approx(expected, abs=1e-6)
    assert len(result.domains) == max(expected, key=expected.get)
    assert len(raw(xyz, "k-means").domains) == len(raw(xyz, "mean-shift").domains)


@pytest.mark.parametrize("count", [3, 100])
def test_silhouettes(ribosomal, count):
    result = raw(ribosomal, "agglomerative", clusters=count)
    assert "silhouettes" not in vars(result)
    expected = metrics.silhouette_samples(ribosomal.coordinates, result.labels)
    np.testing.assert_allclose(result.silhouettes, expected, atol=1e-6)
    assert result.silhouette == pytest.approx(expected.mean(), abs=1e-6)


@pytest.mark.parametrize(("radius", "least"), [(12, 7), (15, 18), (7, 3)])
def test_dbscan(fragments, radius, least):
    for xyz in fragments:
        expected = cluster.DBSCAN(eps=radius, min_samples=least).fit_predict(xyz)
        assert groups(raw(xyz, "dbscan", radius=radius, min_points=least).labels) == groups(
            expected
        )


def test_spectral(fragments):
    agreement = [
        metrics.adjusted_rand_score(
            cluster.SpectralClustering(k, gamma=0.005, random_state=0).fit_predict(xyz),
            raw(xyz, "spectral", clusters=k).labels,
        )
        for xyz in fragments
        for k in (2, 3, 4)
    ]
    assert np.mean(agreement) > 0.98


def test_hypersphere(fragments):
    for xyz in fragments:
        single = cluster.AgglomerativeClustering(None, linkage="single", distance_threshold=6.2)
        assert groups(raw(xyz, "hypersphere", mode="grow", radius=6.2).labels) == groups(
            single.fit_predict(xyz)
        )
    assert str(raw(three_lobes(), "hypersphere", clusters=3)) == LOBES
    gaps = pdist(fragments[0])
    with pytest.raises(ParameterError, match=f"{gaps.min():.2f} and {gaps.max():.2f}"):
        raw(fragments[0], "hypersphere", radius=900)


def test_hypersphere_recentres():
    # The sphere moves from 0 to 2 to 3.25, and so takes in 7 but never 10.
    line = np.outer([0, 2, 4, 7, 10], [1, 0, 0])
    assert str(raw(line, "hypersphere", radius=5, min_length=0)) == "1-4;5-5"
