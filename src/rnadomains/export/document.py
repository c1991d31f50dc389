"""The JSON document. A result's record also feeds the tables and the web page."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..arrays import Ints
from ..records import DomainRecord, Failure, Record
from ..segmentation import Domain, Segmentation
from ..segmentation.ranges import pieces_of
from ..version import SCHEMA


def to_record(result: Segmentation, silhouette: bool = False) -> Record:
    """The result as plain data. The silhouette costs O(n²), so it is added only on request."""
    chain, names = result.chain, result.numbering.names
    atoms = chain.atom_counts()
    usual = max(atoms, key=atoms.__getitem__)
    record: Record = {
        "file": chain.file,
        "model": chain.model,
        "chain": chain.name,
        "molecule": chain.molecule,
        "method": result.method,
        "parameters": result.parameters,
        "ranges": ";".join(domain.ranges for domain in result.domains),
        "domains": [_domain(domain, result) for domain in result.domains],
        "linkers": result.numbering.format_pieces(result.linkers),
        "boundaries": [_rounded(vars(boundary), 1) for boundary in result.boundaries],
        "alternatives": [
            {
                "ranges": result.numbering.format(other.labels),
                "probability": _rounded(other.probability, 3),
                "labels": other.labels.tolist(),
            }
            for other in result.alternatives
        ],
        "alternative": result.rank or None,
        "edited": result.edited,
        "contacts": [
            {"domains": [one + 1, two + 1], "count": count}
            for (one, two), count in result.contacts.items()
        ],
        "atoms": atoms,
        "other_atoms": {
            name: atom or "neighbour"
            for name, atom in zip(names, chain.atoms_used)
            if atom != usual
        },
        "breaks": [[names[position - 1], names[position]] for position in chain.breaks],
        "details": _rounded(result.details),
        "tree": [
            {
                "action": step.action,
                "parts": [_ranges(step.one, result), _ranges(step.other, result)],
                "score": _rounded(step.score),
            }
            for step in result.steps
        ],
        "notes": list(result.notes),
        "residues": chain.residues,
        "labels": result.labels.tolist(),
        "molecule_name": chain.molecule_name,
        "assembly": chain.assembly,
        "sequence": chain.sequence.upper().replace("X", "N" if chain.molecule == "rna" else "X"),
        "base_pairs": chain.base_pairs.tolist(),
        "severed_pairs": result.severed_pairs.tolist(),
        "paired_chains": [
            {"chain": name, "pairs": len(own), "ranges": _ranges(own, result)}
            for name, own in chain.partner_chains.items()
        ],
        "level": result.level,
        "levels": [
            {
                "ranges": result.numbering.format(own.labels),
                "labels": own.labels.tolist(),
                "confidences": own.confidences,
            }
            for own in result.all_levels
        ],
    }
    if silhouette:
        record["silhouette"] = _rounded(result.silhouette)
        record["silhouettes"] = _rounded(result.silhouettes.tolist())
    return record


def _domain(domain: Domain, result: Segmentation) -> DomainRecord:
    names = result.numbering.names
    return {
        "number": domain.number,
        "ranges": domain.ranges,
        "pieces": [
            {"start": names[start], "end": names[stop - 1], "size": stop - start}
            for start, stop in domain.pieces
        ],
        "size": domain.size,
        "confidence": _rounded(domain.confidence, 3),
        "radius_of_gyration": round(domain.radius_of_gyration, 2),
        "spread": round(domain.spread, 2),
        "plddt": _rounded(domain.plddt, 1),
        "pae": _rounded(domain.pae, 1),
        "colour": domain.colour,
        "paired": _rounded(domain.paired, 2),
    }


def _ranges(positions: Ints, result: Segmentation) -> str:
    labels = np.full(positions.max() + 1 - (first := int(positions.min())), -1)
    labels[positions - first] = 0
    pieces = pieces_of(labels, result.chain.residues[first : first + len(labels)])[0]
    return result.numbering.format_pieces([(start + first, stop + first) for start, stop in pieces])


def _rounded(value: Any, digits: int = 5) -> Any:
    if isinstance(value, dict):
        return {str(key): _rounded(item, digits) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item, digits) for item in value]
    if isinstance(value, float):
        return None if np.isnan(value) else round(float(value), digits)
    return value


def json_parts(records: Iterable[str], errors: list[Failure]) -> Iterator[str]:
    """The document, a record per line. `errors` may fill up while the records are produced."""
    yield f'{{"schema": {SCHEMA},\n "results": ['
    for index, record in enumerate(records):
        yield ("," if index else "") + "\n  " + record
    yield f'\n ],\n "errors": {json.dumps(errors)}}}\n'
