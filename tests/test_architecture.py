"""Imports point one way."""

import ast
from importlib.util import resolve_name

LAYERS = [
    {"errors", "arrays", "version", "records"},
    {"atomic", "text"},
    {"geometry", "ledger", "parallel"},
    {"secondary"},
    {"structure", "methods"},
    {"segmentation"},
    {"evaluation", "ensembles"},
    {"export"},
    {"output"},
    {"batch"},
    {"web"},
    {"cli"},
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}


def test_imports_point_down(repository):
    source = repository / "src"
    for path in (source / "rnadomains").rglob("*.py"):
        parts = path.relative_to(source).with_suffix("").parts
        if parts[1].startswith("__"):
            continue
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                name = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                target = name.split(".")[1]
                assert target == parts[1] or RANK[target] < RANK[parts[1]], f"{path} imports {name}"
