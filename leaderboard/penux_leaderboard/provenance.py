"""What a page was drawn from, so that it is used again only where a redraw would be the same."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from penux_bench.digests import digest
from penux_bench.plugin_api.fingerprint import core_fingerprint, fingerprint
from penux_bench.plugin_api.page import PageSection
from penux_bench.plugin_api.registry import Registry
from penux_bench.results.manifest import FORMAT
from penux_bench.results.run import Run


def files_digest(paths: Iterable[Path]) -> str:
    return digest([p.is_file() and hashlib.sha256(p.read_bytes()).hexdigest() for p in paths])


@cache
def _own_code() -> str:
    paths = Path(__file__).parent.rglob("*")
    return files_digest(sorted(p for p in paths if p.suffix in (".py", ".html", ".js", ".css")))


def drawn_from(run: Run, registry: Registry) -> str | None:
    """None where it cannot be known: format 1 is mended as it is read, and a section that was
    passed in Python can depend on anything."""
    sections = {name: e for (kind, name), e in registry.entries.items() if kind is PageSection}
    if run.manifest["format"] != FORMAT or any(e.module is None for e in sections.values()):
        return None
    code = [core_fingerprint(), _own_code(), {n: fingerprint(e) for n, e in sections.items()}]
    tables = (run.path / f"tables/{name}.parquet" for name in run.manifest["tables"])
    return digest(code, run.manifest, files_digest(tables))


def signature(source: str) -> str:
    """A page's last line."""
    return f"\n<!-- drawn from {source} -->\n"
