import json
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support import LOBES, lobe, three_lobes

from rnadomains import ParameterError, read, save, split
from rnadomains.evaluation.metrics import iou
from rnadomains.geometry import principal_variances
from rnadomains.methods import DEFAULT
from rnadomains.methods.arbor.model import WEIGHTS_FILE, Model, fitted


def tethered(one, other, count):
    """Two bodies, joined by a straight strand of `count` residues."""
    one, other = one - one[-1], other - other[0]
    out = -one.mean(axis=0) / np.linalg.norm(one.mean(axis=0))
    other = Rotation.align_vectors([out], [other.mean(axis=0)])[0].apply(other)
    strand = np.outer(np.arange(1, count + 2), 6 * out)
    return np.vstack([one, strand[:-1], other + strand[-1]])


def test_finds_the_head_of_the_16s_rrna(ribosomal):
    result = split(ribosomal)
    assert result.method == DEFAULT == "arbor"
    assert iou(result.labels, result.numbering.parse("5-920+1401-1534;921-1400")) > 0.95


def test_alternatives_are_ranked_and_distinct(ribosomal, fragments):
    for chain in (ribosomal, *fragments):
        result = split(chain)
        chances = [other.probability for other in result.alternatives]
        assert chances == sorted(chances, reverse=True)
        assert 0 < sum(chances) < 1
        assert len({str(each) for each in (result, *result.alternatives)}) == len(chances) + 1 <= 4


def test_reliability_is_in_every_export(ribosomal, tmp_path):
    result = split(ribosomal)
    files = {path.name.replace("3jbv_16S_A", ""): path for path in save(result, tmp_path)}
    confidence, last = f"{result.domains[0].confidence:.2f}", result.alternatives[-1]
    for ending in (".pml", ".cxc", ".mvsj"):
        assert f"confidence {confidence}" in files[ending].read_text()
        assert (
            f"Alternative {last.rank}, probability {last.probability:.2f}"
            in files[ending].read_text()
        )
    assert str(round(result.domains[0].confidence, 3)) in files["domains.tsv"].read_text()
    pieces = sum(len(own.pieces) for other in result.alternatives for own in other.domains)
    assert len(files["alternatives.tsv"].read_text().splitlines()) == 1 + pieces


@pytest.mark.parametrize("seed", range(4))
def test_same_answer_however_the_structure_lies(ribosomal, fragments, seed):
    for xyz in (ribosomal.coordinates, *fragments):
        moved = Rotation.random(None, seed).apply(xyz) + np.array([900, -40, 7])
        one, other = split(xyz), split(moved)
        assert [str(r) for r in (one, *one.alternatives)] == [
            str(r) for r in (other, *other.alternatives)
        ]


def test_strand_between_domains_is_a_linker():
    result = split(tethered(lobe(), lobe(seed=1), 25))
    assert result.labels[[0, 55, 66, 78, 90, -1]].tolist() == [0, 0, -1, -1, 1, 1]
    assert -1 not in split(result.chain, linkers=False).labels


def test_parts_that_stand_apart_are_separate_at_any_size(ribosomal):
    body = ribosomal.coordinates
    for xyz in (np.vstack([body, body + 500]), tethered(body, body, 40)):
        labels = split(xyz).labels
        assert not set(labels[:1500]) & set(labels[-1500:]) - {-1}
    assert str(split(np.vstack([lobe(), lobe(12) + 99]))) == "1-60;61-72"


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 20])
def test_asked_for_count(ribosomal, fragments, count):
    assert len(split(ribosomal, domains=count).domains) == count
    assert len(split(fragments[0], domains=count).domains) == count


def test_count_holds_for_alternatives_and_least_size_where_it_can(fragments):
    result = split(fragments[0], domains=3, min_size=60)
    assert {len(each.domains) for each in (result, *result.alternatives)} == {3}
    assert min(domain.size for domain in result.domains) >= 60


def test_more_parts_in_a_row_than_one_decision_can_make():
    beads = np.vstack([lobe(112, seed) + np.array([0, 0, 52 * seed]) for seed in range(7)])
    assert iou(split(beads).labels, np.repeat(range(7), 112)) > 0.95


def test_far_off_strands_and_fragments_are_domains():
    strand = np.outer(np.arange(40), [6, 0, 0]) + 900
    assert str(split(np.vstack([lobe(), strand]))) == "1-60;61-100"
    assert len(split(np.vstack([lobe(9) + 500 * i for i in range(5)])).domains) == 5
    assert str(split(np.vstack([lobe(), strand[:3]]))) == "1-60"
    assert str(split(np.vstack([lobe(), strand[:3]]), linkers=False)) == "1-60;61-63"


def test_count_cannot_join_what_lies_apart():
    assert str(split(three_lobes(), domains=3)) == LOBES
    with pytest.raises(ParameterError, match="at least 3"):
        split(three_lobes(), domains=2)


def test_compact_rna_stays_whole_and_copies_agree(data):
    for name in ("1x8w_four_copies_gaps.pdb", "1ehz_modified.cif", "4gxy_riboswitch.cif"):
        assert all(set(split(chain).labels) == {0} for chain in read(data / "files" / name))


def test_large_subunit_stays_whole_with_an_alternative_that_divides_it(data):
    result = split(read(data / "labelled" / "9e6q_1.cif.gz")[0])
    assert len(result.domains) == 1
    assert len(result.alternatives[0].domains) > 1


def test_noise_rarely_changes_the_partition(labelled):
    random, kept = np.random.default_rng(0), []
    for _, chain in labelled:
        clean = split(chain).labels
        for noise in random.normal(0, 0.5, (3, len(chain), 3)):
            kept.append(iou(split(chain.coordinates + noise).labels, clean) >= 0.9)
    assert np.mean(kept) >= 0.95


def test_weights_meet_their_features_by_name():
    model = fitted("rna")
    assert (
        Model(dict(sorted(model.weights.items())), {}, {}).vector.tolist() == model.vector.tolist()
    )


def test_the_script_reproduces_the_weights_and_cross_validates(data, repository):
    command = [sys.executable, repository / "scripts" / "fit_arbor.py", data, "--repeats", "1"]
    printed = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    refitted = json.JSONDecoder().raw_decode(printed)[0]
    for molecule, stored in json.loads(WEIGHTS_FILE.read_text()).items():
        for name, weights in stored.items():
            assert refitted[molecule][name] == pytest.approx(weights, rel=0.03, abs=0.1)
    rna, protein = map(float, re.findall(r"(?m)^all \| arbor \| (\S+)", printed))
    assert (rna >= 0.765, protein >= 0.845) == (True, True)
    assert int(re.search(r"ssu, species left out: (\d+) of 42", printed)[1]) >= 40


def test_principal_variances_are_the_eigenvalues():
    spans = np.random.default_rng(0).normal(size=(200, 3, 3)) * [30, 5, 0]
    matrices = np.vstack([spans @ spans.swapaxes(1, 2), [np.eye(3), np.zeros((3, 3))]])
    assert principal_variances(matrices) == pytest.approx(np.linalg.eigvalsh(matrices), abs=1e-4)
