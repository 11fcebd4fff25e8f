"""The plugins' commands, for the help. Loading the plugins takes ten times as long as the rest of it."""

import json
import sys
from contextlib import suppress
from importlib.metadata import entry_points

from platformdirs import user_cache_path


def plugin_summaries() -> dict[str, str]:
    """They are kept until another plugin or version is installed."""
    if "xarframe.registry" in sys.modules:  # a program may have registered more
        return _of_loaded_plugins()
    installed = sorted(f"{one.value} {one.dist and one.dist.version}" for one in entry_points(group="xarframe"))
    file = user_cache_path("xarframe", appauthor=False) / "commands.json"
    with suppress(OSError, ValueError, TypeError):
        known, summaries = json.loads(file.read_bytes())
        if known == installed:
            return {str(name): str(summary) for name, summary in dict(summaries).items()}
    summaries = _of_loaded_plugins()
    with suppress(OSError):
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        file.write_text(json.dumps([installed, summaries]), "ascii")
    return summaries


def _of_loaded_plugins() -> dict[str, str]:
    from xarframe.registry import registry

    return {name: command.summary for name, command in registry().commands.items()}
