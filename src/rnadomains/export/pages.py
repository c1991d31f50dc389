"""The web app's pages and the self-contained reports, from the one front end."""

import base64
import json
import posixpath
import re
from collections.abc import Sequence
from html import escape
from string import Template
from typing import Any

from ..ensembles.assessment import Assessment
from ..methods import METHODS
from ..records import Failure
from ..segmentation import Segmentation
from ..text import file_name
from .chain_view import chain_view, overlay_of
from .frontend import FRONTEND, NO_VIEWER, check_viewer, has_viewer
from .method_reference import reference_page
from .presentation import presented, presented_assessment
from .superposed import Superposed

_STYLES = ("vendor/molstar.css", "style.css")
_IMPORT = re.compile(r'(?<=from ")\.[^"]+')
_WITH_SILHOUETTES = 5000  # residues; past this, only the result itself has them


def _read(name: str) -> str:
    return (FRONTEND / name).read_text("utf-8")


def _page(title: str, head: str, body: str) -> str:
    return Template(_read("page.html")).substitute(title=escape(title), head=head, body=body)


def _markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    def anchored(heading: re.Match[str]) -> str:
        return f'<{heading[1]} id="{heading[2].lower().replace(" ", "-")}">{heading[2]}'

    return re.sub(r"<(h[12])>([\w -]+)", anchored, MarkdownIt().enable("table").render(text))


def prose_page(title: str, text: str) -> str:
    content = _markdown(text)
    links = "".join(
        f'<a href="#{key}">{name}</a>'
        for key, name in re.findall(r'<h2 id="(.*?)">([^<]*)', content)
    )
    body = (
        '<header class="bar"><a class="brand" href="./">rnadomains</a></header>'
        f'<div class="help"><nav aria-label="Contents">{links}</nav>'
        f'<main class="card prose">{content}</main></div>'
    )
    return _page(title, '<link rel="stylesheet" href="static/style.css">', body)


def app_page() -> str:
    if not has_viewer():
        return prose_page("rnadomains", f"# No viewer\n\nThe [API](api) works, but {NO_VIEWER}.")
    # The viewer comes on its own, so that the page works before its 5 MB have arrived.
    head = "".join(f'<link rel="stylesheet" href="static/{name}">' for name in _STYLES) + (
        '<script type="module" src="static/app.js"></script>'
        '<script async id="molstar" src="static/vendor/molstar.js"></script>'
    )
    return _page("rnadomains", head, "<noscript>This page needs JavaScript.</noscript>")


def help_page() -> str:
    guide = Template(_read("help.md")).substitute(terms=_read("terms.md"))
    return prose_page("rnadomains help", f"{guide}\n{reference_page(METHODS.values())}")


def report_page(results: Sequence[Segmentation], errors: Sequence[Failure] = ()) -> str:
    failures = [f"{file_name(error['file'])}: {error['message']}" for error in errors]
    title = f"Domains of {file_name(results[0].chain.file) or 'a chain'}"
    return _report(title, {"entries": list(map(_entry, results)), "failures": failures})


def assessment_page(reference: Segmentation, document: Assessment, best: list[Superposed]) -> str:
    shown = presented_assessment(document)
    overlays = {}
    for label, model, domains in best:
        table, index = 0 if label is None else label + 1, document["models"].index(model)
        part = "the whole chain" if label is None else f"domain {table}"
        caption = f"{shown['assessment']['models'][index]['file']}, fitted on {part}"
        overlays[f"{table} {index}"] = overlay_of(domains, caption)
    data = {
        "entries": [_entry(reference, choices=False)],
        "failures": [],
        "assessment": shown,
        "overlays": overlays,
    }
    return _report(f"Models of {file_name(reference.chain.file) or 'a chain'}", data)


def _entry(result: Segmentation, choices: bool = True) -> dict[str, Any]:
    """A chain with each partition that the page offers, by "level alternative"."""
    offered = [*result.all_levels, *result.all_levels[0].alternatives] if choices else [result]
    shown = {
        f"{own.level} {own.rank}": presented(
            own, result, own is result or len(own.labels) <= _WITH_SILHOUETTES
        )
        for own in offered
    }
    if not choices or result.edited or result.rank:
        for own in shown.values():
            own["levels"], own["alternatives"] = [], []
    return {
        "view": chain_view(result.chain),
        "shown": shown,
        "first": f"{result.level} {result.rank}",
    }


def _report(title: str, data: dict[str, Any]) -> str:
    check_viewer()
    # Escaping < keeps a name such as </script> inside the data.
    stored = json.dumps(data | {"title": title}, separators=(",", ":")).replace("<", "\\u003c")
    licences = f"<!-- Mol* and lit-html\n{_read('vendor/LICENSE')}-->"
    body = (
        f'<div id="root"></div><footer class="report"><div class="card prose">'
        f"{_markdown(_read('terms.md'))}</div></footer>"
        f'<script id="data" type="application/json">{stored}</script>{licences}'
        f"<script>{_read('vendor/molstar.js')}</script>"
        f'<script type="importmap">{json.dumps({"imports": _modules("report.js")})}</script>'
        '<script type="module">import "report.js";</script>'
    )
    return _page(title, "".join(f"<style>{_read(name)}</style>" for name in _STYLES), body)


def _modules(entry: str) -> dict[str, str]:
    """The module and all that it imports, as addresses that hold their text."""
    found, pending = {}, [entry]
    while pending:
        if (name := pending.pop()) not in found:

            def resolved(path: re.Match[str], folder: str = posixpath.dirname(name)) -> str:
                pending.append(posixpath.normpath(posixpath.join(folder, path[0])))
                return pending[-1]

            text = _IMPORT.sub(resolved, _read(name))
            found[name] = "data:text/javascript;base64," + base64.b64encode(text.encode()).decode()
    return found
