"""How arbor's numbers are fitted. fit_arbor.py runs it and reports."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from rnadomains import Chain
from rnadomains.arrays import ious, jaccard, overlaps, renumber
from rnadomains.evaluation.labelled import read_labels
from rnadomains.evaluation.metrics import iou
from rnadomains.evaluation.tuning import FOLDS, assign_folds
from rnadomains.methods import Points
from rnadomains.methods.arbor import Arbor, arbor, constants, features
from rnadomains.methods.arbor.confidence import given_choice, of_first_level
from rnadomains.methods.arbor.levels import Level
from rnadomains.methods.arbor.model import Model
from rnadomains.methods.arbor.parsing import Parser

SHARPNESS = 45  # a candidate 0.1 worse in IoU counts 90 times less as a right answer
RIGHT_COUNT = 0.05  # in IoU
RIDGE = 0.02
UNUSED = {"rna": (), "protein": ("near",)}  # features that do not help there
SETS = {"rna": ("labelled", "ribosomal", "textbook"), "protein": ("protein",)}


@dataclass
class Case:
    source: str  # its folder
    kind: str
    family: str
    chain: Chain
    coarse: np.ndarray | None  # the reference for the first level
    classical: np.ndarray | None

    def __post_init__(self):
        self.forget()

    def forget(self):
        """For when a constant has changed."""
        self.points, self._units = Points(self.chain, self.chain.placed), None

    def parser(self, model=None):
        return Parser(self.points, model, Arbor().min_size, Arbor().linkers)

    def first_level(self, model):
        parser = self.parser(model)
        decisions = [parser.decide(unit) for unit in parser.units()]
        return parser.labels(decisions), decisions

    def run(self, model, **parameters):
        return arbor(self.points, Arbor(**parameters), model)

    @property
    def units(self):
        """The candidates of each body that prediction decides, and how right each is."""
        if self._units is None:
            parser = self.parser()
            pairs = [
                (parser.candidates(u), renumber(self.coarse[u.positions])) for u in parser.units()
            ]
            self._units = [
                (c, merits(c, own)) for c, own in pairs if len(c.counts) > 1 and own.max() >= 0
            ]
        return self._units


def merits(candidates, reference):
    """Each candidate's IoU, with every reference domain taking its best match."""
    segment = np.repeat(np.arange(len(candidates.sizes)), candidates.sizes)
    common, sizes, _ = overlaps(reference, segment)
    table = jaccard(common @ candidates.domains.T, sizes, candidates.domains @ candidates.sizes)
    best = sizes @ table[:, candidates.members].max(axis=2) / sizes.sum()
    return best + RIGHT_COUNT * (candidates.counts == len(sizes))


def load_cases(data, molecule):
    cases = []
    for source in SETS[molecule]:
        table = data / source / "labels.tsv"
        finer = read_labels(table, "textbook") if source == "ribosomal" else None
        for row, example in enumerate(read_labels(table)):
            chain, labels = example.load(molecule)
            coarse, classical = labels[chain.placed], finer and finer[row].load(molecule)[1]
            if source == "textbook":
                coarse, classical = None, coarse
            cases.append(Case(source, example.kind, example.family, chain, coarse, classical))
    return cases


def relatives(case):
    """What is left out together: all small subunits are relatives, and so are all large ones."""
    if case.source == "ribosomal":
        return case.kind
    return {"lsu rrna": "lsu", "4ybb_aa": "ssu"}.get(case.family, case.family)


def species(case):
    """Ribosomal RNAs of one species or its near relatives; otherwise the family."""
    return {"4ybb_aa": "e. coli ssu"}.get(case.family, case.family.removeprefix("near "))


def weights_of(cases):
    """The copies of one rRNA from one species count as one chain."""
    keys = [species(case) if case.source == "ribosomal" else id(case) for case in cases]
    counts = Counter(keys)
    return np.array([1 / counts[key] for key in keys])


