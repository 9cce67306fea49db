"""Put Python behind the calculator, for one of a run's locked models or for an export."""

import math
from contextlib import suppress

from penux_bench.apply.export.building import describe, exported
from penux_bench.apply.export.document import Description, Input, Level
from penux_bench.apply.export.exported import Exported
from penux_bench.apply.export.opening import open_models
from penux_bench.apply.intake.mapping import Mapping, read_mapping
from penux_bench.apply.locked.models import Locked
from penux_bench.apply.risk.prediction import Predictor
from penux_bench.errors import InputError
from penux_bench.results.run import Run
from penux_leaderboard.calculator.answers import Answers
from penux_leaderboard.calculator.server import Server


def calculator_server(
    folder: str, pipeline: str | None, port: int, fewest: int, mapping: str | None
) -> Server:
    """It is listening, and answers once it is told to `serve_forever`."""
    run, locked = open_models(folder)
    name = locked.named(pipeline)
    _require_predictors(locked, name)
    # The form is in development's names and units, so only the limits apply.
    limits = read_mapping(mapping, locked.recipe).limits
    model = _description(run, locked, name)
    inputs = [_for_own_use(given, locked, limits) for given in model.inputs]
    model = model.model_copy(update={"inputs": inputs})

    def twin() -> Predictor:
        again = open_models(folder)[1]
        return Predictor(again, again.named(pipeline), predictor.mapping)

    predictor = Predictor(locked, name, Mapping(limits=limits))
    return Server(Answers(predictor, twin, model, fewest), port)


def _require_predictors(locked: Locked, name: str) -> None:
    if locked.reads_images([name]):
        plain = [other for other in locked.recipe.members if not locked.reads_images([other])]
        raise InputError(
            f"{name} reads images, and the calculator takes none. Use predict"
            + (f", or --pipeline {plain[0]}." if plain else ".")
        )
    if not locked.used([name]):
        raise InputError(f"{name} uses no predictor: it gives everyone the same risk.")


def _description(run: Run, locked: Locked, name: str) -> Description:
    """A single model may be a scorecard, whose points the page takes from its formula."""
    if isinstance(locked, Exported):
        return locked.document
    if len(locked.members([name])) == 1:
        with suppress(InputError):
            return exported(run, locked, name)
    return describe(run, locked, name)


def _for_own_use(given: Input, locked: Locked, limits: dict[str, tuple[float, float]]) -> Input:
    """With the user's limits, and the rare labels that a shared description leaves out."""
    [(at, column)] = [
        each for each in enumerate(locked.recipe.columns) if each[1].name == given.name
    ]
    levels, possible = list(given.levels), given.possible
    if column.levels and (values := locked.levels(at)) is not None:
        for value in sorted(set(values.tolist()) - {level.value for level in levels}):
            text = column.levels[int(value)]
            levels.append(Level(value=value, text=text, label=text, share=None))
    if given.name in limits:
        low, high = (end if math.isfinite(end) else None for end in limits[given.name])
        possible = low, high
    return given.model_copy(update={"levels": levels, "possible": possible})
