"""The commands that give a result again, with only what differs from the defaults."""

import shlex
from collections.abc import Sequence

from ..methods import DEFAULT, get_method
from ..segmentation import Segmentation
from ..segmentation.result import MOTION
from ..structure import EXAMPLE, shown_id
from ..structure.download import is_pdb_id
from ..structure.trajectory import is_trajectory

Options = dict[str, tuple[object, object]]  # by flag: the value, and the default


def split_command(result: Segmentation, first_model: int) -> str:
    words, options = ["split", *_input(result.chain.file, False)], _selection(result, first_model)
    if result.edited or result.rank:
        return _joined([*words, f"--ranges={result}"], options)
    options |= {"--method": (result.method, DEFAULT), "--level": (result.level, 1)}
    for name, declared in get_method(result.method).parameters.declared().items():
        value, usual = result.parameters[name], declared.default_for(result.chain.molecule)
        if declared.kind is not bool:
            options[declared.flag] = value, usual
        elif value != usual:
            words.append(declared.flag if value else f"--no-{declared.flag[2:]}")
    return _joined(words, options)


def motion_command(
    result: Segmentation, first_model: int, others: Sequence[str], chain: str, stride: int
) -> str:
    """`chain` is as it was asked for, since it also chooses among the other files' chains."""
    words = [MOTION, *_input(result.chain.file, True)]
    for name in others:
        words += ["--trajectory"] * is_trajectory(name) + _input(name, True)
    options = _selection(result, first_model) | {"--chain": (chain, None)}
    options |= {"--domains": (result.parameters["domains"], None), "--stride": (stride, 1)}
    return _joined(words, options)


def assess_command(reference: Segmentation, first_model: int, models: Sequence[str]) -> str:
    inputs = [word for name in (reference.chain.file, *models) for word in _input(name, True)]
    words = ["assess", *inputs, f"--ranges={reference}"]
    return _joined(words, _selection(reference, first_model))


def _selection(result: Segmentation, first_model: int) -> Options:
    chain = result.chain
    return {
        "--chain": (shown_id(chain.name), None),
        "--model": (chain.model, first_model),
        "--assembly": (chain.assembly, None),
        "--molecule": (chain.molecule, "rna"),
        "--atom": (chain.atom if result.method != "unidoc" or chain.atom != "CB" else None, None),
    }


def _joined(words: list[str], options: Options) -> str:
    flags = [w for flag, (own, usual) in options.items() if own != usual for w in (flag, str(own))]
    return shlex.join(["rnadomains", *words, *flags, "--out", "domains"])


def _input(name: str, as_file: bool) -> list[str]:
    if name == EXAMPLE.name and not as_file:
        return ["--example"]
    return [name if is_pdb_id(name) else f"./{name}"]
