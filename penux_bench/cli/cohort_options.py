"""The flags for `CohortSettings`. Each value is passed under its field's name."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def _one(flag: str, metavar: str, text: str, **more: Any) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, help=text, **more)


def _many(flag: str, field: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(flag, field, metavar=metavar, multiple=True, help=f"{text} Repeatable.")


_FILE_OPTIONS: list[Callable[[Any], Any]] = [
    _one("--sheet", "NAME", "The Excel sheet, by name or by number from 1."),
    _one("--header-row", "N", "The row that holds the column names, from 1.", type=int),
    _one("--encoding", "NAME", "A text file's encoding, such as cp1252 or gb18030."),
    _one("--decimal", ".|,", "The decimal mark.", type=click.Choice([".", ","])),
]
_COLUMN_OPTIONS: list[Callable[[Any], Any]] = [
    _one("--outcome", "COL", "The yes/no column to predict."),
    _many("--positive", "positive", "VALUE", "An outcome value that counts as the event."),
    _one("--group", "COL", "The patient key. A patient's rows stay in one fold."),
    _many("--drop", "drop", "COL", "Leave out a column, or a glob such as 'day2_*'."),
    _many("--keep", "keep", "COL", "Use a column that the audit would leave out or stop at."),
    _one("--folds-from", "COL", "Take the outer folds from this column."),
    _one("--site", "COL", "The hospital or centre of each row."),
    _one("--time", "COL", "The date or year of each row."),
    _many("--subgroup", "subgroups", "COL", "Report performance within this column's groups."),
    _many("--score", "scores", "COL", "An existing clinical score to rank beside the models."),
    _many("--other-outcome", "other_outcomes", "COL", "Another outcome, never a predictor."),
    _one("--subtype", "COL", "A diagnosis by which to break down errors, never a predictor."),
    _many("--known-at", "known_at", "COL=TIME", "When a column or glob becomes known."),
    _one("--predict-at", "TIME", "Leave out columns that are known after this.", type=float),
    _one("--image", "COL", "Paths of images, from the table's folder."),
    _one("--mask", "COL", "Paths of the images' outlines."),
    _one("--pixel-size", "COL|MM", "In millimetres. Default: what each file states."),
    _many("--numeric", "numeric", "COL", "Read a column or glob as numbers."),
    _many("--categorical", "categorical", "COL", "Read a column or glob as categories."),
    _many("--missing", "missing", "[COL=]CODE", "A code that stands for a gap, such as 999."),
    _one(
        "--date-order",
        "ORDER",
        "day-first or month-first, for dates such as 01/02/2024.",
        type=click.Choice(["day-first", "month-first"]),
    ),
]


def file_options(command: Command) -> Command:
    """Only the flags that say how a file is saved, for commands that read a second cohort."""
    for option in reversed(_FILE_OPTIONS):
        command = option(command)
    return command


def cohort_options(command: Command) -> Command:
    command = file_options(command)
    for option in reversed(_COLUMN_OPTIONS):
        command = option(command)
    return command
