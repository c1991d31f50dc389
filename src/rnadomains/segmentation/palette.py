"""The colours of domains, the same in every output."""

import colorsys
from functools import lru_cache

LINKER_COLOUR = "#BBBBBB"
SEVERED_COLOUR = "#E00000"
# Okabe and Ito's colours for colour-blind readers, then four of Paul Tol's.
_SAFE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"),
    *("#332288", "#882255", "#999933", "#44AA99"),
)
_GOLDEN = 0.6180339887


@lru_cache(4096)
def colour(label: int) -> str:
    """A label's colour as #RRGGBB. Past the safe set, its colours return in other shades."""
    if label < 0:
        return LINKER_COLOUR
    lap, index = divmod(label, len(_SAFE))
    if not lap:
        return _SAFE[index]
    hue, lightness, saturation = colorsys.rgb_to_hls(*(v / 255 for v in _channels(_SAFE[index])))
    lightness = 0.2 + (lightness - 0.2 + 0.6 * _GOLDEN * lap) % 0.6
    saturation *= 1 - 0.3 * (lap * 2**0.5 % 1)
    shade = colorsys.hls_to_rgb(hue, lightness, saturation)
    return "#" + "".join(f"{round(255 * value):02X}" for value in shade)


def rgb(label: int) -> tuple[int, int, int]:
    return _channels(colour(label))


def _channels(code: str) -> tuple[int, int, int]:
    red, green, blue = bytes.fromhex(code[1:])
    return red, green, blue
