"""Find the installed plugins and look them up by kind and name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import distributions, entry_points
from typing import TypeVar

import pluggy

from penux_bench.errors import InputError, describe, suggestion
from penux_bench.plugin_api import specs
from penux_bench.plugin_api.specs import GROUP, HOOKS, Plugin

P = TypeVar("P", bound=Plugin)
# "+", "@", ">" and "," join names in pipelines and flags.
NAME = re.compile(r"[A-Za-z0-9][\w.-]*")


def kind_name(kind: type) -> str:
    return re.sub(r"\B(?=[A-Z])", " ", kind.__name__).lower()


@dataclass(frozen=True)
class Entry:
    plugin: Plugin
    package: str
    module: str | None = None
    """The entry point's module; None for a plugin that a Python caller passed."""


@dataclass
class Registry:
    entries: dict[tuple[type, str], Entry] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    """Entry points that failed to load, each with the reason."""

    def add(self, entry: Entry) -> None:
        first = self.entries.setdefault((type(entry.plugin), entry.plugin.name), entry)
        if first.plugin is not entry.plugin:
            raise InputError(
                f"Two {kind_name(type(entry.plugin))} plugins are called {entry.plugin.name!r}: "
                f"one from {first.package} and one from {entry.package}. Rename or remove one."
            )

    def entry(self, plugin: Plugin) -> Entry:
        return self.entries[type(plugin), plugin.name]

    def all(self, kind: type[P]) -> list[P]:
        return [entry.plugin for entry in self.entries.values() if isinstance(entry.plugin, kind)]

    def get(self, kind: type[P], name: str) -> P:
        known = {plugin.name: plugin for plugin in self.all(kind)}
        if name not in known:
            broken = "".join(
                f" {source} failed to load: {why}." for source, why in self.broken.items()
            )
            raise InputError(
                f"No {kind_name(kind)} plugin is called {name!r}.{suggestion(name, known)} "
                f"Registered: {', '.join(known)}.{broken}"
            )
        return known[name]


def lacking_library(name: str, libraries: Iterable[str], extra: str | None) -> str | None:
    """What to install before this plugin can run, if anything."""
    absent = [each for each in libraries if not any(distributions(name=each))]
    if not absent or extra is None:
        return f"{name} needs {absent[0]}, which is not installed." if absent else None
    return f'{name} needs the {extra} extra: pip install ".[{extra}]" in the checkout.'


def checked(plugin: object, kinds: Iterable[type] = HOOKS) -> Plugin:
    if not isinstance(plugin, Plugin) or type(plugin) not in kinds:
        expected = " or ".join(f"penux_bench.{kind.__name__}" for kind in kinds)
        raise InputError(f"Expected a {expected}, not a {type(plugin).__name__}.")
    if not NAME.fullmatch(plugin.name):
        raise InputError(f"The plugin name {plugin.name!r} may hold only letters, digits and _.-")
    return plugin


def _offered(module: object) -> Iterator[Plugin]:
    # One manager for each entry point, so that a broken one cannot take the others down.
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(specs)
    manager.register(module)
    manager.check_pending()
    for kind, hook in HOOKS.items():
        for plugins in getattr(manager.hook, hook)():
            yield from (checked(plugin, [kind]) for plugin in plugins)


def discover(extra: Iterable[object] = ()) -> Registry:
    """Every installed plugin, and then the `extra` ones that a Python caller passed."""
    registry = Registry()
    points = [(p.dist.name if p.dist else p.module, p) for p in entry_points(group=GROUP)]
    for package, point in sorted(points, key=lambda p: (p[0] != "penux-bench", p[0], p[1].name)):
        try:
            plugins = list(_offered(point.load()))
        except Exception as error:
            registry.broken[f"{package} ({point.value})"] = describe(error)
            continue
        for plugin in plugins:
            registry.add(Entry(plugin, package, point.module))
    for given in extra:
        registry.add(Entry(checked(given), "this call"))
    return registry
