"""mmCIF. Only the tables that we use are parsed, so a flaw in another is harmless."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import gemmi
import numpy as np

from ...errors import InputError
from ..annotation import Annotation, annotation_of, periodic_box
from ..atoms import NO_POLYMER, POLYMER, UNSTATED, Atoms, Frame, Names, by_model, for_each, text
from .blocks import Gathered
from .cif_rows import chunks
from .fields import TRUNCATED, by_runs, floats, integers

Columns = Callable[..., Names | None]  # the first of these columns that the atom table has

TABLES = (
    *("entity", "entity_poly", "entity_poly_seq", "pdbx_struct_mod_residue", "cell", "symmetry"),
    *("pdbx_struct_assembly", "pdbx_struct_assembly_gen", "pdbx_struct_oper_list"),
    *("ma_qa_metric", "ma_qa_metric_local"),
)
_ATOM_TAGS = re.compile(rb"(?:_atom_site\.\S+\s*)+", re.IGNORECASE)
_NEXT_TABLE = re.compile(rb"\n[ \t]*(?:_|loop_|data_)", re.IGNORECASE)
_NO_ATOMS = "this CIF file has no atom_site table with Cartesian coordinates; check the file"


def read_mmcif(content: bytes, first_only: bool) -> tuple[dict[int, Frame], Annotation]:
    """PyMOL saves each object as a data block of its own."""
    (frames, annotation), *later = _data_blocks(content, first_only)
    if not later:
        return frames, annotation
    models = {number: Gathered(frame.atoms, annotation) for number, frame in frames.items()}
    first = next(iter(frames))
    for own, notes in later:
        again = models[first].is_repeated_by(next(iter(own.values())).atoms)
        for number, (atoms, _) in enumerate(own.values(), max(models) + 1 if again else first):
            if number in models:
                serial = atoms.serial + models[number].blocks[-1].serial.max() + 1
                models[number].add(replace(atoms, serial=serial), notes)
            else:
                models[number] = Gathered(atoms, notes)
    joined = {
        number: Frame(Atoms.joined(own.blocks), frames[first].box) for number, own in models.items()
    }
    return joined, models[first].annotation


def _data_blocks(content: bytes, first_only: bool) -> Iterator[tuple[dict[int, Frame], Annotation]]:
    first = content.find(b"\n_atom_site.") + 1
    opening = _ATOM_TAGS.match(content, first) if first else _ATOM_TAGS.search(content)
    if not opening:
        raise InputError(_NO_ATOMS)
    begin = 0
    while opening:
        stop = _end_of_rows(content, opening.end())
        end = content.find(b"\ndata_", stop) % (len(content) + 1)
        yield _data_block(
            content, content[begin : opening.start()] + content[stop:end], opening, stop, first_only
        )
        begin, opening = end, _ATOM_TAGS.search(content, end)


def _data_block(
    content: bytes, header: bytes, opening: re.Match[bytes], stop: int, first_only: bool
) -> tuple[dict[int, Frame], Annotation]:
    start = opening.end()
    # wwPDB closes its files with #, so one that ends on an atom has lost its rest.
    deposited = re.search(rb"\n# \r?\n_audit_conform", content[:4096])
    if start >= len(content) or (deposited and not content[stop : stop + 99].strip()):
        raise InputError(TRUNCATED)
    tags = [tag.partition(".")[2] for tag in opening[0].decode("latin-1").lower().split()]
    parts = (first_column(tags, rows.column) for rows in chunks(content, start, stop, len(tags)))
    return read_tables(_header_block(header), parts, first_only)


def _end_of_rows(content: bytes, start: int) -> int:
    """Where the last row ends. Rows seldom hold an underscore, and one is quick to find."""
    underscore = content.find(b"_", start)
    following = underscore >= 0 and _NEXT_TABLE.search(content, max(start, underscore - 80))
    stop = following.start() if following else len(content)
    while (line := content.rfind(b"\n", start, stop)) >= 0 and content[line:stop].strip()[
        :1
    ] in b"#":
        stop = line
    return stop


def first_column(tags: list[str], column: Callable[[int], Names]) -> Columns:
    def first_of(*names: str) -> Names | None:
        found, unknown = None, np.True_
        for name in filter(tags.__contains__, names):
            values = column(tags.index(name))
            found = values if found is None else np.where(unknown, values, found)
            keys = found.astype("S8", copy=False).view(np.uint64)
            if not (unknown := (keys == ord(".")) | (keys == ord("?"))).any():
                return found
        if found is not None:
            found[unknown] = b""
        return found

    return first_of


def _header_block(header: bytes) -> gemmi.cif.Block:
    block = gemmi.cif.Block("header")
    for name in TABLES:
        tag = b"_%s." % name.encode()
        if (start := header.find(b"\n" + tag)) >= 0:
            end = re.compile(rb"\n(?!%s)(?:_|loop_|data_)" % tag).search(header, start)
            looped = header[max(0, start - 80) : start].rstrip().endswith(b"loop_")
            table = header[start : end.start() if end else None].decode(errors="replace")
            with suppress(RuntimeError, ValueError):
                for item in gemmi.cif.read_string("data_table\n" + "loop_" * looped + table)[0]:
                    block.add_item(item)
    return block


def read_tables(
    block: gemmi.cif.Block, parts: Iterable[Columns], first_only: bool
) -> tuple[dict[int, Frame], Annotation]:
    kinds = {
        row.str(0): POLYMER if row.str(1).lower() == "polymer" else NO_POLYMER
        for row in block.find("_entity.", ["id", "type"])
        if row.str(1)
    }
    kept: list[tuple[Atoms, np.ndarray, Names, Names]] = []
    for column in parts:
        if (chain := column("auth_asym_id", "label_asym_id")) is not None and not len(chain):
            continue
        numbers = column("pdbx_pdb_model_num")
        models = None if numbers is None else integers(numbers, lambda _: 1)
        if first_only and kept and models is not None and kept[0][1][0] not in models:
            continue
        atoms = _atoms(column, chain)
        entity, subchain = (
            np.zeros(len(atoms), "S8") if values is None else values.astype("S8", copy=False)
            for values in (column("label_entity_id"), column("label_asym_id"))
        )
        kept.append(
            (atoms, np.ones(len(atoms), int) if models is None else models, entity, subchain)
        )
    if not kept:
        raise InputError(_NO_ATOMS)
    atoms = Atoms.joined([part[0] for part in kept])
    models, entity, subchain = (np.concatenate(columns) for columns in list(zip(*kept))[1:])
    kind = _entity_kinds(entity, atoms, kinds)
    atoms = replace(atoms, entity=kind, serial=np.arange(len(atoms)))
    annotation, box = _annotation(block, atoms, entity, subchain)
    frames = by_model(atoms, models, box)
    return dict(list(frames.items())[:1]) if first_only else frames, annotation


def _atoms(column: Columns, chain: Names | None) -> Atoms:
    axes = [values for axis in "xyz" if (values := column(f"cartn_{axis}")) is not None]
    required = {
        "name": column("auth_atom_id", "label_atom_id"),
        "residue_name": column("auth_comp_id", "label_comp_id"),
        "number": column("auth_seq_id", "label_seq_id"),
    }
    if len(axes) < 3:
        raise InputError(_NO_ATOMS)
    for key, values in required.items():
        if values is None:
            raise InputError(f"the atom table has no column for the {key.replace('_', ' ')}s")
    ids = set(chain.tolist()) if chain is not None and chain.itemsize > 8 else set()
    if len(ids) > len({name[:8] for name in ids}):
        raise InputError("two chain ids differ only after their eighth letter; shorten them")
    optional = {
        "chain": chain,
        "insertion": column("pdbx_pdb_ins_code"),
        "altloc": column("label_alt_id"),
        "element": column("type_symbol"),
    }
    columns: dict[str, Any] = required | {
        key: values for key, values in optional.items() if values is not None
    }
    if (records := column("group_pdb")) is not None:
        columns["hetero"] = records.view(np.uint8)[:: records.itemsize] == ord("H")
    for key, name, default in (("occupancy", "occupancy", 1), ("b_factor", "b_iso_or_equiv", 0)):
        if (values := column(name)) is not None:
            columns[key] = by_runs(values, partial(floats, default=default))
    columns["number"] = integers(columns["number"], _leading_number)
    return Atoms.of(**columns, position=floats(np.column_stack(axes).ravel()))


def _leading_number(value: bytes) -> int:
    digits = re.match(rb"-?\d{1,9}", value)
    return int(digits[0]) if digits else 0


def _entity_kinds(entity: Names, atoms: Atoms, kinds: dict[str, int]) -> np.ndarray:
    """Without a table of entities, one that has only HETATM records is still no polymer."""
    if not kinds and atoms.hetero.any() and not atoms.hetero.all():
        ligands = set(text(np.unique(entity[atoms.hetero]))) - set(
            text(np.unique(entity[~atoms.hetero]))
        )
        kinds = dict.fromkeys(ligands - {""}, NO_POLYMER)
    return by_runs(
        entity, lambda ids: for_each(ids, lambda key: kinds.get(key, UNSTATED), np.uint8)
    )


def _annotation(
    block: gemmi.cif.Block, atoms: Atoms, entity: Names, subchain: Names
) -> tuple[Annotation, np.ndarray | None]:
    if not next(iter(block), None):
        return Annotation(), None
    keys = [column.view(np.uint64) for column in (atoms.chain, entity, subchain)]
    starts = np.append(True, np.any([key[1:] != key[:-1] for key in keys], axis=0))
    rows = np.flatnonzero(starts & (atoms.entity != NO_POLYMER))[::-1]
    chains = text(atoms.chain[rows])
    names = {row.str(0): row.str(1) for row in block.find("_entity.", ["id", "pdbx_description"])}
    try:
        header = gemmi.make_structure_from_block(block)
        annotation = annotation_of(
            header,
            dict(zip(chains, text(entity[rows]))),
            dict(zip(text(subchain[rows]), chains)),
            names,
        )
    except (RuntimeError, ValueError, IndexError):  # the coordinates do without a flawed header
        return Annotation(), None
    for row in block.find("_pdbx_struct_assembly_gen.", ["assembly_id", "oper_expression"]):
        if ")(" in row[1]:  # gemmi would take only the first factor of such a product
            annotation.assemblies.pop(row.str(0), None)
    metrics = [*block.find_values("_ma_qa_metric.type"), *block.find_values("_ma_qa_metric.name")]
    if any("plddt" in metric.lower() for metric in metrics):
        table = block.find(
            "_ma_qa_metric_local.", ["label_asym_id", "label_seq_id", "metric_value"]
        )
        plddt = {(row[0], row[1]): gemmi.cif.as_number(row[2]) for row in table}
        annotation = replace(annotation, b_factors_are_plddt=True, plddt=plddt)
    return annotation, periodic_box(header)
