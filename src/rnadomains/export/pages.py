"""The web app's pages and the self-contained report, from the one front end."""

import json
from collections.abc import Sequence
from html import escape
from pathlib import Path, PurePath
from string import Template

from ..export.method_reference import reference_page
from ..methods import METHODS
from ..records import Failure
from ..segmentation import Segmentation
from .chain_view import chain_view
from .document import to_record

FRONTEND = Path(__file__).parent.parent / "frontend"
_VIEWS = ("dom.js", "strip.js", "tables.js", "plots.js", "structure.js", "results.js")
_APP = ("api.js", "form.js", "tools.js", "app.js")
_STYLES = ("vendor/molstar.css", "style.css")


def _read(name: str) -> str:
    return (FRONTEND / name).read_text("utf-8")


def _page(title: str, head: str, body: str, **parts: str) -> str:
    main = Template(_read(body)).substitute(parts)
    return Template(_read("page.html")).substitute(title=escape(title), head=head, main=main)


def _linked(scripts: Sequence[str]) -> str:
    return "".join(
        [f'<link rel="stylesheet" href="static/{name}">' for name in _STYLES]
        + [f'<script defer src="static/{name}"></script>' for name in scripts]
    )


def app_page() -> str:
    # The viewer comes last and on its own, so that the page works before its 5 MB have arrived.
    head = (
        _linked((*_VIEWS, *_APP))
        + '<script async id="molstar" src="static/vendor/molstar.js"></script>'
    )
    return _page("rnadomains", head, "app.html", results=_read("results.html"))


def help_page() -> str:
    from markdown_it import MarkdownIt

    methods = MarkdownIt().enable("table").render(reference_page(METHODS.values()))
    for name in METHODS:
        methods = methods.replace(f"<h2>{name}</h2>", f'<h2 id="{name}">{name}</h2>')
    links = "".join(f'<a href="#{name}">{name}</a>' for name in METHODS)
    return _page("rnadomains help", _linked(()), "help.html", methods=methods, links=links)


def report_page(results: Sequence[Segmentation], errors: Sequence[Failure] = ()) -> str:
    entries = [
        {
            "view": chain_view(result.chain),
            "records": [
                to_record(each, silhouette=True) for each in (result, *result.alternatives)
            ],
        }
        for result in results
    ]
    # Escaping < keeps a name such as </script> inside the data.
    data = json.dumps(entries, separators=(",", ":")).replace("<", "\\u003c")
    scripts = "".join(
        f"<script>{_read(name)}</script>" for name in ("vendor/molstar.js", *_VIEWS, "report.js")
    )
    return _page(
        f"Domains of {PurePath(results[0].chain.file).name or 'a chain'}",
        "".join(f"<style>{_read(name)}</style>" for name in _STYLES),
        "report.html",
        results=_read("results.html"),
        data=data,
        scripts=f"<!-- Mol*\n{_read('vendor/LICENSE')}-->{scripts}",
    )
