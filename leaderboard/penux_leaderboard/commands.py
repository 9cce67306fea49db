"""Write a run's settings as something that repeats it: a command, a TOML file or Python."""

import json
import re
import shlex
from collections.abc import Iterable
from typing import Any

from penux_bench.settings.flags import EXPERIMENT_FLAGS, Flag

LINE_WIDTH = 80


def _words(option: Flag | None, value: Any) -> list[list[str]] | None:
    """The flags that give a setting this value, or None if no flag can."""
    if option is None or value is None:
        return None
    flag = option.name
    if isinstance(value, bool):
        return [[flag if value else option.negation]]
    if not isinstance(value, list):
        return [[flag, str(value)]]
    if not option.gathers:
        return [[flag, ",".join(value)]]
    # COLUMN=VALUE is split at its last equals sign.
    if any(isinstance(item, list) and "=" in str(item[1]) for item in value):
        return None
    return [[flag, "=".join(map(str, i)) if isinstance(i, list) else i] for i in value]


def shell_command(
    command: str, sources: Iterable[str], settings: dict[str, Any], width: float = LINE_WIDTH
) -> str | None:
    """None if flags cannot say it."""
    options = {flag.setting: flag for flag in EXPERIMENT_FLAGS}
    words = (f"./{source}" if source.startswith("-") else source for source in sources)
    lines = [shlex.join(["penux-bench", command, *words])]
    for name, value in settings.items():
        if (flags := _words(options.get(name), value)) is None:
            return None
        for flag in map(shlex.join, flags):
            if len(lines[-1]) + len(flag) < width:
                lines[-1] += f" {flag}"
            else:
                lines.append(f"  {flag}")
    return " \\\n".join(lines)


def _toml_value(value: Any) -> str:
    if value is None:
        raise ValueError("TOML has no null")
    if isinstance(value, dict):
        pairs = (f"{_toml_value(key)} = {_toml_value(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml_value, value))}]"
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False)


def toml_text(source: str, settings: dict[str, Any]) -> str | None:
    """None if TOML cannot say it."""
    try:
        return "\n".join(f"{k} = {_toml_value(v)}" for k, v in {"data": source, **settings}.items())
    except ValueError:
        return None


def python_call(source: str, settings: dict[str, Any]) -> str:
    """`source` is an expression."""
    arguments = "".join(f"    {name}={value!r},\n" for name, value in settings.items())
    infinity = "from math import inf\n" * bool(re.search(r"\binf\b", arguments))
    return f"{infinity}import penux_bench\n\npenux_bench.run(\n    {source},\n{arguments})"
