"""Range notation: "2-929+1390-1534;930-1389". `a-b` is the run from a to b in file order."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..arrays import LINKER, Ints, runs
from ..errors import InputError

_RESIDUE = r"(?:([^:\s]*?):)?(-?\d{1,12})\(?([^\d\s#()+;,_:-]?)\)?(?:#(\d{1,9}))?"
_PIECE = re.compile(rf"\s*{_RESIDUE}\s*(?:-\s*{_RESIDUE})?\s*")
_DASHES = str.maketrans("–—−‐‑", "-----")
Piece = tuple[int, int]  # [start, stop) in positions


def pieces_of(labels: Ints, residues: Sequence[str]) -> list[list[Piece]]:
    """Each domain's pieces. A piece never runs from one chain into the next."""
    keys = labels
    if ":" in residues[0]:
        chain = np.unique([residue.rpartition(":")[0] for residue in residues], return_inverse=True)
        keys = labels + chain[1] * (len(labels) + 1)
    pieces: list[list[Piece]] = [[] for _ in range(labels.max() + 1)]
    for start, stop in runs(keys):
        if labels[start] != LINKER:
            pieces[labels[start]].append((start, stop))
    return pieces


class Numbering:
    """Between a chain's positions and its author numbering."""

    def __init__(self, residues: Sequence[str]) -> None:
        self.residues = residues

    @cached_property
    def names(self) -> Sequence[str]:
        """One name per residue: the second numbered 129 is "129#2"."""
        if len(set(self.residues)) == len(self.residues):
            return self.residues
        seen: Counter[str] = Counter()
        names = []
        for residue in self.residues:
            seen[residue] += 1
            names.append(residue if seen[residue] == 1 else f"{residue}#{seen[residue]}")
        return names

    def format_pieces(self, pieces: Sequence[Piece]) -> str:
        return "+".join(f"{self.names[start]}-{self.names[stop - 1]}" for start, stop in pieces)

    def format(self, labels: Ints) -> str:
        return ";".join(map(self.format_pieces, pieces_of(labels, self.residues)))

    def parse(self, text: str, lenient: bool = True) -> Ints:
        """Labels from our notation or CATH's ("1-50_90-120,51-89"). The rest are linkers."""
        text = text.translate(_DASHES).strip().strip(";,")
        if ";" in text and "," in text:
            raise InputError(
                "the ranges mix ';' and ','; write ';' between domains and '+' between pieces"
            )
        if ":" not in self.residues[0] and len(set(re.findall(r"(\w{1,8}):", text))) > 1:
            raise InputError("the ranges name several chains; take them as one with --chain A+B")
        labels = np.full(len(self.residues), LINKER)
        for label, domain in enumerate(re.split("[;,]", text) if text else []):
            for piece in self._pieces(domain):
                start, stop = self._piece(piece)
                if np.isin(labels[start:stop], (LINKER, label), invert=True).any():
                    raise InputError(
                        f"{piece.strip()} overlaps another domain; shorten one of them"
                    )
                labels[start:stop] = label
            if label not in labels:
                raise InputError(
                    f"{domain.strip()} holds no residue of the chain, which runs from "
                    f"{self.names[0]} to {self.names[-1]}; use the file's own numbering"
                )
        self._check_numbering(text, labels, lenient)
        return labels

    def parse_reference(self, text: str) -> Ints:
        """Unlike a correction, a reference may not run far past the chain to mean "to its end"."""
        return self.parse(text, lenient=False)

    def _check_numbering(self, text: str, labels: Ints, lenient: bool) -> None:
        """Ends may be unresolved, but ranges that overhang one end and miss the other are off."""
        pieces = [_PIECE.fullmatch(piece) for piece in self._pieces(re.sub("[;,]", "+", text))]
        named = [int(m[group]) for m in pieces if m for group in (2, 6) if m[group]]
        numbers = np.array([key[1] for key in self._keys])
        if not named or len(self._chains) > 1 or np.isin(named, numbers).all():
            return
        low, high = min(named), max(named)
        over = max(0, numbers.min() - low) + max(0, high - numbers.max())
        short = int(((numbers < low) | (numbers > high)).sum())
        by_position = (low, high) == (1, len(labels))
        # With gaps in the chain, the numbers left out are more than the residues left out.
        skipped = max(0, low - numbers.min()) + max(0, numbers.max() - high)
        alike = any(abs(over - own) <= max(over, own) / 4 for own in (short, skipped))
        shifted = short >= 3 and (by_position or alike)
        allowed = (1 / 3 if short else 1) if lenient else 1 / 4
        if shifted or over > allowed * (high - low + 1):
            raise InputError(
                f"the ranges run from {low} to {high}, but the chain is numbered from "
                f"{self.names[0]} to {self.names[-1]}; use the file's own numbering"
            )

    def position(self, name: str) -> int:
        if name not in self._positions:
            raise InputError(
                f"there is no residue {name}; "
                f"the chain runs from {self.names[0]} to {self.names[-1]}"
            )
        return self._positions[name]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def _keys(self) -> list[tuple[str | None, int, str]]:
        matches = (re.fullmatch(_RESIDUE, residue) for residue in self.residues)
        return [(m[1], int(m[2]), m[3]) if m else (None, 0, "") for m in matches]

    @cached_property
    def _chains(self) -> set[str | None]:
        return {key[0] for key in self._keys}

    def _pieces(self, domain: str) -> list[str]:
        """CATH's underscore parts them too, unless a chain's id has one."""
        is_in_id = any("_" in chain for chain in self._chains if chain)
        return re.split("[+]" if is_in_id else "[+_]", domain)

    def _piece(self, text: str) -> Piece:
        match = _PIECE.fullmatch(text) if len(text) < 200 else None
        if not match:
            raise InputError(
                f"cannot read {text.strip()[:40]!r} as a range; write ranges like 1-50+90-120;51-89"
            )
        first, last = match.groups()[:4], match.groups()[4:] if match[6] else match.groups()[:4]
        last = (last[0] if last[0] is not None else first[0], *last[1:])
        if ":" in self.residues[0] and not {first[0], last[0]} <= self._chains:
            raise InputError(
                f"{text.strip()} names none of the chains; write it like {self.names[0]}"
            )
        (start, low), (end, high) = self._end(first, upward=True), self._end(last, upward=False)
        if start is not None and end is not None and start <= end:
            return start, end + 1
        if low[1:] > high[1:] or (start is not None and self._keys[start] == low):
            raise InputError(f"{text.strip()} runs against the file's order; swap its ends")
        return 0, 0

    def _end(
        self, end: Sequence[str | None], upward: bool
    ) -> tuple[int | None, tuple[str | None, int, str]]:
        """Where this end lies; if it is absent, the nearest residue inward."""
        chain, number, code, copy = end
        chain = chain if ":" in self.residues[0] else None
        key = (chain, int(str(number)), code or "")
        name = ("" if chain is None else f"{chain}:") + f"{key[1]}{key[2]}"
        name += f"#{copy}" if copy and int(copy) > 1 else ""
        for spelling in (name, name.upper()):
            if spelling in self._positions:
                return self._positions[spelling], key
        inward = [
            (other[1:], position)
            for position, other in enumerate(self._keys)
            if other[0] == chain and (other[1:] >= key[1:] if upward else other[1:] <= key[1:])
        ]
        return (min if upward else max)(inward)[1] if inward else None, key
