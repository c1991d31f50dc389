"""The version, for the package metadata and for telling stale results."""

VERSION = "0.1.0"
