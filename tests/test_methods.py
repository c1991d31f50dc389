"""What holds for every method."""

import numpy as np
import pytest
from support import LOBES, lobe, three_lobes

from rnadomains import METHODS, InputError, ParameterError, split
from rnadomains.evaluation.metrics import iou
from rnadomains.export.method_reference import reference_page

every_method = pytest.mark.parametrize("method", METHODS)
ODD_CHAINS = {
    "one residue": np.zeros((1, 3)),
    "two residues": np.array([[0, 0, 0], [6.0, 0, 0]]),
    "identical points": np.ones((70, 3)),
    "a line": np.outer(np.arange(90), [6, 0, 0]),
    "no contacts": np.outer(np.arange(70), [500, 0, 0]),
    "far from the origin": lobe(100) + 9e3,
}


@every_method
def test_far_apart_lobes_are_the_domains(method):
    result = split(three_lobes(), method)
    assert str(result) == LOBES
    assert split(three_lobes(), method).labels.tolist() == result.labels.tolist()


@every_method
@pytest.mark.parametrize("xyz", ODD_CHAINS.values(), ids=ODD_CHAINS)
@pytest.mark.filterwarnings("error")
def test_odd_chains_get_a_label_each(method, xyz):
    labels = split(xyz, method, min_length=0, tidy=False).labels
    firsts = [label for label in dict.fromkeys(labels.tolist()) if label != -1]
    assert len(labels) == len(xyz)
    assert firsts == list(range(len(firsts)))


@every_method
def test_short_chain_is_one_domain(method):
    assert str(split(three_lobes()[50:75], method)) == "1-25"


@every_method
def test_bad_values_are_named(method):
    for name, declared in METHODS[method].parameters.declared().items():
        bad = ["many", float("nan"), float("inf"), [1]]
        bad += [declared.least - 1] if declared.least is not None else []
        bad += [declared.above] if declared.above is not None else []
        bad += [declared.most + 1] if declared.most is not None else []
        bad += [2.5] if declared.kind is not float else [True]
        for value in bad:
            with pytest.raises(ParameterError, match=f"^{name} must be .*; got"):
                split(lobe(), method, **{name: value})
        for value in (*declared.grid, *declared.protein_grid, declared.protein):
            assert declared.check(str(value)) == value
    with pytest.raises(ParameterError, match="no parameter 'colour'"):
        split(lobe(), method, colour=1)


@pytest.mark.parametrize("method", ["agglomerative", "k-means", "spectral", "hypersphere"])
def test_more_clusters_than_residues(method):
    with pytest.raises(ParameterError, match="number of residues, 60; got 61"):
        split(lobe(), method, clusters=61)
    assert len(split(lobe(), method, clusters=60, tidy=False).domains) == 60
    assert len(split(np.ones((60, 3)), method, clusters=3).labels) == 60


@pytest.mark.parametrize(
    ("method", "count", "parameters"),
    [
        ("spectral", 8_001, {}),
        ("agglomerative", 8_001, {"linkage": "average"}),
        ("mean-shift", 30_001, {}),
    ],
)
def test_limit_names_a_method_that_can(method, count, parameters):
    with pytest.raises(InputError, match=rf"at most {count - 1:,} residues.*use \w+"):
        split(np.zeros((count, 3)), method, **parameters)


def test_crowded_points_are_refused():
    with pytest.raises(InputError, match="too many pairs"):
        split(np.zeros((50_000, 3)), "bihc")


@pytest.mark.parametrize("xyz", [np.zeros((0, 3)), np.zeros((4, 2)), [[0, 0, np.inf]], "a.pdb"])
def test_unusable_coordinates(xyz):
    with pytest.raises(InputError):
        split(xyz)


# The figures of docs/methods.md less 0.01, for RNA and protein; arbor's are on its training set.
FLOORS = {
    "arbor": (0.775, 0.85), "leiden": (0.70, 0.825), "louvain": (0.69, 0.81),
    "spectral": (0.665, 0.79), "bihc": (0.665, 0.74), "unidoc": (0.66, 0.835),
    "domgen": (0.645, 0.595), "cnm": (0.64, 0.695), "k-means": (0.63, 0.77),
    "mean-shift": (0.625, 0.775), "hypersphere": (0.625, 0.795), "dbscan": (0.62, 0.575),
    "agglomerative": (0.62, 0.765),
}  # fmt: skip


@every_method
def test_accuracy_of_the_defaults(labelled, proteins, method):
    for chains, floor in zip((labelled, proteins), FLOORS[method]):
        results = [(row["domains"], split(chain, method)) for row, chain in chains]
        assert np.mean([iou(r.labels, r.numbering.parse(true)) for true, r in results]) >= floor


def test_reference_page_is_current(repository):
    assert (repository / "docs" / "reference.md").read_text() == reference_page(METHODS.values())
