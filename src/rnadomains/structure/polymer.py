"""Which residues form RNA or protein chains: by annotation, then by bonds, then by name."""

from collections.abc import Callable

import numpy as np

from ..arrays import Ints, Mask, distinct
from ..geometry import close_pairs, lengths
from .annotation import Annotation, Entity
from .atoms import NAME, POLYMER, UNSTATED, for_each, text
from .chemistry import MOLECULES, SUGAR_SUBSTITUENTS, Molecule, is_deoxy, letter
from .residues import Residues

_SHORTEST_DNA_STRAND = 4


def find_chains(residues: Residues, annotation: Annotation, molecule: str) -> dict[str, Ints]:
    """The residues of each chain of this kind of molecule, from its 5′ or N-terminal end."""
    kind = MOLECULES[molecule]
    evidence = _Evidence(residues, kind)
    candidates = np.flatnonzero(evidence.possible)
    ids = residues.first.chain[candidates]
    chains: dict[str, Ints] = {}
    for key in dict.fromkeys(ids.tolist()):
        name = key.decode("latin-1")
        entity = annotation.entity(name, molecule)
        members = evidence.polymer(candidates[ids == key], set(entity.sequence))
        if not len(members):
            continue
        parts = _molecules(residues, members, kind)
        if molecule == "rna":
            parts = {s: rna for s, own in parts.items() if len(rna := evidence.rna(own, entity))}
        if len(parts) == 1:
            chains[name] = evidence.with_listed(next(iter(parts.values())), entity)
        else:
            chains |= {name * (s in chains) + s or name: own for s, own in parts.items()}
    return {
        name: _along_bonds(residues, _in_chain_order(residues, own, kind), kind)
        for name, own in chains.items()
    }


def _molecules(residues: Residues, members: Ints, molecule: Molecule) -> dict[str, Ints]:
    """One chain id's molecules by segment id. Segments that the backbone joins are one."""
    segments = residues.first.segment[members]
    changes = segments[1:] != segments[:-1]
    if changes.any():
        changes &= ~joined(residues, members, molecule)
    if not changes.any():
        return {"": members}
    found: dict[str, Ints] = {}
    for part in np.split(members, np.flatnonzero(changes) + 1):
        name = residues.first.segment[part[0]].decode("latin-1")
        found[name] = np.append(found.get(name, part[:0]), part)
    return found


def _in_chain_order(residues: Residues, members: Ints, molecule: Molecule) -> Ints:
    """A chain that is listed from its far end is turned round."""
    falling = np.diff(residues.first.number[members]) < 0
    if len(members) < 3 or joined(residues, members[:9], molecule).all() > falling[:8].any():
        return members
    forward, backward = (joined(residues, own, molecule).sum() for own in (members, members[::-1]))
    turned = backward > forward or (backward == forward and falling.mean() > 0.9)
    return members[::-1] if turned else members


def _along_bonds(residues: Residues, members: Ints, molecule: Molecule) -> Ints:
    """PyMOL sorts residues by number, which moves an insert that is numbered apart to the end."""
    if not (jumps := np.diff(residues.first.number[members]) != 1).any():
        return members
    breaks = ~joined(residues, members, molecule)
    # Numbers that run on are doubted only if bonds explain nearly every break, as clashes do not.
    for cuts in (breaks, breaks & jumps):
        pieces = np.split(members, np.flatnonzero(cuts) + 1)
        lasts, firsts = np.array([(piece[-1], piece[0]) for piece in pieces]).T
        donors, acceptors = _bonded(residues, lasts, firsts, molecule.bonds[0])
        if len(donors) >= 0.9 * cuts.sum() or jumps[cuts].all():
            break
    following = dict(zip(donors.tolist(), acceptors.tolist()))
    order: dict[int, None] = {}
    for piece in sorted(range(len(pieces)), key=set(following.values()).__contains__):
        while piece not in order:
            order[piece], piece = None, following.get(piece, piece)
    return np.concatenate([pieces[piece] for piece in order])


