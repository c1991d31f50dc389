"""The secondary structure as a picture, coloured by domain."""

from dataclasses import dataclass
from functools import cache
from html import escape

import numpy as np

from ..arrays import Floats, Ints, Mask, runs
from ..secondary.layout import Places, layout
from ..secondary.stems import nested, pairs_within
from ..segmentation import Segmentation
from ..segmentation.palette import SEVERED_COLOUR, colour
from ..structure import Chain

MAX_DRAWN = 20_000  # residues
MOST_LETTERS = 700
_WIDTH, _LEGEND_ROW, _IN_LEGEND = 900, 22, 24  # pixels, pixels, domains


@dataclass(frozen=True)
class Drawing:
    """Some of a chain's residues in the plane, with y downward."""

    positions: Ints
    places: Places
    pairs: Ints  # counted along `positions`
    is_nested: Mask
    joined: Mask  # to the next
    numbered: Ints  # the residues that show their number
    number_places: Places
    extent: float

    @classmethod
    def of(cls, chain: Chain, positions: Ints | None = None) -> "Drawing":
        positions = np.arange(len(chain)) if positions is None else positions
        pairs = pairs_within(chain.base_pairs, positions, len(chain))
        is_nested = nested(pairs)
        places = layout(pairs[is_nested], len(positions)).conj()
        # Turned so that it lies along its longest axis.
        places *= np.exp(-0.5j * np.angle((places**2).sum()))
        extent = max(np.ptp(places.real), np.ptp(places.imag), 20)
        joined = np.diff(positions) == 1
        joined &= np.bincount(np.array(chain.breaks, int), minlength=len(chain))[positions[1:]] == 0
        step = next(s for s in (10, 20, 50, 100, 200, 500, 1000) if len(positions) <= 30 * s)
        round_ones = (
            i for i, p in enumerate(positions.tolist()) if _is_round(chain.residues[p], step)
        )
        numbered = np.array(sorted({0, *round_ones, len(positions) - 1}))
        spots = _free_spots(places, numbered, max(1.7, extent / 45))
        return cls(positions, places, pairs, is_nested, joined, numbered, spots, extent)


def is_drawable(chain: Chain) -> bool:
    return chain.molecule == "rna" and len(chain) <= MAX_DRAWN


def _is_round(name: str, step: int) -> bool:
    return (
        name[-1] == "0"
        and (number := name.rpartition(":")[2]).isdecimal()
        and not int(number) % step
    )


