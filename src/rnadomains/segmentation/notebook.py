"""A result as Jupyter shows it: the strip and the table."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from ..arrays import runs
from .measures import COLUMNS
from .palette import colour

if TYPE_CHECKING:
    from .result import Segmentation


def as_html(result: Segmentation) -> str:
    chain = result.chain
    strips = "".join(
        _strip(level, f"Level {level.level}" * bool(result.hierarchy))
        for level in result.all_levels
    )
    shown = [c for c in COLUMNS if any(getattr(d, c.key) is not None for d in result.domains)]
    header = ["Domain", "Residues", *(column.title for column in shown)]
    rows = [
        [
            f'<span style="color:{domain.colour}">■</span> {domain.number}',
            escape(domain.ranges),
            *(column.text(getattr(domain, column.key)) for column in shown),
        ]
        for domain in result.domains
    ]
    notes = [f"Alternative {o.rank} ({o.probability:.2f}): {o}" for o in result.alternatives]
    notes += [f"Base pairs severed: {len(result.severed_pairs)}"] * bool(len(result.severed_pairs))
    return (
        f"<div><b>{escape(f'{chain.file} chain {chain.name}')}</b>, by {escape(result.origin)}"
        f"{strips}<table><tr><th>{'</th><th>'.join(header)}</th></tr>"
        + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        + f"</table>{''.join(f'<div>{escape(note)}</div>' for note in notes)}</div>"
    )


def _strip(result: Segmentation, name: str) -> str:
    names = result.numbering.names
    boxes = "".join(
        f'<span title="{escape(names[start])}-{escape(names[stop - 1])}" '
        f'style="flex:{stop - start};background:{colour(int(result.labels[start]))}"></span>'
        for start, stop in runs(result.labels)
    )
    label = f'<span style="width:60px">{name}</span>' * bool(name)
    return (
        f'<div style="display:flex;height:18px;max-width:720px;margin:6px 0">{label}{boxes}</div>'
    )
