"""A result as Jupyter shows it: the strip and the table."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

from ..arrays import runs
from .palette import colour

if TYPE_CHECKING:
    from .result import Segmentation

SHOWN_MEASURES = {
    "size": ("Size", "d"),
    "confidence": ("Confidence", ".2f"),
    "radius_of_gyration": ("Rg (Å)", ".1f"),
    "plddt": ("pLDDT", ".1f"),
    "pae": ("PAE (Å)", ".1f"),
}


def as_html(result: Segmentation) -> str:
    names, chain = result.numbering.names, result.chain
    strip = "".join(
        f'<span title="{escape(names[start])}-{escape(names[stop - 1])}" '
        f'style="flex:{stop - start};background:{colour(int(result.labels[start]))}"></span>'
        for start, stop in runs(result.labels)
    )
    shown = {
        key: column
        for key, column in SHOWN_MEASURES.items()
        if result.domains and getattr(result.domains[0], key) is not None
    }
    header = ["Domain", "Residues", *(title for title, _ in shown.values())]
    rows = [
        [
            f'<span style="color:{domain.colour}">■</span> {domain.number}',
            escape(domain.ranges),
            *(format(getattr(domain, key), form) for key, (_, form) in shown.items()),
        ]
        for domain in result.domains
    ]
    others = "".join(
        f"<div>Alternative {other.rank} ({other.probability:.2f}): {escape(str(other))}</div>"
        for other in result.alternatives
    )
    return (
        f"<div><b>{escape(f'{chain.file} chain {chain.name}')}</b>, by {escape(result.method)}"
        f'<div style="display:flex;height:18px;max-width:720px;margin:6px 0">{strip}</div>'
        f"<table><tr><th>{'</th><th>'.join(header)}</th></tr>"
        + "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        + f"</table>{others}</div>"
    )
