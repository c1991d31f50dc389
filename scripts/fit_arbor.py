"""Fit arbor's weights on the labelled sets, and cross-validate the whole fit by family.

python scripts/fit_arbor.py ../shared/data            # print the figures
python scripts/fit_arbor.py ../shared/data --write    # and store the weights
"""

import argparse
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from rnadomains import split
from rnadomains.arrays import overlaps
from rnadomains.evaluation.benchmarking import bootstrap_interval
from rnadomains.evaluation.labelled import read_labels
from rnadomains.evaluation.metrics import SCORES, all_scores, boundaries, boundary_gaps, iou
from rnadomains.evaluation.tuning import FOLDS, assign_folds
from rnadomains.methods import Points
from rnadomains.methods.arbor import Arbor, arbor
from rnadomains.methods.arbor.belief import MATCH
from rnadomains.methods.arbor.body import whole_body
from rnadomains.methods.arbor.candidates import FEATURES, Candidates
from rnadomains.methods.arbor.model import WEIGHTS_FILE, Model

SHARPNESS = 30  # a candidate 0.1 worse in IoU counts e³ times less as a right answer
RIGHT_COUNT = 0.1  # in IoU
RIDGE = 0.02
LINKER_THRESHOLDS = (0.5, 1.0, 1.5, 2.0, 3.0)
NOISE = 0.5  # Å
REPEATS = 3  # divisions into folds
SETS = {"rna": "labelled", "protein": "protein"}


@dataclass
class Case:
    kind: str
    family: str
    points: Points
    reference: np.ndarray
    features: np.ndarray
    merit: np.ndarray
    prior: np.ndarray

    def run(self, model):
        return arbor(self.points, Arbor(), model)


def load_cases(folder, molecule):
    cases = []
    for example in read_labels(folder / "labels.tsv"):
        chain, reference = example.load(molecule)
        points = Points(chain.coordinates, molecule)
        found = Candidates.of(whole_body(points), Arbor().min_size)
        merit = np.array([iou(found.labels(i), reference) for i in range(len(found.counts))])
        merit += RIGHT_COUNT * (found.counts == reference.max() + 1)
        cases.append(
            Case(
                example.kind, example.family, points, reference, found.features, merit, found.prior
            )
        )
    return cases


def fit_weights(cases):
    """Maximise the probability given to the candidates that are close to the reference."""
    scale = np.sqrt(np.mean([case.features.var(axis=0) for case in cases], axis=0))
    features = np.vstack([case.features for case in cases]) / scale
    merit = np.concatenate([SHARPNESS * case.merit for case in cases])
    prior = np.concatenate([case.prior for case in cases])
    owner = np.repeat(np.arange(len(cases)), [len(case.merit) for case in cases])
    starts = np.searchsorted(owner, np.arange(len(cases)))

    def log_sum(energy):
        totals = np.logaddexp.reduceat(energy, starts)
        return totals.sum(), np.exp(energy - totals[owner]) @ features

    def loss(weights):
        (every, pull), (good, push) = (
            log_sum(prior + features @ weights + bonus) for bonus in (0, merit)
        )
        return every - good + RIDGE * weights @ weights, pull - push + 2 * RIDGE * weights

    best = minimize(loss, np.zeros(len(FEATURES)), jac=True, method="BFGS").x / scale
    return dict(zip(FEATURES, best.round(2).tolist()))


def matched(labels, reference):
    common, own, sizes = overlaps(labels, reference)
    return (common / (own[:, None] + sizes - common)).max(axis=1) >= MATCH


def fit(cases):
    weights = fit_weights(cases)
    model = max(
        (Model(weights, threshold) for threshold in LINKER_THRESHOLDS),
        key=lambda model: sum(iou(case.run(model).labels, case.reference) for case in cases),
    )
    outcomes = [case.run(model) for case in cases]
    raw = np.concatenate([outcome.reliability.confidence for outcome in outcomes])
    right = np.concatenate([matched(o.labels, case.reference) for o, case in zip(outcomes, cases)])
    odds, sign = np.log(raw / (1 - raw)), np.where(right, 1, -1)
    line = minimize(lambda p: -log_expit(sign * (p[0] * odds + p[1])).sum(), [1, 0]).x
    return replace(model, calibration=tuple(line.round(2).tolist()))


