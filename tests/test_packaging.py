"""The package works away from the checkout. These tests fetch the build's requirements."""

import os
import shutil
import subprocess
import sys

import pytest

PROBE = """
import pathlib, rnadomains, sys
from rnadomains.export.pages import FRONTEND
assert pathlib.Path(rnadomains.__file__).is_relative_to(sys.argv[1])
assert (FRONTEND / "vendor" / "molstar.js").stat().st_size > 1_000_000
result = rnadomains.split(rnadomains.read(rnadomains.EXAMPLE)[0])
rnadomains.save(result, "out", report=True)
print(len(result.domains))
"""


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install_has_example_weights_and_viewer(repository, tmp_path, source):
    if source == "git":
        if not (repository / ".git").exists() or not shutil.which("git"):
            pytest.skip("needs a git checkout")
        package = f"git+{repository.as_uri()}"
    else:
        subprocess.run([sys.executable, "-m", "build", "-o", tmp_path, repository], check=True)
        (package,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, package], check=True
    )
    environment = os.environ | {"PYTHONPATH": str(site)}
    run = subprocess.run(
        [sys.executable, "-c", PROBE, site],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (run.stderr, run.stdout) == ("", "2\n")
