"""Arguments that take one thing or several."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from pydantic import BaseModel


def one_by_one(given: Any) -> Iterable[Any]:
    """Text, a table and an experiment can be iterated, but each is one thing."""
    is_one = isinstance(given, str | bytes | pd.DataFrame | BaseModel)
    return given if isinstance(given, Iterable) and not is_one else [given]
