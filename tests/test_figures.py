from dataclasses import replace

import pytest
from support import LOBES, three_lobes

from rnadomains import InputError, OutputError, compare, figure, read, save_figure, split

MAGIC = {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF"}


@pytest.mark.parametrize("form", MAGIC)
def test_every_figure_of_a_result(cli, lobes, tmp_path, form):
    assert cli("split", lobes, "--method", "bihc", "--out", "out", "--figures", form)[0] == 0
    for kind in ("strip", "contacts", "components", "silhouette", "dendrogram"):
        assert (
            (tmp_path / "out" / "lobes" / f"lobes_A_{kind}.{form}")
            .read_bytes()
            .startswith(MAGIC[form])
        )


@pytest.mark.parametrize("method", ["bihc", "unidoc", "domgen", "cnm", "agglomerative"])
def test_dendrogram_has_a_fork_for_each_step(ribosomal, method):
    result = split(three_lobes(), method)
    if method == "domgen":  # it only merges, and the lobes leave it nothing to merge
        result = split(ribosomal, method, merge_threshold=0.01)
    drawn = figure(result, "dendrogram")
    forks = sum(len(axes.collections[0].get_segments()) for axes in drawn.axes)
    assert forks == len(result.steps) > 0


def test_method_without_a_tree_has_no_dendrogram():
    with pytest.raises(InputError, match="no tree"):
        figure(split(three_lobes(), "leiden"), "dendrogram")


def test_names_stay_text_and_colours_are_the_palette(lobes, tmp_path):
    result = split(replace(read(lobes)[0], file="$x^2$<b>.pdb"))
    save_figure(result, tmp_path / "strip.svg")
    drawing = (tmp_path / "strip.svg").read_text()
    assert "$x^2$&lt;b&gt;.pdb" in drawing
    assert "$x^2$&lt;b&gt;.pdb" in result._repr_html_()
    for domain in result.domains:
        assert domain.colour.lower() in drawing
        assert f"<td>{domain.ranges}</td>" in result._repr_html_()


def test_comparison_and_tuning(cli, lobes, tmp_path):
    (tmp_path / "copy.pdb").write_bytes(lobes.read_bytes())
    (tmp_path / "labels.csv").write_text(
        f"file,chain,domains\nlobes.pdb,A,{LOBES}\ncopy.pdb,A,1-180"
    )
    assert cli("tune", "labels.csv", "--method", "bihc", "--figure", "tuning.svg")[0] == 0
    assert cli("compare", lobes, "--figure", "methods.svg")[0] == 0
    assert "merge_threshold" in (tmp_path / "tuning.svg").read_text()
    assert "mean-shift" in (tmp_path / "methods.svg").read_text()
    (tmp_path / "methods.svg").write_text("retouched")
    with pytest.raises(OutputError):
        save_figure(compare(three_lobes()), tmp_path / "methods.svg")
