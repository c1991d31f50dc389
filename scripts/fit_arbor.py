"""Fit arbor's weights on the labelled sets, and cross-validate the whole fit.

python scripts/fit_arbor.py ../shared/data             # print the figures
python scripts/fit_arbor.py ../shared/data --write     # and store the weights
python scripts/fit_arbor.py ../shared/data --ablate    # what each feature and rule is worth
"""

import argparse
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from arbor_fitting import (
    SETS,
    Case,
    choices,
    fit,
    fit_weights,
    held_out,
    load_cases,
    matched,
    relatives,
    species,
    weights_of,
)
from scipy.spatial import cKDTree

from rnadomains import Chain, read, split
from rnadomains.evaluation.benchmarking import bootstrap_interval
from rnadomains.evaluation.metrics import all_scores, iou
from rnadomains.methods.arbor import constants, features
from rnadomains.methods.arbor.levels import finer_levels
from rnadomains.methods.arbor.model import WEIGHTS_FILE

NOISE = 0.5  # Å
COPIES = "1x8w_four_copies_gaps.pdb"
REPEATS = 3  # divisions into folds
# The value that takes each rule out.
RULES = {
    "SMOOTHING_PASSES": 0,
    "BALANCE": 0,
    "SHARE_IN_RANK": 0,
    "KNOT_PENALTY": 0,
    "TIGHT_PENALTY": 0,
    "LOOSE": 0,
    "FOLDED": 0,
    "TETHER": 1e-9,
    "TRUNK": 1,
    "HELD_PER_PAIR": 10**9,
    "MOST_HALVED": 0,
    "LEAST_BRANCH_SHARE": 0,
    "LEAST_CHANGE": 0,
}
LEVEL_GRID = [(r, h) for r in (0.4, 0.55, 0.7, 1.0) for h in (100, 170, 300)]  # resolution, held


def interval(values):
    return "{:.3f} ({:.2f}–{:.2f})".format(np.mean(values), *bootstrap_interval(np.array(values)))


def is_labelled(case):
    return case.source in ("labelled", "protein")


def best_level(case, first):
    levels = [first, *(level.labels for level in finer_levels(case.parser().whole, first, 30))]
    return max(iou(level, case.classical) for level in levels)


def report_first_level(cases, runs):
    own = [i for i, case in enumerate(cases) if is_labelled(case)]
    kinds = np.array([cases[i].kind for i in own])

    def table(labels):
        return np.array([list(all_scores(labels(i), cases[i].coarse).values()) for i in own])

    ours = np.mean([table(lambda i, m=models: cases[i].first_level(m[i])[0]) for models in runs], 0)
    theirs = table(lambda i: split(cases[i].chain, "bihc").labels[cases[i].chain.placed])
    print("Level 1, held out: IoU | NDO | CSD | DBD | count")
    for kind in ["all", *sorted(set(kinds) - {""})]:
        for name, scores in (("arbor", ours), ("bihc", theirs), ("difference", ours - theirs)):
            print(
                kind, name, *map(interval, scores[(kinds == kind) | (kind == "all")].T), sep=" | "
            )
    print(f"Kept under noise: {kept_under_noise([(cases[i], runs[0][i]) for i in own], 10):.3f}")


def kept_under_noise(pairs, copies):
    random, kept = np.random.default_rng(0), []
    for case, model in pairs:
        clean, xyz = case.first_level(model)[0], case.points.xyz
        for noise in random.normal(0, NOISE, (copies, *xyz.shape)):
            shaken = Chain.from_coordinates(xyz + noise, case.chain.molecule)
            kept.append(
                iou(Case("", "", "", shaken, None, None).first_level(model)[0], clean) >= 0.9
            )
    return np.mean(kept)


def report_levels(cases, models):
    """The two constants that matter most are also chosen without the group that is scored."""
    own = [(c, c.first_level(m)[0]) for c, m in zip(cases, models) if c.classical is not None]
    kinds = np.array([case.kind or "textbook" for case, _ in own])
    groups = np.array([species(case) for case, _ in own])
    shipped, table = (constants.RESOLUTION, constants.HELD_PER_PAIR), {}
    for setting in (*LEVEL_GRID, shipped):
        constants.RESOLUTION, constants.HELD_PER_PAIR = setting
        table[setting] = np.array([best_level(*pair) for pair in own])
    weights, chosen = weights_of([case for case, _ in own]), np.zeros(len(own))
    for group in set(groups):
        out = groups == group
        chosen[out] = max(table.values(), key=lambda scores: scores[~out] @ weights[~out])[out]
    for kind in sorted(set(kinds)):
        scores = (interval(scores[kinds == kind]) for scores in (table[shipped], chosen))
        print(
            "Best level, {}: {}; with constants chosen without the group {}".format(kind, *scores)
        )


def report_subunits(cases, models, title):
    for kind in ("ssu", "lsu"):
        right = [
            iou(c.first_level(m)[0], c.coarse) >= 0.9
            for c, m in zip(cases, models)
            if c.kind == kind
        ]
        print(f"Level 1 at IoU 0.9, {kind}, {title}: {sum(right)} of {len(right)}")