def _bonded(
    residues: Residues, donors: Ints, acceptors: Ints, bond: tuple[str, str, float]
) -> tuple[Ints, Ints]:
    """Which donor is bonded to which acceptor of another rank, as ranks in these two lists."""
    own, following, length = bond
    ends = np.vstack(
        [residues.positions([own], donors), residues.positions([following], acceptors)]
    )[:, 0]
    present = np.flatnonzero(np.isfinite(ends).all(axis=1))
    first, second, _ = close_pairs(ends[present], length)
    donor, acceptor = present[first], present[second] - len(donors)
    kept = (donor < len(donors)) & (acceptor >= 0) & (donor != acceptor)
    return donor[kept], acceptor[kept]


def joined(residues: Residues, members: Ints, molecule: Molecule) -> Mask:
    """Whether each residue is joined to the next: by a bond, or else by being a step away."""

    def gaps(own: str, following: str) -> np.ndarray:
        one, two = residues.find(own)[members[:-1]], residues.find(following)[members[1:]]
        step = residues.atoms.position.take(one, 0) - residues.atoms.position.take(two, 0)
        return np.where(np.minimum(one, two) >= 0, lengths(step), np.nan)

    result = np.zeros(len(members) - 1, bool)
    untested = ~result
    for own, following, length in molecule.bonds:
        if not result.all():
            gap = gaps(own, following)
            result |= gap <= length
            untested &= np.isnan(gap)
    if len(broken := np.flatnonzero(~result & ~untested)):
        result[_oddly_bonded(residues, members, broken, molecule)] = True
    for atom in molecule.atoms:
        if untested.any():
            gap = gaps(atom, atom)
            result |= untested & (gap <= molecule.step)
            untested &= np.isnan(gap)
    return result | untested


def _oddly_bonded(residues: Residues, members: Ints, links: Ints, molecule: Molecule) -> Ints:
    """A modified residue may have its own name for the atom that bonds to the next."""
    _, following, length = molecule.bonds[0]
    links = links[~for_each(residues.first.residue_name[members[links]], molecule.is_plain, bool)]
    link = np.repeat(links, residues.size[members[links]])
    own = residues.atoms.position[residues.rows(members[links])]
    return link[lengths(own - residues.position(following)[members[link + 1]]) <= length]


