"""Each method beside the library that does the same job: coordinates to labels, on one thread."""

import timing  # isort: skip
import igraph
import leidenalg
import networkx as nx
from inputs import labelled_chains
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from scipy.stats import gmean
from sklearn import cluster
from sklearn.metrics import silhouette_score

from rnadomains import METHODS, split

# The published BiHC program's cost on each chain, in units of cdist(xyz, xyz).
PUBLISHED = {"8tjx_N": 104, "4ybb_AA": 127, "9e6q_1": 46, "fold_ACTN1_AS1_14_model_0": 65}


def resolution(method):
    return METHODS[method].parameters().resolution


def network(xyz):
    graph = nx.empty_graph(len(xyz))
    graph.add_edges_from(cKDTree(xyz).query_pairs(15))
    return graph


def leiden(xyz):
    graph = igraph.Graph(len(xyz), list(cKDTree(xyz).query_pairs(15)))
    kind = leidenalg.RBConfigurationVertexPartition
    leidenalg.find_partition(graph, kind, resolution_parameter=resolution("leiden"), seed=0)


def by_silhouette(make):
    return lambda xyz: max(silhouette_score(xyz, make(k).fit_predict(xyz)) for k in range(2, 6))


def mean_shift(xyz):
    cluster.MeanShift(bandwidth=cluster.estimate_bandwidth(xyz, quantile=0.2)).fit(xyz)


RIVALS = [
    ("mean-shift", {}, "scikit-learn", mean_shift),
    (
        "cnm",
        {},
        "NetworkX",
        lambda xyz: nx.community.greedy_modularity_communities(
            network(xyz), resolution=resolution("cnm")
        ),
    ),
    (
        "louvain",
        {},
        "NetworkX",
        lambda xyz: nx.community.louvain_communities(
            network(xyz), resolution=resolution("louvain"), seed=0
        ),
    ),
    ("leiden", {}, "leidenalg", leiden),
    (
        "agglomerative",
        {"clusters": "silhouette"},
        "scikit-learn",
        by_silhouette(cluster.AgglomerativeClustering),
    ),
    (
        "k-means",
        {"clusters": "silhouette"},
        "scikit-learn",
        by_silhouette(lambda k: cluster.KMeans(k, n_init=10, random_state=0)),
    ),
    (
        "spectral",
        {"clusters": 3},
        "scikit-learn",
        cluster.SpectralClustering(3, gamma=0.005, random_state=0).fit,
    ),
    ("dbscan", {}, "scikit-learn", cluster.DBSCAN(12, min_samples=7).fit),
]


def compare(method, parameters, rival, chains, costs):
    ours = [timing.best_time(lambda c=c: split(c, method, **parameters), 9) for c in chains]
    ratios = [cost / own for cost, own in zip(costs, ours)]
    cells = [f"{1000 * own:.1f} ms, {ratio:.3g}×" for own, ratio in zip(ours, ratios)]
    name = " ".join([method, *(f"(k: {k})" for k in parameters.values())])
    timing.row(name, rival, *cells, f"{gmean(ratios):.3g}×")
    return ours


def main():
    chains = [labelled_chains()[name] for name in PUBLISHED]
    points = [chain.coordinates for chain in chains]
    timing.header(
        "Method", "Times faster than", *(f"{len(c):,} nt" for c in chains), "Geometric mean"
    )
    published = [
        units * timing.best_time(lambda x=x: cdist(x, x), 9)
        for x, units in zip(points, PUBLISHED.values())
    ]
    compare("arbor", {}, "published BiHC", chains, published)
    bihc = compare("bihc", {}, "published BiHC", chains, published)
    for method in ("unidoc", "domgen"):
        compare(method, {}, "our bihc", chains, bihc)
    for method, parameters, name, rival in RIVALS:
        costs = [timing.best_time(lambda x=x, rival=rival: rival(x), 3, 1) for x in points]
        compare(method, parameters, name, chains, costs)


if __name__ == "__main__":
    main()
