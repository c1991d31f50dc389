"""Scripts that show the domains in PyMOL, ChimeraX and Mol*.

Each loads NAME.cif from its own folder: the chain and model that were split.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from ..segmentation import Domain, Segmentation
from ..segmentation.palette import LINKER_COLOUR, rgb
from ..structure import Chain
from ..structure.atoms import code as name_code
from ..structure.atoms import text

_PER_COMMAND = 40  # PyMOL cuts off long selections without a word
_MODEL = "#900"  # ChimeraX: a high number leaves alone whatever the user has open
_BACKBONE = {"rna": ("P", "O5'", "C5'", "C4'", "C3'", "O3'"), "protein": ("N", "CA", "C")}
_PLAIN = re.compile(r"[A-Za-z0-9]*")


@dataclass
class _Selection:
    """Residues by author numbering where that is unambiguous, otherwise by atom id."""

    residues: dict[str, list[tuple[int, int, str]]] = field(default_factory=dict)  # by chain
    atoms: list[tuple[int, int]] = field(default_factory=list)


class _Selector:
    def __init__(self, result: Segmentation) -> None:
        chain = result.chain
        assert chain.atoms is not None
        first = chain.atoms[chain.first_atoms]
        self.ids = list(zip(text(first.chain), first.number.tolist(), text(first.insertion)))
        self.atom_starts = [*chain.first_atoms.tolist(), len(chain.atoms)]
        # The labels that a name would reach: a bare number also takes its insertions.
        self.reached: dict[tuple[str, int, str], set[int]] = defaultdict(set)
        for (name, number, code), label in zip(self.ids, result.labels.tolist()):
            self.reached[name, number, code.upper()].add(label)
            self.reached[name, number, ""].add(label)
        self.alone = len({key[0] for key in self.ids}) == 1

    def select(self, domain: Domain) -> _Selection:
        selection = _Selection()
        for position in domain.positions.tolist():
            chain, number, code = self.ids[position]
            clear = len(self.reached[chain, number, code.upper()]) == 1
            nameable = _PLAIN.fullmatch(chain) and (chain or self.alone)
            if clear and nameable and (not code or (code.isascii() and code.isalpha())):
                spans = selection.residues.setdefault(chain, [])
                if spans and not code and spans[-1][1:] == (number - 1, ""):
                    spans[-1] = (spans[-1][0], number, "")
                else:
                    spans.append((number, number, code))
            else:
                low, high = self.atom_starts[position] + 1, self.atom_starts[position + 1]
                if selection.atoms and selection.atoms[-1][1] == low - 1:
                    low = selection.atoms.pop()[0]
                selection.atoms.append((low, high))
        return selection


def _lists(spans: list[tuple[int, int, str]], separator: str) -> list[str]:
    words = [f"{low}{code}" if low == high else f"{low}:{high}" for low, high, code in spans]
    chunks = groupby(enumerate(words), lambda item: item[0] // _PER_COMMAND)
    return [separator.join(word for _, word in chunk) for _, chunk in chunks]


def _title(result: Segmentation, name: str) -> str:
    return f"{name}: model {result.chain.model}, {len(result.domains)} domain(s) by {result.origin}"


def _caption(domain: Domain) -> str:
    confidence = "" if domain.confidence is None else f", confidence {domain.confidence:.2f}"
    return f"Domain {domain.number}, {domain.size} residues{confidence}"


def _variants(result: Segmentation) -> list[tuple[Segmentation, str, str]]:
    """The alternatives and then the result, which so stays on view: each with a tag and a note."""
    others = [
        (
            other,
            f"alternative{other.rank}_",
            f"Alternative {other.rank}, probability {other.probability:.2f}",
        )
        for other in result.alternatives
    ]
    ranges = [f"{b.uncertainty:.0f}" for b in result.boundaries if b.uncertainty is not None]
    note = f". Uncertainty of each boundary, in residues: {', '.join(ranges)}" if ranges else ""
    return [*others, (result, "", f"The result{note}")]


def is_trace(chain: Chain) -> bool:
    """Viewers draw a cartoon only through a whole backbone."""
    assert chain.atoms is not None
    names = chain.atoms.name.view(np.uint64)
    return any(
        2 * (names == name_code(atom)).sum() < len(chain) for atom in _BACKBONE[chain.molecule]
    )


def pymol_script(result: Segmentation, name: str) -> str:
    """`name` must hold only letters, digits and underscores."""
    lines = [
        f"# {_title(result, name)}",
        "/import os, pymol",
        f"delete {name}",
        f'/cmd.load(os.path.join(os.path.dirname(pymol.__script__), "{name}.cif"), "{name}")',
        f"hide everything, {name}",
        f"show {'spheres' if is_trace(result.chain) else 'cartoon'}, {name}",
        f"set cartoon_nucleic_acid_color, default, {name}",
        f"set_color linker_colour, {list(rgb(-1))}",
    ]
    for variant, tag, note in _variants(result):
        lines += [
            "",
            f"# {note}",
            f"color linker_colour, {name}",
            *_pymol_domains(variant, name, tag),
        ]
        if result.alternatives:
            lines.append(f"scene {tag[:-1] or 'result'}, store, view=0, active=0, rep=0, frame=0")
        if tag:
            lines.append(f"delete {name}_{tag}*")
    return "\n".join([*lines, "", "deselect", f"orient {name}", ""])


def _pymol_domains(result: Segmentation, name: str, tag: str) -> Iterator[str]:
    selector = _Selector(result)
    for domain in result.domains:
        selection, own = selector.select(domain), f"{name}_{tag}domain{domain.number}"
        terms = [
            f'chain "{chain}" and resi ' + listed.replace("-", "\\-").replace(":", "-")
            for chain, spans in selection.residues.items()
            for listed in _lists(spans, "+")
        ] + [f"id {low}-{high}" for low, high in selection.atoms]
        yield f"# {_caption(domain)}"
        for index, term in enumerate(terms):
            yield f"select {own}, {f'{own} or ' if index else ''}({name} and {term})"
        yield f"set_color domain{domain.number}_colour, {list(rgb(domain.label))}"
        yield f"color domain{domain.number}_colour, {own}"


def chimerax_script(result: Segmentation, name: str) -> str:
    lines = [f"# {_title(result, name)}", f"open {name}.cif id {_MODEL}"]
    if is_trace(result.chain):
        lines += [f"show {_MODEL} atoms", f"style {_MODEL} sphere"]
    else:
        lines += [f"hide {_MODEL} atoms", f"cartoon {_MODEL}"]
    for variant, tag, note in _variants(result):
        lines += ["", f"# {note}"]
        commands = [f"color {_MODEL} {LINKER_COLOUR}"]
        selector = _Selector(variant)
        for domain in variant.domains:
            own = f"{tag}domain{domain.number}"
            lines += [
                f"# {_caption(domain)}",
                f"name frozen {own} {_chimerax_spec(selector.select(domain))}",
            ]
            commands.append(f"color {own} {domain.colour}")
        if result.alternatives:
            lines.append(f"alias show_{tag[:-1] or 'result'} {'; '.join(commands)}")
    return "\n".join([*lines, *commands, "", f"view {_MODEL}", ""])


def _chimerax_spec(selection: _Selection) -> str:
    terms = [
        f"{_MODEL}{'/' if chain else ''}{chain}:{listed.replace(':', '-')}"
        for chain, spans in selection.residues.items()
        for listed in _lists(spans, ",")
    ] + [
        f"({_MODEL} & @@serial_number>={low} & @@serial_number<={high} )"  # a value ends at a blank
        for low, high in selection.atoms
    ]
    return " | ".join(terms)


def molviewspec(result: Segmentation, name: str) -> str:
    def node(kind: str, *children: object, **params: object) -> dict[str, object]:
        return {"kind": kind, "params": params, **({"children": children} if children else {})}

    chains = [key[0] for key in _Selector(result).ids]

    first = {chain: position for position, chain in reversed(list(enumerate(chains)))}

    def selector(domain: Domain) -> list[dict[str, object]]:
        return [
            ({"auth_asym_id": chains[start]} if chains[start] else {})
            | {
                "beg_label_seq_id": start + 1 - first[chains[start]],
                "end_label_seq_id": stop - first[chains[start]],
            }
            for start, stop in domain.pieces
        ]

    style = node(
        "representation",
        node("color", color=LINKER_COLOUR),
        *(node("color", color=d.colour, selector=selector(d)) for d in result.domains),
        type="spacefill" if is_trace(result.chain) else "cartoon",
    )
    tooltips = [
        node("component", node("tooltip", text=_caption(d)), selector=selector(d))
        for d in result.domains
    ]
    components = [node("component", style, selector="all"), *tooltips]
    parsed = node(
        "parse", node("structure", *components, type="model", model_index=0), format="mmcif"
    )
    root = {"kind": "root", "children": [node("download", parsed, url=f"./{name}.cif")]}
    notes = [f"{note}: {variant}" for variant, _, note in _variants(result)]
    description = "\n\n".join(notes[-1:] + notes[:-1])
    metadata = {
        "version": "1",
        "title": _title(result, name),
        "description": description,
        "description_format": "plaintext",
    }
    return json.dumps({"kind": "single", "metadata": metadata, "root": root}, indent=1) + "\n"
