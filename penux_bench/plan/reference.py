"""Work out which pipeline or clinical score the others are compared with."""

from collections.abc import Collection, Sequence

import numpy as np

from penux_bench.data.cohort import Cohort
from penux_bench.data.files.reading import read_table
from penux_bench.data.source import Source
from penux_bench.errors import InputError, suggestion
from penux_bench.model.pipeline import Pipeline
from penux_bench.phrases import listing
from penux_bench.plugin_api.model import Model
from penux_bench.settings.experiment import Experiment

SCORE = "score:"


def score_name(column: str) -> str:
    return f"{SCORE}{column}"


def recorded_rows(cohort: Cohort) -> dict[str, np.ndarray]:
    """By leaderboard row, for each score that has gaps."""
    known = {score_name(str(c)): values.notna().to_numpy() for c, values in cohort.scores.items()}
    return {name: cohort.rows[has] for name, has in known.items() if not has.all()}


def with_reference_score(
    experiment: Experiment, source: Source, models: Sequence[Model]
) -> Experiment:
    """A reference that names a column makes it a clinical score, as `--score` would."""
    name, running = experiment.reference, [model.name for model in models]
    if name is None or name.partition("+")[0] in running:
        return experiment
    table = read_table(source.table, experiment)
    if (column := table.lookup(name.removeprefix(SCORE))) is None:
        hint = suggestion(name.removeprefix(SCORE), [*running, *table.columns])
        raise InputError(
            f"--reference {name!r} is neither a column nor one of the run's models or "
            f"pipelines.{hint} Give a clinical score's column, or one of {listing(running, 20)}. "
            "Another model must be in --models too."
        )
    declared = column in table.select(experiment.scores, "--score")
    scores = experiment.scores if declared else (*experiment.scores, column)
    return experiment.model_copy(update={"reference": score_name(column), "scores": scores})


def plainest(pipelines: Sequence[Pipeline], cohort: Cohort) -> str | None:
    """With no imbalance handler, the fewest selectors, the most columns and the first imputer."""

    def order(pipeline: Pipeline) -> tuple[bool, int, int, bool]:
        inputs = pipeline.inputs
        # With images, the question is what they add to the table.
        derived = any(cohort.columns[at].derived_by for at in inputs.columns)
        images = derived or bool(pipeline.model.images)
        return images, len(inputs.selectors), -len(inputs.columns), bool(inputs.imputer)

    plain = [pipeline for pipeline in pipelines if pipeline.imbalance.is_plain]
    return min(plain, key=order).name if plain else None


def named_reference(
    name: str, pipelines: Collection[Pipeline], skipped: dict[str, str], cohort: Cohort
) -> str:
    """The leaderboard row that `name` stands for."""
    if name in map(score_name, cohort.scores):
        return name
    if name in cohort.scores:
        raise InputError(
            f"--reference {name!r} is both a model and a score. Give {score_name(name)!r}, or the "
            "full name of one of the model's pipelines."
        )
    meant = [p for p in pipelines if name in (p.name, p.model.name)]
    runnable = [pipeline for pipeline in meant if pipeline.name not in skipped]
    if meant and not runnable:
        raise InputError(f"--reference {name!r} cannot run: {skipped[meant[0].name]}.")
    if found := runnable[0].name if len(runnable) == 1 else plainest(runnable, cohort):
        return found
    names = [p.name for p in runnable or pipelines if p.name not in skipped]
    raise InputError(
        f"--reference {name!r} does not name one of the run's pipelines.{suggestion(name, names)} "
        f"Give one of {listing(names, 20)}."
    )
