"""Which of the package's files some code runs on."""

from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent.parent


def files_behind(*modules: str) -> list[Path]:
    """The modules' files, those of all that they import, and the data files beside these.

    Importing a package counts as importing all that is in it, since its modules may be looked up by name.
    """
    graph, reached, waiting = _graph(), set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in reached:
            reached.add(module)
            waiting += graph.find_modules_directly_imported_by(module)
            waiting += graph.find_children(module) if module != PACKAGE.name else ()
    paths = (PACKAGE.parent.joinpath(*module.split(".")) for module in reached)
    code = {path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in paths}
    beside = (file for folder in {path.parent for path in code} for file in folder.iterdir())
    return sorted(code | {file for file in beside if file.suffix in (".json", ".toml", ".html")})


@cache
def _graph() -> Any:
    import grimp

    return grimp.build_graph(PACKAGE.name, exclude_type_checking_imports=True, cache_dir=None)
