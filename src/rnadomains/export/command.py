"""The command that gives a result again."""

import shlex
from collections.abc import Sequence

from ..methods import DEFAULT, get_method
from ..segmentation import Segmentation
from ..segmentation.result import MOTION
from ..structure import EXAMPLE, shown_id
from ..structure.download import is_pdb_id
from ..structure.trajectory import is_trajectory


def command_for(
    result: Segmentation, first_model: int, others: Sequence[str] = (), stride: int = 1
) -> str:
    """With only what differs from the defaults. `others` are the further files of a `motion`."""
    chain, own = result.chain, result.edited or bool(result.rank)
    moving = result.method == MOTION and not own
    words = ["rnadomains", MOTION if moving else "split", *_input(chain.file, moving)]
    for name in others if moving else ():
        words += ["--trajectory"] * is_trajectory(name) + _input(name, True)
    options = {
        "--chain": (
            shown_id(chain.name),
            shown_id(chain.name) if moving and "+" not in chain.name else None,
        ),
        "--model": (chain.model, first_model),
        "--assembly": (chain.assembly, None),
        "--molecule": (chain.molecule, "rna"),
        "--atom": (chain.atom if result.method != "unidoc" or chain.atom != "CB" else None, None),
    }
    if own:
        words.append(f"--ranges={result}")
    elif moving:
        options |= {"--domains": (result.parameters["domains"], None), "--stride": (stride, 1)}
    else:
        options |= {"--method": (result.method, DEFAULT), "--level": (result.level, 1)}
        for name, declared in get_method(result.method).parameters.declared().items():
            value, usual = result.parameters[name], declared.default_for(chain.molecule)
            if declared.kind is not bool:
                options[declared.flag] = value, usual
            elif value != usual:
                words.append(declared.flag if value else f"--no-{declared.flag[2:]}")
    words += [
        w for flag, (value, usual) in options.items() if value != usual for w in (flag, str(value))
    ]
    return shlex.join([*words, "--out", "domains"])


def _input(name: str, as_file: bool) -> list[str]:
    if name == EXAMPLE.name and not as_file:
        return ["--example"]
    return [name if is_pdb_id(name) else f"./{name}"]
