"""The package works away from the checkout. These tests fetch the build's requirements."""

import os
import shutil
import subprocess
import sys

import pytest

PROBE = """
import pathlib, rnadomains, sys
from rnadomains.export.frontend import FRONTEND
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


def test_without_npm_all_but_the_viewer_installs(repository, tmp_path):
    clone, site = tmp_path / "clone", tmp_path / "site"
    shutil.copytree(
        repository, clone, ignore=shutil.ignore_patterns(".*", "vendor", "node_modules")
    )
    offline = {"npm_config_offline": "true", "npm_config_cache": str(tmp_path / "npm")}
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, clone]
    subprocess.run(install, check=True, env=os.environ | offline)

    def split(*options):
        command = [sys.executable, "-m", "rnadomains", "split", "--example", "--out", "o", *options]
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    assert split().returncode == 0
    refused = split("--report")
    assert refused.returncode and "npm" in refused.stderr and "Traceback" not in refused.stderr
