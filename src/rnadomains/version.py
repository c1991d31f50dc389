"""Versions: the package's, which also tells stale results, and that of its JSON documents."""

VERSION = "0.2.0"
SCHEMA = 1
