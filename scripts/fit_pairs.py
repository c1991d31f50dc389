"""Fit the networks that find base pairs from a backbone, and cross-validate them by chain.

python scripts/fit_pairs.py ../shared/data            # print the figures
python scripts/fit_pairs.py ../shared/data --write    # and store the networks
"""

import argparse
import csv
import json
import warnings
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from rnadomains import read
from rnadomains.secondary.backbone import (
    NETWORKS_FILE,
    SPANS,
    Candidates,
    Network,
    pairs_from_backbone,
)

FOLDS, UNITS = 5, 40
NOISES = (0, 0, 0.25, 0.5)  # Å; one copy of each chain with each


def load(folder):
    """Each chain, with wwPDB's pairs as positions."""
    with (folder / "labels.tsv").open() as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            (chain,) = read(folder / row["file"], chain=row["chain"])
            place = {name: position for position, name in enumerate(chain.residues)}
            ends = (
                sorted(place[name] for name in pair.split(":")) for pair in row["pairs"].split()
            )
            yield chain, set(map(tuple, ends))


def trace(chain, atom):
    joined = np.ones(len(chain), bool)
    joined[chain.breaks] = False
    return chain.with_atom(atom).coordinates, joined[1:]


def fit(cases, atom):
    random, found, truth = np.random.default_rng(0), [], []
    for chain, pairs in cases:
        xyz, joined = trace(chain, atom)
        for noise, sequence in zip(NOISES, [chain.sequence, "N" * len(chain)] * 2):
            own = Candidates(xyz + random.normal(0, noise, xyz.shape), joined, sequence, atom)
            right = np.array([pair in pairs for pair in zip(own.one.tolist(), own.two.tolist())])
            found.append(own)
            truth.append(right)
    usual = np.median(
        np.dstack([c.distances(slice(None))[..., t] for c, t in zip(found, truth)]), 2
    )
    usual = (usual + usual.T).ravel().round(2) / 2
    features = [own.features(usual) for own in found]
    for own in found:  # a helix looks the same from its other strand
        own.one, own.two = own.two, own.one
    features = np.vstack(features + [own.features(usual) for own in found])
    truth = np.tile(np.concatenate(truth), 2)
    scale = np.where(np.arange(features.shape[1]) < 25, 3, 1)
    learner = MLPClassifier((UNITS,), alpha=0.02, batch_size=512, learning_rate_init=0.004)
    with warnings.catch_warnings(action="ignore"):
        learner.set_params(max_iter=40, random_state=0).fit(features / scale, truth)
    hidden = np.vstack([learner.coefs_[0] / scale[:, None], learner.intercepts_[0]])
    return Network(usual, hidden, np.append(learner.coefs_[1], learner.intercepts_[1]))


def f1(cases, found):
    found = [set(map(tuple, pairs.tolist())) for pairs in found]
    right = sum(len(own & pairs) for own, (_, pairs) in zip(found, cases))
    return 2 * right / sum(len(own) + len(pairs) for own, (_, pairs) in zip(found, cases))


def held_out(cases, atom):
    """F1 without the sequence, and with it."""
    networks = [
        fit([case for index, case in enumerate(cases) if index % FOLDS != fold], atom)
        for fold in range(FOLDS)
    ]
    return [
        f1(
            cases,
            [
                pairs_from_backbone(
                    *trace(chain, atom), chain.sequence * spelled, atom, networks[i % FOLDS]
                )
                for i, (chain, _) in enumerate(cases)
            ],
        )
        for spelled in (False, True)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds paired/")
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--atoms", nargs="*", default=list(SPANS), help="to cross-validate")
    arguments = parser.parse_args()
    cases = list(load(arguments.data / "paired"))
    if arguments.write:
        stored = {
            atom: {
                name: own.astype(float).round(3).tolist()
                for name, own in vars(fit(cases, atom)).items()
            }
            for atom in SPANS
        }
        NETWORKS_FILE.write_text(json.dumps(stored, separators=(",", ":")) + "\n")
    print(f"All atoms: F1 {f1(cases, [chain.base_pairs for chain, _ in cases]):.3f}")
    for atom in arguments.atoms:
        print(
            "{} alone, held out: F1 {:.3f}; with the sequence {:.3f}".format(
                atom, *held_out(cases, atom)
            )
        )


if __name__ == "__main__":
    main()
