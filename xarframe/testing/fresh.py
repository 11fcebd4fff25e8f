"""The checks that need a process in which nothing has been imported yet."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import ModuleType

from xarframe.testing.faults import ConformanceError

_MOST_MODULES = 30  # of one library; Numba, pandas and SciPy's parts have hundreds
# Not `register`, which would load the installed plugins, this one among them, before we look.
_IMPORT = """
import importlib, json, pathlib, sys
import xarframe.plugin
from xarframe.registry.offers import offers_of
before = set(sys.modules)
offers_of(importlib.import_module(sys.argv[1]))
pathlib.Path(sys.argv[2]).write_text(json.dumps(sorted(set(sys.modules) - before)))
"""


def module_name(plugin: object) -> str | None:
    """The name by which another process finds the plugin. An object, a notebook or a file of tests has none."""
    if not isinstance(plugin, ModuleType) or plugin.__name__ == "__main__":
        return None
    top = plugin.__name__.partition(".")[0]
    finders = [finder for finder in sys.meta_path if not type(finder).__module__.startswith("_pytest")]
    is_found = sys.modules.get(plugin.__name__) is plugin and any(finder.find_spec(top, None) for finder in finders)
    return plugin.__name__ if is_found else None


def run_python(script: str, *arguments: object) -> None:
    """It finds the same modules as this process, and its sets of texts have another order."""
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONHASHSEED": seed}
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)], env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise ConformanceError(f"it fails in a new process:\n{done.stderr}")


def light_imports(module: str, folder: Path) -> None:
    """Every command imports every plugin, so one that loads a large library slows them all."""
    run_python(_IMPORT, module, folder / "modules.json")
    libraries = Counter(name.partition(".")[0] for name in json.loads((folder / "modules.json").read_text()))
    heavy = [
        f"{library} ({modules} modules)"
        for library, modules in libraries.most_common()
        if modules > _MOST_MODULES and library not in (*sys.stdlib_module_names, "xarframe", module.partition(".")[0])
    ]
    if heavy:
        raise ConformanceError(
            f"importing it loads {', '.join(heavy)}, which slows every xarframe command. "
            "Import that inside the function that needs it; for Numba, use @Kernel."
        )
