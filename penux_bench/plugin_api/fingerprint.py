"""What a result depends on besides data and settings: plugin source and library versions."""

import hashlib
import io
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from cloudpickle import Pickler

from penux_bench.digests import digest, source_digest
from penux_bench.plugin_api.registry import Entry, discover

NUMERIC_LIBRARIES = ("numpy", "scipy", "scikit-learn", "optuna")
KNOWN_BY_VERSION = {"numpy", "scipy", "sklearn", "optuna", "pandas", "cloudpickle", "penux_bench"}


@cache
def library_versions(package: str = "penux-bench") -> dict[str, str]:
    """The installed version of a distribution and of each one that it requires."""
    required = (line for line in metadata.requires(package) or [] if "extra ==" not in line)
    names = [package, *(re.split(r"[^\w.-]", line)[0] for line in required)]
    found = ((name, next(iter(metadata.distributions(name=name)), None)) for name in names)
    return {name: distribution.version for name, distribution in found if distribution}


def versions_of(libraries: Iterable[str]) -> dict[str, str]:
    """Raises `PackageNotFoundError` for one that is not installed."""
    return {name: metadata.version(name) for name in libraries}


def core_fingerprint() -> str:
    """All of core counts, so that no list of the parts that matter can fall behind."""
    source = source_digest(Path(__file__).parents[1])
    return digest(source, [library_versions()[name] for name in NUMERIC_LIBRARIES])


def _package_digest(module: str, read: Callable[[Path], str] = source_digest) -> str | None:
    file = getattr(sys.modules.get(module.partition(".")[0]), "__file__", None)
    if file is None or not Path(file).is_file():
        return None
    return read(Path(file).parent if Path(file).stem == "__init__" else Path(file))


class _NamingPickler(Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.packages: set[str] = set()

    def reducer_override(self, thing: Any) -> Any:
        home = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", "")
        self.packages.add(str(home).partition(".")[0])
        return super().reducer_override(thing)


def fingerprint(entry: Entry) -> str:
    if entry.module is not None:
        return digest(_package_digest(entry.module), library_versions(entry.package))
    # A plugin passed in Python may close over anything, so its whole pickle counts, and the
    # source of every package that the pickle names. A notebook may have changed that since.
    pickler = _NamingPickler(pickled := io.BytesIO())
    pickler.dump(entry.plugin)
    packages = sorted(pickler.packages - sys.stdlib_module_names - KNOWN_BY_VERSION)
    sources = [_package_digest(name, source_digest.__wrapped__) for name in packages]
    return digest(hashlib.sha256(pickled.getvalue()).hexdigest(), sources, library_versions())


def environment(packages: list[str], libraries: Iterable[str] = ()) -> dict[str, str]:
    """What a cluster's workers must share with the machine that runs the experiment."""
    found = {"the source of penux_bench": core_fingerprint()[:8]} | versions_of(libraries)
    for entry in discover().entries.values():
        if entry.package in packages:
            found |= library_versions(entry.package)
            found[f"the source of {entry.module}"] = str(_package_digest(entry.module or ""))[:8]
    return found
