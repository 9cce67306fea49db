"""What a page's scripts read, as JSON. A part is stored once, however many blocks use it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from penux_bench.files import FORMULA
from penux_leaderboard.blocks import Figure
from penux_leaderboard.figures.spec import specification
from penux_leaderboard.rendering import DIGITS, plain, script_json

# A code is one character, from this one on. All of them come before Unicode's surrogates.
FIRST_CODE, MOST_LEVELS = ord("="), 2000
# Figures hold most of a page's numbers, and no eye can place a point more finely.
CURVE_DIGITS = 3


@dataclass
class Payload:
    parts: dict[str, int] = field(default_factory=dict)

    def copy(self) -> "Payload":
        return Payload(dict(self.parts))

    def _stored(self, part: Any) -> int:
        return self.parts.setdefault(script_json(part), len(self.parts))

    def row(self, row: Mapping[str, Any]) -> int:
        return self._stored(plain(dict(row)))

    def curves(self, table: pd.DataFrame) -> int:
        return self.table(table, CURVE_DIGITS)

    def table(self, table: pd.DataFrame, digits: int = DIGITS) -> int:
        names = self._stored([str(name) for name in table.columns])
        columns = [list(map(self._stored, _packed(column, digits))) for _, column in table.items()]
        return self._stored([names, *columns])

    def figure(self, figure: Figure) -> int:
        """The figures of one section differ in little but their rows."""
        return self._stored(
            {
                key: list(map(self._stored, part)) if isinstance(part, list) else self._stored(part)
                for key, part in specification(figure).items()
            }
        )

    def json(self, **more: Any) -> Markup:
        facts = script_json({"formula": FORMULA.pattern, "firstCode": FIRST_CODE, **more})
        return Markup(f'{facts[:-1]},"parts":[{",".join(self.parts)}]}}')


def _values(values: np.ndarray, digits: int) -> list[Any]:
    if values.dtype.kind != "f":
        return plain(values)
    values = values.astype(float)
    known = values[np.isfinite(values)]
    if len(known) < 2 or not np.ptp(known):
        digits = DIGITS
    else:
        # An axis that is far from zero magnifies the later digits.
        digits += int(max(np.log10(np.abs(known).max() / np.ptp(known)), 0))
    with np.errstate(all="ignore"):
        scale = np.maximum(10 ** (digits - np.ceil(np.log10(np.abs(values)))), 1)
        rounded = np.where(values == 0, 0, np.round(values * scale) / scale)
    return np.where(np.isfinite(rounded), rounded, np.array(None)).tolist()


def _packed(column: pd.Series, digits: int) -> tuple[Any, ...]:
    """Its values or, where a few are repeated, those and a code for each row."""
    values = column.to_numpy()
    codes, levels = pd.factorize(values, use_na_sentinel=False)
    if len(levels) > min(0.8 * len(values), MOST_LEVELS):
        return (_values(values, digits),)
    return _values(np.asarray(levels), digits), "".join(map(chr, (codes + FIRST_CODE).tolist()))
