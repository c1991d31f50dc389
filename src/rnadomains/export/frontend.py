"""Where the front end lies, and whether the install could fetch its libraries."""

from pathlib import Path

from ..errors import OutputError

FRONTEND = Path(__file__).parent.parent / "frontend"
NO_VIEWER = (
    "this install has no viewer, because npm could not be reached; to get it, run "
    "`pip install --force-reinstall --no-deps .` in the clone when it can"
)


def has_viewer() -> bool:
    return (FRONTEND / "vendor" / "VERSION").exists()


def check_viewer() -> None:
    if not has_viewer():
        raise OutputError(NO_VIEWER)