def report_confidence(cases, runs):
    found = {"level 1": [], "chosen count or level": []}
    for models in runs:
        for case, model, weight in zip(cases, models, weights_of(cases)):
            first = [(case.run(model), case.coarse)] if case.coarse is not None else []
            for rows, answers in zip(found.values(), (first, choices(case, model))):
                for outcome, reference in answers:
                    stated = outcome.reliability.confidence
                    rows += [
                        (*own, weight) for own in zip(stated, matched(outcome.labels, reference))
                    ]
    for name, rows in found.items():
        stated, right, weight = np.array(rows).T
        for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1)):
            if (own := (low <= stated) & (stated < high)).any():
                means = (np.average(values[own], weights=weight[own]) for values in (stated, right))
                count = weight[own].sum() / len(runs)
                print(
                    "Confidence, {}, {}–{}: n {:.0f}, stated {:.2f}, matched {:.2f}".format(
                        name, low, high, count, *means
                    )
                )


def report(cases, molecule, repeats):
    print(f"\n{molecule}, over {repeats} divisions into folds")
    runs = [held_out(cases, seed) for seed in range(repeats)]
    report_first_level(cases, runs)
    report_confidence(cases, runs)
    if molecule == "rna":
        report_subunits(cases, runs[0], "species left out")
        report_subunits(
            cases, held_out(cases, 0, fit_weights, relatives), "all of its kind left out"
        )
        report_levels(cases, runs[0])


def end_to_end(cases, seed):
    """Eight real chains, each moved just clear of the last: what a viral genome's model is like."""
    random, parts, labels = np.random.default_rng(seed), [], []
    for case in random.choice([c for c in cases if is_labelled(c) and len(c.points) < 500], 8):
        xyz = case.points.xyz - case.points.xyz[0] + (parts[-1][-1] if parts else 0)
        while parts and cKDTree(np.vstack(parts)).query(xyz)[0].min() < 8:
            xyz = xyz + np.array([3, 0, 0])
        parts.append(xyz)
        labels.append(
            np.where(case.coarse < 0, -1, case.coarse + max([-1, *map(np.max, labels)]) + 1)
        )
    return Case(
        "joined", "", "", Chain.from_coordinates(np.vstack(parts)), np.concatenate(labels), None
    )


def ablate(data):
    cases = load_cases(data, "rna")
    copies = [Case("", "", "", own, None, None) for own in read(data / "files" / COPIES)]
    joined = [end_to_end(cases, seed) for seed in range(10)]

    def row(name, without=()):
        runs = [held_out(cases, seed, partial(fit_weights, without=without)) for seed in range(2)]
        answers = [(c, c.first_level(m)[0]) for models in runs for c, m in zip(cases, models)]
        once = answers[: len(cases)]
        long = [(c, labels) for c, labels in once if len(labels) >= constants.LEAST_DIVIDED]
        knots = [(labels[c.parser().whole.knotted_pairs].T, c) for c, labels in once]
        figures = [
            np.mean([iou(labels, c.coarse) for c, labels in answers if is_labelled(c)]),
            np.mean(
                [iou(labels, c.coarse) >= 0.9 for c, labels in answers if c.source == "ribosomal"]
            ),
            *(
                np.mean(
                    [
                        best_level(c, labels)
                        for c, labels in once
                        if c.classical is not None and c.kind == kind
                    ]
                )
                for kind in ("ssu", "lsu", "")
            ),
            np.mean([iou(case.first_level(runs[0][0])[0], case.coarse) for case in joined]),
            np.mean([bool(finer_levels(c.parser().whole, labels, 30)) for c, labels in long]),
            kept_under_noise([pair for pair in zip(cases, runs[0]) if is_labelled(pair[0])], 2),
        ]
        answers_of_copies = len({copy.first_level(runs[0][0])[0].max() for copy in copies})
        severed = sum(int((ends[0] != ends[1]).sum()) for ends, _ in knots)
        print(
            f"| {name} |",
            " | ".join(f"{value:.3f}" for value in figures),
            f"| {severed} | {answers_of_copies} |",
            flush=True,
        )

    print("| Without | Level 1 | Subunits | SSU | LSU | Others | Joined | Levels | Noise ", end="")
    print("| Knots | Copies |")
    row("nothing")
    for name in features.names()[1:]:
        row(name, [name])
    for name, value in RULES.items():
        usual = getattr(constants, name)
        setattr(constants, name, value)
        for case in cases + joined + copies:
            case.forget()
        row(name)
        setattr(constants, name, usual)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the labelled sets")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--ablate", action="store_true")
    parser.add_argument("--repeats", type=int, default=REPEATS, help="0 skips the cross-validation")
    arguments = parser.parse_args()
    if arguments.ablate:
        return ablate(arguments.data)
    sets = {molecule: load_cases(arguments.data, molecule) for molecule in SETS}
    text = json.dumps({molecule: asdict(fit(cases)) for molecule, cases in sets.items()}, indent=2)
    if arguments.write:
        WEIGHTS_FILE.write_text(text + "\n")
    print(text, flush=True)
    for molecule, cases in sets.items() if arguments.repeats else ():
        report(cases, molecule, arguments.repeats)


if __name__ == "__main__":
    main()
