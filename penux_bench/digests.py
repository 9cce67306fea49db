"""Stable hashes: the keys of stored results, and seeds that derive from names."""

import hashlib
import json
from functools import cache
from pathlib import Path

import numpy as np


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [value.shape, hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()]
    return repr(value)


def digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def seed_from(*names: object) -> int:
    """Below 2**31, which every library accepts."""
    return int(digest(*names)[:8], 16) >> 1


@cache
def source_digest(path: Path) -> str:
    """Of one Python file, or of all those under a folder."""
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    return digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])
