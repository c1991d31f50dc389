"""Scripts that show the domains in PyMOL, ChimeraX and Mol*.

Each loads NAME.cif from its own folder: the chain and model that were split.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..segmentation import Segmentation
from ..segmentation.palette import LINKER_COLOUR, colour, rgb
from ..segmentation.ranges import pieces_of
from ..structure import Chain
from ..structure.atoms import code as name_code
from .selections import Selection, Selector
from .traces import as_trace

_PER_COMMAND = 40  # PyMOL cuts off long selections without a word
_MODEL = "#900"  # ChimeraX: a high number leaves alone whatever the user has open
_BACKBONE = {"rna": ("P", "O5'", "C5'", "C4'", "C3'", "O3'"), "protein": ("N", "CA", "C")}


class _Scene(NamedTuple):
    name: str
    note: str
    partition: Segmentation
    captions: list[str]
    selections: list[Selection]

    @property
    def tag(self) -> str:
        """What the names of its domains start with."""
        return "" if self.name == "result" else f"{self.name}_"


def is_trace(chain: Chain) -> bool:
    """Viewers draw a cartoon only through a whole backbone."""
    assert chain.atoms is not None
    names = chain.atoms.name.view(np.uint64)
    return any(
        2 * np.count_nonzero(names == name_code(atom)) < len(chain)
        for atom in _BACKBONE[chain.molecule]
    )


def pymol_loading(name: str) -> list[str]:
    """`name` must hold only letters, digits and underscores."""
    return [
        f"delete {name}",
        f'/cmd.load(os.path.join(os.path.dirname(pymol.__script__), "{name}.cif"), "{name}")',
    ]


class Scripts:
    """The scenes are the levels, the alternatives and last the result, which so stays on view."""

    def __init__(self, result: Segmentation, name: str) -> None:
        self.name, self._selector, self._is_trace = (
            name,
            Selector(result.chain),
            is_trace(result.chain),
        )
        count = result.labels.max() + 1
        self.title = f"{name}: model {result.chain.model}, {count} domain(s) by {result.origin}"
        off = [f"{b.uncertainty:.0f}" for b in result.boundaries if b.uncertainty is not None]
        note = f". Uncertainty of each boundary, in residues: {', '.join(off)}" if off else ""
        levels = result.all_levels if result.hierarchy else []
        self.scenes = [
            *(self._scene(f"level{own.level}", f"Level {own.level}", own) for own in levels),
            *(
                self._scene(
                    f"alternative{o.rank}",
                    f"Alternative {o.rank}, probability {o.probability:.2f}",
                    o,
                )
                for o in result.alternatives
            ),
            self._scene("result", f"The result{note}", result),
        ]

    def _scene(self, name: str, note: str, partition: Segmentation) -> _Scene:
        sizes = np.bincount(partition.labels + 1)[1:].tolist()
        captions = [
            f"Domain {number}, {size} residues"
            + ("" if sure is None else f", confidence {sure:.2f}")
            for number, (size, sure) in enumerate(zip(sizes, partition.confidences), start=1)
        ]
        return _Scene(name, note, partition, captions, self._selector.select(partition.labels))

    def pymol(self) -> str:
        name = self.name
        lines = [
            f"# {self.title}",
            "/import os, pymol",
            *pymol_loading(name),
            f"hide everything, {name}",
            f"show {'spheres' if self._is_trace else 'cartoon'}, {name}",
            f"set cartoon_nucleic_acid_color, default, {name}",
            f"set_color linker_colour, {list(rgb(-1))}",
        ]
        for scene in self.scenes:
            lines += ["", f"# {scene.note}", f"color linker_colour, {name}"]
            for label, (caption, selection) in enumerate(zip(scene.captions, scene.selections)):
                own = f"{name}_{scene.tag}domain{label + 1}"
                lines += [f"# {caption}", *pymol_colouring(name, own, selection, label)]
            if self.scenes[1:]:
                lines.append(f"scene {scene.name}, store, view=0, active=0, rep=0, frame=0")
            if scene.tag:
                lines.append(f"delete {name}_{scene.tag}*")
        if (result := self.scenes[-1].partition).conformations is not None:
            lines += _pymol_conformations(result, f"{name}_conformations")
        return "\n".join([*lines, "", "deselect", f"orient {name}", ""])

    def chimerax(self) -> str:
        lines = [f"# {self.title}", f"open {self.name}.cif id {_MODEL}"]
        if self._is_trace:
            lines += [f"show {_MODEL} atoms", f"style {_MODEL} sphere"]
        else:
            lines += [f"hide {_MODEL} atoms", f"cartoon {_MODEL}"]
        for scene in self.scenes:
            lines += ["", f"# {scene.note}"]
            commands = [f"color {_MODEL} {LINKER_COLOUR}"]
            for label, (caption, selection) in enumerate(zip(scene.captions, scene.selections)):
                own = f"{scene.tag}domain{label + 1}"
                lines += [f"# {caption}", f"name frozen {own} {_chimerax_spec(selection)}"]
                commands.append(f"color {own} {colour(label)}")
            if self.scenes[1:]:
                lines.append(f"alias show_{scene.name} {'; '.join(commands)}")
        return "\n".join([*lines, *commands, "", f"view {_MODEL}", ""])

    def molviewspec(self, scenes: bool = False) -> str:
        """The result; with `scenes`, followed by a snapshot of each level."""
        *others, result = self.scenes
        shown = [result, *(own for own in others if scenes and own.partition.rank == 0)]
        notes = "\n\n".join(f"{own.note}: {own.partition}" for own in [result, *others])
        about = {"title": self.title, "description": notes, "description_format": "plaintext"}
        metadata = {"version": "1", **about}
        if not shown[1:]:
            return json.dumps({"kind": "single", "metadata": metadata, "root": self._tree(result)})
        snapshots = [
            {"root": self._tree(own), "metadata": {"title": own.note, "linger_duration_ms": 3000}}
            for own in shown
        ]
        return json.dumps({"kind": "multiple", "metadata": metadata, "snapshots": snapshots})

    def _tree(self, scene: _Scene) -> dict[str, object]:
        chains = [key[0] for key in self._selector.ids]
        selectors = [
            [
                ({"auth_asym_id": chains[start]} if chains[start] else {})
                | {
                    "beg_label_seq_id": start + 1 - (first := chains.index(chains[start])),
                    "end_label_seq_id": stop - first,
                }
                for start, stop in pieces
            ]
            for pieces in pieces_of(scene.partition.labels, scene.partition.chain.residues)
        ]
        style = _node(
            "representation",
            _node("color", color=LINKER_COLOUR),
            *(
                _node("color", color=colour(label), selector=own)
                for label, own in enumerate(selectors)
            ),
            type="spacefill" if self._is_trace else "cartoon",
        )
        tooltips = [
            _node("component", _node("tooltip", text=caption), selector=own)
            for caption, own in zip(scene.captions, selectors)
        ]
        components = [_node("component", style, selector="all"), *tooltips]
        structure = _node("structure", *components, type="model", model_index=0)
        parsed = _node("parse", structure, format="mmcif")
        return {"kind": "root", "children": [_node("download", parsed, url=f"./{self.name}.cif")]}


def _pymol_conformations(result: Segmentation, name: str) -> list[str]:
    lines = ["", "# The conformations, fitted on the largest part", *pymol_loading(name)]
    lines += [
        f"as ribbon, {name}",
        *(f"set {own}, 1, {name}" for own in ("ribbon_trace_atoms", "all_states")),
    ]
    for label, selection in enumerate(Selector(as_trace(result.chain)).select(result.labels)):
        lines += pymol_colouring(name, f"{name}_domain{label + 1}", selection, label)
    return lines


def _node(kind: str, *children: object, **params: object) -> dict[str, object]:
    return {"kind": kind, "params": params, **({"children": children} if children else {})}


def _lists(spans: list[tuple[int, int, str]], separator: str) -> list[str]:
    words = [f"{low}{code}" if low == high else f"{low}:{high}" for low, high, code in spans]
    return [
        separator.join(words[at : at + _PER_COMMAND]) for at in range(0, len(words), _PER_COMMAND)
    ]


def pymol_colouring(molecule: str, name: str, selection: Selection, label: int) -> Iterator[str]:
    """Make the selection `name`, and give it this label's colour."""
    terms = [
        f'chain "{chain}" and resi ' + listed.replace("-", "\\-").replace(":", "-")
        for chain, spans in selection.residues.items()
        for listed in _lists(spans, "+")
    ] + [f"id {low}-{high}" for low, high in selection.atoms]
    for index, term in enumerate(terms):
        yield f"select {name}, {f'{name} or ' if index else ''}({molecule} and {term})"
    yield f"set_color domain{label + 1}_colour, {list(rgb(label))}"
    yield f"color domain{label + 1}_colour, {name}"


def _chimerax_spec(selection: Selection) -> str:
    terms = [
        f"{_MODEL}{'/' if chain else ''}{chain}:{listed.replace(':', '-')}"
        for chain, spans in selection.residues.items()
        for listed in _lists(spans, ",")
    ] + [
        f"({_MODEL} & @@serial_number>={low} & @@serial_number<={high} )"  # a value ends at a blank
        for low, high in selection.atoms
    ]
    return " | ".join(terms)
