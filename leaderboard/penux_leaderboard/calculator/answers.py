"""What Python tells the served page about one patient. It is what `predict` would say."""

import math
from collections.abc import Callable
from functools import cache
from itertools import compress
from threading import Lock
from typing import Any

import pandas as pd
from pydantic import BaseModel, FiniteFloat, ValidationError
from scipy.special import expit

from penux_bench.apply.export.document import Description
from penux_bench.apply.intake.gaps import is_tick_box
from penux_bench.apply.intake.reading import encode, open_table
from penux_bench.apply.risk.prediction import Predictor
from penux_bench.data.cohort import Cohort
from penux_bench.digests import digest
from penux_bench.errors import InputError
from penux_leaderboard.calculator.page import Backing, served_page

Reply = dict[str, Any]


class Question(BaseModel):
    stamp: str
    values: dict[str, FiniteFloat]
    """By input: a number, or a level's value."""


class Answers:
    def __init__(
        self, predictor: Predictor, twin: Callable[[], Predictor], model: Description, fewest: int
    ) -> None:
        """A range is slow, and a model need not be safe in two threads. So ranges have a `twin`."""
        self._predictor, self._twin, self._model = predictor, cache(twin), model
        self._inputs = {given.name: given for given in model.inputs}
        self._fewest = min(fewest, sum(not given.fills_only for given in model.inputs))
        self._stamp = digest(model.model_dump(mode="json"))
        self._scoring, self._refitting = Lock(), Lock()

    def page(self) -> str:
        locked = self._predictor.locked
        backing = Backing(self._stamp, self._fewest, locked.has_patients, locked.notes)
        return served_page(self._model, backing)

    def risk(self, request: bytes) -> Reply:
        predictor = self._predictor
        with self._scoring:
            patient, given = self._patient(request)
            if math.isnan(risk := float(predictor.risk(patient)[0])):
                unknown = predictor.completion.unknown(patient.X)[0]
                return {"needed": list(compress(predictor.features, unknown))}
            is_partial = self._is_partial(patient)
        locked = predictor.locked
        blanks = (at for at in predictor.used if locked.recipe.columns[at].name not in given)
        method = "similar patients" if locked.has_patients else "stand-ins"
        return {
            "risk": risk,
            "completed_by": method if is_partial else None,
            "has_unticked": any(is_tick_box(locked, at) and patient.X[0, at] == 0 for at in blanks),
        }

    def reasons(self, request: bytes) -> Reply:
        predictor = self._predictor
        with self._scoring:
            if predictor.declined:
                return {"error": predictor.declined}
            patient, _ = self._patient(request)
            found = predictor.explain(patient)
            steps = zip(predictor.features, found.values[0].tolist(), strict=True)
            return {
                "contributions": list(steps),
                "baseline": float(expit(found.base[0])),
                "is_partial": self._is_partial(patient),
            }

    def range(self, request: bytes) -> Reply:
        with self._scoring:
            patient, _ = self._patient(request)
            is_partial = self._is_partial(patient)
        with self._refitting:
            ends = self._twin().interval(patient).iloc[0]
        return {"ends": ends.tolist(), "is_partial": is_partial}

    def _is_partial(self, patient: Cohort) -> bool:
        """A column that reaches the model but cannot move its risk is not asked for."""
        unknown = self._predictor.completion.unknown(patient.X)[0]
        return any(name in self._inputs for name in compress(self._predictor.features, unknown))

    def _patient(self, request: bytes) -> tuple[Cohort, dict[str, float]]:
        try:
            question = Question.model_validate_json(request)
        except ValidationError:
            raise InputError("The request is not one that the calculator's page makes.") from None
        if question.stamp != self._stamp or not question.values.keys() <= self._inputs.keys():
            raise InputError("Another model is now served here. Reload this page.")
        locked, mapping = self._predictor.locked, self._predictor.mapping
        names = [self._predictor.name]
        row: dict[str, object] = {
            locked.recipe.columns[at].name: None for at in locked.offered(names)
        }
        for column, value in question.values.items():
            texts = {level.value: level.text for level in self._inputs[column].levels}
            row[column] = texts.get(value, value)
        table = open_table(pd.DataFrame([row]), locked, mapping, {})
        return encode(table, locked, names, mapping).cohort, question.values
