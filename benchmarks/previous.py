"""A real install of release 0.2.0, from this repository's history."""

import subprocess
import sys
import sysconfig

from benchmarks.common import ROOT

RELEASE = "3f2723c"


def install_previous(folder):
    """Returns the folder of its programs. It shares this environment's libraries, whose versions it locked too."""
    source, environment = folder / "source", folder / "venv"
    source.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    (next(environment.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    install(environment / "bin", source)
    return environment / "bin"


def install(programs, source):
    """In place of whatever emobias that environment has."""
    pip = programs / "pip", "install", "--quiet", "--no-deps"
    subprocess.run([programs / "pip", "uninstall", "--quiet", "--yes", "emobias"], capture_output=True, check=False)
    subprocess.run([*pip, "--ignore-installed", source], check=True)
