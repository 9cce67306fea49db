"""How another cohort's names, labels and units translate into the development cohort's."""

from collections.abc import Mapping as AnyMapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from penux_bench.data.cells.labels import spellings
from penux_bench.data.cells.spelling import fold
from penux_bench.data.cells.table import Table, name_key
from penux_bench.errors import InputError, suggestion
from penux_bench.results.recipe import Recipe
from penux_bench.settings.cohort import Texts
from penux_bench.settings.experiment import read_toml

MappingLike = str | Path | AnyMapping[str, Any] | None


class Conversion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    multiply: FiniteFloat = 1
    add: FiniteFloat = 0


class Mapping(BaseModel):
    """Every key is a column's name in development."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    columns: dict[str, str] = {}
    labels: dict[str, dict[str, str]] = {}
    """The new table's label, then development's."""
    convert: dict[str, FiniteFloat | Conversion] = {}
    missing: dict[str, Texts] = {}
    limits: dict[str, tuple[float, float]] = {}
    """The possible values, in place of the dictionary's."""

    def translated(self, table: Table) -> Table:
        """The table under development's names and labels."""
        sources = {
            name: found for name, theirs in self.columns.items() if (found := table.lookup(theirs))
        }
        replaced = {*sources.values(), *map(table.lookup, self.columns)}
        columns = {name: cells for name, cells in table.columns.items() if name not in replaced}
        columns |= {name: table.columns[found] for name, found in sources.items()}
        table = replace(table, columns=columns)
        for name, pairs in self.labels.items():
            if found := table.lookup(name):
                spelled, ours = spellings(columns[found]), {fold(k): v for k, v in pairs.items()}
                names = [ours.get(fold(label), label) for label in spelled.names]
                columns[found] = pa.array(np.array([*names, None])[spelled.codes], pa.string())
        return table

    def converted(self, name: str, values: np.ndarray) -> np.ndarray:
        rule = self.convert.get(name, 1)
        rule = rule if isinstance(rule, Conversion) else Conversion(multiply=rule)
        return values * rule.multiply + rule.add


def development_name(name: str, known: list[str], where: str) -> str:
    found = name if name in known else {name_key(k): k for k in known}.get(name_key(name))
    if found is None:
        raise InputError(
            f"{where}: the development cohort has no predictor {name!r}.{suggestion(name, known)}"
        )
    return found


def read_mapping(source: MappingLike, recipe: Recipe) -> Mapping:
    content = read_toml(Path(source)) if isinstance(source, str | Path) else dict(source or {})
    try:
        mapping = Mapping(**content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"The mapping cannot have {'.'.join(map(str, first['loc'][:2]))} as written: "
            f"{first['msg']}. Its tables are {', '.join(Mapping.model_fields)}."
        ) from None
    numeric = [*recipe.numeric_inputs, *(score.column for score in recipe.scores.values())]
    known = [*recipe.inputs, *numeric, *recipe.subgroups]
    known += filter(None, [recipe.outcome, recipe.group, recipe.site])
    sections = {"columns": known, "labels": known, "convert": numeric, "limits": numeric}
    spelled = {
        section: {
            development_name(name, names, f"[{section}] in the mapping"): value
            for name, value in getattr(mapping, section).items()
        }
        for section, names in sections.items()
    }
    return mapping.model_copy(update=spelled)
