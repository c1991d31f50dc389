"""Running settings on every chain of a labelled set: the work behind benchmark and tune."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..arrays import Ints
from ..errors import InputError, RnaDomainsError, explain
from ..parallel import Crash, map_in_order
from ..records import Failure
from ..segmentation import Splitter
from .labelled import Example
from .metrics import SCORES
from .settings import Setting

Progress = Callable[[int, int], None]  # inputs done, inputs in all
Values = dict[str, float]  # by score


@dataclass(frozen=True)
class Trial:
    example: Example
    error: str | None = None  # why the chain could not be read
    length: int = 0
    reference_domains: int = 0
    whole: Values = field(default_factory=dict)  # of the chain as one domain
    outcomes: list[Values | str] = field(default_factory=list)  # per setting; text is an error


def run_trials(
    examples: list[Example],
    settings: list[Setting],
    scores: Sequence[str],
    molecule: str,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
    level: int | str = 1,
) -> tuple[list[Trial], list[Failure]]:
    """The trials of the chains that could be read, and errors for the others."""
    trials: list[Trial] = []
    errors: list[Failure] = []
    work = partial(_trial, settings, tuple(scores), molecule, level)
    for done, trial in enumerate(map_in_order(work, examples, jobs, scheduler)):
        example = examples[done]
        if isinstance(trial, Crash):
            trial = Trial(example, trial.message)
        if trial.error:
            errors.append({"file": example.file, "message": f"row {example.row}: {trial.error}"})
        else:
            trials.append(trial)
        if progress:
            progress(done + 1, len(examples))
    if not trials:
        raise InputError(f"no chain could be read; {errors[0]['file']}, {errors[0]['message']}")
    return trials, errors


def _trial(
    settings: list[Setting],
    names: tuple[str, ...],
    molecule: str,
    level: int | str,
    example: Example,
) -> Trial:
    known: dict[bytes, Values] = {}  # many settings give the same partition

    def scored(labels: Ints) -> Values:
        if (key := labels.tobytes()) not in known:
            known[key] = {name: SCORES[name](labels, reference) for name in names}
        return known[key]

    def outcome(setting: Setting) -> Values | str:
        try:
            result = splitter.split(setting.method, setting.parameters)
            if level == "best":
                return max(
                    (scored(own.labels) for own in result.levels), key=lambda own: own["iou"]
                )
            return scored(result.at_level(int(level)).labels)
        except RnaDomainsError as error:
            return str(error)

    try:
        chain, reference = example.load(molecule)
        splitter, whole = Splitter(chain), scored(np.zeros(len(chain), int))
        outcomes = list(map(outcome, settings))
    except Exception as error:
        return Trial(example, explain(error))
    return Trial(example, None, len(chain), int(reference.max()) + 1, whole, outcomes)
