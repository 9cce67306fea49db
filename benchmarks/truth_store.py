"""Each draw's results, kept under a key that covers all that they depend on."""

import json
from pathlib import Path
from typing import Protocol

from penux_bench.digests import digest
from penux_bench.files import write_text
from truth_draws import Draw


class Method(Protocol):
    @property
    def depends_on(self) -> object: ...

    def __call__(self, draw: Draw) -> dict: ...


def kept(folder: Path, draw: Draw, method: Method, fit: bool = True) -> dict | None:
    """The stored result, or else a new one. Without `fit`, a missing result stays missing."""
    key = digest(draw.key, method.depends_on)[:12]
    path = folder / f"{draw.dataset.name}-{draw.number}-{key}.json"
    if fit and not path.exists():
        write_text(json.dumps(method(draw)), path)
    return json.loads(path.read_bytes()) if path.exists() else None