def _free_spots(places: Places, numbered: Ints, reach: float) -> Places:
    """Beside each of these residues, the spot that is farthest from all others."""
    spots = places[numbered, None] + reach * np.exp(2j * np.pi * np.arange(8) / 8)
    others = places[:: max(1, len(places) // 1000)].astype(np.complex64)
    room = np.abs(spots.astype(np.complex64)[..., None] - others).min(axis=2)
    return spots[np.arange(len(spots)), room.argmax(axis=1)]


def _pixels(values: Floats) -> list[str]:
    return list(map(_tenths, np.rint(10 * values).astype(int).tolist()))


@cache
def _tenths(count: int) -> str:
    return str(count / 10)


def secondary_svg(result: Segmentation, drawing: Drawing, title: str) -> str:
    d, labels = drawing, result.labels[drawing.positions]
    every = np.append(d.places, d.number_places)
    scale = min((_WIDTH - 80) / max(np.ptp(every.real), np.ptp(every.imag), 1), 18)
    shift = complex(
        _WIDTH / 2 - scale * (every.real.min() + every.real.max()) / 2,
        56 - scale * every.imag.min(),
    )
    bottom = 84 + scale * np.ptp(every.imag)
    at = d.places * scale + shift
    xs = _pixels(at.real)
    points = list(map(",".join, zip(xs, _pixels(at.imag))))

    def lines(pairs: Ints, style: str) -> str:
        path = "".join(f"M{points[i]}L{points[j]}" for i, j in pairs.tolist())
        return f'<path d="{path}" {style}/>' * bool(path)

    severed = labels[d.pairs[:, 0]] != labels[d.pairs[:, 1]]
    lettered = len(at) <= MOST_LETTERS and scale >= 6
    parts = [
        lines(
            d.pairs[d.is_nested & ~severed],
            f'stroke="#777" stroke-width="{max(0.12 * scale, 0.4):.2f}"',
        ),
        lines(
            d.pairs[~d.is_nested & ~severed],
            'stroke="#999" stroke-width="0.7" stroke-dasharray="3 3"',
        ),
        lines(d.pairs[severed], f'stroke="{SEVERED_COLOUR}" stroke-width="0.7"'),
    ]
    for start, stop in runs(2 * labels * len(labels) + np.append(0, np.cumsum(~d.joined))):
        through = stop + (stop < len(at) and bool(d.joined[stop - 1]))
        paint, width = colour(int(labels[start])), max((0.15 if lettered else 0.7) * scale, 1.4)
        path = " ".join([points[start], *points[start:through]])
        parts.append(f'<polyline points="{path}" stroke="{paint}" stroke-width="{width:.2f}"/>')
        if lettered:
            dots = "".join(f"M{point}h0" for point in points[start:stop])
            parts += [
                f'<path d="{dots}" stroke="{ink}" stroke-width="{share * scale:.2f}"/>'
                for ink, share in ((paint, 1), ("#fff", 0.74))
            ]
    sequence, names, texts = result.chain.sequence, result.numbering.names, []
    if lettered and sequence.strip("N"):
        letters = (
            f'<text x="{x}" y="{y}">{sequence[p]}</text>'
            for x, y, p in zip(xs, _pixels(at.imag + 0.22 * scale), d.positions.tolist())
        )
        texts.append(f'<g font-size="{0.62 * scale:.1f}">{"".join(letters)}</g>')
    spots = (d.number_places * scale + shift).tolist()
    for index, own, spot in zip(d.numbered.tolist(), at[d.numbered].tolist(), spots):
        near, far = own + (spot - own) * 0.3, own + (spot - own) * 0.6
        parts.append(
            f'<path d="M{near.real:.1f},{near.imag:.1f}L{far.real:.1f},{far.imag:.1f}" '
            'stroke="#555" stroke-width="0.6"/>'
        )
        name = escape(names[d.positions[index]])
        texts.append(
            f'<text x="{spot.real:.1f}" y="{spot.imag + 4:.1f}" font-size="11" fill="#555">'
            f"{name}</text>"
        )
    keys = [
        (colour(label), f"Domain {label + 1}" if label >= 0 else "Linker")
        for label in sorted(set(labels.tolist()))
    ]
    keys = keys[:_IN_LEGEND] + [(SEVERED_COLOUR, "Severed pair")] * bool(severed.any())
    keys += [("#999", "Dashed: pseudoknot")] * bool((~d.is_nested & ~severed).any())
    legend = "".join(
        f'<text x="{20 + 145 * (i % 6)}" y="{bottom + _LEGEND_ROW * (i // 6 + 0.5):.0f}">'
        f'<tspan fill="{paint}">■</tspan> {word}</text>'
        for i, (paint, word) in enumerate(keys)
    )
    height = f"{bottom + _LEGEND_ROW * (len(keys) // 6 + 1.2):.0f}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="Helvetica, Arial, sans-serif">'
        '<rect width="100%" height="100%" fill="#fff"/>'
        f'<g fill="none" stroke-linecap="round" stroke-linejoin="round">{"".join(parts)}</g>'
        f'<g text-anchor="middle">{"".join(texts)}</g>'
        f'<g font-size="13"><text x="20" y="26" font-size="15">{escape(title)}</text>'
        f"{legend}</g></svg>\n"
    )
