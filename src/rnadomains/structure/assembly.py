"""A biological assembly, built from the chains of one model."""

from dataclasses import replace
from itertools import count

import numpy as np

from ..errors import InputError
from .annotation import Annotation, Entity
from .atoms import NAME, Atoms, Frame, for_each, text

MAX_ATOMS = 5_000_000


def assembled(frame: Frame, annotation: Annotation, name: str) -> tuple[Frame, Annotation]:
    """A chain's first copy keeps its id. The others are A2, A3 and so on."""
    if name not in annotation.assemblies:
        known = ", ".join(annotation.assemblies)
        raise InputError(
            f"there is no assembly {name!r} that can be built; "
            + (f"the file has {known}" if known else "the file describes none")
        )
    atoms, copies = frame.atoms, annotation.assemblies[name]
    ids, sizes = np.unique(atoms.chain, return_counts=True)
    size = dict(zip(text(ids), sizes.tolist()))
    if (total := sum(size.get(chain, 0) for copy in copies for chain in copy.chains)) > MAX_ATOMS:
        raise InputError(f"assembly {name} has {total:,} atoms, and the limit is {MAX_ATOMS:,}")
    if not total:
        raise InputError(f"assembly {name} names none of the file's chains")
    entities, parts = {}, []
    for copy in copies:
        renamed = {}
        for chain in sorted(copy.chains & size.keys()):
            others = (f"{chain[:4]}{number}" for number in count(2))
            fresh = (own for own in others if own not in entities and own not in size)
            renamed[chain] = next(fresh) if chain in entities else chain
            entities[renamed[chain]] = annotation.entities.get(chain, Entity())
        own = atoms[for_each(atoms.chain, renamed.__contains__, bool)]
        position = (own.position @ copy.rotation.T + copy.shift).round(3)
        parts.append(replace(own, position=position, chain=for_each(own.chain, renamed.get, NAME)))
    return Frame(Atoms.joined(parts)), replace(annotation, entities=entities)
