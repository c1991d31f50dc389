"""What the reader knows of nucleotides and amino acids."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec

import gemmi

from ..geometry import folded_radius

# wwPDB's names and the force fields' variations on them: RA, A5, RU3, DTN, ADE, rG.
_NUCLEOTIDE = re.compile(r"[RD]?[ACGUTIN][35N]?|[RD]?(ADE|CYT|GUA|URA|URI|THY)|RAD|RCY|RGU", re.I)
_WATER = re.compile(r"HOH|DOD|WAT|H2O|SOL|TIP[345]?|T[345]P|SPCE?|OPC")
_PROTONATED = re.compile(r"HI[DEP]|HS[DEP]|CY[XM]|ASH|GLH|LYN")


def _tabulated(name: str) -> gemmi.ResidueInfo:
    return gemmi.find_tabulated_residue(name if name.isascii() else "")


@lru_cache(4096)
def is_amino_acid(name: str) -> bool:
    return _tabulated(name).is_amino_acid() or bool(_PROTONATED.fullmatch(name))


@lru_cache(4096)
def is_nucleotide(name: str) -> bool:
    return _tabulated(name).is_nucleic_acid() or is_plain_nucleotide(name)


def is_water(name: str) -> bool:
    return bool(_WATER.fullmatch(name))


def is_plain_nucleotide(name: str) -> bool:
    return bool(_NUCLEOTIDE.fullmatch(name))


def is_plain_amino_acid(name: str) -> bool:
    return is_amino_acid(name) and (_tabulated(name).is_standard() or not _tabulated(name).found())


def is_standard(name: str) -> bool:
    return _tabulated(name).is_standard() and not is_deoxy(name)


def is_deoxy(name: str) -> bool:
    named = is_plain_nucleotide(name) and name.upper().startswith("D")
    return named or _tabulated(name).kind == gemmi.ResidueKind.DNA


@lru_cache(4096)
def letter(name: str) -> str:
    """The one-letter code, in lower case for a modified residue."""
    if is_plain_nucleotide(name):
        return name.upper().lstrip("RD")[0]
    return _tabulated(name).one_letter_code.strip() or "x"


@lru_cache(4096)
def parent_letter(name: str, molecule: str) -> str:
    """In upper case. The wwPDB's whole dictionary is slow to load, so it is the last resort."""
    if letter(name) != "x":
        return letter(name).upper()
    found = None
    if name.isascii() and name.isalnum() and find_spec("biotite"):
        from biotite.structure.info import one_letter_code

        found = one_letter_code(name)
    return found if found and len(found) == 1 else "N" if molecule == "rna" else "X"


@dataclass(frozen=True)
class Molecule:
    label: str
    atoms: tuple[str, ...]  # the atom that stands for a residue, then its stand-ins, nearest first
    complete: tuple[str, ...]  # a residue with all of these is not a reduced model
    bonds: tuple[tuple[str, str, float], ...]  # own atom, the next residue's, greatest distance
    step: float  # Å; consecutive points farther apart than this are not joined
    contact: float  # Å
    folded_radius: Callable[[int], float]  # the usual radius of gyration at this length, Å
    is_plain: Callable[[str], bool]
    is_known: Callable[[str], bool]
    is_foreign: Callable[[str], bool]


MOLECULES = {
    "rna": Molecule(
        label="RNA",
        atoms=("C3'", "C4'", "O3'", "C2'", "C5'", "O4'", "C1'", "O5'", "P"),
        complete=("C1'", "C2'", "C3'", "C4'"),
        # The second serves files without phosphates and oddly named ones; the third is 2′–5′.
        bonds=(("O3'", "P", 2.4), ("O3'", "O5'", 3.0), ("O2'", "P", 2.0)),
        step=10.0,
        contact=15.0,
        folded_radius=folded_radius,
        is_plain=is_plain_nucleotide,
        is_known=is_nucleotide,
        is_foreign=is_amino_acid,
    ),
    "protein": Molecule(
        label="protein",
        atoms=("CA", "C", "N", "CB"),
        complete=("N", "CA", "C"),
        bonds=(("C", "N", 2.0),),
        step=4.5,
        contact=7.5,
        folded_radius=lambda count: 2.2 * count**0.38,
        is_plain=is_plain_amino_acid,
        is_known=is_amino_acid,
        is_foreign=is_nucleotide,
    ),
}

SUGAR_SUBSTITUENTS = ("O2'", "F2'", "F", "N2'", "S2'", "SE2'", "CL2'")
