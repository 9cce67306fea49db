"""The locked models that a reader can work by hand: scorecards, and equations."""

from collections.abc import Iterator

from penux_bench.apply.export.performance import rivalry_of
from penux_bench.results.equation import Equation
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Picker, Section, Text
from penux_leaderboard.equations.showing import equation_blocks
from penux_leaderboard.luck import caveat
from penux_leaderboard.wording import count, estimate, in_words

TAB = "Equations"
FORMS = (("Scorecard", True, 550, "a scorecard"), ("Equation", False, 560, "one equation"))


def sections(run: Run) -> Iterator[Section]:
    if (table := run.tables.get("equations")) is None:
        return
    equations = [Equation.model_validate_json(text) for text in table["equation"]]
    for title, is_scorecard, order, form in FORMS:
        chosen = [each for each in equations if bool(each.point) == is_scorecard]
        if options := {each.pipeline: _blocks(run, each) for each in chosen}:
            why_not = f"Only some locked models can be written as {form}."
            yield Section(title, [Picker(options, why_not=why_not)], TAB, order)


def _blocks(run: Run, equation: Equation) -> list[Block]:
    row = run.leaderboard.set_index("pipeline").loc[equation.pipeline]
    lead = (
        f"This locked model has {count(len(equation.terms), 'predictor')}. Its AUC in new patients "
        f"like these is estimated at {in_words(estimate(row, 'auc'))}."
    )
    luck = caveat(rivalry_of(run, equation.pipeline))
    return [Text(f"{lead} {luck}".strip()), *equation_blocks(equation, run.dictionary)]
