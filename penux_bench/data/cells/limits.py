"""The largest input that is read. Each limit is far above a real cohort."""

from penux_bench.errors import InputError

MOST_BYTES = 1_000_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 50_000
MOST_CELLS = 50_000_000
MOST_LEVELS = 500
MOST_OUTCOME_VALUES = 20
MOST_SUBGROUPS = 30
LARGEST_EXACT_INTEGER = 2**53
"""In a float."""


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"The file holds {size / 1e6:,.0f} MB and the limit is {MOST_BYTES / 1e6:,.0f} MB. "
            "Save only the rows and columns of the study."
        )


def check_shape(rows: int, columns: int) -> None:
    check_counts(rows=rows, columns=columns, cells=rows * columns)


def check_counts(*, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, limit, unit in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (cells, MOST_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has more than {limit:,} {unit}, which is the limit. "
                "Save only the rows and columns of the study."
            )
