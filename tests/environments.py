"""A new Python environment that has only some requirements, and what those require in turn."""

import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from support import cli


def new_environment(folder, requirements):
    """Returns the folder of its programs. The libraries are links to this environment's, which saves ten minutes."""
    cli(sys.executable, "-m", "venv", "--without-pip", folder)
    libraries, programs = next(folder.glob("lib/*/site-packages")), folder / "bin"
    for name in _closure([*requirements, "pip"]):
        found = distribution(name)
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (libraries / top).exists():
                (libraries / top).symlink_to(found.locate_file(top))
        for script in found.entry_points.select(group="console_scripts").names:
            body = Path(sysconfig.get_path("scripts"), script).read_text().partition("\n")[2]
            (programs / script).write_text(f"#!{programs}/python\n{body}")
            (programs / script).chmod(0o755)
    return programs


def _closure(requirements):
    seen, waiting = set(), [Requirement(one) for one in requirements]
    while waiting:
        wanted = waiting.pop()
        found = distribution(wanted.name)
        for extra in {"", *wanted.extras}:
            if (found.name, extra) not in seen:
                seen.add((found.name, extra))
                needs = map(Requirement, found.requires or ())
                waiting += [one for one in needs if not one.marker or one.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen}