def fit_weights(cases, without=()):
    """Maximise the probability given to the candidates that are close to the reference."""
    cases = [case for case in cases if case.coarse is not None]
    without = (*without, *UNUSED[cases[0].chain.molecule])
    units = [(*unit, w) for case, w in zip(cases, weights_of(cases)) for unit in case.units]
    found, merit, weight = zip(*units)
    scale = np.sqrt(np.average([own.features.var(axis=0) for own in found], axis=0, weights=weight))
    scale[[features.names().index(name) for name in without]] = np.inf
    values = np.vstack([own.features for own in found]) / np.maximum(scale, 1e-9)
    prior, bonus = np.concatenate([own.prior for own in found]), SHARPNESS * np.concatenate(merit)
    sizes = [len(own.prior) for own in found]
    starts = np.cumsum(sizes) - sizes

    def log_sum(energy):
        top = np.maximum.reduceat(energy, starts)
        odds = np.exp(energy - np.repeat(top, sizes))
        totals = np.add.reduceat(odds, starts)
        return (top + np.log(totals)) @ weight, (odds * np.repeat(weight / totals, sizes)) @ values

    def loss(weights):
        energy = prior + values @ weights
        (every, pull), (good, push) = log_sum(energy), log_sum(energy + bonus)
        return every - good + RIDGE * weights @ weights, pull - push + 2 * RIDGE * weights

    best = minimize(loss, np.zeros(len(scale)), jac=True, method="BFGS", options={"gtol": 1e-3}).x
    return Model(
        dict(zip(features.names(), (best / np.maximum(scale, 1e-9)).round(2).tolist())),
        {"offset": 0},
        {"offset": 0},
    )


def matched(labels, reference):
    return ious(labels, reference).max(axis=1) >= constants.MATCH


def choices(case, model):
    """(outcome, reference) where the user chose well: the right count, or the best level."""
    if case.coarse is not None and case.coarse.max() > 0:
        count = max(case.coarse.max() + 1, len(case.parser().apart))
        yield case.run(model, domains=int(count)), case.coarse
    if case.classical is not None and (finer := case.run(model).finer):
        yield max(finer, key=lambda level: iou(level.labels, case.classical)), case.classical


def logistic(examples):
    """Weights for the evidence, from (evidence, whether each domain is right, weight)."""
    values = np.vstack([np.column_stack(list(evidence.values())) for evidence, *_ in examples])
    sign = np.concatenate([2 * right - 1 for _, right, _ in examples])
    weight = np.concatenate([np.full(len(right), w) for _, right, w in examples])
    judged = np.isfinite(values).all(axis=1)
    values, sign, weight = values[judged], sign[judged], weight[judged]

    def loss(weights):
        return 0.1 * weights[1:] @ weights[1:] - weight @ log_expit(sign * (values @ weights))

    # Few labels could otherwise make a flaw count for a domain.
    bounds = [(None, 0 if name == "leaving" else None) for name in examples[0][0]]
    best = minimize(loss, np.zeros(len(bounds)), bounds=bounds).x
    return dict(zip(examples[0][0], best.round(2).tolist()))


def fit(cases):
    model, free, chosen = fit_weights(cases), [], []
    for case, weight in zip(cases, weights_of(cases)):
        if case.coarse is not None:
            labels, decisions = case.first_level(model)
            free.append((of_first_level(decisions, labels), matched(labels, case.coarse), weight))
        for outcome, reference in choices(case, model):
            judged = np.isfinite(outcome.reliability.confidence).all()
            level, by_count = Level(outcome.labels, judged), reference is case.coarse
            evidence = given_choice(case.parser(model), level, by_count)
            chosen.append((evidence, matched(outcome.labels, reference), weight))
    return replace(model, free=logistic(free), chosen=logistic(chosen))


def held_out(cases, seed, fitting=fit, group=species):
    """For each case, a model that was fitted without its group."""
    named = [group(case) for case in cases]
    # A large group would else fill a fold by itself.
    rows = [i for i, c in enumerate(cases) if c.source != "ribosomal" or named.index(named[i]) == i]
    fold_of = dict(zip((named[i] for i in rows), assign_folds([named[i] for i in rows], seed)))
    models = [
        fitting([c for c, name in zip(cases, named) if fold_of[name] != fold])
        for fold in range(FOLDS)
    ]
    return [models[fold_of[name]] for name in named]
