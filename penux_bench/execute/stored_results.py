"""Finished tasks, one file each, so that a run resumes where it stopped."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from penux_bench.files import replacing


@dataclass(frozen=True)
class StoredResults:
    folder: Path

    def save(self, key: str, result: dict[str, Any]) -> None:
        arrays: dict[str, Any] = {k: v for k, v in result.items() if isinstance(v, np.ndarray)}
        rest = json.dumps({name: value for name, value in result.items() if name not in arrays})
        # Workers would wait on the disk, and a result that a power cut damages is made again.
        with replacing(self.folder / f"{key}.npz", durable=False) as file:
            np.savez(file, **arrays, json=np.frombuffer(rest.encode(), np.uint8))

    def load(self, key: str) -> dict[str, Any] | None:
        """None if the result is absent or damaged; either way its task runs again."""
        try:
            with (self.folder / f"{key}.npz").open("rb") as file:
                arrays = dict(np.load(file))
            return json.loads(arrays.pop("json").tobytes()) | arrays
        except (OSError, ValueError, EOFError, KeyError, BadZipFile):
            return None