def held_out_models(cases, seed):
    folds = assign_folds([case.family for case in cases], seed)
    models = [fit([c for c, own in zip(cases, folds) if own != fold]) for fold in range(FOLDS)]
    return [models[fold] for fold in folds]


def interval(values):
    return "{:.3f} ({:.2f}–{:.2f})".format(np.mean(values), *bootstrap_interval(np.array(values)))


def report(cases, molecule, repeats):
    runs = [held_out_models(cases, seed) for seed in range(repeats)]
    outcomes = [[case.run(model) for case, model in zip(cases, models)] for models in runs]
    theirs = [split(case.points.xyz, "bihc", molecule=molecule).labels for case in cases]
    scores = {
        name: np.mean(
            [
                [list(all_scores(x, c.reference).values()) for x, c in zip(run, cases)]
                for run in each
            ],
            axis=0,
        )
        for name, each in (
            ("arbor", [[o.labels for o in run] for run in outcomes]),
            ("bihc", [theirs]),
        )
    }
    scores["difference"] = scores["arbor"] - scores["bihc"]
    kinds = np.array([case.kind for case in cases])
    print(f"\n{molecule}, held out, over {repeats} divisions into folds:", *SCORES)
    for kind in ["all", *sorted(set(kinds) - {""})]:
        for name, table in scores.items():
            print(kind, name, *map(interval, table[(kinds == kind) | (kind == "all")].T), sep=" | ")

    pairs = [(o, case.reference) for run in outcomes for o, case in zip(run, cases)]
    best = [
        max(iou(x, r) for x in [o.labels, *(a for a, _ in o.reliability.alternatives)])
        for o, r in pairs
    ]
    print(f"IoU of the best among the answer and its alternatives: {np.mean(best):.3f}")
    confidence = np.concatenate([o.reliability.confidence for o, _ in pairs])
    right = np.concatenate([matched(o.labels, r) for o, r in pairs])
    bins("confidence", confidence, "matched", right, (0, 0.4, 0.6, 0.8, 1), repeats)
    stated, actual = np.array(
        [
            (
                o.reliability.uncertainty[start],
                boundary_gaps(boundaries(r), stop, start).min(initial=30),
            )
            for o, r in pairs
            for stop, start in boundaries(o.labels)
        ]
    ).T
    bins(
        "uncertainty",
        stated,
        "distance to a reference boundary",
        actual,
        (0, 6, 10, 15, 31),
        repeats,
    )

    random, kept = np.random.default_rng(0), []
    for case, model, outcome, other in zip(cases, runs[0], outcomes[0], theirs):
        for _ in range(10):
            xyz = case.points.xyz + random.normal(0, NOISE, case.points.xyz.shape)
            ours = arbor(Points(xyz, molecule), Arbor(), model).labels
            kept.append(
                [
                    iou(ours, outcome.labels),
                    iou(split(xyz, "bihc", molecule=molecule).labels, other),
                ]
            )
    print(
        "Kept under noise: arbor {:.3f}, bihc {:.3f}".format(*(np.array(kept) >= 0.9).mean(axis=0))
    )


def bins(name, stated, outcome, actual, edges, repeats):
    for low, high in zip(edges, edges[1:]):  # noqa: RUF007
        if (inside := (low <= stated) & (stated < high)).any():
            print(
                f"{name} {low}–{high}: n {inside.sum() / repeats:.0f}, "
                f"mean {stated[inside].mean():.2f}, {outcome} {actual[inside].mean():.2f}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/ and protein/")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--repeats", type=int, default=REPEATS, help="0 skips the cross-validation")
    arguments = parser.parse_args()
    models = {}
    for molecule, folder in SETS.items():
        cases = load_cases(arguments.data / folder, molecule)
        models[molecule] = asdict(fit(cases))
        if arguments.repeats:
            report(cases, molecule, arguments.repeats)
    text = json.dumps(models, indent=2) + "\n"
    if arguments.write:
        WEIGHTS_FILE.write_text(text)
    print(text)


if __name__ == "__main__":
    main()
