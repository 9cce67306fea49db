"""One fitted pipeline: how it fills gaps, the columns that it makes, and its formula."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from penux_bench.model.plain.checked import Checked, require
from penux_bench.model.plain.sums import Sum
from penux_bench.plugin_api.filling import Filling

LARGEST = 1e30
GAP = -1
MOST_ROUNDS = 100
Place = Annotated[int, Field(ge=0, lt=2**31)]


class Step(Checked):
    place: Place
    intercept: float
    places: list[Place]
    weights: list[float]


class Fill(Checked):
    """A plugin's `Filling` as it is stored."""

    inputs: list[Place]
    start: list[float]
    rounds: Annotated[int, Field(ge=0, le=MOST_ROUNDS)] = 0
    low: list[float] = Field(default_factory=list)
    high: list[float] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list)

    @classmethod
    def of(cls, filling: Filling, inputs: list[int]) -> Self:
        parts = filling.columns, filling.intercepts, filling.inputs, filling.weights
        steps = [
            Step(place=place, intercept=intercept, places=places, weights=weights)
            for place, intercept, places, weights in zip(*(p.tolist() for p in parts), strict=True)
        ]
        start, low, high = (part.tolist() for part in (filling.start, filling.low, filling.high))
        return cls(
            inputs=inputs, start=start, rounds=filling.rounds, low=low, high=high, steps=steps
        )

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        count, steps = len(self.inputs), self.steps
        lengths = {count, *map(len, [self.start, *[self.low, self.high] * bool(self.rounds)])}
        widths = {len(part) for step in steps for part in (step.places, step.weights)}
        inside = all(at < count for step in steps for at in (step.place, *step.places))
        require(inside and len(lengths) == 1 >= len(widths), "its filling does not fit its inputs")
        require(len(steps) <= count, "its filling has more steps than inputs")
        return self

    @cached_property
    def _filling(self) -> Filling:
        def stacked(part: str, kind: type) -> np.ndarray:
            return np.array([getattr(step, part) for step in self.steps], kind)

        return Filling(
            np.array(self.start),
            self.rounds,
            np.array(self.low),
            np.array(self.high),
            stacked("place", int),
            stacked("intercept", float),
            stacked("places", int),
            stacked("weights", float),
        )

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Rows by `inputs`."""
        return self._filling.transform(X[:, self.inputs])


class Rescale(Checked):
    centre: float
    spread: Annotated[float, Field(gt=0)]
    asinh: bool


class Number(Checked):
    kind: Literal["number"] = "number"
    input: Place
    shifts: list[Rescale]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        for shift in self.shifts:
            values = (values - shift.centre) / shift.spread
            values = np.arcsinh(values) if shift.asinh else values
        return values.clip(-LARGEST, LARGEST)


class Gap(Checked):
    kind: Literal["gap"] = "gap"
    input: Place

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.isnan(values)


class Indicator(Checked):
    kind: Literal["level"] = "level"
    input: Place
    ones: list[int]
    zeros: list[int] = Field(default_factory=list)
    other: float = 0

    def __call__(self, values: np.ndarray) -> np.ndarray:
        codes = np.where(np.isnan(values), GAP, values)
        rest = np.where(np.isin(codes, self.zeros), 0, self.other) if self.zeros else self.other
        return np.where(np.isin(codes, self.ones), 1, rest)


DesignColumn = Annotated[Number | Gap | Indicator, Field(discriminator="kind")]


class PlainModel(Checked):
    """In a run, an input is a place among the cohort's columns."""

    filling: Fill
    columns: list[DesignColumn]
    formula: Sum

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        numbers = {column.input for column in self.columns if column.kind == "number"}
        require(numbers <= set(self.filling.inputs), "it does not fill one of its numbers")
        self.formula.check(len(self.columns))
        return self

    @cached_property
    def source(self) -> np.ndarray:
        """The input behind each column of the design."""
        return np.array([column.input for column in self.columns], int)

    @property
    def inputs(self) -> set[int]:
        """Those that it reads, if only to fill gaps in others."""
        return {*self.source.tolist(), *self.filling.inputs}

    def design(self, X: np.ndarray) -> np.ndarray:
        filled = dict(zip(self.filling.inputs, self.filling(X).T, strict=True))
        design = np.empty((len(self.columns), len(X)), np.float32)
        for values, column in zip(design, self.columns, strict=True):
            at = column.input
            values[:] = column(filled[at] if column.kind == "number" else X[:, at])
        return design.T

    def output(self, X: np.ndarray) -> np.ndarray:
        return self.formula.output(self.design(X))

    def renumbered(self, places: Mapping[int, int]) -> "PlainModel":
        inputs = [places[at] for at in self.filling.inputs]
        return PlainModel(
            filling=self.filling.model_copy(update={"inputs": inputs}),
            columns=[c.model_copy(update={"input": places[c.input]}) for c in self.columns],
            formula=self.formula,
        )