class _Evidence:
    def __init__(self, residues: Residues, molecule: Molecule) -> None:
        self.residues, self.molecule = residues, molecule
        keys, self._name_index = distinct(residues.first.residue_name.view(np.uint64))
        self._names = text(keys.view(NAME))
        self.plain, self.known = self.named(molecule.is_plain), self.named(molecule.is_known)
        self.complete = np.all([residues.has(atom) for atom in molecule.complete], axis=0)
        backbone = residues.has(*molecule.atoms)
        ion = (residues.size == 1) & (residues.first.name == residues.first.residue_name)
        # A lone base on ATOM records is a nucleotide if named A, but a ligand if named ADE.
        certain = self.plain & self.named(lambda name: len(name) <= 2) & ~residues.first.hetero
        self.native = ~ion & ~self.named(molecule.is_foreign)
        self.possible = (backbone | certain) & self.native

    def named(self, test: Callable[[str], bool]) -> Mask:
        return np.array([test(name) for name in self._names], bool)[self._name_index]

    def polymer(self, members: Ints, sequence: set[str]) -> Ints:
        """Those of one chain's candidates that are part of its polymer."""
        entity, hetero = self.residues.first.entity[members], self.residues.first.hetero[members]
        stated = entity != 0
        plain = self.plain[members] & ~hetero
        inside = np.where(stated, entity == POLYMER, plain)
        # A ligand can have a phosphorus or an atom called N; that alone makes no residue.
        inside &= self.known[members] | self.complete[members] | self.known[members].any()
        if inside.all():
            return members

        listed = self.named(lambda name: not sequence or name in sequence)[members]
        # Modified residues are mostly bonded to their neighbours, which spares the search.
        for bonds in (self._bonds_in_order, self._bonds):
            before, after = bonds(members)
            # Converters call whatever follows a TER record a ligand, plain bonded nucleotides too.
            inside |= (before & after) | ((before | after) & (plain | (listed & ~stated)))
            if inside.all():
                return members
        open_question = ~inside & listed & ~stated
        if hetero.all() and inside.any():  # some programs write nothing but HETATM
            inside |= open_question & self.plain[members]
        if not self.complete[members[inside]].any():
            inside |= open_question & ~self.complete[members] & self._beads(members, inside)
        if sequence and inside.any():
            # Ligands follow the polymer, so a listed residue before its end is part of it.
            inside |= open_question & (members < members[inside][-1])
        return members[inside]

    def with_listed(self, members: Ints, entity: Entity) -> Ints:
        """With the residues that have none of the usual atoms but are listed, such as a cap."""
        first = self.residues.first
        odd = self.native & ~self.possible & (first.chain == first.chain[members[0]])
        if not odd.any():
            return members
        place, last = np.arange(len(odd)), entity.sequence[-1:]
        # Ligands follow the polymer, so only its last name can stand after its end.
        listed = self.named(entity.sequence.__contains__) & (place < members[-1])
        listed |= self.named(last.__contains__) & (place == members[-1] + 1)
        inside = np.where(first.entity == UNSTATED, listed, first.entity == POLYMER)
        return np.union1d(members, np.flatnonzero(odd & inside))

    def _beads(self, members: Ints, inside: Mask) -> Mask:
        """In a reduced model: a residue's name, or backbone beads a step from a neighbour."""
        beads = sum(self.residues.has(atom)[members].astype(int) for atom in self.molecule.atoms)
        links = joined(self.residues, members, self.molecule)
        beside = np.append(links & inside[1:], False) | np.insert(links & inside[:-1], 0, False)
        return self.known[members] | (beside & (beads == self.residues.size[members]))

    def _bonds_in_order(self, members: Ints) -> tuple[Mask, Mask]:
        own, following, length = self.molecule.bonds[0]
        ends = self.residues.positions((own, following), members)
        links = np.zeros(len(members) + 1, bool)
        links[1:-1] = lengths(ends[:-1, 0] - ends[1:, 1]) <= length
        return links[:-1], links[1:]

    def _bonds(self, members: Ints) -> tuple[Mask, Mask]:
        """Which residues are bonded to an earlier and to a later one, wherever it is listed."""
        before, after = np.zeros((2, len(members)), bool)
        for bond in self.molecule.bonds:
            donors, acceptors = _bonded(self.residues, members, members, bond)
            after[donors] = before[acceptors] = True
        return before, after

    def rna(self, members: Ints, entity: Entity) -> Ints:
        """The chain's RNA: nothing if it is DNA."""
        complete = self.complete[members]
        if complete.mean() < 0.5:
            names = [self._names[index] for index in np.unique(self._name_index[members])]
            bases = {letter(name) for name in names}
            deoxy = self.named(is_deoxy)[members].mean() > 0.5 or bases & {"T", "U"} == {"T"}
            return members[:0] if deoxy or entity.is_dna else members

        ribose = self.residues.has(*SUGAR_SUBSTITUENTS)[members] & complete
        annotated = entity.sequence or self.residues.first.entity[members].any()
        if not annotated and not ribose.all():
            # Simulation files put every strand, DNA included, under one blank chain id.
            strand = np.insert(np.cumsum(~joined(self.residues, members, self.molecule)), 0, 0)
            dna = (np.bincount(strand, ribose) == 0) & (
                np.bincount(strand, complete) >= _SHORTEST_DNA_STRAND
            )
            kept = ~dna[strand]
            members, ribose, complete = members[kept], ribose[kept], complete[kept]
        return members if ribose.any() and 2 * ribose.sum() >= complete.sum() else members[:0]
