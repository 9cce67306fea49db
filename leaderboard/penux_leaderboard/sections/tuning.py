"""The hyperparameters that tuning chose, and the pipelines that `auto` and `ensemble` chose."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Folded, Picker, Section, Table, Text
from penux_leaderboard.standings import Standings, as_title, records
from penux_leaderboard.wording import in_final_model, listed, share

FINAL_FOLD = -1
# With more fits than this, the download holds the summary instead of each fit.
MOST_FITS = 30


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    holdout = standings.plan["holdout"]
    tuned = standings.by_pipeline("hyperparameters")
    options = {name: [_settings(own, holdout)] for name, own in tuned.items()}
    why_not = "It has no settings of its own."
    blocks: list[Block] = [Picker(options, why_not=why_not)] if options else []
    if (choices := run.tables.get("choices")) is not None and not standings.echoes:
        blocks.append(
            Folded("Which pipelines were picked and blended", [_choices(choices, holdout)])
        )
    yield Section("The models’ settings", blocks, "Methods", 710)


def _text(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _spread(values: list[Any]) -> str:
    seen = Counter(map(_text, values))
    if len(seen) == 1:
        return next(iter(seen))
    if len(seen) > 3 and all(isinstance(value, int | float) for value in values):
        return f"{_text(min(values))} to {_text(max(values))}"
    return listed(f"{value} (×{times})" for value, times in seen.most_common())


def _settings(trials: pd.DataFrame, holdout: bool) -> Block:
    in_folds: dict[str, list[Any]] = {}
    final: dict[str, Any] = {}
    for fold, text in zip(trials["fold"], trials["params"], strict=True):
        if holdout or fold == FINAL_FOLD:
            final = json.loads(text)
        else:
            for name, value in json.loads(text).items():
                in_folds.setdefault(name, []).append(value)
    rows = [
        {"Hyperparameter": name}
        | ({"In the final model": _text(final.get(name, "–"))} if final else {})
        | ({"Across the folds": _spread(in_folds.get(name, ["–"]))} if in_folds else {})
        for name in final | in_folds
    ]
    if not rows:
        return Text("This pipeline has nothing to tune.")
    data = pd.DataFrame(rows) if len(trials) > MOST_FITS else trials
    return Table(rows, title="Chosen hyperparameters", data=data)


def _choices(choices: pd.DataFrame, holdout: bool) -> Table:
    rows = [
        {"Row": as_title(row["pipeline"]), "Chose": row["member"]}
        | ({} if holdout else {"Share of folds": share(row, "share_of_folds")})
        | ({"Mean weight": share(row, "weight")} if "weight" in row else {})
        | {"In the final model": in_final_model(row)}
        for row in records(choices)
    ]
    return Table(rows, title="Choices", data=choices)
