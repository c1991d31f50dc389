"""Watson–Crick and G·U pairs, from the atoms of the bases."""

import numpy as np

from ..arrays import Floats, Ints
from ..geometry import close_pairs, lengths
from .stems import best_first

# What is asked of each residue; NaN where it has no such atom.
BASE_ATOMS = ("N1", "N3", "C5", "C1'", "N9", "O6", "N6", "N2", "N4", "O4", "S4", "O2", "S2")
_N1, _N3, _C5, _C1, _N9, _O6, _N6, _N2, _N4, _O4, _S4, _O2, _S2 = range(len(BASE_ATOMS))
_REACH = 4.8  # Å, from the purine's N1 to the pyrimidine's N3
_LONGEST_BOND = 3.4  # Å, on average over a pair's hydrogen bonds
_LEAST_PARALLEL = 0.6  # the cosine between the two planes
_OUT_OF_PLANE = 1.8  # Å


def base_letters(atoms: Floats) -> Ints:
    """A, C, G or U as a byte, by the atoms of the pairing edge, however modified; else 0."""
    has = ~np.isnan(atoms[:, :, 0])
    ring = has[:, _N1] & has[:, _N3] & has[:, _C5]
    purine = has[:, _O6] * ord("G") + (has[:, _N6] > has[:, _O6]) * ord("A")
    pyrimidine = np.where(has[:, _N4], ord("C"), (has[:, _O4] | has[:, _S4]) * ord("U"))
    return np.where(has[:, _N9], purine, pyrimidine) * ring


def pairs_from_bases(atoms: Floats, molecule: Ints) -> Ints:
    """`atoms` is (residues, BASE_ATOMS, 3). The time is linear in the residues.

    Where molecules overlap, as superposed copies do, a partner in the same one comes first.
    """
    letter = base_letters(atoms)
    usable = np.flatnonzero(letter)
    is_purine = (letter == ord("A")) | (letter == ord("G"))
    edge = np.where(is_purine[:, None], atoms[:, _N1], atoms[:, _N3])
    one, two = (usable[own] for own in close_pairs(edge[usable], _REACH)[:2])
    one, two = np.where(is_purine[one], (one, two), (two, one))
    adenine, cytosine = letter[one] == ord("A"), letter[two] == ord("C")
    keep = is_purine[one] & ~is_purine[two] & ~(adenine & cytosine) & (np.abs(one - two) > 1)
    one, two, adenine, cytosine = one[keep], two[keep], adenine[keep], cytosine[keep]
    purine, pyrimidine = atoms[one], atoms[two]

    outer = np.fmax(purine[:, _N6], purine[:, _O6])
    far = np.fmax.reduce(pyrimidine[:, _N4 : _S4 + 1], axis=1)
    near = np.fmax(pyrimidine[:, _O2], pyrimidine[:, _S2])
    # Pseudouridine hangs on its sugar the other way round.
    turned = lengths(far - pyrimidine[:, _C1]) < lengths(near - pyrimidine[:, _C1])
    far, near = np.where(turned[:, None], (near, far), (far, near))
    ring, donor = purine[:, _N1], pyrimidine[:, _N3]
    gaps = lengths(
        np.array([outer - far, ring - donor, purine[:, _N2] - near, outer - donor, ring - near])
    )
    usual = (gaps[0] + gaps[1]) / 2
    triple = np.where(np.isnan(gaps[2]), usual, (2 * usual + gaps[2]) / 3)
    bond = np.where(adenine, usual, np.where(cytosine, triple, (gaps[3] + gaps[4]) / 2))

    rings = np.array([purine[:, : _C5 + 1], pyrimidine[:, : _C5 + 1]])
    u, v = rings[:, :, 1] - rings[:, :, 0], rings[:, :, 2] - rings[:, :, 0]
    normals = u[..., [1, 2, 0]] * v[..., [2, 0, 1]] - u[..., [2, 0, 1]] * v[..., [1, 2, 0]]
    normals /= lengths(normals)[..., None] + 1e-9
    parallel = np.abs((normals[0] * normals[1]).sum(axis=1))
    height = np.abs((normals * (rings[0] - rings[1]).mean(axis=1)).sum(axis=2)).min(axis=0)
    good = (bond < _LONGEST_BOND) & (parallel > _LEAST_PARALLEL) & (height < _OUT_OF_PLANE)
    flaw = bond + height / 2 + _LONGEST_BOND * (molecule[one] != molecule[two])
    return best_first(one[good], two[good], -flaw[good])
