"""Against published output, NetworkX, leidenalg and worked examples."""

import igraph
import leidenalg
import networkx as nx
import numpy as np
import pytest
from scipy.spatial import cKDTree
from support import groups

from rnadomains import split
from rnadomains.methods.published.domgen import colour_vertices, give_away_weak
from rnadomains.methods.tools.contacts import Graph
from rnadomains.methods.tools.cuts import best_cut


def network(xyz):
    graph = nx.empty_graph(len(xyz))
    graph.add_edges_from(cKDTree(xyz).query_pairs(15))
    return graph


def graph_of(size, edges):
    first, second, weight = np.array(edges).T
    return Graph(size, first, second, weight.astype(float))


def test_bihc_gives_the_published_partitions(labelled):
    assert [str(split(chain, "bihc")) for _, chain in labelled] == [r["bihc"] for r, _ in labelled]


def test_unidoc_gives_the_published_partitions(proteins):
    assert [str(split(c, "unidoc")) for _, c in proteins] == [r["unidoc"] for r, _ in proteins]


def test_bihc_reports_its_tree(ribosomal):
    result = split(ribosomal, "bihc")
    graph, first = network(ribosomal.coordinates), result.steps[0]
    assert str(result) == "5-929+1390-1534;930-1389"
    assert first.score == pytest.approx(nx.community.modularity(graph, [first.one, first.other]))
    assert result.contacts == {(0, 1): nx.cut_size(graph, result.domains[0].positions.tolist())}


@pytest.mark.parametrize("seed", range(30))
def test_cut_search_equals_trying_every_cut(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(20, 150))
    upper = np.triu(random.integers(1, 4, (size, size)) * (random.random((size, size)) < 0.1), 1)
    graph = Graph(size, *np.nonzero(upper), upper[upper > 0].astype(float))
    starts, stops = np.triu_indices(size, int(random.integers(1, 15)))

    def score(severed, starts, stops):
        return -severed / ((stops - starts) * (size - stops + starts))

    both = upper + upper.T
    severed = np.array([both[a:b].sum() - both[a:b, a:b].sum() for a, b in zip(starts, stops)])
    best = score(severed, starts, stops).argmax()
    assert best_cut(graph, starts, stops, score, -np.inf)[:2] == (starts[best], stops[best])
    assert best_cut(graph, starts, stops, score, 1) is None


REFERENCES = {
    "cnm": lambda graph, gamma: nx.community.greedy_modularity_communities(graph, resolution=gamma),
    "louvain": lambda graph, gamma: nx.community.louvain_communities(
        graph, resolution=gamma, seed=0
    ),
    "leiden": lambda graph, gamma: leidenalg.find_partition(
        igraph.Graph(len(graph), graph.edges),
        leidenalg.RBConfigurationVertexPartition,
        resolution_parameter=gamma,
        seed=0,
    ),
}


@pytest.mark.parametrize("method", REFERENCES)
def test_modularity_matches_the_library(fragments, method):
    shortfall = []
    for xyz in fragments:
        graph = network(xyz)
        for gamma in (0.1, 0.5, 1):
            result = split(xyz, method, resolution=gamma, tidy=False)
            ours = nx.community.modularity(graph, groups(result.labels), resolution=gamma)
            theirs = nx.community.modularity(
                graph, list(REFERENCES[method](graph, gamma)), resolution=gamma
            )
            assert result.details["modularity"] == pytest.approx(ours)
            assert method == "louvain" or all(
                nx.is_connected(graph.subgraph(g)) for g in groups(result.labels)
            )
            shortfall.append(theirs - ours)
    assert np.mean(shortfall) < 0.005


def test_domgen_colouring():
    # 0 (degree 3) takes colour 0 and hands it to 2 and 3, but not to 1, which is next in sequence.
    # 7 (degree 3) sees no colour, takes 1 and hands it to 4 and 5, but not to 6.
    # 1 then sees colours 0 and 1 once each and takes the first; 6 sees only colour 1.
    edges = [(0, 1, 2), (0, 2, 2), (0, 3, 2), (4, 7, 2), (5, 7, 2), (6, 7, 2), (1, 6, 2)]
    assert colour_vertices(graph_of(8, edges[:-1])).tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    # With the edge 1–6, 1 is visited first, takes colour 0 and hands it on to 6.
    assert colour_vertices(graph_of(8, edges)).tolist() == [0, 0, 0, 0, 1, 1, 0, 1]


def test_domgen_gives_weak_clusters_away():
    # Inside weights are 4, 1 and 4; leaving weights 2, 4 and 2; so q is 0.5, 4 and 0.5.
    graph = graph_of(
        8, [(0, 1, 2), (1, 2, 2), (2, 3, 2), (3, 4, 1), (4, 5, 2), (5, 6, 2), (6, 7, 2)]
    )
    colours = np.array([0, 0, 0, 1, 1, 2, 2, 2])
    assert give_away_weak(graph, colours, 1).tolist() == [0, 0, 0, 0, 2, 2, 2, 2]
    assert give_away_weak(graph, colours, 4).tolist() == colours.tolist()
    assert give_away_weak(graph, colours, 0.1).tolist() == colours.tolist()  # all would turn grey


def test_domgen_merges_at_its_threshold():
    # The hubs 3 and 6 found the two colours, and 5 breaks its tie for the first. Every edge weighs
    # 2, so 16 lie inside 0–5 and 12 inside 6–9. The backbone edge 5–6 weighs 2 + 5: ratio 7/12.
    line = np.outer([0, 0.1, 0.2, 2, 4, 6, 8, 9.8, 9.9, 10], [1, 0, 0])
    options = {"radius": 2.2, "min_length": 0, "tidy": False}
    assert str(split(line, "domgen", merge_threshold=0.59, **options)) == "1-6;7-10"
    merged = split(line, "domgen", merge_threshold=0.58, **options)
    assert (str(merged), merged.steps[0].score) == ("1-10", 7 / 12)
