import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rnadomains import InputError
from rnadomains.arrays import renumber, runs
from rnadomains.segmentation import Numbering
from rnadomains.segmentation.palette import colour
from rnadomains.segmentation.tidy import tidy

ODD = ["-3", "-2", "1", "2", "2A", "2B", "3", "3", "9", "114", "11", "12"]
quick = settings(max_examples=300, deadline=None, derandomize=True)


def labels_from(text):
    return np.array([-1 if letter == "." else ord(letter) - ord("a") for letter in text])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("aaaaacccbbbbb", "aaaaaabbbbbbb"),  # half to each, the odd one to the later
        ("ccaaaaa", "aaaaaaa"),
        ("aaaaacc...", "aaaaaaa..."),  # only one domain beside it
        ("aaaaa...cc...", "aaaaa........"),  # none beside it
        ("aaaaa..bbbbb", "aaaaaabbbbbb"),
        ("aabbbbbaaa", "aabbbbbaaa"),  # short pieces of a domain that is large enough
        ("abbbbbaaaa", "bbbbbbbbbb"),  # losing a sliver makes the domain too small
        ("aaaacbbbb", "bbbbbbbbb"),  # c goes first and saves b, not a
    ],
)
def test_tidy(before, after):
    assert tidy(labels_from(before), 5, 2, 3).tolist() == labels_from(after).tolist()


@quick
@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(1, 12)), min_size=1))
def test_nothing_too_short_survives_tidying(spans):
    result = tidy(np.repeat(*zip(*spans)), 10, 4, 5)
    assert len(result) == sum(length for _, length in spans)
    for start, stop in runs(result) if len(runs(result)) > 1 else []:
        assert stop - start >= (5 if result[start] < 0 else 4)
        assert result[start] < 0 or (result == result[start]).sum() >= 10


@quick
@given(st.lists(st.integers(-1, 3), min_size=12, max_size=12), st.booleans())
def test_ranges_round_trip(labels, joined):
    numbering = Numbering([f"{'AB'[i > 6]}:{r}" for i, r in enumerate(ODD)] if joined else ODD)
    labels = renumber(np.array(labels))
    assert numbering.parse(numbering.format(labels)).tolist() == labels.tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-3--2+3#2-9;2A-3", "aa..bbbaa..."),
        ("114-12", ".........aaa"),  # file order, not an interval
        ("0-2;4-10", "..aa....b..."),  # absent ends move inward
        ("1-2_9-9,2A-2B", "..aabb..a..."),
        (" 1 – 2a ; 9; ", "..aaa...b..."),
        ("1-2+5-7", "..aa........"),  # a piece that is wholly absent
    ],
)
def test_reading_ranges(text, expected):
    assert Numbering(ODD).parse(text).tolist() == labels_from(expected).tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1-3;2-9", "overlaps"),
        ("9-1", "swap"),
        ("500-600", "holds no residue"),
        ("1-2;;9", "cannot read"),
        ("1-2,3;9", "mix"),
    ],
)
def test_bad_ranges(text, message):
    with pytest.raises(InputError, match=message):
        Numbering(ODD).parse(text)


@quick
@given(st.text("0123-+;,_:#AB( )", max_size=14) | st.text(max_size=8))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        assert len(Numbering(ODD).parse(text)) == len(ODD)


def test_palette_does_not_run_out():
    assert len({colour(label) for label in range(-1, 1000)}) == 1001


def test_ranges_are_read_back_with_an_underscore_in_a_chain_id():
    numbering = Numbering([f"rna_{chain}:{n}" for chain in (1, 2) for n in range(1, 5)])
    labels = np.array([0, 0, 1, 1, 1, 0, 0, 0])
    assert numbering.parse(numbering.format(labels)).tolist() == labels.tolist()
